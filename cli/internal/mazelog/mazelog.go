// Package mazelog turns walks in a maze into logs, lets learning agents walk
// there, and scores both against the maze's truth.
package mazelog

import (
	"iter"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// actionNames has the name of each action, at its own index.
var actionNames = []string{maze.Forward.String(), maze.Left.String(), maze.Back.String(), maze.Right.String()}

// New returns the log of a walk. It has rewards if the walk met a goal.
func New(walk iter.Seq[Move]) *learn.Log {
	log := &learn.Log{
		Columns: []steps.Column{
			{Name: "left", Kind: steps.Boolean},
			{Name: "front", Kind: steps.Boolean},
			{Name: "right", Kind: steps.Boolean},
			{Name: "distance"},
		},
		ActionNames: actionNames,
	}
	var rewards []float64
	for move := range walk {
		if n := len(rewards); n > 0 && rewards[n-1] > 0 {
			log.Episodes = append(log.Episodes, n)
		}
		log.Actions = append(log.Actions, int16(move.Action))
		log.Readings = appendReadings(log.Readings, move.Seen)
		reward := 0.0
		if move.Goal {
			reward = 1
		}
		rewards = append(rewards, reward)
	}
	if slices.Contains(rewards, 1) {
		log.Rewards = rewards
	}
	return log
}

// rounded returns a row of readings as an observation, with its distance in whole cells.
func rounded(row []float64) maze.Observation {
	distance := maze.CellSize * math.Round(row[3]/maze.CellSize)
	return maze.Observation{Left: row[0] != 0, Front: row[1] != 0, Right: row[2] != 0, Distance: distance}
}

func appendReadings(dst []float64, o maze.Observation) []float64 {
	for _, open := range [...]bool{o.Left, o.Front, o.Right} {
		reading := 0.0
		if open {
			reading = 1
		}
		dst = append(dst, reading)
	}
	return append(dst, logged(o.Distance))
}

// logged rounds a distance to a millimetre, as a log has it.
func logged(centimetres float64) float64 { return math.Round(10*centimetres) / 10 }

// Accuracy returns the share of a walk's steps for which a model, learned from
// a log that New made, predicts the true walls and the true number of cells. A
// step with no prediction earns credit.
func Accuracy(m *learn.Model, walk iter.Seq[Move], credit float64) float64 {
	t := m.NewTracker()
	var right, steps float64
	for move := range walk {
		if p, _ := t.Predict(int(move.Action)); p == nil {
			right += credit
		} else if rounded(p) == move.Truth {
			right++
		}
		t.Observe(int(move.Action), appendReadings(nil, move.Seen))
		if move.Goal {
			t.Reset()
		}
		steps++
	}
	return right / steps
}

// Ceiling is Accuracy for a filter that knows the maze.
func Ceiling(m *maze.Maze, walk iter.Seq[Move]) float64 {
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
