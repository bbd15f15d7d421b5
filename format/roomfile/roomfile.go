// Package roomfile reads rooms from YAML, and holds the paper's three.
// docs/rooms.md describes the format.
package roomfile

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reckon/reckon/world/room"
)

// MaxBytes is the size of the largest room file.
const MaxBytes = 2 << 20

//go:embed rooms/*.yaml
var builtin embed.FS

// Names lists the built-in rooms.
var Names = []string{"room1", "room2", "room3"}

// Builtin returns one of the rooms in Names.
func Builtin(name string) (*room.Room, error) {
	data, err := builtin.ReadFile("rooms/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no built-in room %q", name)
	}
	return Read(name, bytes.NewReader(data))
}

// Read reads a room file. Its errors begin with name and the line at fault.
func Read(name string, r io.Reader) (*room.Room, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: a room file can have at most %d MB", name, MaxBytes>>20)
	}
	top, err := document(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := decoder{lines: map[string]int{}}
	spec, err := d.spec(top)
	var rm *room.Room
	if err == nil {
		rm, err = room.New(spec)
	}
	if fault, ok := errors.AsType[*room.SpecError](err); ok {
		if line := d.lines[fault.Key]; line > 0 {
			name = fmt.Sprintf("%s:%d", name, line)
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rm, err
}

// document returns the one YAML mapping in data.
func document(data []byte) (top *yaml.Node, err error) {
	for d := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := d.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("not valid YAML: %s (check the brackets, indent with spaces, and begin a title or comment with #)",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		switch n := doc.Content[0]; {
		case null(n):
		case n.Kind != yaml.MappingNode:
			return nil, fmt.Errorf("line %d: not a room file, which has lines such as \"walls: [[0, 0], [8, 0], [8, 5]]\"", n.Line)
		case top != nil:
			return nil, fmt.Errorf("line %d: a second room begins after ---; give each its own file", n.Line)
		default:
			top = n
		}
	}
	if top == nil {
		return nil, errors.New("the file is empty; a room needs walls and goals")
	}
	return top, nil
}

func (d *decoder) spec(top *yaml.Node) (room.Spec, error) {
	s := room.DefaultSpec()
	var x, y [2]float64
	err := d.mapping(
		field{"walls", d.points(&s.Walls)},
		field{"obstacles", d.shapes(&s.Obstacles)},
		field{"goals", d.shapes(&s.Goals)},
		field{"stairs", d.shapes(&s.Stairs)},
		field{"robot", d.mapping(
			field{"radius", d.number(&s.Robot.Radius)},
			field{"max_speed", d.number(&s.Robot.MaxSpeed)},
			field{"max_turn_rate", d.number(&s.Robot.MaxTurnRate)})},
		field{"sensor", d.word((*string)(&s.Sensor))},
		field{"dt", d.number(&s.DT)},
		field{"rewards", d.mapping(
			field{"step", d.number(&s.Rewards.Step)},
			field{"bump", d.number(&s.Rewards.Bump)},
			field{"goal", d.number(&s.Rewards.Goal)},
			field{"stairs", d.number(&s.Rewards.Stairs)})},
		field{"discount", d.number(&s.Discount)},
		field{"noise", d.mapping(
			field{"speed", d.number(&s.Noise.V)},
			field{"turn_rate", d.number(&s.Noise.Omega)})},
		field{"start", d.mapping(
			field{"region", d.points(&s.Start.Region)},
			field{"heading", d.interval(&s.Start.Heading)})},
		field{"grid", d.mapping(
			field{"x", d.interval(&x)},
			field{"y", d.interval(&y)})},
	)("", top)
	s.Grid = room.Box{Min: room.Point{X: x[0], Y: y[0]}, Max: room.Point{X: x[1], Y: y[1]}}
	return s, err
}
