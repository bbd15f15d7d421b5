// Package atomicfile writes files that appear whole or not at all, and never
// in place of one that the process has read.
//
// A file is written as a hidden draft in its folder, and then renamed. If its
// path is a symbolic link, the file that the link leads to is replaced.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
func WriteAll(files ...File) error { return replace(checkPaths, files...) }

// Update is Write for an input that is meant to be replaced.
func Update(path string, write func(io.Writer) error) error {
	return replace(func([]string) error { return nil }, File{path, write})
}

func replace(check func(paths []string) error, files ...File) error {
	var paths []string
	var written []draft
	for _, f := range files {
		d, err := newDraft(f.Path)
		if err != nil {
			return err
		}
		defer d.remove()
		if err := d.fill(f.Write); err != nil {
			return err
		}
		paths = append(paths, f.Path)
		written = append(written, d)
	}
	// Only now, since writing may have read more inputs.
	if err := check(paths); err != nil {
		return err
	}
	if err := publish(written); err != nil {
		return err
	}
	for _, d := range written {
		syncFolder(filepath.Dir(d.target))
	}
	return nil
}

// fill writes a draft's contents to the disk, and closes it.
func (d draft) fill(write func(io.Writer) error) error {
	w := bufio.NewWriterSize(d.file, 1<<16)
	err := write(w)
	if err == nil {
		err = cmp.Or(w.Flush(), d.file.Sync(), d.file.Close())
	}
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok && fault.Path == d.file.Name() {
		err = fault.Err // the user does not know the draft's name
	}
	return fmt.Errorf("cannot write %s: %w", d.path, err)
}

// syncFolder makes a rename outlast a loss of power. Windows and some network
// file systems cannot sync a folder, and the file is in place either way.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// cannotWrite words an error of the file system about an output.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}
