// Package rosmap reads ROS occupancy maps: a YAML file and the image that it
// names. It follows nav2's loader; docs/rooms.md has the details.
package rosmap

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"io"
	"math"
	"path/filepath"

	_ "golang.org/x/image/bmp" // registers the format

	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/world/room"
)

// Limits on a map's image.
const (
	MaxPixels = 8192 * 8192
	MaxBytes  = 256 << 20
)

// Opener opens a file by its path.
type Opener = func(path string) (io.ReadCloser, error)

// Beside returns the path that a file means by one that it names.
func Beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// palette says what a grey level means.
type palette struct {
	mode           string
	negate         bool
	occupied, free float64
}

// Read reads the YAML file of that name from r, and its image through open.
func Read(name string, r io.Reader, open Opener) (*room.Map, error) {
	f, err := yamlfile.Parse(name, r, "map", "image: map.pgm")
	if err != nil {
		return nil, err
	}
	var (
		m            room.Map
		p            = palette{mode: "trinary"}
		path, negate string
	)
	f.Lenient = true // as ROS is, so other tools add keys of their own
	err = f.Mapping(
		yamlfile.Key("image", f.Path(&path)),
		yamlfile.Key("resolution", f.Number(&m.Resolution)),
		yamlfile.Key("origin", f.Numbers("[x, y, yaw]", &m.Origin.X, &m.Origin.Y, &m.Yaw)),
		yamlfile.Key("occupied_thresh", f.Number(&p.occupied)),
		yamlfile.Key("free_thresh", f.Number(&p.free)),
		yamlfile.Key("negate", f.Word(&negate)),
		yamlfile.Key("mode", f.Word(&p.mode)),
	)("", f.Top)
	if err != nil {
		return nil, err
	}
	p.negate = negate == "1" || negate == "true"
	for _, c := range []struct {
		key, want string
		ok        bool
	}{
		{"image", "the path of the map's picture", path != ""},
		{"resolution", "the positive side of a cell, in metres", m.Resolution > 0 && m.Resolution <= room.MaxCoordinate},
		{"origin", "[x, y, yaw], the pose of the picture's lower left corner", f.Has("origin") && math.Abs(m.Origin.X+m.Origin.Y+m.Yaw) <= math.MaxFloat64},
		{"occupied_thresh", "a number above 0 and at most 1, usually 0.65", p.occupied > 0 && p.occupied <= 1},
		{"free_thresh", "a number from 0 to occupied_thresh, usually 0.196", f.Has("free_thresh") && p.free >= 0 && p.free <= p.occupied},
		{"negate", "0 or 1", p.negate || negate == "0" || negate == "false"},
		{"mode", "trinary, scale or raw", p.mode == "trinary" || p.mode == "scale" || p.mode == "raw"},
	} {
		if !c.ok && !f.Has(c.key) {
			return nil, f.Errorf(c.key, "missing; it must be %s", c.want)
		} else if !c.ok {
			return nil, f.Errorf(c.key, "it must be %s", c.want)
		}
	}
	file, err := open(Beside(name, path))
	if err != nil {
		return nil, f.Errorf("image", "%w; its path counts from this file's folder, and ~ is not expanded", err)
	}
	defer file.Close()
	picture, err := decode(file)
	if err != nil {
		return nil, f.Errorf("image", "%s: %w", path, err)
	}
	p.fill(&m, picture)
	return &m, nil
}

func decode(r io.Reader) (image.Image, error) {
	var header bytes.Buffer
	r = io.LimitReader(r, MaxBytes)
	config, _, err := image.DecodeConfig(io.TeeReader(r, &header))
	if err != nil {
		return nil, fmt.Errorf("not a PGM, PNG, BMP or JPEG picture: %w", err)
	}
	if min(config.Width, config.Height) < 1 || float64(config.Width)*float64(config.Height) > MaxPixels {
		return nil, fmt.Errorf("it has %d×%d pixels, but a map must have from 1 to %d", config.Width, config.Height, MaxPixels)
	}
	picture, _, err := image.Decode(io.MultiReader(&header, r))
	if err != nil {
		return nil, fmt.Errorf("the picture is damaged, cut short or over %d MB: %w", MaxBytes>>20, err)
	}
	return picture, nil
}

// fill gives m its cells. A picture's top row is a map's last.
func (p palette) fill(m *room.Map, picture image.Image) {
	var meanings [256]room.Occupancy
	for grey := range meanings {
		meanings[grey] = p.meaning(grey)
	}
	bounds, pixels := picture.Bounds(), picture.(image.RGBA64Image) // as all the decoders' pictures are
	m.Columns, m.Rows = bounds.Dx(), bounds.Dy()
	m.Cells = make([]room.Occupancy, 0, m.Columns*m.Rows)
	for y := bounds.Max.Y - 1; y >= bounds.Min.Y; y-- {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			cell, c := room.Unknown, pixels.RGBA64At(x, y)
			if c.A == math.MaxUint16 {
				grey, _, _ := color.RGBToYCbCr(uint8(c.R>>8), uint8(c.G>>8), uint8(c.B>>8))
				cell = meanings[grey]
			}
			m.Cells = append(m.Cells, cell)
		}
	}
}

func (p palette) meaning(grey int) room.Occupancy {
	// unmapped is the shade of the grey 205 that ROS's savers write for unknown cells.
	const unmapped = 255 - 205
	shade, cell := 255-grey, room.Partial
	if p.negate {
		shade = grey
	}
	switch occupancy := float32(shade) / 255; {
	case p.mode == "raw" && grey > 100:
		return room.Unknown
	case p.mode == "raw" && grey == 100, p.mode != "raw" && occupancy >= float32(p.occupied):
		cell = room.Occupied
	case p.mode == "raw" && grey == 0, p.mode != "raw" && occupancy <= float32(p.free):
		cell = room.Free
	case p.mode == "trinary":
		return room.Unknown
	}
	if p.mode == "trinary" && shade == unmapped {
		return room.Unmapped
	}
	return cell
}
