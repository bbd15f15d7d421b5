package sweep

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/format/policy"
)

// ReadFile is [Read] for a file on disk, whose paths are relative to its own
// folder.
func ReadFile(ctx context.Context, path string) (*Plan, error) {
	r, err := files.Disk(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return Read(ctx, path, r, func(name string) (io.ReadCloser, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		return files.Disk(name)
	})
}

// recording returns a source of files that adds those it opens to the plan.
func (p *Plan) recording(source files.Source) files.Source {
	room := maxFileBytes
	return func(path string) (io.ReadCloser, error) {
		if p.Files[fileKey(path)] == "" {
			r, err := source(path)
			if err != nil {
				return nil, err
			}
			defer r.Close()
			data, err := readAll(r, room)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			room -= len(data)
			sum := fmt.Sprintf("%x", sha256.Sum256(data))
			p.Files[fileKey(path)] = sum
			p.Contents[sum] = data
		}
		return p.open(path)
	}
}

// readAll reads at most room bytes, in no more memory than they take.
func readAll(r io.Reader, room int) ([]byte, error) {
	size := 0
	if f, ok := r.(fs.File); ok {
		info, err := f.Stat()
		if err != nil {
			return nil, err
		}
		size = int(info.Size())
	}
	if size <= room {
		data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if _, err := data.ReadFrom(io.LimitReader(r, int64(room)+1)); data.Len() <= room {
			return data.Bytes(), err
		}
	}
	return nil, fmt.Errorf("it takes the sweep's files past their limit of %d MB", maxFileBytes>>20)
}

// check opens every world and policy, and finds now the mistakes that would otherwise
// show after hours. They are the file's, so none stays an error of usage.
func (d reader) check(ctx context.Context, source files.Source) error {
	opened := map[string]bool{"": true}
	for _, p := range d.plan.Planners {
		if path := p.Settings["policy"]; !opened[path] {
			opened[path] = true
			if _, err := policy.Open(path, source); err != nil {
				return d.Errorf(d.plannerKeys[p.Label], "%v", err)
			}
		}
	}
	for _, name := range d.plan.Worlds {
		world, err := d.plan.openWorld(ctx, source, name)
		if err != nil {
			return d.Errorf(d.worldKeys[name], "%v", err)
		}
		for _, p := range d.plan.Planners {
			if err := world.Check(d.plan.options(p)); err != nil {
				return d.Errorf(d.plannerKeys[p.Label], "in %s: %v", name, err)
			}
		}
	}
	return nil
}
