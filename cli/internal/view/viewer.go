package view

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/cli/internal/trace"
)

// Config is what the command line chose. A page can change the world, planner,
// seed and steps, but not how hard a planner works.
type Config struct {
	// Name is a world, a trace or a folder of results; the first built-in world by default.
	Name    string
	Options registry.Options
	Seed    uint64
	// Steps is where an episode is cut, or 0 for what suits the world.
	Steps int
}

// Viewer shows one thing that it was given, and the built-in worlds. It opens
// no file on a page's word.
type Viewer struct {
	config Config
	// The thing given is a world, a trace in its file, or a folder.
	world     registry.World
	recording recording
	folder    *os.Root

	kind    trace.Kind // the world's
	mapPath string     // the ROS map of a room that has one
	tabs    atomic.Int32
}

// New opens what c names, and checks the options against it. Close it after use.
func New(ctx context.Context, c Config) (_ *Viewer, err error) {
	c.Name, c.Options.Planner = cmp.Or(c.Name, registry.Worlds()[0]), strings.ToLower(cmp.Or(c.Options.Planner, "auto"))
	v := &Viewer{config: c}
	if info, err := os.Stat(c.Name); err == nil && info.IsDir() && !slices.Contains(registry.Worlds(), c.Name) {
		return v, v.openFolder()
	}
	var paths []string
	if v.world, paths, err = registry.OpenNoting(c.Name); err != nil {
		return nil, err
	}
	if t, ok := v.world.(registry.Trace); ok {
		v.recording.index = t
		v.recording.indexed, err = os.Stat(c.Name)
		return v, err
	}
	var scene trace.Scene
	if v.world, scene, err = registry.Staged(v.world); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	if v.kind = scene.Kind; v.kind == trace.Room && len(paths) > 1 {
		// A download lands in another folder than the room file's.
		if v.mapPath, err = filepath.Abs(paths[1]); err != nil {
			return nil, err
		}
	}
	c.Options.CheckOnly = true
	_, err = v.world.Prepare(ctx, c.Options)
	return v, err
}

// Close lets go of the folder.
func (v *Viewer) Close() error {
	if v.folder != nil {
		return v.folder.Close()
	}
	return nil
}

// Given returns the world or trace that was given, or nil for a folder.
func (v *Viewer) Given() registry.World { return v.world }

// names lists what a page can choose.
func (v *Viewer) names() []string {
	if slices.Contains(registry.Worlds(), v.config.Name) {
		return registry.Worlds()
	}
	return append([]string{v.config.Name}, registry.Worlds()...)
}

func (v *Viewer) open(name string) (registry.World, error) {
	switch {
	case name == v.config.Name && v.world != nil:
		return v.world, nil
	case slices.Contains(registry.Worlds(), name):
		return registry.Open(name)
	}
	return nil, fmt.Errorf("%.80q is not one of this viewer's worlds; to watch a file, run: reckon view FILE", name)
}

// options returns as much of the command line's as applies to another choice.
func (v *Viewer) options(name string, kind trace.Kind, planner string) registry.Options {
	given := v.config.Options
	if name == v.config.Name && planner == given.Planner {
		return given
	}
	o := registry.Options{Planner: planner, Effort: given.Effort, Preparation: given.Preparation, Lenient: true}
	if kind == v.kind {
		o.Particles, o.OdometryError, o.WallErrors = given.Particles, given.OdometryError, given.WallErrors
	}
	return o
}
