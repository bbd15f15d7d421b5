package tabular

import (
	"math/bits"
	"slices"
)

// Branch is one thing that an agent may see next, and its belief then.
type Branch struct {
	Visible, Observation int
	// P is the probability of seeing this while the episode goes on.
	P float64
	// Belief has no terminal states.
	Belief Row
}

// Roots returns a branch for each visible value that an episode may start with.
func (m *Model) Roots() (roots []Branch) {
	for rest := m.start; len(rest.Index) > 0; {
		x := int(rest.Index[0]) / m.hidden
		n, _ := slices.BinarySearch(rest.Index, int32((x+1)*m.hidden))
		root := Branch{Visible: x, Observation: Missing, Belief: Row{Index: rest.Index[:n], P: slices.Clone(rest.P[:n])}}
		for _, p := range root.Belief.P {
			root.P += p
		}
		for k := range root.Belief.P {
			root.Belief.P[k] /= root.P
		}
		roots, rest = append(roots, root), Row{Index: rest.Index[n:], P: rest.P[n:]}
	}
	return roots
}

// Brancher works out all beliefs that can follow one, which is the step that
// solvers and forward search share. It is for one thread.
type Brancher struct {
	model *Model
	// These are all zero between calls.
	mass    []float64 // by state
	touched []uint64  // a bit for each state with mass
	tallies []tally   // by observation

	reached, beliefs Row
	observed         []int32
	branches         []Branch
}

type tally struct {
	p        float64
	size, at int
}

// NewBrancher returns a Brancher for m.
func NewBrancher(m *Model) *Brancher {
	n := m.states.Len
	return &Brancher{model: m, mass: make([]float64, n), touched: make([]uint64, n/64+1), tallies: make([]tally, m.observations.Len)}
}

// negligible is the probability below which a state is dropped. It is far
// below rounding error, and keeps products and reciprocals in range.
const negligible = 1e-100

// Branches returns the expected reward for taking a, and what may follow, in
// order of visible value and then observation. They last until the next call.
func (b *Brancher) Branches(belief Row, a int) (reward float64, branches []Branch) {
	reward = b.propagate(belief, &b.model.tables[a])
	b.branches, b.beliefs = b.branches[:0], Row{Index: b.beliefs.Index[:0], P: b.beliefs.P[:0]}
	for rest := b.reached; len(rest.Index) > 0; {
		x := int(rest.Index[0]) / b.model.hidden
		n, _ := slices.BinarySearch(rest.Index, int32((x+1)*b.model.hidden))
		b.observe(x, Row{Index: rest.Index[:n], P: rest.P[:n]}, &b.model.tables[a].observation)
		rest = Row{Index: rest.Index[n:], P: rest.P[n:]}
	}
	return reward, b.branches
}

// propagate makes b.reached the distribution of next states that are not terminal.
func (b *Brancher) propagate(belief Row, t *table) (reward float64) {
	mass, touched, terminal := b.mass, b.touched, b.model.terminal
	starts, index, chances := t.transition.starts, t.transition.Index, t.transition.P
	first, last := int32(len(mass)), int32(0)
	for k, s := range belief.Index {
		p, from, to := belief.P[k], starts[s], starts[s+1]
		reward += p * t.reward[s]
		first, last = min(first, index[from]), max(last, index[to-1])
		for j := from; j < to; j++ {
			next := index[j]
			mass[next] += p * chances[j]
			touched[next>>6] |= 1 << (next & 63)
		}
	}
	states, masses := b.reached.Index[:0], b.reached.P[:0]
	for word := first >> 6; word <= last>>6; word++ {
		for set := touched[word]; set != 0; set &= set - 1 {
			s := word<<6 | int32(bits.TrailingZeros64(set))
			if !terminal[s] && mass[s] > negligible {
				states, masses = append(states, s), append(masses, mass[s])
			}
			mass[s] = 0
		}
		touched[word] = 0
	}
	b.reached = Row{Index: states, P: masses}
	return reward
}

// observe shares out the reached states of one visible value by observation.
func (b *Brancher) observe(x int, reached Row, table *matrix) {
	tallies, observed, entries := b.tallies, b.observed[:0], 0
	starts, index, chances := table.starts, table.Index, table.P
	for k, s := range reached.Index {
		mass := reached.P[k]
		for j, to := starts[s], starts[s+1]; j < to; j++ {
			if p := mass * chances[j]; p > negligible {
				t := &tallies[index[j]]
				if t.size == 0 {
					observed = append(observed, index[j])
				}
				t.p, t.size, entries = t.p+p, t.size+1, entries+1
			}
		}
	}
	slices.Sort(observed)
	at := len(b.beliefs.Index)
	states, beliefs := slices.Grow(b.beliefs.Index, entries)[:at+entries], slices.Grow(b.beliefs.P, entries)[:at+entries]
	for _, o := range observed {
		t := &tallies[o]
		b.branches = append(b.branches, Branch{x, int(o), t.p, Row{Index: states[at : at+t.size], P: beliefs[at : at+t.size]}})
		t.p, t.at, at = 1/t.p, at, at+t.size
	}
	for k, s := range reached.Index {
		mass := reached.P[k]
		for j, to := starts[s], starts[s+1]; j < to; j++ {
			if p := mass * chances[j]; p > negligible {
				t := &tallies[index[j]]
				states[t.at], beliefs[t.at] = s, p*t.p
				t.at++
			}
		}
	}
	for _, o := range observed {
		tallies[o] = tally{}
	}
	b.observed, b.beliefs = observed, Row{Index: states, P: beliefs}
}
