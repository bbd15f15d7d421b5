// Package sweep plays every planner of a grid in every world, and keeps the
// episodes in a folder from which it can resume.
//
// An episode depends only on its cell, which is a world and a planner, and on
// its index. So it does not matter who plays it, or how often: it has one place
// in the [Folder], which is filled once. The folder cuts what it lacks into
// jobs, each [Thread] plays some, and between the two is either [Local] or the
// queue of package cluster.
package sweep

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/reckon/reckon/problem"
)

// Sweep is all that decides the episodes.
type Sweep struct {
	Worlds   []string  `json:"worlds"`
	Planners []Planner `json:"planners"`
	Episodes int       `json:"episodes"`
	// Steps is where an episode is cut, or 0 for what each world calls for.
	Steps int    `json:"steps"`
	Seed  uint64 `json:"seed"`
	// Files has the SHA-256 of each file that the worlds and planners open.
	Files map[string]string `json:"files"`
}

// plannerSetting is the one of a Planner's Settings that has its name.
const plannerSetting = "planner"

// Planner is one point of a grid of settings.
type Planner struct {
	Label string `json:"label"`
	// Settings has the values of the command line's flags, by their names.
	Settings map[string]string `json:"settings"`
}

func (p Planner) equal(q Planner) bool {
	return p.Label == q.Label && maps.Equal(p.Settings, q.Settings)
}

// Cells is the number of pairs of a world and a planner.
func (s Sweep) Cells() int { return len(s.Worlds) * len(s.Planners) }

// cell returns a cell's world and planner. A world's cells are neighbours.
func (s Sweep) cell(i int) (string, Planner) {
	return s.Worlds[i/len(s.Planners)], s.Planners[i%len(s.Planners)]
}

// DescribeSteps returns a sweep's Steps as users are shown them.
func DescribeSteps(steps int) any {
	if steps == 0 {
		return "each world's own"
	}
	return steps
}

// change names a way in which s differs from old, or is empty.
func (s Sweep) change(old Sweep) string {
	switch {
	case !slices.Equal(s.Worlds, old.Worlds):
		return "the worlds differ"
	case !slices.EqualFunc(s.Planners, old.Planners, Planner.equal):
		return "the planners differ"
	case s.Episodes != old.Episodes:
		return fmt.Sprintf("it has %d episodes, not %d", old.Episodes, s.Episodes)
	case s.Steps != old.Steps:
		return fmt.Sprintf("its steps are %v, not %v", DescribeSteps(old.Steps), DescribeSteps(s.Steps))
	case s.Seed != old.Seed:
		return fmt.Sprintf("its seed is %d, not %d", old.Seed, s.Seed)
	}
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		if s.Files[path] != old.Files[path] {
			return path + " has changed"
		}
	}
	return ""
}

// Plan is a Sweep with all that is needed to play it. It holds its files, so it gives
// the same on every machine, and while they are being edited.
type Plan struct {
	Sweep
	// Contents has each of the Files, by its SHA-256.
	Contents map[string][]byte
	code     codeFolder
}

// fileKey is the same for a path on every system.
func fileKey(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

// open is a [files.Source].
func (p *Plan) open(path string) (io.ReadCloser, error) {
	data, ok := p.Contents[p.Files[fileKey(path)]]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// options returns a planner's options. Episodes share nothing, so they get all the
// threads, and a search gets one.
func (p *Plan) options(planner Planner) problem.Options {
	settings := maps.Clone(planner.Settings)
	delete(settings, plannerSetting)
	return problem.Options{Planner: planner.Settings[plannerSetting], Settings: settings, Threads: 1, Open: p.open}
}
