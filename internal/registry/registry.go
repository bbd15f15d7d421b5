// Package registry resolves the names of worlds and planners, so that every
// command knows the same ones. It hides their state types behind [World].
package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/world/classic"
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

// UsageError is an error in the options, rather than in the input.
type UsageError struct{ error }

// Usage marks err as a UsageError.
func Usage(err error) error { return UsageError{err} }

var builtins = map[string]func(name string) (World, error){
	"room1": builtinRoom,
	"room2": builtinRoom,
	"room3": builtinRoom,
	"tiger": func(string) (World, error) { return tabularWorld(classic.Tiger()), nil },
}

func builtinRoom(name string) (World, error) {
	rm, err := roomfile.Builtin(name)
	if err != nil {
		return nil, err
	}
	return roomWorld(rm), nil
}

// Worlds lists the built-in worlds.
func Worlds() []string { return slices.Sorted(maps.Keys(builtins)) }

// Open returns the built-in world of that name, or else the one in that file.
func Open(name string) (World, error) {
	if open := builtins[name]; open != nil {
		return open(name)
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		return nil, fmt.Errorf("no such file, and %w", suggest.Unknown("world", name, Worlds()))
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rm, err := roomfile.Read(name, f)
	if err != nil {
		return nil, err
	}
	return roomWorld(rm), nil
}
