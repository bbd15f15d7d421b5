package learn

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/learn/internal/suffix"
)

// nsm is Nearest Sequence Memory. An action's value is the mean Q-value of the k
// steps that took it after the longest matching history, which NSMP's index finds.
// McCallum nudges the voters' values after each step. Here value iteration runs
// to where that would lead, so a log can be learned from without living it.
type nsm struct {
	*instances
	index   *index
	steps   []int32 // of each place in the text that has an action
	history suffix.Match
	voters  []int32
}

func newNSM(d *data, p *parameters, pay *payoff) mind {
	const mostVotes = 10_000_000
	in := newInstances(d, pay, mostVotes/(max(p.K, 16)*len(d.log.ActionNames)))
	m := &nsm{instances: in, index: newIndex(in.data, p.K)}
	m.steps = make([]int32, len(m.index.tokens))
	at := 0
	for step, action := range in.log.Actions {
		if action != NoAction && in.symbols[step] != missing {
			at += slices.IndexFunc(m.index.tokens[at:], isAction)
			m.steps[at], at = int32(step), at+1
		}
	}
	// Histories with the same match have the same neighbours, so they are one situation.
	var voters [][]int32
	after, situations := make([]int32, len(in.symbols)), map[suffix.State]int32{}
	for step, action := range in.log.Actions {
		if in.log.Begins(step) {
			m.reset()
		}
		m.follow(int(action), in.symbols[step])
		if _, ok := situations[m.history.State]; !ok {
			situations[m.history.State] = int32(len(situations))
			for action := range in.log.ActionNames {
				voters = append(voters, slices.Clone(m.nearest(action)))
			}
		}
		after[step] = situations[m.history.State]
	}
	in.iterate(after, voters)
	return m
}

func (m *nsm) reset() {
	if m.history = (suffix.Match{}); m.episodic() {
		m.history = m.index.Extend(m.history, gap)
	}
}

func (m *nsm) observe(action int, o *percept) { m.follow(action, m.fill(o)) }

func (m *nsm) follow(action int, symbol int32) {
	if action == NoAction {
		m.reset()
	} else {
		m.history = m.index.Slide(m.history, actionToken(action), deepest)
	}
	m.history = m.index.Slide(m.history, symbol, deepest)
}

// nearest returns the k nearest steps that took an action. Unlike NSMP it counts
// half a step's match, and with no history at all it takes any.
func (m *nsm) nearest(action int) []int32 {
	x := m.index
	m.voters = m.voters[:0]
	for match := x.Extend(m.history, actionToken(action)); match.Length > min(m.history.Length, 1) && len(m.voters) < x.k; match = x.Shorten(match) {
		for _, at := range x.latest[x.starts[match.State]:x.starts[match.State+1]] {
			if len(m.voters) < x.k && !slices.Contains(m.voters, m.steps[at]) {
				m.voters = append(m.voters, m.steps[at])
			}
		}
	}
	return m.voters
}

func (m *nsm) choose(_ context.Context, open []int, r *reckon.Rand) (int, float64) {
	return best(open, r, func(action int) float64 { return m.vote(m.nearest(action)) })
}
