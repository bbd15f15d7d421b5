package policy

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/reckon/reckon/tabular"
)

// Open reads the policy at path, from the files that open gives. The suffix names the
// format: .alpha, or .pg with its .alpha beside it. Any other is taken for APPL's, since
// APPL gives a policy any name.
func Open(path string, open func(path string) (io.ReadCloser, error)) (*tabular.Policy, error) {
	suffix := filepath.Ext(path)
	read := ReadAPPL
	switch strings.ToLower(suffix) {
	case ".pomdp", ".mdp", ".pomdpx":
		return nil, fmt.Errorf("%s is a model, not a policy; get one with: reckon solve %[1]s", path)
	case ".alpha":
		read = ReadAlpha
	case ".pg":
		read = func(name string, r io.Reader) (*tabular.Policy, error) {
			vectors, err := Open(strings.TrimSuffix(path, suffix)+".alpha", open)
			if err != nil {
				return nil, fmt.Errorf("%s needs its vectors, which say where to start: %w", name, err)
			}
			return ReadGraph(name, r, vectors)
		}
	}
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return read(path, f)
}
