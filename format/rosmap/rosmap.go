// Package rosmap reads ROS occupancy maps: a YAML file and the image that it
// names. It follows nav2's loader; docs/rooms.md has the details.
package rosmap

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/world/room"
)

// Opener opens a file by its path.
type Opener = func(path string) (io.ReadCloser, error)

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
		// NaN stays where a key is missing or has no value.
		m            = room.Map{Origin: room.Point{X: math.NaN()}}
		p            = palette{mode: "trinary", free: math.NaN()}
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
	p.negate = slices.Contains(yes, negate)
	if math.IsNaN(m.Yaw) {
		m.Yaw = 0 // map_saver writes NaN for a map whose orientation was never set
	}
	finite := math.Abs(m.Origin.X+m.Origin.Y+m.Yaw) <= math.MaxFloat64
	for _, c := range []struct {
		key, want string
		ok        bool
	}{
		{"image", "the path of the map's picture", path != ""},
		{"resolution", "the positive side of a cell, in metres", m.Resolution > 0 && m.Resolution <= geom.MaxSize},
		{"origin", "[x, y, yaw], the pose of the picture's lower left corner", finite},
		{"occupied_thresh", "a number above 0 and at most 1, usually 0.65", p.occupied > 0 && p.occupied <= 1},
		{"free_thresh", "a number from 0 to occupied_thresh, usually 0.196", p.free >= 0 && p.free <= p.occupied},
		{"negate", "0 or 1", p.negate || slices.Contains(no, negate)},
		{"mode", "trinary, scale or raw", p.mode == "trinary" || p.mode == "scale" || p.mode == "raw"},
	} {
		if !c.ok && !f.Has(c.key) {
			return nil, f.Errorf(c.key, "missing; it must be %s", c.want)
		} else if !c.ok {
			return nil, f.Errorf(c.key, "it must be %s", c.want)
		}
	}
	file, _, err := f.Open("image", path, open)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, err := decode(file)
	if err != nil {
		return nil, f.Errorf("image", "%s: %w", path, err)
	}
	p.fill(&m, picture)
	if !slices.Contains(m.Cells, room.Free) {
		return nil, f.Errorf("image", "%s has no free cell; check negate, free_thresh and mode against its greys", path)
	}
	return &m, nil
}

// The words that ROS's YAML library reads as true and as false.
var (
	yes = []string{"1", "true", "yes", "y", "on"}
	no  = []string{"0", "false", "no", "n", "off"}
)

// fill gives m its cells. A picture's top row is a map's last.
func (p palette) fill(m *room.Map, picture image.Image) {
	var meanings [256]room.Occupancy
	for grey := range meanings {
		meanings[grey] = p.meaning(grey)
	}
	bounds := picture.Bounds()
	pixels := picture.(image.RGBA64Image) // as all the decoders' pictures are
	m.Columns, m.Rows = bounds.Dx(), bounds.Dy()
	m.Cells = make([]room.Occupancy, 0, m.Columns*m.Rows)
	for y := bounds.Max.Y - 1; y >= bounds.Min.Y; y-- {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			cell := room.Unknown
			if c := pixels.RGBA64At(x, y); c.A == math.MaxUint16 {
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
	shade := 255 - grey
	if p.negate {
		shade = grey
	}
	cell := geom.Partial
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
		return geom.Unmapped
	}
	return cell
}
