package rosmap

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"unicode"
)

// netpbm is the header of a PBM, PGM or PPM picture. Their magic numbers are
// P1 to P3 where the pixels are written as text, and P4 to P6 where as bytes.
type netpbm struct {
	plain, bitmap, colour bool
	width, height, white  int
}

func readNetpbmHeader(r *bufio.Reader) (h netpbm, err error) {
	_, _ = r.ReadString('P') // the magic number has been seen
	start, _ := r.Peek(3)    // an error recurs below
	kind := start[0]
	h = netpbm{plain: kind <= '3', bitmap: kind == '1' || kind == '4', colour: kind == '3' || kind == '6', white: 1}
	crlf := bytes.HasSuffix(start, []byte("\r\n"))
	_, _ = r.Discard(1)
	fields := []*int{&h.width, &h.height, &h.white}
	if h.bitmap {
		fields = fields[:2]
	}
	for _, field := range fields {
		*field, err = number(r, maxDigits)
		if err != nil {
			return h, err
		}
	}
	// One blank ends the header, but where its lines end as on Windows that is two bytes.
	if next, _ := r.Peek(1); crlf && string(next) == "\n" {
		_, _ = r.Discard(1)
	}
	if h.white < 1 || h.white > math.MaxUint16 {
		return h, fmt.Errorf("its white is %d, but must be from 1 to 65535", h.white)
	}
	return h, nil
}

const maxDigits = 9

// number reads a number of up to so many digits, after any blanks and comments.
// Unless it can have only one digit, it also reads the one blank that ends it.
func number(r *bufio.Reader, mostDigits int) (n int, err error) {
	for digits, comment := 0, false; ; {
		c, err := r.ReadByte()
		comment = c == '#' || comment && c != '\n' && c != '\r'
		switch {
		case errors.Is(err, io.EOF) && digits > 0:
			return n, nil
		case err != nil:
			return 0, err
		case comment:
		case c >= '0' && c <= '9' && mostDigits == 1:
			return int(c - '0'), nil
		case c >= '0' && c <= '9' && digits < mostDigits:
			n = 10*n + int(c-'0')
			digits++
		case !unicode.IsSpace(rune(c)):
			return 0, fmt.Errorf("expected a number of up to %d digits, not %q", mostDigits, c)
		case digits > 0:
			return n, nil
		}
	}
}

func netpbmConfig(file io.Reader) (image.Config, error) {
	h, err := readNetpbmHeader(bufio.NewReader(file))
	return image.Config{Width: h.width, Height: h.height}, err
}

func decodeNetpbm(file io.Reader) (image.Image, error) {
	r := bufio.NewReader(file)
	h, err := readNetpbmHeader(r)
	if err != nil {
		return nil, err
	}
	picture := image.NewGray(image.Rect(0, 0, h.width, h.height))
	readRow := h.readRow
	if h.bitmap && !h.plain {
		readRow = readPackedRow
	}
	for y := range h.height {
		if err := readRow(r, picture.Pix[y*h.width:][:h.width]); err != nil {
			return nil, fmt.Errorf("row %d of %d: %w", y+1, h.height, err)
		}
	}
	return picture, nil
}

// readPackedRow reads eight pixels a byte, the highest bit first. A set bit is black.
func readPackedRow(r *bufio.Reader, row []uint8) error {
	const highestBit = 0x80
	packed := make([]byte, (len(row)+7)/8)
	_, err := io.ReadFull(r, packed)
	for x := range row {
		if packed[x/8]&(highestBit>>(x%8)) == 0 {
			row[x] = math.MaxUint8
		}
	}
	return err
}

func (h netpbm) readRow(r *bufio.Reader, row []uint8) error {
	channels := make([]uint8, 1, 3)
	if h.colour {
		channels = channels[:3]
	}
	for x := range row {
		for i := range channels {
			level, err := h.level(r)
			if err != nil {
				return err
			}
			channels[i] = uint8((min(level, h.white)*math.MaxUint8 + h.white/2) / h.white)
		}
		row[x] = channels[0]
		if h.colour {
			row[x], _, _ = color.RGBToYCbCr(channels[0], channels[1], channels[2])
		}
	}
	return nil
}

// level reads one channel of a pixel, from 0 for black to h.white.
func (h netpbm) level(r *bufio.Reader) (int, error) {
	if h.bitmap {
		black, err := number(r, 1)
		return max(0, 1-black), err
	}
	if h.plain {
		return number(r, maxDigits)
	}
	high, err := r.ReadByte()
	if h.white <= math.MaxUint8 || err != nil {
		return int(high), err
	}
	low, err := r.ReadByte()
	return 256*int(high) + int(low), err
}
