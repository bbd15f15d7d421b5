package rosmap

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // registers the format
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"io"
	"net/http"
	"regexp"

	_ "golang.org/x/image/bmp"  // registers the format
	_ "golang.org/x/image/tiff" // registers the format
)

// Limits on a map's picture.
const (
	maxPixels = 8192 * 8192
	maxBytes  = 256 << 20
)

// decoder reads one format of picture. Its size is checked before its pixels are read.
type decoder struct {
	config func(io.Reader) (image.Config, error)
	pixels func(io.Reader) (image.Image, error)
}

var netpbmMagic = regexp.MustCompile(`^\x{feff}?P[1-6][\s#]`)

// decoderFor returns the decoder for a file that starts so.
func decoderFor(start []byte) decoder {
	switch {
	case netpbmMagic.Match(start):
		return decoder{netpbmConfig, decodeNetpbm}
	case isRunLengthBMP(start):
		return decoder{runLengthConfig, decodeRunLength}
	}
	return decoder{
		func(r io.Reader) (image.Config, error) {
			config, _, err := image.DecodeConfig(r)
			return config, err
		},
		func(r io.Reader) (image.Image, error) {
			picture, _, err := image.Decode(r)
			return picture, err
		},
	}
}

func decode(file io.Reader) (image.Image, error) {
	r := bufio.NewReader(io.LimitReader(file, maxBytes))
	start, _ := r.Peek(512) // an error recurs below
	start = bytes.Clone(start)
	d := decoderFor(start)
	var header bytes.Buffer
	config, err := d.config(io.TeeReader(r, &header))
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%s; a map's picture must be PGM, PPM, PBM, PNG, BMP, JPEG, GIF or TIFF", describe(start))
	}
	if err != nil {
		return nil, fmt.Errorf("the picture is damaged, or a variant of its format that is not read; save it as PNG: %w", err)
	}
	if min(config.Width, config.Height) < 1 || float64(config.Width)*float64(config.Height) > maxPixels {
		return nil, fmt.Errorf("it has %d×%d pixels, but a map must have from 1 to %d",
			config.Width, config.Height, maxPixels)
	}
	picture, err := d.pixels(io.MultiReader(&header, r))
	if err != nil {
		return nil, fmt.Errorf("the picture is damaged, cut short or over %d MB: %w", maxBytes>>20, err)
	}
	return picture, nil
}

// describe says what a file is that starts so.
func describe(start []byte) string {
	switch {
	case len(start) == 0:
		return "it is empty"
	case bytes.HasPrefix(start, []byte("P7")):
		return "it is a PAM picture"
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return "it is a Git LFS pointer, so run git lfs pull"
	}
	return fmt.Sprintf("it is %s, beginning with %.12q", http.DetectContentType(start), start)
}
