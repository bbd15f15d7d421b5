package worlds

import (
	"errors"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/world/maze"
)

// Maze returns the world of a maze's plan, unless reading that gave an error.
func Maze(plan maze.Plan, err error) (Simulation, error) {
	if err != nil {
		return nil, err
	}
	m, err := maze.New(plan)
	if err != nil {
		return nil, err
	}
	return mazeWorld(m), nil
}

func mazeWorld(m *maze.Maze) Simulation {
	stops, goals, starts := m.Size()
	p := presentation[maze.State, maze.Action, maze.Observation]{
		facts: func() []Fact {
			return []Fact{
				{"kind", "maze"}, {"stops", stops}, {"goals", goals}, {"states", starts},
				{"states_per_observation", m.Aliasing()},
			}
		},
		codec:       jsonCodec[maze.Action, maze.Observation]{},
		scene:       func() trace.Scene { return mazeScene(m.Plan()) },
		newRenderer: func(any) render.Renderer[maze.State] { return &mazeRenderer{m, mazeBox(m.Plan())} },
	}
	if goals == 0 {
		p.unscored = errors.New("this maze has no goal to run to; mark one with G, or record a log in it with reckon walk")
	}
	return newSimulation(m, p)
}

// mazeRenderer shows states as poses, in cells.
type mazeRenderer struct {
	maze  *maze.Maze
	scene trace.Scene
}

func (r *mazeRenderer) pose(s maze.State) trace.Pose {
	row, column, heading := r.maze.Place(s)
	top := r.scene.Box[1][1]
	return trace.Pose{float64(column) + 0.5, top - float64(row) - 0.5, math.Remainder(float64(heading), 4) * math.Pi / 2}
}

func (r *mazeRenderer) Render(f *trace.Frame, truth maze.State, d reckon.Distribution[maze.State]) error {
	states, p, size := render.Likeliest(d, render.ShownPoses)
	f.Pose = new(r.pose(truth))
	f.Belief = trace.Belief{Size: size, P: p}
	for _, s := range states {
		f.Belief.Poses = r.scene.AppendPose(f.Belief.Poses, r.pose(s))
	}
	return nil
}

func rectangle(left, bottom, right, top float64) []trace.Point {
	return []trace.Point{{left, bottom}, {right, bottom}, {right, top}, {left, top}}
}

// mazeBox returns a maze's scene with nothing in it yet.
func mazeBox(plan maze.Plan) trace.Scene {
	return trace.Scene{Kind: trace.Maze, Radius: 0.24, Box: [2]trace.Point{1: {float64(len(plan[0])), float64(len(plan))}}}
}

func mazeScene(plan maze.Plan) trace.Scene {
	s := mazeBox(plan)
	s.Floor = rectangle(0, 0, s.Box[1][0], s.Box[1][1])
	for row, cells := range plan {
		for column, c := range cells {
			x, y := float64(column), float64(len(plan)-row-1)
			if c.Open == [4]bool{} { // no way leads into it
				s.Obstacles = append(s.Obstacles, rectangle(x, y, x+1, y+1))
			}
			if !c.Open[maze.West] && column > 0 {
				s.Partitions = append(s.Partitions, [2]trace.Point{{x, y}, {x, y + 1}})
			}
			if !c.Open[maze.South] && y > 0 {
				s.Partitions = append(s.Partitions, [2]trace.Point{{x, y}, {x + 1, y}})
			}
			if c.Goal {
				s.Goals.Polygons = append(s.Goals.Polygons, rectangle(x, y, x+1, y+1))
			}
		}
	}
	return s
}
