package view

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/problem"
)

// Config is what the command line chose. A page can change the world, planner,
// seed and steps, but not how hard a planner works.
type Config struct {
	// Name is a world, a trace or a folder of results; the first built-in world by default.
	Name    string
	Options problem.Options
	Seed    uint64
	// Steps is where an episode is cut, or 0 for what suits the world.
	Steps int
}

// Viewer shows one thing that it was given, and the built-in worlds. It opens
// no file on a page's word.
type Viewer struct {
	config Config
	// The thing given is a world, a trace in its file, or a folder.
	given     files.Document
	world     worlds.Simulation
	recording recording
	folder    *os.Root

	mapPath string // the ROS map of a room that has one
	tabs    atomic.Int32
}

// New opens what c names, and checks the options against it. Close it after use.
func New(ctx context.Context, c Config) (_ *Viewer, err error) {
	c.Name = cmp.Or(c.Name, worlds.Names()[0])
	c.Options.Planner = strings.ToLower(cmp.Or(c.Options.Planner, "auto"))
	v := &Viewer{config: c}
	if info, err := os.Stat(c.Name); err == nil && info.IsDir() && !slices.Contains(worlds.Names(), c.Name) {
		return v, v.openFolder()
	}
	var paths []string
	noting := func(path string) (io.ReadCloser, error) {
		paths = append(paths, path)
		return files.Disk(path)
	}
	if v.given, err = files.Open(ctx, noting, c.Name); err != nil {
		return nil, err
	}
	if t, ok := v.given.(files.TraceFile); ok {
		v.recording.index = t
		v.recording.indexed, err = os.Stat(c.Name)
		return v, err
	}
	world, err := files.AsWorld(c.Name, v.given)
	if err != nil {
		return nil, err
	}
	if v.world, err = world.Simulation(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	if v.world.Scene().Kind == trace.Room && len(paths) > 1 {
		// A download lands in another folder than the room file's.
		if v.mapPath, err = filepath.Abs(paths[1]); err != nil {
			return nil, err
		}
	}
	return v, v.world.Check(c.Options)
}

// Close lets go of the folder.
func (v *Viewer) Close() error {
	if v.folder != nil {
		return v.folder.Close()
	}
	return nil
}

// Given returns the world or trace that was given, or nil for a folder.
func (v *Viewer) Given() files.Document { return v.given }

// names lists what a page can choose.
func (v *Viewer) names() []string {
	if slices.Contains(worlds.Names(), v.config.Name) {
		return worlds.Names()
	}
	return append([]string{v.config.Name}, worlds.Names()...)
}

func (v *Viewer) open(name string) (worlds.Simulation, error) {
	switch {
	case name == v.config.Name && v.world != nil:
		return v.world, nil
	case slices.Contains(worlds.Names(), name):
		return worlds.Named(name)
	}
	return nil, fmt.Errorf("%.80q is not one of this viewer's worlds; to watch a file, run: reckon view FILE", name)
}

// options returns as much of the command line's as applies to another choice.
func (v *Viewer) options(name string, world worlds.Simulation, planner string) problem.Options {
	given := v.config.Options
	if name == v.config.Name && planner == given.Planner {
		return given
	}
	kept := []string{"iterations", "budget", "preparation"}
	if v.world != nil && world.Scene().Kind == v.world.Scene().Kind {
		kept = append(kept, "particles", "odometry-error", "wall-errors")
	}
	o := problem.Options{Planner: planner, Threads: given.Threads, Settings: maps.Clone(given.Settings)}
	maps.DeleteFunc(o.Settings, func(name, _ string) bool { return !slices.Contains(kept, name) })
	return worlds.Suiting(world, o)
}
