package sparse

import (
	"slices"

	"github.com/reckon/reckon"
)

// negligible is the probability below which a state is dropped. It is far
// below rounding error, and keeps products and reciprocals in range.
const negligible = 1e-100

// Branch is one thing that an agent may see next, and its belief then.
type Branch struct {
	Visible, Observation int
	// P is the probability of seeing this while the episode goes on.
	P float64
	// Belief has no terminal states.
	Belief Row
}

// Roots returns a branch for each visible value that an episode may start with.
func (t *Tables) Roots() (roots []Branch) {
	for x, states := range t.ByVisible(t.Start) {
		root := Branch{Visible: x, Observation: Missing}
		for _, p := range states.P {
			root.P += p
		}
		root.Belief = Row{states.Index, make([]float64, len(states.P))}
		for k, p := range states.P {
			root.Belief.P[k] = p / root.P
		}
		roots = append(roots, root)
	}
	return roots
}

// Brancher is the Bayes step for all observations at once: it works out every
// belief that can follow one. It is for one thread.
type Brancher struct {
	tables  *Tables
	bayes   *Bayes
	buckets []bucket // by observation; all zero between calls

	predicted, beliefs, gathered Row
	observed                     []int32
	branches                     []Branch
}

// bucket is where the states that give one observation go.
type bucket struct {
	p          float64 // their mass, and then its reciprocal
	size, next int
}

// NewBrancher returns a Brancher for t.
func NewBrancher(t *Tables) *Brancher {
	return &Brancher{tables: t, bayes: NewBayes(t.States()), buckets: make([]bucket, t.Observations)}
}

// Gather returns a belief with each state once and in order, until the next Gather.
func (b *Brancher) Gather(d reckon.Distribution[int]) Row {
	for i, s := range d.States {
		b.bayes.Add(s, d.P(i))
	}
	b.bayes.sort()
	b.gathered.Index = append(b.gathered.Index[:0], b.bayes.reached...)
	b.gathered.P = b.gathered.P[:0]
	for _, s := range b.gathered.Index {
		b.gathered.P = append(b.gathered.P, b.bayes.mass[s])
	}
	b.bayes.Clear()
	return b.gathered
}

// Branches returns the expected reward for taking a, and what may follow, in
// order of visible value and then observation. They last until the next call.
func (b *Brancher) Branches(belief Row, a int) (reward float64, branches []Branch) {
	action := &b.tables.Actions[a]
	b.predict(belief, &action.Transition)
	b.branches = b.branches[:0]
	b.beliefs = Row{b.beliefs.Index[:0], b.beliefs.P[:0]}
	for x, states := range b.tables.ByVisible(b.predicted) {
		if !b.observeAlike(x, states, &action.Observation) {
			b.observe(x, states, &action.Observation)
		}
	}
	return belief.Dot(action.Reward), b.branches
}

// predict makes b.predicted the distribution of next states that are not terminal.
func (b *Brancher) predict(belief Row, transition *Matrix) {
	if transition.Certain() && b.predictInOrder(belief, transition) {
		return
	}
	b.bayes.Predict(belief, transition)
	b.bayes.sort()
	states, masses := b.predicted.Index[:0], b.predicted.P[:0]
	mass, terminal := b.bayes.mass, b.tables.Terminal
	for _, s := range b.bayes.reached {
		if !terminal[s] && mass[s] > negligible {
			states = append(states, s)
			masses = append(masses, mass[s])
		}
	}
	b.bayes.Clear()
	b.predicted = Row{states, masses}
}

// predictInOrder is predict for certain transitions. It gives up if they reorder or merge the states.
func (b *Brancher) predictInOrder(belief Row, transition *Matrix) (done bool) {
	b.predicted = b.predicted.resized(len(belief.Index))
	states, masses, terminal := b.predicted.Index, b.predicted.P, b.tables.Terminal
	n, last := 0, int32(-1)
	for k, s := range belief.Index {
		next, mass := transition.Index[s], belief.P[k]*transition.P[s]
		if terminal[next] {
			continue
		}
		if next <= last || mass <= negligible {
			return false
		}
		states[n] = next
		masses[n] = mass
		last = next
		n++
	}
	b.predicted = Row{states[:n], masses[:n]}
	return true
}

// observeAlike is observe for states that all allow the same observations, whose
// beliefs then have the same states. It gives up if they do not.
func (b *Brancher) observeAlike(x int, predicted Row, observation *Matrix) (done bool) {
	starts, index, chances := observation.Starts, observation.Index, observation.P
	observed := observation.Row(int(predicted.Index[0])).Index
	for _, s := range predicted.Index[1:] {
		if !slices.Equal(index[starts[s]:starts[s+1]], observed) {
			return false
		}
	}
	n, next, branches := len(predicted.Index), len(b.beliefs.P), b.branches
	beliefs := b.beliefs.resized(next + n*len(observed))
	for j, o := range observed {
		belief, total := beliefs.P[next+j*n:][:n], 0.0
		for k, s := range predicted.Index {
			p := predicted.P[k] * chances[int(starts[s])+j]
			if p <= negligible {
				return false
			}
			belief[k] = p
			total += p
		}
		scale := 1 / total
		for k := range belief {
			belief[k] *= scale
		}
		branches = append(branches, Branch{x, int(o), total, Row{predicted.Index, belief}})
	}
	b.branches = branches
	b.beliefs = beliefs
	return true
}

// observe shares out the predicted states of one visible value by observation,
// as a counting sort does.
func (b *Brancher) observe(x int, predicted Row, observation *Matrix) {
	entries := b.count(predicted, observation)
	next := len(b.beliefs.Index)
	b.beliefs = b.beliefs.resized(next + entries)
	states, beliefs := b.beliefs.Index, b.beliefs.P
	buckets := b.buckets
	for _, o := range b.observed {
		to := &buckets[o]
		end := next + to.size
		b.branches = append(b.branches, Branch{x, int(o), to.p, Row{states[next:end], beliefs[next:end]}})
		*to = bucket{p: 1 / to.p, next: next}
		next = end
	}
	starts, index, chances := observation.Starts, observation.Index, observation.P
	for k, s := range predicted.Index {
		mass := predicted.P[k]
		for j, end := starts[s], starts[s+1]; j < end; j++ {
			if p := mass * chances[j]; p > negligible {
				to := &buckets[index[j]]
				states[to.next] = s
				beliefs[to.next] = p * to.p
				to.next++
			}
		}
	}
	for _, o := range b.observed {
		buckets[o] = bucket{}
	}
}

// count fills the buckets' masses and sizes, lists those in use in b.observed,
// and returns the sum of the sizes.
func (b *Brancher) count(predicted Row, observation *Matrix) (entries int) {
	buckets, observed := b.buckets, b.observed[:0]
	starts, index, chances := observation.Starts, observation.Index, observation.P
	for k, s := range predicted.Index {
		mass := predicted.P[k]
		for j, end := starts[s], starts[s+1]; j < end; j++ {
			if p := mass * chances[j]; p > negligible {
				to := &buckets[index[j]]
				if to.size == 0 {
					observed = append(observed, index[j])
				}
				to.p += p
				to.size++
				entries++
			}
		}
	}
	slices.Sort(observed)
	b.observed = observed
	return entries
}
