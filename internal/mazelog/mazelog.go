// Package mazelog turns walks in a maze into logs, lets learning agents walk
// there, and scores both against the maze's truth.
package mazelog

import (
	"iter"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// New returns the log of a walk. It has rewards if the walk met a goal.
func New(walk iter.Seq[maze.Move]) *learn.Log {
	log := &learn.Log{
		Columns: []learn.Column{
			{Name: "left", Kind: learn.Boolean}, {Name: "front", Kind: learn.Boolean}, {Name: "right", Kind: learn.Boolean}, {Name: "distance"},
		},
		ActionNames: maze.ActionNames(),
	}
	var rewards []float64
	for move := range walk {
		if n := len(rewards); n > 0 && rewards[n-1] > 0 {
			log.Episodes = append(log.Episodes, n)
		}
		log.Actions, log.Readings = append(log.Actions, int16(move.Action)), appendReadings(log.Readings, move.Seen)
		if rewards = append(rewards, 0); move.Goal {
			rewards[len(rewards)-1] = 1
		}
		if move.Goal || log.Rewards != nil {
			log.Rewards = rewards
		}
	}
	return log
}

func appendReadings(dst []float64, o maze.Observation) []float64 {
	return append(dst, float64(o.Left), float64(o.Front), float64(o.Right), math.Round(10*o.Distance)/10)
}

// Accuracy returns the share of a walk's steps for which a model, learned from
// a log that New made, predicts the true walls and the true number of cells. A
// step with no prediction earns credit.
func Accuracy(m *learn.Model, walk iter.Seq[maze.Move], credit float64) float64 {
	t := m.NewTracker()
	var right, steps float64
	for move := range walk {
		if p, _ := t.Predict(int(move.Action)); p == nil {
			right += credit
		} else if (maze.Observation{Left: maze.Way(p[0]), Front: maze.Way(p[1]), Right: maze.Way(p[2]), Distance: maze.CellSize * math.Round(p[3]/maze.CellSize)}) == move.Truth {
			right++
		}
		if t.Observe(int(move.Action), appendReadings(nil, move.Seen)); move.Goal {
			t.Reset()
		}
		steps++
	}
	return right / steps
}

// Ceiling is Accuracy for a filter that knows the maze.
func Ceiling(m *maze.Maze, walk iter.Seq[maze.Move]) float64 {
	b := maze.NewBelief(m)
	var right, steps float64
	for move := range walk {
		if o, _ := b.Predict(move.Action); o == move.Truth {
			right++
		}
		if _, err := b.Update(move.Action, move.Seen); err != nil || move.Goal {
			b.Reset(reckon.Rand{})
		}
		steps++
	}
	return right / steps
}
