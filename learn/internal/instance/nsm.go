package instance

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/predict"
	"github.com/reckon/reckon/learn/internal/suffix"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// NewNSM returns Nearest Sequence Memory, which predicts as NSMP does. An action's value
// is the mean Q-value of the k steps that took it after the longest matching history.
// McCallum nudges the voters' values after each step. Here value iteration runs to
// where that would lead, so a log can be learned from without living it.
func NewNSM(t *learner.Task) learner.Learner {
	return actor{predict.NewNSMP(t), func() learner.Policy { return newNSM(t) }}
}

const fewestNeighbours, mostNeighbours = 2, 16

// NSMNeighbours returns the default k for a log of so many steps.
func NSMNeighbours(steps int) int {
	return max(fewestNeighbours, min(int(math.Sqrt(float64(steps))/8), mostNeighbours))
}

type nsm struct {
	*instances
	index   *symbols.Index
	stepAt  []int32 // of each place in the text that has an action
	history suffix.Match
	voters  []int32
}

func newNSM(t *learner.Task) *nsm {
	t = t.Latest(mostVotes / (max(t.K, mostNeighbours) * len(t.Log.ActionNames)))
	m := &nsm{instances: newInstances(t), index: t.Text().NewIndex(t.K)}
	m.stepAt = make([]int32, len(m.index.Tokens))
	at := 0
	for step, action := range t.Log.Actions {
		if action != steps.NoAction && t.Symbols[step] != symbols.Missing {
			at += slices.IndexFunc(m.index.Tokens[at:], symbols.IsAction)
			m.stepAt[at] = int32(step)
			at++
		}
	}
	m.iterate(m.situations())
	return m
}

// situations returns the arguments of iterate. Histories with the same match have the
// same neighbours, so they are one situation.
func (m *nsm) situations() (after []int32, voters [][]int32) {
	after = make([]int32, m.Len())
	numbers := map[suffix.State]int32{}
	for step, action := range m.Log.Actions {
		if m.Log.Begins(step) {
			m.Reset()
		}
		m.follow(int(action), m.Symbols[step])
		if _, ok := numbers[m.history.State]; !ok {
			numbers[m.history.State] = int32(len(numbers))
			for action := range m.Log.ActionNames {
				voters = append(voters, slices.Clone(m.nearest(action)))
			}
		}
		after[step] = numbers[m.history.State]
	}
	return after, voters
}

func (m *nsm) Reset() { m.history = m.index.Start }

func (m *nsm) Observe(s learner.Step) { m.follow(s.Action, m.Commonest(s.Seen)) }

func (m *nsm) follow(action int, symbol int32) {
	if action == steps.NoAction {
		m.Reset()
	} else {
		m.history = m.index.Slide(m.history, symbols.ActionToken(action), symbols.LongestContext)
	}
	m.history = m.index.Slide(m.history, symbol, symbols.LongestContext)
}

// nearest returns the k nearest steps that took an action. Unlike NSMP it counts
// half a step's match, and with no history at all it takes any.
func (m *nsm) nearest(action int) []int32 {
	x := m.index
	m.voters = m.voters[:0]
	match := x.Extend(m.history, symbols.ActionToken(action))
	for ; match.Length > min(m.history.Length, 1) && len(m.voters) < x.K; match = x.Shorten(match) {
		for _, at := range x.Latest(match.State) {
			if len(m.voters) < x.K && !slices.Contains(m.voters, m.stepAt[at]) {
				m.voters = append(m.voters, m.stepAt[at])
			}
		}
	}
	return m.voters
}

func (m *nsm) Choose(_ context.Context, open []int, r *reckon.Rand) (int, float64) {
	return learner.Argmax(open, r, func(action int) float64 { return m.vote(m.nearest(action)) })
}
