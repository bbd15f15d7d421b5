// Package atomicfile writes files that appear whole or not at all, and never
// in place of one that the process has read.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces the file at path, unless it is an input, with what write
// produces. If anything fails, an earlier file there stays as it was.
func Write(path string, write func(io.Writer) error) error {
	return WriteAll(File{path, write})
}

// File is a path, and what is to be there.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// WriteAll is Write for files that belong together: none is replaced until all
// have been written.
func WriteAll(files ...File) error { return replace(Check, files...) }

// Update is Write for an input that is meant to be replaced.
func Update(path string, write func(io.Writer) error) error {
	return replace(func(...string) error { return nil }, File{path, write})
}

// prefix begins the name of a file that is being written.
const prefix = ".reckon-"

func replace(check func(...string) error, files ...File) error {
	var paths, drafts []string
	defer func() {
		for _, draft := range drafts {
			_ = os.Remove(draft) // it is gone if all went well
		}
	}()
	for i, f := range files {
		paths, drafts = append(paths, f.Path), append(drafts, filepath.Join(filepath.Dir(f.Path), prefix+rand.Text()))
		if err := f.draft(drafts[i]); err != nil {
			if fault, ok := errors.AsType[*os.PathError](err); ok && fault.Path == drafts[i] {
				err = fault.Err
			}
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	// Only now, since writing may have read more inputs.
	if err := check(paths...); err != nil {
		return err
	}
	for i, path := range paths {
		if err := os.Rename(drafts[i], path); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
		}
	}
	return nil
}

// draft writes the file under another name, for no more readers than it had.
func (f File) draft(name string) error {
	mode := os.FileMode(0o666)
	if earlier, err := os.Stat(f.Path); err == nil {
		mode = earlier.Mode().Perm()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<16)
	if err = f.Write(w); err == nil {
		err = cmp.Or(w.Flush(), file.Sync())
	}
	return cmp.Or(err, file.Close())
}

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
