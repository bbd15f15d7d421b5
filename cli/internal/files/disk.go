package files

import (
	"errors"
	"fmt"
	"io"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/atomicfile"
)

// The limits of a file's size. A policy may be as large as a solver's memory allows.
const (
	maxModelBytes = 2 << 30
	maxFileBytes  = 16 << 30
	maxPipeBytes  = 64 << 20 // since its size shows only once it has been read
)

// Source opens files by their paths, as the user or another file gave them.
type Source = func(path string) (io.ReadCloser, error)

// Disk is the [Source] of this machine's files, which no output may then replace.
func Disk(path string) (io.ReadCloser, error) {
	f, err := atomicfile.Open(path)
	if err != nil {
		return nil, err
	}
	most := int64(maxFileBytes)
	switch kindOfName(path) {
	case Model:
		most = maxModelBytes
	case Trace:
		most = trace.MaxBytes
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder, not a file", path)
	case !info.Mode().IsRegular():
		return &pipe{ReadCloser: f}, nil
	case info.Size() > most:
		err = fmt.Errorf("%s is larger than the limit of %d GB", path, most>>30)
	default:
		return f, nil
	}
	return nil, errors.Join(err, f.Close())
}

// pipe is a file that may never end.
type pipe struct {
	io.ReadCloser
	read int
}

func (p *pipe) Read(to []byte) (int, error) {
	n, err := p.ReadCloser.Read(to)
	p.read += n
	if p.read > maxPipeBytes {
		return 0, fmt.Errorf("a pipe or a device can give at most %d MB; save it to a file first", maxPipeBytes>>20)
	}
	return n, err
}
