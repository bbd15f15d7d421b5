package mazemap

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/cluster"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

var (
	turnNames = map[string]int{
		"forward": reckoning.Forward, "left": reckoning.Left, "back": reckoning.Back, "right": reckoning.Right,
	}
	wayNames = [3]string{"left", "front", "right"}
	// distanceName tells the odometer from other columns of numbers.
	distanceName = regexp.MustCompile(`(?i)dist|odo|travel`)
)

// Detect returns the layout of a log that is a walk in a maze, or nil. It goes
// by the names of the actions and columns or, failing that, by how they behave.
func Detect(log *steps.Log) *Layout {
	booleans := columnsOf(log, steps.Boolean)
	distance, ok := distanceColumn(log)
	if !ok || len(log.ActionNames) > reckoning.Directions || len(booleans) < len(wayNames) {
		return nil
	}
	lattice, ok := cluster.FindLattice(log.Values(distance))
	if !ok {
		return nil
	}
	odometer := Layout{Distance: distance, Unit: lattice.Unit, Variance: lattice.Variance}
	if l := odometer.byName(log, booleans); l != nil {
		return l
	}
	return odometer.byBehaviour(log, booleans)
}

func columnsOf(log *steps.Log, kind steps.Kind) (columns []int) {
	for i, c := range log.Columns {
		if c.Kind == kind {
			columns = append(columns, i)
		}
	}
	return columns
}

func distanceColumn(log *steps.Log) (column int, ok bool) {
	numbers := columnsOf(log, steps.Number)
	if exact := steps.Find(log.ColumnNames(), "distance"); slices.Contains(numbers, exact) {
		return exact, true
	}
	if len(numbers) > 1 {
		numbers = slices.DeleteFunc(numbers, func(i int) bool { return !distanceName.MatchString(log.Columns[i].Name) })
	}
	if len(numbers) != 1 {
		return 0, false
	}
	return numbers[0], true
}

// byName completes a layout that has only its odometer, or returns nil.
func (l Layout) byName(log *steps.Log, booleans []int) *Layout {
	for _, name := range log.ActionNames {
		turn, ok := turnNames[strings.ToLower(name)]
		if !ok {
			return nil
		}
		l.Turns = append(l.Turns, turn)
	}
	for i, name := range wayNames {
		l.Ways[i] = steps.Find(log.ColumnNames(), name)
		if !slices.Contains(booleans, l.Ways[i]) {
			return nil
		}
	}
	walls, ways := l, l
	walls.Open = 0
	ways.Open = 1
	if walls.fit(log) > ways.fit(log) {
		return &walls
	}
	return &ways
}

// byBehaviour is byName for any names. It tries every way of reading the actions, and
// three of some columns, as a maze's.
func (l Layout) byBehaviour(log *steps.Log, booleans []int) (best *Layout) {
	if log.Len() < fewestDetectionSteps || len(booleans) > mostDetectionColumns {
		return nil
	}
	sample := log.Slice(0, min(log.Len(), detectionSteps))
	assignments := turnAssignments()
	most := 0.0
	for l.Ways = range wayAssignments(booleans) {
		for _, l.Open = range [...]float64{0, 1} {
			for _, turns := range assignments {
				l.Turns = turns[:len(log.ActionNames)]
				fit := l.fit(sample)
				if fit <= convincingFit {
					continue
				}
				if merit := fit - l.openness(sample)/4; merit > most {
					best, most = new(l), merit
				}
			}
		}
	}
	return best
}

// wayAssignments yields each choice of columns for left, ahead and right. Which is left
// and which right cannot be told, and does not matter, so it yields only one of the two.
func wayAssignments(columns []int) iter.Seq[[3]int] {
	return func(yield func([3]int) bool) {
		for _, ahead := range columns {
			for k, right := range columns {
				for _, left := range columns[:k] {
					if ahead != left && ahead != right && !yield([3]int{left, ahead, right}) {
						return
					}
				}
			}
		}
	}
}

// turnAssignments returns each order of the four turns.
func turnAssignments() [][]int {
	orders := [][]int{nil}
	for range reckoning.Directions {
		var longer [][]int
		for _, order := range orders {
			for turn := range reckoning.Directions {
				if !slices.Contains(order, turn) {
					longer = append(longer, append([]int{turn}, order...))
				}
			}
		}
		orders = longer
	}
	return orders
}

// openness returns the share of ways that read open. Of two layouts that fit, the
// one with fewer says more: a sensor that is always on fits any move.
func (l *Layout) openness(log *steps.Log) float64 {
	open := 0
	for step := range log.Len() {
		for _, way := range l.logged(log, step).Ways {
			if way == reckoning.Open {
				open++
			}
		}
	}
	return float64(open) / float64(len(l.Ways)*log.Len())
}

// fit returns the share of moves that a robot in a maze would make. It gives up once
// it has seen enough to know that that is less than half.
func (l *Layout) fit(log *steps.Log) float64 {
	const enough = 100 // moves
	sound, moves := 0.5, 1.0
	for step := 1; step < log.Len() && (moves < enough || sound > moves/2); step++ {
		from, move := l.logged(log, step-1), l.logged(log, step)
		unread := slices.Contains(from.Ways[:], reckoning.Unread)
		if move.Turn == reckoning.NoTurn || move.Blocked() || unread || log.Begins(step) {
			continue
		}
		moves++
		if legal(from, move.Turn) {
			sound++
		}
	}
	return sound / moves
}

// legal reports whether a robot would make a turn where a step left it: at a place that
// is no straight corridor, into a way that is open.
func legal(from reckoning.Step, turn int) bool {
	switch {
	case from.Ways == [3]int8{reckoning.Shut, reckoning.Open, reckoning.Shut}:
		return false
	case turn == reckoning.Back:
		return from.DeadEnd()
	}
	return from.Way(turn) == reckoning.Open
}
