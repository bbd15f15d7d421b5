// Package files opens whatever a command is given, by its name or its contents, and
// guards what a command writes.
package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/reckon/reckon/cli/internal/python"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/format/rosmap"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/learn"
)

// Document is anything that reckon check knows. Only some are a [worlds.World].
type Document interface {
	// Facts summarises it.
	Facts() []worlds.Fact
}

// Python says how to run a Python model. The command sets it from its flags.
var Python python.Config

// IsCode reports whether a world's file is a program, which runs when it is opened. It is read
// from the disk, whatever the Source.
func IsCode(name string) bool { return kindOfName(name) == PythonModel }

// Open returns the world of that name, or else what is in that file. The file, and any
// that it names, come from source.
func Open(ctx context.Context, source Source, name string) (Document, error) {
	if world, err := worlds.Named(name); world != nil || err != nil {
		return world, err
	}
	if isBagFolder(name) {
		return readBag(ctx, name)
	}
	f, err := source(name)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		return nil, unknownName(source, name)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := bufio.NewReaderSize(f, sniffBytes)
	start, err := r.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return read(ctx, source, name, start, r)
}

// unknownName is the error for a bare name that is neither a world's nor a file's.
func unknownName(source Source, name string) error {
	for _, suffix := range []string{".py", ".pomdp", ".pomdpx", ".yaml", ".learned"} {
		if f, err := source(name + suffix); err == nil {
			f.Close()
			return fmt.Errorf("there is no world or file named %s; did you mean %[1]s%s?", name, suffix)
		}
	}
	return fmt.Errorf("no such file, and %w", suggest.Unknown("world", name, worlds.Names()))
}

// read reads a file that begins with start.
func read(ctx context.Context, source Source, name string, start []byte, r io.Reader) (Document, error) {
	switch kind := kindOf(name, start); kind {
	case Model:
		if suffix(name) == ".pomdpx" || kindOfName(name) != Model && bytes.HasPrefix(bytes.TrimSpace(decoded(start)), []byte("<")) {
			return worlds.Table(pomdpx.Read(name, r))
		}
		return worlds.Table(pomdp.Read(name, r))
	case Room:
		return worlds.Room(roomfile.ReadFrom(name, r, source))
	case Maze:
		plan, err := mazefile.Read(name, r)
		if err != nil {
			return nil, err
		}
		world, err := worlds.Maze(plan, nil)
		return world, named(name, err)
	case Learned:
		return readLearned(ctx, name, r)
	case Map:
		m, err := rosmap.Read(name, r, source)
		return MapFile{m}, err
	case Log:
		log, notes, err := steplog.Read(name, r, learn.Layout{})
		return LogFile{log, notes}, err
	case Policy:
		p, err := policy.Open(name, reopening(source, name, r))
		return PolicyFile{p}, err
	case Controller, Exported:
		c, err := controller.Open(name, reopening(source, name, r))
		return ControllerFile{c}, err
	case Trace:
		index, err := trace.Read(name, r)
		return TraceFile{name, index}, err
	case PythonModel:
		world, err := worlds.Python(name, Python)
		if err == nil {
			atomicfile.Protect(world.Sources...)
		}
		return world, err
	case Bag:
		return readBag(ctx, name)
	case Carmen:
		return readCarmen(ctx, name)
	case Poses:
		return nil, fmt.Errorf("%s is %s, which reckon writes but does not read; evo does", name, kind)
	case Sweep:
		return nil, &SweepError{name}
	case GoSource:
		return nil, fmt.Errorf(`%s is Go source, which reckon cannot load: make its model a world of a command of your own, with `+
			`func main() { cli.Main(cli.World("mine", model)) }, and then: go run . run mine`, name)
	case Unknown:
		return nil, unknownKind(name, start)
	default:
		return nil, fmt.Errorf("%s is %s, which reckon does not read by itself; a map's image is named by the map's YAML file", name, kind)
	}
}

func unknownKind(name string, start []byte) error {
	if len(bytes.TrimSpace(start)) == 0 {
		return fmt.Errorf("%s is empty", name)
	}
	return fmt.Errorf("%s is of no kind that reckon knows: give a model (.pomdp, .pomdpx, .py), a room or a map (.yaml), "+
		"a maze, a log (.csv), a bag, a learned model, a policy, a trace or a sweep file", name)
}

// SweepError is the error for opening a sweep file, which package sweep reads.
type SweepError struct{ name string }

func (e *SweepError) Error() string {
	return fmt.Sprintf("%s is a sweep file, not a world; play it with: reckon sweep %[1]s -o DIR", e.name)
}

// reopening returns a source that gives r for the file of that name, since a pipe can be
// opened only once.
func reopening(source Source, name string, r io.Reader) Source {
	return func(path string) (io.ReadCloser, error) {
		if path == name {
			return io.NopCloser(r), nil
		}
		return source(path)
	}
}

func named(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// OpenWorld is Open for what has to be a world.
func OpenWorld(ctx context.Context, source Source, name string) (worlds.World, error) {
	document, err := Open(ctx, source, name)
	if err != nil {
		return nil, err
	}
	return AsWorld(name, document)
}

// AsWorld returns a document as a world, or else an error that says what to do with it.
func AsWorld(name string, document Document) (worlds.World, error) {
	switch document := document.(type) {
	case worlds.World:
		return document, nil
	case PolicyFile, ControllerFile:
		return nil, usage.Errorf("%s is a policy, not a world: name its model, and add --policy %[1]s", name)
	case TraceFile:
		return nil, usage.Errorf("%s is a trace, not a world; to watch it, run: reckon view %[1]s", name)
	case LogFile:
		return nil, fmt.Errorf("%s is a log, not a world; make a model of it with reckon learn", name)
	case RecordingFile:
		return nil, usage.Errorf("%s is a recording, not a world; to find its robot, run: reckon locate MAP %[1]s", name)
	case MapFile:
		return nil, fmt.Errorf(`%s is a ROS map, which has no goal or robot: write a room file with the lines `+
			`"map: %[1]s" and "goals: [{centre: [x, y], radius: 0.5}]"`, name)
	}
	return nil, fmt.Errorf("%s is not a world", name)
}

// OpenSimulation is Open for a world in which episodes are to be played.
func OpenSimulation(ctx context.Context, source Source, name string) (worlds.Simulation, error) {
	world, err := OpenWorld(ctx, source, name)
	if err != nil {
		return nil, err
	}
	simulation, err := world.Simulation(ctx)
	return simulation, named(name, err)
}

// OpenLearned opens a file that has to be a learned model.
func OpenLearned(ctx context.Context, name string) (worlds.Learned, error) {
	f, err := Disk(name)
	if err != nil {
		return worlds.Learned{}, err
	}
	defer f.Close()
	return readLearned(ctx, name, f)
}

// OpenLearnedLog is OpenLearned for only the log and the settings, which needs no training.
func OpenLearnedLog(name string) (*learn.Log, learn.Config, error) {
	f, err := Disk(name)
	if err != nil {
		return nil, learn.Config{}, err
	}
	defer f.Close()
	log, config, err := learn.ReadLog(f)
	return log, config, named(name, err)
}

func readLearned(ctx context.Context, name string, r io.Reader) (worlds.Learned, error) {
	m, err := learn.Read(ctx, r)
	return worlds.Learned{Model: m}, named(name, err)
}
