package problem

import (
	"cmp"
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
)

type (
	mazeModel   = reckon.Model[maze.State, maze.Action, maze.Observation]
	mazePlanner = reckon.Planner[maze.State, maze.Action]
	mazeSetup   = Setup[maze.State, maze.Action, maze.Observation]
	mazeFactory = Factory[maze.State, maze.Action, maze.Observation]
	mazeFamily  = family[maze.State, maze.Action, maze.Observation]
)

type mazeSettings struct {
	OdometryError *float64 `flag:"odometry-error" range:"0,1e9" help:"mazes: the most that a cell of 33 cm is misread by, in cm (default 8)"`
	WallErrors    *float64 `flag:"wall-errors" range:"0,1" help:"mazes: the share of steps in which one wall is misread, such as 0.02"`
}

// mazes is the family of mazes, whose belief is exact.
func mazes(given *maze.Maze) mazeFamily {
	return mazeFamily{
		params: param.Of[mazeSettings](),
		planners: []Planner[maze.State, maze.Action, maze.Observation]{
			NewPlanner(auto, func(ctx context.Context, s *mazeSetup, _ struct{}) (mazeFactory, error) {
				if _, goals, _ := given.Size(); goals == 0 {
					return randomPlanner[maze.State, maze.Action, maze.Observation]().prepare(ctx, s) // no way is better than another
				}
				return prepareDESPOT(ctx, s, despotSettings[maze.State, maze.Action]{})
			}),
		},
		configure: func(s *mazeSetup) error {
			m, err := withSensors(given, s.Settings)
			if err != nil {
				return err
			}
			s.Model = m
			s.newBelief = func(mazeModel) reckon.Belief[maze.State, maze.Action, maze.Observation] { return maze.NewBelief(m) }
			s.abstract = func(context.Context) (tabular.Abstraction[maze.State, maze.Action], error) { return maze.NewTable(m) }
			// Under wall errors a planner is not told the open actions, but its belief can tell them.
			perfect, err := m.WithNoise(maze.Noise{})
			if m.Lacks("Legal") {
				s.wrap = func(p mazePlanner) mazePlanner { return sim.Restrict(perfect, p) }
			}
			return err
		},
	}
}

// withSensors returns the maze with the noise that the settings give, if they give any.
func withSensors(m *maze.Maze, settings map[string]string) (*maze.Maze, error) {
	given, err := param.Decode[mazeSettings](settings)
	if err != nil || given == (mazeSettings{}) {
		return m, err
	}
	return m.WithNoise(maze.Noise{
		Odometry: *cmp.Or(given.OdometryError, &maze.PaperNoise.Odometry),
		Walls:    *cmp.Or(given.WallErrors, &maze.PaperNoise.Walls),
	})
}
