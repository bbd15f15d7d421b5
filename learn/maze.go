package learn

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/learn/internal/cluster"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

// mazeLayout says how a log reads as a walk in a maze.
type mazeLayout struct {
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

var (
	turnNames = map[string]int{"forward": 0, "left": 1, "back": 2, "right": 3}
	wayNames  = [3]string{"left", "front", "right"}
	// distanceName tells the odometer from other columns of numbers.
	distanceName = regexp.MustCompile(`(?i)dist|odo|travel`)
)

// findMaze returns the layout of a log that is a walk in a maze, or nil. It goes
// by the names of the actions and columns or, failing that, by how they behave.
func findMaze(log *Log) *mazeLayout {
	var booleans, numbers []int
	for i, c := range log.Columns {
		switch c.Kind {
		case Boolean:
			booleans = append(booleans, i)
		case Number:
			numbers = append(numbers, i)
		}
	}
	if len(numbers) > 1 {
		numbers = slices.DeleteFunc(numbers, func(i int) bool { return !distanceName.MatchString(log.Columns[i].Name) })
	}
	if exact := Find(log.ColumnNames(), "distance"); slices.Contains(numbers, exact) {
		numbers = []int{exact}
	}
	if len(log.ActionNames) > 4 || len(booleans) < 3 || len(numbers) != 1 {
		return nil
	}
	lattice, ok := cluster.FindLattice(log.Values(numbers[0]))
	m := &mazeLayout{Open: 1, Distance: numbers[0], Unit: lattice.Unit, Variance: lattice.Variance}
	if ok && (m.byName(log, booleans) || m.byBehaviour(log, booleans)) {
		return m
	}
	return nil
}

func (m *mazeLayout) byName(log *Log, booleans []int) bool {
	for _, name := range log.ActionNames {
		turn, ok := turnNames[strings.ToLower(name)]
		if m.Turns = append(m.Turns, turn); !ok {
			return false
		}
	}
	for i, name := range wayNames {
		if m.Ways[i] = Find(log.ColumnNames(), name); !slices.Contains(booleans, m.Ways[i]) {
			return false
		}
	}
	walls := *m
	if walls.Open = 0; walls.fit(log) > m.fit(log) {
		m.Open = 0
	}
	return true
}

// byBehaviour tries every way of reading the actions and three of some columns as a
// maze's. Which is left and which right cannot be told, and does not matter.
func (m *mazeLayout) byBehaviour(log *Log, columns []int) bool {
	const fewest, enough, most, convincing = 20, 2000, 10, 0.85 // steps; columns
	if log.Len() < fewest || len(columns) > most {
		return false
	}
	sample, best, trial, n := log.Slice(0, min(log.Len(), enough)), 0.0, *m, len(columns)
	for choice := range n * n * n {
		if trial.Ways = [3]int{columns[choice%n], columns[choice/n/n], columns[choice/n%n]}; trial.Ways[0] >= trial.Ways[2] ||
			trial.Ways[1] == trial.Ways[0] || trial.Ways[1] == trial.Ways[2] {
			continue
		}
		for code := range 2 * 256 {
			turns := []int{code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6 & 3}
			if 1<<turns[0]|1<<turns[1]|1<<turns[2]|1<<turns[3] != 15 {
				continue
			}
			trial.Open, trial.Turns = float64(code>>8), turns[:len(log.ActionNames)]
			fit := trial.fit(sample)
			if fit <= convincing {
				continue
			}
			if merit := fit - trial.openness(sample)/4; merit > best {
				best, *m = merit, trial
			}
		}
	}
	return best > 0
}

// openness returns the share of ways that read open. Of two layouts that fit, the
// one with fewer says more: a sensor that is always on fits any move.
func (m *mazeLayout) openness(log *Log) (share float64) {
	for step := range log.Len() {
		for _, way := range m.step(NoAction, log.Reading(step)).Ways {
			share += float64(max(way, 0))
		}
	}
	return share / float64(3*log.Len())
}

// fit returns the share of moves that a robot in a maze would make: from a
// place that is no straight corridor, by a way that is open.
func (m *mazeLayout) fit(log *Log) float64 {
	sound, moves := 0.5, 1.0
	for step := 1; step < log.Len() && (moves < 100 || sound > moves/2); step++ {
		from, move := m.step(NoAction, log.Reading(step-1)).Ways, m.step(log.Actions[step], log.Reading(step))
		if move.Turn == reckoning.NoTurn || move.Cells < 0.5 || slices.Contains(from[:], 0) || log.Begins(step) {
			continue
		}
		if moves++; from != [3]int8{-1, 1, -1} && (move.Turn == 2 && from == [3]int8{-1, -1, -1} || move.Turn != 2 && from[(1-move.Turn)&3] == 1) {
			sound++
		}
	}
	return sound / moves
}

func (m *mazeLayout) valid(log *Log) bool {
	outside := func(column int) bool { return column < 0 || column >= len(log.Columns) }
	return !slices.ContainsFunc(m.Ways[:], func(i int) bool { return outside(i) || log.Columns[i].Kind != Boolean }) && !outside(m.Distance) &&
		(m.Open == 0 || m.Open == 1) && m.Unit > 0 && m.Unit <= MaxReading && m.Variance > 0 &&
		len(m.Turns) == len(log.ActionNames) && !slices.ContainsFunc(m.Turns, func(turn int) bool { return turn < 0 || turn > 3 })
}

// walk returns a log's steps. A new walk begins after each goal, since the
// robot may have been put down anew whether or not the log says so.
func (m *mazeLayout) walk(log *Log, rewards *payoff) []reckoning.Step {
	steps := make([]reckoning.Step, log.Len())
	for i := range steps {
		if steps[i] = m.step(log.Actions[i], log.Reading(i)); log.Begins(i) || rewards.ends[i-1] {
			steps[i].Turn = reckoning.NoTurn
		}
		steps[i].Goal = rewards.ends[i]
	}
	return steps
}

func (m *mazeLayout) step(action int16, readings []float64) reckoning.Step {
	s := reckoning.Step{Turn: reckoning.NoTurn, Cells: readings[m.Distance] / m.Unit}
	if math.IsInf(s.Cells, 0) { // no move is that long
		s.Cells = math.NaN()
	}
	if action != NoAction {
		s.Turn = m.Turns[action]
	}
	for i, column := range m.Ways {
		if x := readings[column]; x == m.Open {
			s.Ways[i] = 1
		} else if !math.IsNaN(x) {
			s.Ways[i] = -1
		}
	}
	return s
}
