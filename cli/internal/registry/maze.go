package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
)

var mazes = kind{
	names: mazefile.Names,
	builtin: func(name string) (World, error) {
		if !slices.Contains(mazefile.Names, name) {
			return nil, nil
		}
		return newMaze(name)(mazefile.Builtin(name))
	},
	suffixes: []string{".txt", ".maze"},
	magic:    "o---",
	read:     func(name string, r io.Reader, _ Files) (World, error) { return newMaze(name)(mazefile.Read(name, r)) },
}

// Maze is the World of a maze.
type Maze struct{ *maze.Maze }

func newMaze(name string) func(maze.Plan, error) (World, error) {
	return func(plan maze.Plan, err error) (World, error) {
		if err != nil {
			return nil, err
		}
		m, err := maze.New(plan)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return Maze{m}, nil
	}
}

// Facts implements [World].
func (m Maze) Facts() []Fact {
	stops, goals, starts := m.Size()
	return []Fact{{"kind", "maze"}, {"stops", stops}, {"goals", goals}, {"states", starts}, {"states_per_observation", m.Aliasing()}}
}

type mazeSetup = setup[maze.State, maze.Action, maze.Observation]

// With returns the maze with the sensors of some options.
func (m Maze) With(o Options) (Maze, error) {
	noisy, err := m.WithNoise(maze.Noise{Odometry: *cmp.Or(o.OdometryError, &maze.PaperNoise.Odometry), Walls: *cmp.Or(o.WallErrors, &maze.PaperNoise.Walls)})
	if err != nil {
		return m, Usage(err)
	}
	return Maze{noisy}, nil
}

// Prepare implements [World].
func (m Maze) Prepare(ctx context.Context, o Options) (Player, error) {
	m, err := m.With(o)
	if err != nil {
		return nil, err
	}
	o.OdometryError, o.WallErrors = nil, nil
	_, goals, _ := m.Size()
	if goals == 0 && cmp.Or(o.Planner, "auto") == "auto" {
		o.Planner = "random" // no way is better than another
	}
	p, err := m.typed().Prepare(ctx, o)
	if err == nil && goals == 0 {
		p = unscored{p, errors.New("this maze has no goal to run to; mark one with G, or record a log in it with reckon walk")}
	}
	return p, err
}

func (m Maze) typed() *world[maze.State, maze.Action, maze.Observation] {
	own := map[string]planner[maze.State, maze.Action, maze.Observation]{"auto": {build: buildDESPOT[maze.State, maze.Action, maze.Observation]}}
	return &world[maze.State, maze.Action, maze.Observation]{model: m.Maze, codec: mazeCodec{}, own: own, configure: m.configure}
}

func (m Maze) table(grid [3]int) (*tabular.Model, error) { return m.typed().table(grid) }
func (m Maze) plannerNames() []string                    { return m.typed().plannerNames() }
func (m Maze) simulated() any                            { return m.Maze }

func (m Maze) configure(s *mazeSetup) error {
	if s.Paper || s.Override != nil || s.Grid != [3]int{} || s.Particles != 0 {
		return Usage(errors.New("--paper, --override, --grid and --particles do not apply to a maze, whose belief is exact"))
	}
	s.belief = func() reckon.Belief[maze.State, maze.Action, maze.Observation] { return maze.NewBelief(m.Maze) }
	s.abstract = func() (tabular.Abstraction[maze.State, maze.Action], error) { return maze.NewTable(m.Maze) }
	s.wrap = func(p reckon.Planner[maze.State, maze.Action]) reckon.Planner[maze.State, maze.Action] {
		return &maze.Lawful{Maze: m.Maze, Planner: p}
	}
	return nil
}

type mazeCodec struct{}

var mazeActions = tabular.Named(maze.ActionNames()...)

func (mazeCodec) EncodeAction(a maze.Action) any { return a.String() }

func (mazeCodec) DecodeAction(raw json.RawMessage) (maze.Action, error) {
	i, err := member(mazeActions, raw)
	return maze.Action(i), err
}

func (mazeCodec) EncodeObservation(o maze.Observation) any {
	return map[string]any{"left": o.Left == maze.Open, "front": o.Front == maze.Open, "right": o.Right == maze.Open, "distance": o.Distance}
}

func (mazeCodec) DecodeObservation(raw json.RawMessage) (maze.Observation, error) {
	o := maze.Observation{Left: maze.MissingWay, Front: maze.MissingWay, Right: maze.MissingWay, Distance: maze.MissingDistance}
	if protocol.IsNull(raw) {
		return o, nil
	}
	object, err := protocol.ParseObject(raw, `{"left":true,"front":false,"right":true,"distance":64.1}`)
	if err != nil {
		return o, err
	}
	if err := cmp.Or(object.Only("left", "front", "right", "distance"), object.Get("distance", "a number", &o.Distance)); err != nil {
		return o, err
	}
	if object.Has("distance") && o.Distance < 0 {
		return o, errors.New(`"distance" cannot be negative; send null if there was no reading`)
	}
	for i, way := range []*maze.Way{&o.Left, &o.Front, &o.Right} {
		key, open := [...]string{"left", "front", "right"}[i], false
		if err := object.Get(key, "true or false", &open); err != nil {
			return o, err
		}
		if open {
			*way = maze.Open
		} else if object.Has(key) {
			*way = maze.Shut
		}
	}
	return o, nil
}
