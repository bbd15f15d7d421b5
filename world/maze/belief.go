package maze

import (
	"fmt"

	"github.com/reckon/reckon"
)

// Belief is the exact [reckon.Belief] in a Maze. When it cannot explain an
// observation it forgets the history.
type Belief struct {
	maze      *Maze
	now, next reckon.Distribution[State]
}

// NewBelief returns the belief at the start.
func NewBelief(m *Maze) *Belief {
	b := &Belief{maze: m}
	b.Reset(reckon.Rand{})
	return b
}

// Reset implements [reckon.Belief].
func (b *Belief) Reset(reckon.Rand) {
	b.now = reckon.Distribution[State]{States: append(b.now.States[:0], b.maze.starts...)}
}

// Sense implements [reckon.Belief].
func (b *Belief) Sense(o Observation) (recovered bool, err error) {
	return b.absorb(func(s State) (State, float64) { return s, b.maze.SenseLikelihood(s, o) })
}

// Update implements [reckon.Belief].
func (b *Belief) Update(a Action, o Observation) (recovered bool, err error) {
	m := b.maze
	return b.absorb(func(s State) (State, float64) {
		next, cells := m.travel(s, a)
		if p := m.SenseLikelihood(next, o); p > 0 {
			return next, p * m.noise.distance(cells, o.Distance)
		}
		return next, 0
	})
}

func (b *Belief) absorb(move func(State) (next State, likelihood float64)) (recovered bool, err error) {
	// That the episode goes on rules out the goals, unless nothing else fits.
	for _, goals := range [...]bool{false, true} {
		if b.condition(b.now, move, goals) {
			return false, nil
		}
	}
	for _, goals := range [...]bool{false, true} {
		if b.condition(reckon.Distribution[State]{States: b.maze.starts}, move, goals) {
			return true, nil
		}
	}
	return false, fmt.Errorf("%w: no place in the maze gives it", reckon.ErrImpossible)
}

func (b *Belief) condition(prior reckon.Distribution[State], move func(State) (State, float64), goals bool) bool {
	next := reckon.Distribution[State]{States: b.next.States[:0], Weights: b.next.Weights[:0]}
	for i, s := range prior.States {
		s, likelihood := move(s)
		if w := prior.P(i) * likelihood; w > 0 && b.maze.AtGoal(s) == goals {
			next.States, next.Weights, next.Total = append(next.States, s), append(next.Weights, w), next.Total+w
		}
	}
	if next.Total > 0 {
		b.now, b.next = next, b.now
	}
	return next.Total > 0
}

// Predict implements [reckon.Belief]. It returns what perfect sensors would
// most likely read. It takes a to be legal, if it may be.
func (b *Belief) Predict(a Action) (likeliest Observation, p float64) {
	for _, legal := range [...]bool{true, false} {
		chances, total := map[Observation]float64{}, 0.0
		for i, s := range b.now.States {
			if b.maze.Legal(s, a) == legal {
				o := b.maze.Truth(s, a)
				total += b.now.P(i)
				if chances[o] += b.now.P(i); chances[o] > p {
					likeliest, p = o, chances[o]
				}
			}
		}
		if total > 0 {
			return likeliest, p / total
		}
	}
	return likeliest, p
}

// Distribution implements [reckon.Belief].
func (b *Belief) Distribution() reckon.Distribution[State] { return b.now }
