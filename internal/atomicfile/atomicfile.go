// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Check reports, before any long work, that path cannot be written or is one
// of the inputs.
func Check(path string, inputs ...string) error {
	if dir, err := os.Stat(filepath.Dir(path)); err != nil || !dir.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	output, err := os.Stat(path)
	if err == nil && !output.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a plain file", path)
	}
	for _, name := range inputs {
		if input, statErr := os.Stat(name); err == nil && statErr == nil && os.SameFile(input, output) {
			return fmt.Errorf("%s is an input, and would be overwritten; choose another name", path)
		}
	}
	return nil
}

// prefix begins the name of a file that is being written.
const prefix = ".reckon-"

// Clean removes what writers that were killed have left in a folder, in which
// none may be at work.
func Clean(dir string) {
	entries, _ := os.ReadDir(dir) // what stays only takes up room
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

// Write replaces the file at path with what write produces. If anything fails,
// an earlier file there stays as it was.
func Write(path string, write func(io.Writer) error) error {
	// Not os.CreateTemp, whose files only their owner can read.
	temporary := filepath.Join(filepath.Dir(path), prefix+rand.Text())
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		w := bufio.NewWriter(f)
		if err = write(w); err == nil {
			err = w.Flush()
		}
		if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
			err = os.Rename(temporary, path)
		}
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary) // the first error is the one to report
	if fault, ok := errors.AsType[*os.PathError](err); ok && fault.Path == temporary {
		err = fault.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
