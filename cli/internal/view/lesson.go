package view

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// lesson is what a learner that was never shown the maze makes of the walk so far.
type lesson struct {
	// Map is sent only when it has been learned anew.
	Map *sketch `json:"map,omitempty"`
	// Prediction is the reading that it expects after the frame's Choice, and P its confidence.
	Prediction *reading `json:"prediction,omitempty"`
	P          float64  `json:"p"`
	// Right is whether it predicted the step that led here. So it did Hits of
	// the latest Tries steps.
	Right bool `json:"right"`
	Hits  int  `json:"hits"`
	Tries int  `json:"tries"`
}

// sketch is a learned map, in cells.
type sketch struct {
	Stops     []trace.Point    `json:"stops"`
	Corridors [][2]trace.Point `json:"corridors"`
	// Untried are stubs of the ways that were seen open but never taken.
	Untried [][2]trace.Point `json:"untried"`
}

type reading struct {
	Left     bool    `json:"left"`
	Front    bool    `json:"front"`
	Right    bool    `json:"right"`
	Distance float64 `json:"distance"`
}

// student learns from a maze's frames, live or from a trace.
type student struct {
	moves    []mazelog.Move
	hits     []int // how many predictions were right, up to each step
	last     trace.Pose
	expected *reading
	tracker  *learn.Tracker
	due      int // the number of moves at which to learn again
	// heading is the true one after the first move. It only turns the picture
	// of the map the same way up as the maze.
	heading int
}

func action(raw json.RawMessage) (a maze.Action, ok bool) {
	err := json.Unmarshal(raw, &a)
	return a, err == nil
}

func (s *student) learn(ctx context.Context, f *trace.Frame) *lesson {
	l, seen := &lesson{}, reading{}
	if a, ok := action(f.Action); ok && json.Unmarshal(f.Observation, &seen) == nil && math.Abs(seen.Distance) <= steps.MaxReading {
		s.moves = append(s.moves, mazelog.Move{Action: a, Seen: maze.Observation{Left: seen.Left, Front: seen.Front, Right: seen.Right, Distance: seen.Distance}})
		if len(s.moves) == 1 {
			s.heading, s.hits = int(math.Round(f.Pose[2]/(math.Pi/2))), []int{0}
		}
		// A prediction is right if it has the walls that were read and the cells that were run.
		seen.Distance = maze.CellSize * math.Round(math.Hypot(f.Pose[0]-s.last[0], f.Pose[1]-s.last[1]))
		s.score(l, s.expected != nil && *s.expected == seen)
		l.Map = s.study(ctx, f.End != "")
	}
	s.last, s.expected = *f.Pose, nil
	if a, ok := action(f.Choice); ok && s.tracker != nil {
		if r, p := s.tracker.Predict(int(a)); r != nil {
			s.expected = &reading{r[0] != 0, r[1] != 0, r[2] != 0, maze.CellSize * math.Round(r[3]/maze.CellSize)}
			l.Prediction, l.P = s.expected, p
		}
	}
	return l
}

func (s *student) score(l *lesson, right bool) {
	const recent = 20
	n := len(s.hits)
	if s.hits = append(s.hits, s.hits[n-1]); right {
		s.hits[n]++
	}
	l.Right, l.Tries = right, min(n, recent)
	l.Hits = s.hits[n] - s.hits[n-l.Tries]
}

// study takes in the latest move. It returns the map, if it learned that anew,
// which it does ever more rarely so that a long walk costs time in proportion.
func (s *student) study(ctx context.Context, last bool) (drawn *sketch) {
	n := len(s.moves)
	from := n - 1
	if n >= s.due || last {
		s.due = n + 1 + n/50
		// Too short a log does not yet look like a maze's.
		if model, err := learn.Fit(ctx, mazelog.New(slices.Values(s.moves)), learn.Config{Learner: "map"}); err == nil {
			const enough = 100 // moves, to find its place again
			s.tracker, from, drawn = model.NewTracker(), max(0, n-enough), s.draw(model.Stops())
		}
	}
	for log, i := mazelog.New(slices.Values(s.moves[from:])), 0; s.tracker != nil && i < log.Len(); i++ {
		s.tracker.Observe(int(log.Actions[i]), log.Reading(i))
	}
	return drawn
}

func (s *student) draw(stops []learn.Stop) *sketch {
	compass := [4]trace.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	moved := func(p trace.Point, direction int, cells float64) trace.Point {
		step := compass[(direction+s.heading)&3]
		return trace.Point{p[0] + cells*step[0], p[1] + cells*step[1]}
	}
	drawn := &sketch{}
	for _, stop := range stops {
		at := moved(moved(trace.Point{}, 0, float64(stop.X)), 1, float64(stop.Y))
		drawn.Stops = append(drawn.Stops, at)
		for d, way := range stop.Ways {
			if way.Cells == 0 && way.Open {
				drawn.Untried = append(drawn.Untried, [2]trace.Point{at, moved(at, d, 0.45)})
			} else if way.Cells > 0 && d < 2 { // its other end has it too
				drawn.Corridors = append(drawn.Corridors, [2]trace.Point{at, moved(at, d, float64(way.Cells))})
			}
		}
	}
	return drawn
}
