package rosmap

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
	"math"
)

// nav2's map_saver writes its BMP pictures with run-length compression, which
// golang.org/x/image/bmp does not read.

// bmpHeader is the file's header and a BITMAPINFOHEADER, with which all later ones begin.
type bmpHeader struct {
	Magic         [2]byte
	_             [8]byte
	PixelsAt      uint32
	InfoSize      uint32
	Width, Height int32
	_             uint16
	Depth         uint16
	Compression   uint32
	_             [12]byte
	Colours       uint32
	_             uint32
}

const (
	fileHeaderSize, infoHeaderSize = 14, 40
	// The values of Compression.
	rle8, rle4 = 1, 2
	// A run of no pixels is followed by one of these, or by a count of literal pixels.
	endOfRow, endOfPicture, skip = 0, 1, 2
)

func readBMPHeader(r io.Reader) (h bmpHeader, err error) {
	err = binary.Read(r, binary.LittleEndian, &h)
	return h, err
}

func isRunLengthBMP(start []byte) bool {
	h, err := readBMPHeader(bytes.NewReader(start))
	return err == nil && string(h.Magic[:]) == "BM" && h.InfoSize >= infoHeaderSize &&
		(h.Compression == rle8 && h.Depth == 8 || h.Compression == rle4 && h.Depth == 4)
}

func runLengthConfig(r io.Reader) (image.Config, error) {
	h, err := readBMPHeader(r)
	return image.Config{Width: int(h.Width), Height: int(h.Height)}, err
}

// readPalette reads from the end of a bmpHeader to the pixels.
func (h bmpHeader) readPalette(r io.Reader) (color.Palette, error) {
	colours := make([]struct{ B, G, R, _ uint8 }, min(cmp.Or(h.Colours, 1<<h.Depth), 1<<h.Depth))
	gap := int64(h.PixelsAt) - fileHeaderSize - int64(h.InfoSize) - int64(binary.Size(colours))
	_, errInfo := io.CopyN(io.Discard, r, int64(h.InfoSize)-infoHeaderSize)
	errColours := binary.Read(r, binary.LittleEndian, colours)
	_, errGap := io.CopyN(io.Discard, r, gap)
	var palette color.Palette
	for _, c := range colours {
		palette = append(palette, color.RGBA{R: c.R, G: c.G, B: c.B, A: math.MaxUint8})
	}
	return palette, cmp.Or(errInfo, errColours, errGap)
}

func decodeRunLength(file io.Reader) (image.Image, error) {
	r := bufio.NewReader(file)
	h, err := readBMPHeader(r)
	if err != nil {
		return nil, err
	}
	palette, err := h.readPalette(r)
	if err != nil {
		return nil, err
	}
	p := pen{Paletted: image.NewPaletted(image.Rect(0, 0, int(h.Width), int(h.Height)), palette), depth: int(h.Depth)}
	var buffer [256]byte
	read := func(n int) []byte {
		if err == nil {
			_, err = io.ReadFull(r, buffer[:n])
		}
		return buffer[:n]
	}
	for p.y = int(h.Height) - 1; p.y >= 0 && err == nil; {
		pair := read(2)
		switch count, code := int(pair[0]), int(pair[1]); {
		case err != nil:
		case count > 0:
			err = p.draw(count, pair[1:])
		case code == endOfRow:
			p.x = 0
			p.y--
		case code == endOfPicture:
			return p.Paletted, nil
		case code == skip:
			offset := read(2)
			p.x += int(offset[0])
			p.y -= int(offset[1])
		default:
			words := (code*p.depth + 15) / 16 // literal pixels are padded to 16 bits
			literal := read(2 * words)
			err = cmp.Or(err, p.draw(code, literal))
		}
	}
	return p.Paletted, err
}

// pen draws runs of pixels, from the bottom row up.
type pen struct {
	*image.Paletted
	depth int // bits a pixel
	x, y  int
}

// draw draws n pixels from data, which repeats as often as it takes. Writers pad
// their rows, so pixels past the edge are dropped.
func (p *pen) draw(n int, data []byte) error {
	for i := range min(n, p.Rect.Dx()-p.x) {
		index := data[i*p.depth/8%len(data)]
		if p.depth == 4 {
			index = [2]byte{index / 16, index % 16}[i%2]
		}
		if int(index) >= len(p.Palette) {
			return errors.New("a pixel's colour is not in the palette")
		}
		p.SetColorIndex(p.x+i, p.y, index)
	}
	p.x = min(p.x+n, p.Rect.Dx())
	return nil
}
