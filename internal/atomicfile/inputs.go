package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// inputs has the paths of all that the process has read. A process is one
// command, and with one list for it no command can forget an input.
var inputs sync.Map

// Open opens an input, which no output of this process may then replace.
func Open(path string) (*os.File, error) {
	Protect(path)
	return os.Open(path)
}

// Protect notes inputs that will be read later, or by other means than [Open].
func Protect(paths ...string) {
	for _, path := range paths {
		inputs.Store(path, nil)
	}
}

// Check reports, before any long work, an output that cannot be written, is an
// input, or is another of the outputs. It passes over empty paths.
func Check(outputs ...string) error {
	for i, path := range outputs {
		if path == "" {
			continue
		}
		if dir, err := os.Stat(filepath.Dir(path)); err != nil || !dir.IsDir() {
			return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
		}
		for _, other := range outputs[:i] {
			// Neither need exist yet, and the disk may not tell letter case apart.
			if other != "" && strings.EqualFold(filepath.Base(path), filepath.Base(other)) && same(filepath.Dir(path), filepath.Dir(other)) || same(path, other) {
				return fmt.Errorf("%s and %s are one file; give each output its own", other, path)
			}
		}
		if info, err := os.Stat(path); err != nil {
			continue
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a plain file", path)
		}
		for input := range inputs.Range {
			if same(path, input.(string)) {
				return fmt.Errorf("%s is an input, and would be overwritten; choose another name", path)
			}
		}
	}
	return nil
}

// same reports whether two paths lead to one file, by any kind of link.
func same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
