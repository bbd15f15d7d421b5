package yamlfile

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
)

// Open opens the file whose path is a key's value, and which counts from this
// file's folder. It also returns the path that it opened.
func (f *File) Open(key, path string, open func(string) (io.ReadCloser, error)) (io.ReadCloser, string, error) {
	file, err := open(f.beside(path))
	if err == nil {
		return file, f.beside(path), nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, "", f.Errorf(key, "%w", err)
	}
	for _, other := range f.likelyPaths(path) {
		if f.beside(other) == filepath.Clean(f.name) {
			continue
		}
		if file, errOther := open(f.beside(other)); errOther == nil {
			_ = file.Close() // nothing was read
			return nil, "", f.Errorf(key, `%w; but %s is there, beside this file: write "%s: %[2]s" if you mean that`,
				err, other, key)
		}
	}
	switch {
	case strings.HasPrefix(path, "~"):
		return nil, "", f.Errorf(key, "%w; ~ is not expanded, so give the path in full or from this file's folder", err)
	case filepath.IsAbs(path):
		return nil, "", f.Errorf(key, "%w; put that file beside this one, and give only its name", err)
	}
	return nil, "", f.Errorf(key, "%w; its path counts from this file's folder", err)
}

func (f *File) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.name), path)
}

// likelyPaths returns where a file may be that is not at path. The path may be
// another machine's, or count from the folder in which a saver ran. Or both
// files were renamed, or the disk that they came from ignored letter case.
func (f *File) likelyPaths(path string) (paths []string) {
	const mostFolders = 4
	parts := strings.Split(path, "/")
	for n := 1; n < len(parts) && n <= mostFolders; n++ {
		paths = append(paths, strings.Join(parts[len(parts)-n:], "/"))
	}
	stem := strings.TrimSuffix(filepath.Base(f.name), filepath.Ext(f.name))
	return append(paths, strings.ToLower(filepath.Base(path)), stem+filepath.Ext(path))
}
