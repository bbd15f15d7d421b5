// Package mazemap is all that package learn knows of mazes. A [Layout] says how a log
// reads as a walk in one. Its learner maps the maze by dead reckoning, and predicts,
// plans and explores on that map.
package mazemap

import (
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/reckoning"
	"github.com/reckon/reckon/learn/internal/reward"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
)

// Layout says how a log reads as a walk in a maze. A nil Layout is that of a log which is none.
type Layout struct {
	// Ways are the columns for left, ahead and right. Open is their reading for
	// an open way: 1, or 0 if they record walls.
	Ways     [3]int
	Open     float64
	Distance int
	// Turns has each action's quarter turns to the left.
	Turns []int
	// Unit is the distance across a cell, and Variance that of its error, in cells squared.
	Unit, Variance float64
}

// ToWire returns the layout as a file has it.
func (l *Layout) ToWire() *wire.Maze { return (*wire.Maze)(l) }

// LayoutFromWire checks and restores a log's layout.
func LayoutFromWire(stored *wire.Maze, log *steps.Log) (*Layout, error) {
	l := (*Layout)(stored)
	if l != nil && !l.valid(log) {
		return nil, errors.New("its maze does not fit its log")
	}
	return l, nil
}

func (l *Layout) valid(log *steps.Log) bool {
	outside := func(column int) bool { return column < 0 || column >= len(log.Columns) }
	badWay := func(column int) bool { return outside(column) || log.Columns[column].Kind != steps.Boolean }
	badTurn := func(turn int) bool { return turn < 0 || turn >= reckoning.Directions }
	return !slices.ContainsFunc(l.Ways[:], badWay) && !outside(l.Distance) && (l.Open == 0 || l.Open == 1) &&
		l.Unit > 0 && l.Unit <= steps.MaxReading && l.Variance > 0 &&
		len(l.Turns) == len(log.ActionNames) && !slices.ContainsFunc(l.Turns, badTurn)
}

// Units returns, for each of the maze's columns, what its readings are multiples of.
func (l *Layout) Units() map[int]float64 {
	if l == nil {
		return nil
	}
	return map[int]float64{l.Ways[0]: 1, l.Ways[1]: 1, l.Ways[2]: 1, l.Distance: l.Unit}
}

// step returns an action, which may be NoAction, and the readings after it as a move in the maze.
func (l *Layout) step(action int, readings []float64) reckoning.Step {
	s := reckoning.Step{Turn: reckoning.NoTurn, Cells: readings[l.Distance] / l.Unit}
	if math.IsInf(s.Cells, 0) { // no move is that long
		s.Cells = math.NaN()
	}
	if action != steps.NoAction {
		s.Turn = l.Turns[action]
	}
	for i, column := range l.Ways {
		if x := readings[column]; x == l.Open {
			s.Ways[i] = reckoning.Open
		} else if !math.IsNaN(x) {
			s.Ways[i] = reckoning.Shut
		}
	}
	return s
}

func (l *Layout) logged(log *steps.Log, step int) reckoning.Step {
	return l.step(int(log.Actions[step]), log.Reading(step))
}

// reading returns what a way's column has when that way is open, or shut.
func (l *Layout) reading(open bool) float64 {
	if open {
		return l.Open
	}
	return 1 - l.Open
}

// walk returns a log's steps. A new walk begins after each goal that its own rewards
// show, since the robot may have been put down anew whether or not the log says so.
func (l *Layout) walk(d *symbols.Data) []reckoning.Step {
	goals := reward.FromLog(d, true).Ends
	walk := make([]reckoning.Step, d.Len())
	for i := range walk {
		walk[i] = l.logged(d.Log, i)
		walk[i].Goal = goals[i]
		if d.Log.Begins(i) || goals[i-1] {
			walk[i].Turn = reckoning.NoTurn
		}
	}
	return walk
}

// backsAnywhere reports whether a log's robot turns back even where another way is
// open, more often than wrong readings would make it seem to.
func (l *Layout) backsAnywhere(log *steps.Log) bool {
	count := 0
	for step := 1; step < log.Len(); step++ {
		from, move := l.logged(log, step-1), l.logged(log, step)
		if move.Turn == reckoning.Back && !move.Blocked() && !log.Begins(step) && slices.Contains(from.Ways[:], reckoning.Open) {
			count++
		}
	}
	return stepsPerBack*(count-1) > log.Len()
}

// Mask returns the actions that the walls allow. Turning back is for dead ends,
// unless the log's robot does so anywhere.
func (l *Layout) Mask(d *symbols.Data) *learner.Mask {
	const unread, shut = 1_000_000, 2_000_000 // more cases than it takes to convince
	backs := l.backsAnywhere(d.Log)
	return learner.RuledMask(d, func(o *symbols.Percept, action int) int32 {
		switch s := l.step(action, o.Values); {
		case s.Turn == reckoning.Back:
			if backs || s.DeadEnd() {
				return 0
			}
		case s.Way(s.Turn) == reckoning.Open:
			return 0
		case s.Way(s.Turn) == reckoning.Unread:
			return unread
		}
		return shut
	})
}
