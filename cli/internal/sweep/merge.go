package sweep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Merge opens dir for the whole of the sweep that some folders have parts of,
// and copies their episodes into it. The parts are only read, and may overlap.
func Merge(dir string, parts []string) (*Folder, error) {
	// All are checked before any is copied, so that a refusal changes nothing.
	manifests := make([]Manifest, len(parts))
	for i, part := range parts {
		m, err := readManifest(part)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s is not a sweep's folder: it has no %s", part, manifestFile)
		}
		if err != nil {
			return nil, err
		}
		manifests[i] = m
		if change := manifests[0].change(m.Sweep); change != "" {
			return nil, fmt.Errorf("%s holds another sweep than %s: %s", part, parts[0], change)
		}
	}
	f, err := open(dir, manifests[0].Sweep, Whole, manifests[0].Format)
	if err != nil {
		return nil, err
	}
	for i, part := range parts {
		if err := f.copyFrom(part, manifests[i]); err != nil {
			_ = f.Close() // the first error is the one to report
			return nil, err
		}
	}
	return f, nil
}

func (f *Folder) copyFrom(dir string, m Manifest) error {
	part, err := openStore(dir, m, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer part.file.Close()
	f.mu.Lock()
	defer f.mu.Unlock()
	var b block
	return part.blocks(func(j Job) error {
		if err := part.read(j, &b); err != nil {
			return err
		}
		return Unwritable(f.put(b, m.Origins...))
	})
}
