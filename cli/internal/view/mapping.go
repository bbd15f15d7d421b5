package view

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// mapUpdate is what a learner that was never shown the maze makes of the walk so far.
type mapUpdate struct {
	// Map is sent only when it has been learned anew.
	Map *learnedMap `json:"map,omitempty"`
	// Expected is the reading that it expects after the frame's Choice, and P its confidence.
	Expected *maze.Observation `json:"expected,omitempty"`
	P        float64           `json:"p"`
	// Predicted is what it expected of the step that led here, and Right whether that came.
	Predicted *maze.Observation `json:"predicted,omitempty"`
	Right     bool              `json:"right"`
	// Hits counts the right predictions so far.
	Hits int `json:"hits"`
}

// learnedMap is in cells.
type learnedMap struct {
	Stops     []trace.Point    `json:"stops"`
	Corridors [][2]trace.Point `json:"corridors"`
	// Untried are stubs of the ways that were seen open but never taken.
	Untried [][2]trace.Point `json:"untried"`
}

// onlineMapper learns from a maze's frames, live or from a trace.
type onlineMapper struct {
	moves    []mazelog.Move
	hits     int
	lastPose trace.Pose
	expected *maze.Observation
	tracker  *learn.Tracker
	due      int // the number of moves at which to learn again
	// heading is the true one after the first move, in quarter turns. It only turns the
	// picture of the map the same way up as the maze.
	heading int
}

// moveOf returns the move that led to a frame, if it has one that a log can hold.
func moveOf(f *trace.Frame) (m mazelog.Move, ok bool) {
	ok = json.Unmarshal(f.Action, &m.Action) == nil && json.Unmarshal(f.Observation, &m.Seen) == nil
	return m, ok && math.Abs(m.Seen.Distance) <= steps.MaxReading
}

func (o *onlineMapper) update(ctx context.Context, f *trace.Frame) *mapUpdate {
	u := &mapUpdate{Predicted: o.expected}
	if move, ok := moveOf(f); ok {
		o.moves = append(o.moves, move)
		if len(o.moves) == 1 {
			o.heading = int(math.Round(math.Remainder(f.Pose[2], 2*math.Pi)/(math.Pi/2))) + len(compass)
		}
		// A prediction is right if it has the walls that were read and the cells that were run.
		right := move.Seen
		right.Distance = maze.CellSize * math.Round(math.Hypot(f.Pose[0]-o.lastPose[0], f.Pose[1]-o.lastPose[1]))
		u.Right = o.expected != nil && *o.expected == right
		if u.Right {
			o.hits++
		}
		u.Map = o.learn(ctx, f.End != "")
	}
	o.lastPose = *f.Pose
	u.Hits = o.hits
	u.Expected, u.P = o.predict(f.Choice)
	o.expected = u.Expected
	return u
}

func (o *onlineMapper) predict(choice json.RawMessage) (*maze.Observation, float64) {
	var a maze.Action
	if o.tracker == nil || json.Unmarshal(choice, &a) != nil {
		return nil, 0
	}
	row, p := o.tracker.Predict(int(a))
	if row == nil || math.IsNaN(row[3]) {
		return nil, 0
	}
	distance := maze.CellSize * math.Round(row[3]/maze.CellSize)
	return &maze.Observation{Left: row[0] != 0, Front: row[1] != 0, Right: row[2] != 0, Distance: distance}, p
}

// learn takes in the latest move. It returns the map, if it learned that anew,
// which it does ever more rarely so that a long walk costs time in proportion.
func (o *onlineMapper) learn(ctx context.Context, last bool) (drawn *learnedMap) {
	const toRelocalise = 100 // moves
	n := len(o.moves)
	unseen := o.moves[n-1:] // by the tracker
	if n >= o.due || last {
		o.due = n + 1 + n/50
		// Too short a log does not yet look like a maze's.
		if model, err := learn.Fit(ctx, mazelog.New(slices.Values(o.moves)), learn.Config{Learner: "map"}); err == nil {
			o.tracker = model.NewTracker()
			unseen = o.moves[max(0, n-toRelocalise):]
			drawn = o.draw(model.Stops())
		}
	}
	if o.tracker != nil {
		log := mazelog.New(slices.Values(unseen))
		for i, a := range log.Actions {
			o.tracker.Observe(int(a), log.Reading(i))
		}
	}
	return drawn
}

var compass = [4]trace.Point{maze.East: {1, 0}, maze.North: {0, 1}, maze.West: {-1, 0}, maze.South: {0, -1}}

func (o *onlineMapper) draw(stops []learn.Stop) *learnedMap {
	const stub = 0.45 // cells
	moved := func(p trace.Point, direction int, cells float64) trace.Point {
		step := compass[(direction+o.heading)%len(compass)]
		return trace.Point{p[0] + cells*step[0], p[1] + cells*step[1]}
	}
	drawn := &learnedMap{}
	for _, stop := range stops {
		at := moved(moved(trace.Point{}, maze.East, float64(stop.X)), maze.North, float64(stop.Y))
		drawn.Stops = append(drawn.Stops, at)
		for d, way := range stop.Ways {
			if way.Cells == 0 && way.Open {
				drawn.Untried = append(drawn.Untried, [2]trace.Point{at, moved(at, d, stub)})
			} else if way.Cells > 0 && d < maze.West { // its other end has it too
				drawn.Corridors = append(drawn.Corridors, [2]trace.Point{at, moved(at, d, float64(way.Cells))})
			}
		}
	}
	return drawn
}

// explore is a maze's entry among the planners for the robot that maps it, and heeds no goal.
const explore = "explore"

// exploring returns the function that replaces each frame's choice by that of an agent
// that knows nothing of the maze, and heads for what it has tried least.
func exploring(ctx context.Context, seed uint64) (func(*trace.Frame) error, error) {
	learner, err := learn.NewAgent(nil, learn.Config{}, learn.Conduct{Explore: "counter"})
	if err != nil {
		return nil, err
	}
	agent := mazelog.Adapt(learner)
	agent.Reset(reckon.NewRand(seed))
	return func(f *trace.Frame) error {
		move, moved := moveOf(f)
		var err error
		if moved {
			err = agent.Observe(move.Action, move.Seen, 0)
		} else if json.Unmarshal(f.Observation, &move.Seen) == nil {
			err = agent.Sense(move.Seen)
		}
		if err != nil || f.End != "" {
			return err
		}
		a, err := agent.Act(ctx, nil)
		if err == nil {
			f.Choice, err = json.Marshal(a)
		}
		return err
	}, nil
}
