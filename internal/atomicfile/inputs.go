package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(path string) bool { return path == "" })
	if err := checkPaths(outputs); err != nil {
		return err
	}
	// Permissions do not tell of a read-only disk, a quota or a network's rules. A try does.
	for _, path := range outputs {
		d, err := newDraft(path)
		if err != nil {
			return err
		}
		d.remove()
	}
	return nil
}

// checkPaths reports an output that may not be replaced.
func checkPaths(outputs []string) error {
	targets := make([]string, len(outputs))
	for i, path := range outputs {
		target, err := resolve(path)
		if err != nil {
			return err
		}
		if k := slices.IndexFunc(targets[:i], func(other string) bool { return samePlace(target, other) }); k >= 0 {
			return fmt.Errorf("%s and %s are one file; give each output its own", outputs[k], path)
		}
		targets[i] = target
		if err := checkEarlierFile(path); err != nil {
			return err
		}
	}
	return nil
}

// checkEarlierFile reports why what is at an output's path, if anything, must stay.
func checkEarlierFile(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // nothing is there
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a plain file", path)
	}
	for input := range inputs.Range {
		if same(path, input.(string)) {
			return fmt.Errorf("%s is an input, and would be overwritten; choose another name", path)
		}
	}
	// As with -o /dev/stdout >>log, where a new file would lose what the log had.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if other, err := stream.Stat(); err == nil && os.SameFile(info, other) {
			return fmt.Errorf("cannot write %s: this command's printed output goes there; choose another name", path)
		}
	}
	// A rename would replace a file that its owner has made read-only.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return file.Close()
}

// samePlace is same for files that need not exist yet, on a disk that may not
// tell letter case apart.
func samePlace(a, b string) bool {
	return same(a, b) || strings.EqualFold(filepath.Base(a), filepath.Base(b)) && same(filepath.Dir(a), filepath.Dir(b))
}

// same reports whether two paths lead to one file, by any kind of link.
func same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
