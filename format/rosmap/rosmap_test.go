package rosmap_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/reckon/reckon/format/rosmap"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

const (
	yaml = "image: m.img\nresolution: 0.05\norigin: [-1, 2, 0.5]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
	pgm  = "P5\n# CREATOR: a saver\n3 2\n255\n\x00\xfe\xcd\x64\xff\x59"

	free, occupied, partial, unknown, unmapped = room.Free, room.Occupied, geom.Partial, room.Unknown, geom.Unmapped
)

func read(text, picture string) (*room.Map, error) {
	return rosmap.Read("m.yaml", strings.NewReader(text), func(path string) (io.ReadCloser, error) {
		if path != "m.img" {
			return nil, fs.ErrNotExist
		}
		return io.NopCloser(strings.NewReader(picture)), nil
	})
}

func encoded(encode func(io.Writer, image.Image) error, picture interface {
	image.Image
	Set(x, y int, c color.Color)
}) string {
	for i, grey := range []byte(pgm[len(pgm)-6:]) {
		picture.Set(i%3, i/3, color.Gray{grey})
	}
	var b bytes.Buffer
	if err := encode(&b, picture); err != nil {
		panic(err)
	}
	return b.String()
}

func repeatEach(s string, n int) (repeated string) {
	for i := range len(s) {
		repeated += strings.Repeat(s[i:i+1], n)
	}
	return repeated
}

// runLengthBMP returns a picture of 3×2 pixels whose palette has the greys of pgm.
func runLengthBMP(depth uint32, runs string) string {
	compression := map[uint32]uint32{8: 1, 4: 2}[depth]
	head := []uint32{0, 0, 54 + 4*6, 40, 3, 2, depth<<16 | 1, compression, 0, 0, 0, 6, 0}
	return string(testkit.Must(binary.Append([]byte("BM"), binary.LittleEndian, head))) + repeatEach(pgm[len(pgm)-6:], 4) + runs
}

func TestAYawThatWasNeverSetIsZero(t *testing.T) {
	for _, yaw := range []string{"-nan", "nan", ".nan", ".NaN", "-nan(ind)"} {
		if m, err := read(strings.Replace(yaml, "0.5]", yaw+"]", 1), pgm); err != nil || m.Yaw != 0 {
			t.Errorf("%s: %v, %v", yaw, m, err)
		}
	}
}

func TestCells(t *testing.T) {
	box, with := image.Rect(0, 0, 3, 2), func(old, next string) string { return strings.Replace(yaml, old, next, 1) }
	clean := []room.Occupancy{unknown, free, occupied, occupied, free, unknown}
	greys := color.Palette{color.Gray{0xff}, color.Gray{0x59}, color.Gray{0xcd}, color.Gray{0}, color.Gray{0x64}, color.Gray{0xfe}}
	seeThrough := func(w io.Writer, m image.Image) error {
		m.(*image.NRGBA).Set(1, 0, color.NRGBA{254, 254, 254, 254})
		return png.Encode(w, m)
	}
	for name, c := range map[string]struct {
		yaml, picture string
		want          []room.Occupancy
	}{
		"binary PGM":    {yaml, pgm, clean},
		"plain PGM":     {yaml, "P2\r\n3 # wide\r\n2\r\n255\r\n0 254 205\r\n100 255 89", clean},
		"CRLF header":   {yaml, strings.ReplaceAll(pgm, "\n", "\r\n"), clean},
		"from Notepad":  {yaml, "\ufeffP2 3 2 255 0 254 205 100 255 89", clean},
		"Windows path":  {with("m.img", `.\m.img`), pgm, clean},
		"Windows-1252":  {"# K\xfcche\n" + yaml, pgm, clean},
		"pasted":        {strings.ReplaceAll(yaml, " ", "\u00a0"), pgm, clean},
		"16-bit PGM":    {yaml, "P5 3 2 65535\n\x00\x00\xfe\xfe\xcd\xcd\x64\x64\xff\xff\x59\x59", clean},
		"RGBA PNG":      {yaml, encoded(png.Encode, image.NewNRGBA(box)), clean},
		"palette PNG":   {yaml, encoded(png.Encode, image.NewPaletted(box, greys)), clean},
		"16-bit PNG":    {yaml, encoded(png.Encode, image.NewGray16(box)), clean},
		"BMP":           {yaml, encoded(bmp.Encode, image.NewRGBA(box)), clean},
		"PPM":           {yaml, "P6 3 2 255\n" + repeatEach(pgm[len(pgm)-6:], 3), clean},
		"plain PPM":     {yaml, "P3 3 2 255 0 0 0 254 254 254 205 205 205 0 170 0 255 255 255 89 89 89", clean},
		"PBM":           {yaml, "P4 3 2\n\x80\x20", []room.Occupancy{free, free, occupied, occupied, free, free}},
		"plain PBM":     {yaml, "P1 3 2\n100\n0 0 1", []room.Occupancy{free, free, occupied, occupied, free, free}},
		"RLE8 BMP":      {yaml, runLengthBMP(8, "\x00\x03\x03\x04\x05\x00\x00\x00"+"\x00\x02\x01\x00\x01\x01\x02\x02\x00\x01"), clean},
		"RLE4 BMP":      {yaml, runLengthBMP(4, "\x00\x03\x34\x50\x00\x00"+"\x02\x01\x01\x20\x00\x01"), clean},
		"GIF":           {yaml, encoded(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }, image.NewPaletted(box, greys)), clean},
		"TIFF":          {yaml, encoded(func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }, image.NewGray(box)), clean},
		"from OpenCV":   {"%YAML:1.0\n---\n" + with("negate: 0", "negate: No"), pgm, clean},
		"as saved":      {"\ufeff# A map\r\n" + strings.ReplaceAll(yaml+"Mode: Trinary\nmaker: me\n", "\n", "\r\n"), pgm, clean},
		"negated":       {with("negate: 0", "negate: true"), "P5 3 2 255 \xff\x01\x32\x9b\x00\xa6", clean},
		"not opaque":    {yaml, encoded(seeThrough, image.NewNRGBA(box)), []room.Occupancy{unknown, free, occupied, occupied, unknown, unknown}},
		"205 as free":   {with("0.196", "0.25"), pgm, []room.Occupancy{unknown, free, occupied, occupied, free, unmapped}},
		"on thresholds": {strings.Replace(with("0.196", "0"), "0.65", "1", 1), pgm, []room.Occupancy{unknown, free, unknown, occupied, unknown, unknown}},
		"scale":         {yaml + "mode: scale", pgm, []room.Occupancy{partial, free, occupied, occupied, free, partial}},
		"raw":           {yaml + "mode: raw", pgm, []room.Occupancy{occupied, unknown, partial, free, unknown, unknown}},
	} {
		m, err := read(c.yaml, c.picture)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(m.Cells, c.want) || m.Columns != 3 || m.Resolution != 0.05 || m.Origin != (room.Point{X: -1, Y: 2}) || m.Yaw != 0.5 {
			t.Errorf("%s: got %+v, want the cells %v", name, m, c.want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	with := func(old, next string) string { return strings.Replace(yaml, old, next, 1) }
	for _, c := range [][3]string{
		{with("m.img", "~/m.pgm"), pgm, "m.yaml:1: image: file does not exist; ~ is not expanded"},
		{with("m.img", "x.pgm"), pgm, "its path counts from this file's folder"},
		{with("m.img", "/home/me/maps/m.img"), pgm, `but m.img is there, beside this file: write "image: m.img"`},
		{with("m.img", `C:\maps\m.img`), pgm, `write "image: m.img"`},
		{with("m.img", "maps/m.img"), pgm, `write "image: m.img"`},
		{with("m.img", "before-renaming.img"), pgm, `write "image: m.img"`},
		{with("-1,", "nan,"), pgm, "origin: it must be"},
		{with("resolution: 0.05\n", ""), pgm, "resolution: missing"},
		{with("0.05", "NaN"), pgm, "m.yaml:2: resolution: it must be"},
		{with(", 0.5]", "]"), pgm, "origin: expected [x, y, yaw]"},
		{with("0.5]", "inf]"), pgm, "origin: it must be"},
		{with("0.196", "0.7"), pgm, "free_thresh: it must be"},
		{with("0.196", ""), pgm, "free_thresh: it must be"},
		{with("[-1, 2, 0.5]", ""), pgm, "origin: it must be"},
		{yaml, "P2 2 1 255 0 205", "has no free cell"},
		{with("0.65", "65"), pgm, "occupied_thresh: it must be"},
		{with("negate: 0", "negate: 2"), pgm, "negate: it must be 0 or 1"},
		{yaml + "mode: binary", pgm, "mode: it must be"},
		{yaml, "%PDF-1.4", "it is application/pdf"},
		{yaml, "P7\nWIDTH 3", "it is a PAM picture"},
		{yaml, "version https://git-lfs.github.com/spec/v1", "git lfs pull"},
		{yaml, runLengthBMP(8, "\x03\x01"), "cut short"},
		{yaml, runLengthBMP(8, "\x03\x07\x00\x01"), "palette"},
		{yaml, pgm[:len(pgm)-1], "cut short"},
		{yaml, "P5 0 0 255 ", "0×0 pixels"},
		{yaml, "P5 1 1 0 x", "its white is 0"},
		{yaml, "P5 900000 900000 255 ", "900000×900000 pixels"},
	} {
		if _, err := read(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v\nwant %s", err, c[2])
		}
	}
}

// The counts are those of the files' bytes 254 and 0.
func TestPublicMaps(t *testing.T) {
	for name, want := range map[string][2]int{"turtlebot3_world/map.yaml": {7939, 795}, "nav2_depot/depot.yaml": {170587, 5947}} {
		path := testkit.Corpus(t, "maps/"+name)
		m := testkit.Must(rosmap.Read(path, bytes.NewReader(testkit.Must(os.ReadFile(path))), func(path string) (io.ReadCloser, error) { return os.Open(path) }))
		var got [unmapped + 1]int
		for _, cell := range m.Cells {
			got[cell]++
		}
		if [2]int(got[:2]) != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(yaml, pgm)
	f.Add(yaml, runLengthBMP(4, "\x00\x03\x34\x50\x00\x00\x02\x01\x00\x01"))
	f.Add(yaml+"mode: scale", encoded(png.Encode, image.NewNRGBA(image.Rect(0, 0, 3, 2))))
	f.Fuzz(func(t *testing.T, text, picture string) {
		if m, err := read(text, picture); err == nil && (len(m.Cells) == 0 || len(m.Cells) != m.Columns*m.Rows) {
			t.Fatalf("%d cells in %d×%d", len(m.Cells), m.Columns, m.Rows)
		}
	})
}
