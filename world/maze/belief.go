package maze

import (
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
)

// NewBelief returns the exact belief in a maze, at the start of an episode. When it
// cannot explain an observation it forgets the history.
func NewBelief(m *Maze) reckon.Belief[State, Action, Observation] {
	b := &belief{maze: m, bayes: sparse.NewBayes(len(m.ahead))}
	b.Reset(reckon.Rand{})
	return b
}

type belief struct {
	maze *Maze
	now  reckon.Distribution[State]

	bayes     *sparse.Bayes
	posterior reckon.Distribution[int]
}

func (b *belief) Reset(reckon.Rand) {
	b.now = reckon.Distribution[State]{States: append(b.now.States[:0], b.maze.starts...)}
}

func (b *belief) Sense(o Observation) (recovered bool, err error) {
	return b.absorb(func(s State) (State, float64) { return s, b.maze.SenseLikelihood(s, o) })
}

func (b *belief) Update(a Action, o Observation) (recovered bool, err error) {
	m := b.maze
	return b.absorb(func(s State) (State, float64) {
		next, cells := m.travel(s, a)
		if p := m.SenseLikelihood(next, o); p > 0 {
			return next, p * m.noise.distanceLikelihood(cells, o)
		}
		return next, 0
	})
}

// evidence returns where a step leads from a state, and the likelihood of what was then read.
type evidence func(State) (next State, likelihood float64)

func (b *belief) absorb(step evidence) (recovered bool, err error) {
	if b.condition(b.now, step) {
		return false, nil
	}
	if b.condition(reckon.Distribution[State]{States: b.maze.starts}, step) {
		return true, nil
	}
	return false, fmt.Errorf("%w: no place in the maze gives it", reckon.ErrImpossible)
}

// condition sets the belief to a prior's posterior, and reports whether there is one.
func (b *belief) condition(prior reckon.Distribution[State], step evidence) bool {
	b.bayes.Clear()
	for i, s := range prior.States {
		next, likelihood := step(s)
		b.bayes.Add(int(next), prior.P(i)*likelihood)
	}
	// That the episode goes on rules out the goals, unless nothing else fits.
	b.posterior = b.bayes.Posterior(b.posterior, b.goesOn)
	if b.posterior.Total == 0 {
		b.posterior = b.bayes.Posterior(b.posterior, func(int) float64 { return 1 })
	}
	if b.posterior.Total == 0 {
		return false
	}
	b.now.States = b.now.States[:0]
	for _, s := range b.posterior.States {
		b.now.States = append(b.now.States, State(s))
	}
	b.now.Weights = append(b.now.Weights[:0], b.posterior.Weights...)
	b.now.Total = b.posterior.Total
	return true
}

func (b *belief) goesOn(s int) float64 {
	if b.maze.AtGoal(State(s)) {
		return 0
	}
	return 1
}

// Predict returns what perfect sensors would most likely read. It takes a to be legal, if it may be.
func (b *belief) Predict(a Action) (likeliest Observation, p float64) {
	for _, legal := range [...]bool{true, false} {
		chances := map[Observation]float64{}
		total := 0.0
		for i, s := range b.now.States {
			if b.maze.Legal(s, a) != legal {
				continue
			}
			o := b.maze.view(b.maze.travel(s, a))
			total += b.now.P(i)
			chances[o] += b.now.P(i)
			if chances[o] > p {
				likeliest, p = o, chances[o]
			}
		}
		if total > 0 {
			return likeliest, p / total
		}
	}
	return likeliest, p
}

func (b *belief) Distribution() reckon.Distribution[State] { return b.now }
