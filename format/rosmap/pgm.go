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

const bom = "\ufeff"

func init() {
	for _, magic := range []string{"P2", bom + "P2", "P5"} {
		image.RegisterFormat("pgm", magic, decodePGM, func(r io.Reader) (image.Config, error) {
			h, err := readHeader(bufio.NewReader(r))
			return image.Config{ColorModel: color.GrayModel, Width: h.width, Height: h.height}, err
		})
	}
}

type header struct {
	plain                bool
	width, height, white int
}

func readHeader(r *bufio.Reader) (h header, err error) {
	_, err = r.ReadString('P')
	start, _ := r.Peek(3) // an error recurs below
	h.plain = bytes.HasPrefix(start, []byte("2"))
	crlf := bytes.HasSuffix(start, []byte("\r\n"))
	_, _ = r.Discard(1)
	for _, to := range []*int{&h.width, &h.height, &h.white} {
		if err == nil {
			*to, err = number(r)
		}
	}
	// One blank ends the header, but where its lines end as on Windows that is two bytes.
	if next, _ := r.Peek(1); crlf && string(next) == "\n" {
		_, _ = r.Discard(1)
	}
	if err == nil && (h.white < 1 || h.white > math.MaxUint16) {
		err = fmt.Errorf("its white is %d, but must be from 1 to 65535", h.white)
	}
	return h, err
}

// number reads a number, after any blanks and comments, and the one blank that ends it.
func number(r *bufio.Reader) (n int, err error) {
	for digits, comment := 0, false; ; {
		c, err := r.ReadByte()
		switch comment = c == '#' || comment && c != '\n' && c != '\r'; {
		case errors.Is(err, io.EOF) && digits > 0:
			return n, nil
		case err != nil:
			return 0, err
		case comment:
		case c >= '0' && c <= '9' && digits < 9:
			n, digits = 10*n+int(c-'0'), digits+1
		case !unicode.IsSpace(rune(c)):
			return 0, fmt.Errorf("expected a number of up to 9 digits, not %q", c)
		case digits > 0:
			return n, nil
		}
	}
}

func decodePGM(file io.Reader) (image.Image, error) {
	r := bufio.NewReader(file)
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if h.width*h.height > MaxPixels {
		return nil, fmt.Errorf("a PGM picture can have at most %d pixels", MaxPixels)
	}
	picture := image.NewGray(image.Rect(0, 0, h.width, h.height))
	for i := range picture.Pix {
		level, err := h.level(r)
		if err != nil {
			return nil, fmt.Errorf("pixel %d of %d: %w", i+1, len(picture.Pix), err)
		}
		picture.Pix[i] = uint8((min(level, h.white)*255 + h.white/2) / h.white)
	}
	return picture, nil
}

func (h header) level(r *bufio.Reader) (int, error) {
	if h.plain {
		return number(r)
	}
	high, err := r.ReadByte()
	if h.white < 256 || err != nil {
		return int(high), err
	}
	low, err := r.ReadByte()
	return int(high)<<8 | int(low), err
}
