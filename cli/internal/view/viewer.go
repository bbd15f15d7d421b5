package view

import (
	"cmp"
	"context"
	"crypto/sha256"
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
	Name string
	// Opened, if set, is what Name stands for.
	Opened  files.Document
	Options problem.Options
	// PlannerTitle is what the page calls the planner of the Options; its name by default.
	PlannerTitle string
	Seed         uint64
	// Steps is where an episode is cut, or 0 for what suits the world.
	Steps int
}

// Viewer shows one thing that it was given, and the built-in worlds. It opens
// no file on a page's word.
type Viewer struct {
	config Config
	// The thing given is a world, a trace in its file, a folder, or a real robot.
	given     files.Document
	world     worlds.Simulation
	recording recording
	folder    *os.Root
	live      *Live

	// learnedMap is whether the world is the map of a learned model.
	learnedMap bool
	mapPath    string // the ROS map of a room that has one
	tabs       atomic.Int32
}

// New opens what c names, and checks the options against it. Close it after use.
func New(ctx context.Context, c Config) (_ *Viewer, err error) {
	c.Name = cmp.Or(c.Name, worlds.Names()[0])
	c.Options.Planner = strings.ToLower(cmp.Or(c.Options.Planner, "auto"))
	if c.PlannerTitle == "" || strings.EqualFold(c.PlannerTitle, c.Options.Planner) {
		c.PlannerTitle = c.Options.Planner
	}
	v := &Viewer{config: c, given: c.Opened}
	if info, err := os.Stat(c.Name); err == nil && info.IsDir() && !files.IsBag(c.Name) && !slices.Contains(worlds.Names(), c.Name) {
		return v, v.openFolder()
	}
	var paths []string
	noting := func(path string) (io.ReadCloser, error) {
		paths = append(paths, path)
		return files.Disk(path)
	}
	if v.given == nil {
		if v.given, err = files.Open(ctx, noting, c.Name); err != nil {
			return nil, err
		}
	}
	if t, ok := v.given.(files.TraceFile); ok {
		v.recording.index = t
		v.recording.indexed, err = os.Stat(c.Name)
		return v, err
	}
	if err := v.openWorld(ctx); err != nil {
		return nil, err
	}
	if v.world.Scene().Kind == trace.Room && len(paths) > 1 {
		// A download lands in another folder than the room file's.
		if v.mapPath, err = filepath.Abs(paths[1]); err != nil {
			return nil, err
		}
	}
	return v, v.world.Check(v.options(c.Name, v.world, c.PlannerTitle))
}

func (v *Viewer) openWorld(ctx context.Context) error {
	world, err := files.AsWorld(v.config.Name, v.given)
	if err != nil {
		return err
	}
	// A policy is for the learned model's table, not for its map.
	if learned, ok := world.(worlds.Learned); ok && v.config.Options.Settings["policy"] == "" {
		v.world, err = learned.Maze()
		v.learnedMap = v.world != nil
	}
	if v.world == nil && err == nil {
		v.world, err = world.Simulation(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", v.config.Name, err)
	}
	return nil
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

func (v *Viewer) menu() *menu {
	c := v.config
	m := &menu{
		Worlds: worlds.Names(), World: c.Name, Planner: c.PlannerTitle, Seed: c.Seed, Steps: c.Steps, MaxSteps: trace.MaxSteps,
	}
	if v.live != nil {
		m.Worlds = nil // a robot's computer has no time for others
	}
	if !slices.Contains(m.Worlds, c.Name) {
		m.Worlds = slices.Insert(m.Worlds, 0, c.Name)
	}
	if v.world != nil {
		if spec, ok := worlds.RoomSpec(v.world); ok {
			m.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, *editsOf(spec))))
		}
	}
	return m
}

// planners lists those that a page can choose in a world.
func (v *Viewer) planners(name string, world worlds.Simulation) []string {
	names := world.Planners()
	if world.Scene().Kind == trace.Maze {
		names = append(names, explore)
	}
	if name == v.config.Name && !slices.Contains(names, v.config.PlannerTitle) {
		names = slices.Insert(names, 0, v.config.PlannerTitle)
	}
	return names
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
	if planner == explore && world.Scene().Kind == trace.Maze {
		planner = "random" // whose choices the explorer replaces
	} else if name == v.config.Name && planner == v.config.PlannerTitle {
		return given
	}
	kept := []string{"iterations", "budget", "preparation", "effort"}
	if v.world != nil && world.Scene().Kind == v.world.Scene().Kind {
		kept = append(kept, "particles", "odometry-error", "wall-errors")
	}
	o := problem.Options{Planner: planner, Threads: given.Threads, Settings: maps.Clone(given.Settings)}
	maps.DeleteFunc(o.Settings, func(name, _ string) bool { return !slices.Contains(kept, name) })
	return worlds.Suiting(world, o)
}
