package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
)

// A world that is code needs real files, since Python imports and opens them itself. It runs
// where it lies on the machine that has the sweep file, and from a copy on a worker.

// codeFolder is the folder that the paths of such worlds are relative to.
type codeFolder struct {
	once sync.Once
	dir  string
	// copy is the temporary folder that holds dir, on a worker.
	copy string
	err  error
}

// Code returns the worlds that are programs.
func (s Sweep) Code() []string {
	return slices.DeleteFunc(slices.Clone(s.Worlds), func(name string) bool { return !files.IsCode(name) })
}

// openWorld opens one of the plan's worlds. Its files come from source, or are at least shown to it.
func (p *Plan) openWorld(ctx context.Context, source files.Source, name string) (worlds.Simulation, error) {
	if !files.IsCode(name) {
		return files.OpenSimulation(ctx, source, name)
	}
	p.code.once.Do(p.unpack)
	if p.code.err != nil {
		return nil, p.code.err
	}
	config := files.Python
	if p.code.copy != "" {
		config.Dir = p.code.dir
	}
	world, err := worlds.Python(p.code.locate(name), config)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(p.code.dir)
	for _, path := range world.Sources {
		if !filepath.IsAbs(name) {
			relative, _ := filepath.Rel(dir, path) // on another drive it stays absolute
			path = cmp.Or(relative, path)
		}
		err = cmp.Or(err, p.verify(source, path))
	}
	return world, err
}

func (c *codeFolder) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.dir, path)
}

// verify refuses a file that a model has used, unless it is the one that the sweep began with.
func (p *Plan) verify(source files.Source, path string) error {
	kept, err := source(path)
	if err != nil {
		return fmt.Errorf("the model uses %s, which is not among the files that the sweep began with: %w", path, err)
	}
	kept.Close()
	present, err := os.Open(p.code.locate(path))
	if err != nil {
		return err
	}
	defer present.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, present); err != nil {
		return err
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != p.Files[fileKey(path)] {
		return fmt.Errorf("%s has changed since the sweep began", path)
	}
	return nil
}

// unpack writes the plan's files to a temporary folder, unless they have one. Those with
// absolute paths have to be where they were.
func (p *Plan) unpack() {
	c := &p.code
	if c.dir != "" {
		return
	}
	if c.copy, c.err = os.MkdirTemp("", "reckon-worker-"); c.err != nil {
		return
	}
	// The sweep's own folder lies deep enough for every path that leads up from it.
	depth := 0
	for path := range p.Files {
		depth = max(depth, strings.Count(path, "../"))
	}
	within := strings.Repeat("sweep/", depth)
	c.dir = filepath.Join(c.copy, within)
	root, err := os.OpenRoot(c.copy)
	if err != nil {
		c.err = err
		return
	}
	defer root.Close() //nolint:errcheck // it only holds the folder open
	c.err = root.MkdirAll(within+".", 0o700)
	for path, sum := range p.Files {
		if !filepath.IsAbs(path) {
			path = filepath.Join(within, path)
			c.err = cmp.Or(c.err, root.MkdirAll(filepath.Dir(path), 0o700), root.WriteFile(path, p.Contents[sum], 0o600))
		}
	}
}

// Close removes the files that a worker has unpacked.
func (p *Plan) Close() error {
	if p.code.copy == "" {
		return nil
	}
	return os.RemoveAll(p.code.copy)
}
