// Package registry resolves the names of worlds and planners, so that every
// command knows the same ones. It hides their state types behind [World].
package registry

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/suggest"
)

// World is a model, with all that the commands need to know about it.
type World interface {
	// Facts summarises it.
	Facts() []Fact
	// Prepare does a planner's offline work, once for all episodes.
	Prepare(ctx context.Context, o Options) (Player, error)
}

// Fact is one line of a summary. Its value can be encoded as JSON.
type Fact struct {
	Name  string
	Value any
}

// Player is a planner that is ready to act in its world.
type Player interface {
	// Run simulates episodes.
	Run(ctx context.Context, c eval.Config) (eval.Summary, error)
	// Drive serves the line protocol.
	Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) error
}

// unscored is a Player that can drive, but has no episodes to score.
type unscored struct {
	Player
	why error
}

func (u unscored) Run(context.Context, eval.Config) (eval.Summary, error) {
	return eval.Summary{}, u.why
}

// UsageError is an error in the options, rather than in the input.
type UsageError struct{ error }

// Usage marks err as a UsageError.
func Usage(err error) error { return UsageError{err} }

// kind is one sort of thing that can be opened, by name or from a file.
type kind struct {
	// names lists built-in ones. builtin returns nil for a name that is not its own.
	names   []string
	builtin func(name string) (World, error)
	// read reads a file with one of the suffixes, which are in lower case.
	suffixes []string
	// magic, if set, is how its files begin, whatever their suffix.
	magic string
	// read opens any further file that this one names from files.
	read func(name string, r io.Reader, files Files) (World, error)
}

// Files opens files by their paths, as the user or another file gave them.
type Files func(path string) (io.ReadCloser, error)

var kinds = []kind{rooms, mazes, problems, models, logs, learned, traces}

// Worlds lists the built-in worlds.
func Worlds() (names []string) {
	for _, k := range kinds {
		names = append(names, k.names...)
	}
	return names
}

// Open returns the built-in world of that name, or else the one in that file.
// A file with no known suffix is read as a room.
func Open(name string) (World, error) { return OpenFrom(Disk, name) }

// OpenNoting is Open, and also returns the paths of the files that it read, in order.
func OpenNoting(name string) (w World, paths []string, err error) {
	w, err = OpenFrom(func(path string) (io.ReadCloser, error) {
		paths = append(paths, path)
		return Disk(path)
	}, name)
	return w, paths, err
}

// PolicyFiles returns the paths that a policy is read from.
func PolicyFiles(path string) []string {
	if IsGraph(path) {
		return []string{path, alphaOf(path)}
	}
	return []string{path}
}

// OpenFrom is Open for a world all of whose files, such as a room's map and
// the map's image, come from files.
func OpenFrom(files Files, name string) (World, error) {
	read := rooms.read
	for _, k := range kinds {
		if k.builtin != nil {
			if w, err := k.builtin(name); w != nil || err != nil {
				return w, err
			}
		}
		if slices.Contains(k.suffixes, suffix(name)) {
			read = k.read
		}
	}
	f, err := files(name)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		return nil, fmt.Errorf("no such file, and %w", suggest.Unknown("world", name, Worlds()))
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := bufio.NewReader(f)
	for _, k := range kinds {
		if start, _ := r.Peek(len(k.magic)); k.magic != "" && string(start) == k.magic { // a read error recurs below
			read = k.read
		}
	}
	return read(name, r, files)
}
