package sweep

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/reckon/reckon/internal/registry"
)

// ReadFile is [Read] for a file on disk, whose paths are relative to its own
// folder.
func ReadFile(path string, flags Flags) (*Plan, error) {
	r, err := registry.Disk(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return Read(path, r, func(name string) (io.ReadCloser, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		if info, err := os.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > MaxFileBytes) {
			return nil, fmt.Errorf("%s is not a plain file of at most %d MB", name, MaxFileBytes>>20)
		}
		return registry.Disk(name)
	}, flags)
}

// recording returns a source of files that adds those it opens to the plan.
func (p *Plan) recording(files registry.Files) registry.Files {
	room := MaxFileBytes
	return func(path string) (io.ReadCloser, error) {
		if p.Files[fileKey(path)] == "" {
			r, err := files(path)
			if err != nil {
				return nil, err
			}
			defer r.Close()
			data, err := io.ReadAll(io.LimitReader(r, int64(room)+1))
			if err != nil {
				return nil, err
			}
			if room -= len(data); room < 0 {
				return nil, fmt.Errorf("%s takes the sweep's files past their limit of %d MB", path, MaxFileBytes>>20)
			}
			sum := fmt.Sprintf("%x", sha256.Sum256(data))
			p.Files[fileKey(path)], p.Contents[sum] = sum, data
		}
		return p.open(path)
	}
}

// check opens every world and policy, and finds now the mistakes that would
// otherwise show after hours. They are the file's, so none stays a UsageError.
func (d reader) check(files registry.Files) error {
	options, read := make([]registry.Options, len(d.plan.Planners)), map[string]bool{"": true}
	for i, p := range d.plan.Planners {
		o, err := d.plan.options(p)
		if err == nil && !read[o.Policy] {
			_, err = registry.OpenPolicy(files, o.Policy)
		}
		if err != nil {
			return d.Errorf(d.plannerKeys[p.Label], "%v", err)
		}
		o.CheckOnly = true
		options[i], read[o.Policy] = o, true
	}
	for _, name := range d.plan.Worlds {
		world, err := registry.OpenFrom(files, name)
		if err != nil {
			return d.Errorf(d.worldKeys[name], "%v", err)
		}
		for i, p := range d.plan.Planners {
			if _, err := world.Prepare(context.Background(), options[i]); err != nil {
				return d.Errorf(d.plannerKeys[p.Label], "in %s: %v", name, err)
			}
		}
	}
	return nil
}
