package instance

import (
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// distinction is one thing to ask of a history: so many steps ago, what a column
// read, or the whole observation, or the action.
type distinction struct{ lag, column int }

const (
	wholeObservation = -1
	theAction        = -2
)

// fringe returns the ways to look beyond a leaf that some distinctions lead to.
// Each is a list of further ones to ask together.
type fringe func(path []distinction, columns int) [][]distinction

// suffixes is USM's fringe: whole observations and actions, strictly from the latest back.
func suffixes(path []distinction, _ int) (ways [][]distinction) {
	var way []distinction
	for i := len(path); i < min(len(path)+fringeDepth, 2*longestLag); i++ {
		way = append(way, distinction{i / 2, [...]int{wholeObservation, theAction}[i%2]})
		ways = append(ways, way)
	}
	return ways
}

// features is U-Tree's fringe: any one column or action, from about as far back as the path has looked.
func features(path []distinction, columns int) (ways [][]distinction) {
	reach := 2
	for _, d := range path {
		reach = max(reach, d.lag+3)
	}
	for lag := range min(reach, longestLag) {
		for column := theAction; column < columns; column++ {
			if d := (distinction{lag, column}); column != wholeObservation && !slices.Contains(path, d) {
				ways = append(ways, []distinction{d})
			}
		}
	}
	return ways
}

// history is the steps of a log, or of an episode, as distinctions see them.
type history struct {
	percepts []symbols.Percept // of each symbol
	steps    []pastStep
}

type pastStep struct {
	action, symbol int32
	age            int // steps before it in its episode
}

func (h *history) add(action int, symbol int32, first bool) {
	s := pastStep{action: int32(action), symbol: symbol}
	if !first && action != steps.NoAction {
		s.age = h.steps[len(h.steps)-1].age + 1
	}
	h.steps = append(h.steps, s)
}

// before returns the step before one in its episode, or -1.
func (h *history) before(step int32) int {
	if h.steps[step].age == 0 {
		return -1
	}
	return int(step) - 1
}

// answer returns what a distinction finds in the history that ends with a step.
func (h *history) answer(step int, d distinction) int32 {
	if step < 0 || d.lag > h.steps[step].age {
		return symbols.Missing
	}
	switch s := h.steps[step-d.lag]; {
	case d.column == theAction:
		return s.action
	case d.column == wholeObservation || s.symbol == symbols.Missing:
		return s.symbol
	default:
		return int32(h.percepts[s.symbol].Levels[d.column])
	}
}

// answers returns a hash of what several distinctions find.
func (h *history) answers(step int, way []distinction) (hash uint64) {
	const multiplier = 0x9e3779b97f4a7c15 // odd, so that it loses no bits
	for _, d := range way {
		hash = hash*multiplier + uint64(h.answer(step, d)-symbols.Missing+1)
	}
	return hash
}
