package belieftree

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/search"
)

// successors is a belief after an action, and the beliefs that observations then make of it.
type successors[S, O any] struct {
	// Each particle that goes on has a state, a weight and an observation. Merging
	// leaves each state once, with the sum of its weights, and leaves seen alone.
	states  []S
	weights []float64
	copies  []int32
	seen    []O

	// observations are those to branch on. A last branch may be for any other.
	observations []O
	// Each branch has a chance, and a row of rows with a weight for each state.
	chances   []float64
	rows      []float64
	logScales []float64

	classes search.Classes
	keys    []uint64
	// classOf is the class of each particle's observation, and stateOf its merged state.
	classOf, stateOf, sizes []int32
	shares                  []float64 // each particle's weight before merging
	sums                    []float64
}

func (n *successors[S, O]) clear() {
	n.states = n.states[:0]
	n.weights = n.weights[:0]
	n.seen = n.seen[:0]
}

func (n *successors[S, O]) row(j int) []float64 { return n.rows[j*len(n.states):][:len(n.states)] }

// merge leaves each state once. Without a key it takes all states to differ.
func (n *successors[S, O]) merge(key func(S) uint64) {
	n.shares = append(n.shares[:0], n.weights...)
	n.keys = search.Sized(n.keys, len(n.states))
	n.stateOf = search.Sized(n.stateOf, len(n.states))
	for i, s := range n.states {
		if key != nil {
			n.keys[i] = key(s)
		} else {
			n.keys[i] = uint64(i)
		}
	}
	n.copies = n.classes.Number(n.stateOf, n.keys, n.copies[:0])
	if len(n.copies) == len(n.states) {
		return
	}
	clear(n.weights)
	for i, merged := range n.stateOf {
		n.states[merged] = n.states[i] // classes are numbered as they appear, so merged ≤ i
		n.weights[merged] += n.shares[i]
	}
	n.states = n.states[:len(n.copies)]
	n.weights = n.weights[:len(n.copies)]
}

// classify numbers the particles' observations, and makes each class a branch.
func (n *successors[S, O]) classify(key func(O) uint64) {
	n.keys = search.Sized(n.keys, len(n.seen))
	n.classOf = search.Sized(n.classOf, len(n.seen))
	for i, o := range n.seen {
		n.keys[i] = key(o)
	}
	n.sizes = n.classes.Number(n.classOf, n.keys, n.sizes[:0])
	n.observations = n.observations[:0]
	n.chances = n.chances[:0]
	for i, class := range n.classOf {
		if int(class) == len(n.chances) {
			n.observations = append(n.observations, n.seen[i])
			n.chances = append(n.chances, 0)
		}
		n.chances[class] += n.shares[i]
	}
}

// partition gives each particle to the branch of its own observation.
func (n *successors[S, O]) partition() {
	n.rows = search.Sized(n.rows, len(n.chances)*len(n.states))
	clear(n.rows)
	for i, class := range n.classOf {
		n.row(int(class))[n.stateOf[i]] += n.shares[i] / n.chances[class]
	}
}

// sample keeps the branches that a systematic draw of so many picks, from an
// offset in [0, 1). Each then has the chance of its draws.
func (n *successors[S, O]) sample(draws int, offset float64) {
	stride := sum(n.chances) / float64(draws)
	kept, reach := 0, offset
	for j, chance := range n.chances {
		reach += chance / stride
		hits := math.Floor(reach)
		if hits == 0 && (kept > 0 || j < len(n.chances)-1) {
			continue
		}
		reach -= hits
		n.observations[kept] = n.observations[j]
		n.chances[kept] = max(1, hits) * stride
		kept++
	}
	n.observations = n.observations[:kept]
	n.chances = n.chances[:kept]
}

// posteriors turns rows of likelihoods into beliefs, by Bayes' rule. A row that no
// state explains is left with the prior. If the observations are complete, their
// chances become proportional to their likelihoods, in place of their frequencies.
func (n *successors[S, O]) posteriors(complete bool) {
	largest := slices.Max(n.logScales)
	for j := range n.chances {
		row := n.row(j)
		for i, w := range n.weights {
			row[i] *= w
		}
		evidence := normalise(row)
		if evidence == 0 {
			copy(row, n.weights)
			normalise(row)
		} else if complete {
			n.chances[j] = evidence * math.Exp(n.logScales[j]-largest)
		}
	}
}

// share divides each state's weight among the branches, in proportion to their
// chances times their rows, and so makes them a partition of the belief. The states
// that are in no row get a branch of their own.
func (n *successors[S, O]) share() {
	n.sums = search.Sized(n.sums, len(n.states))
	scales := n.sums
	clear(scales)
	for j, chance := range n.chances {
		for i, w := range n.row(j) {
			scales[i] += chance * w
		}
	}
	n.rows = append(n.rows, n.weights...)
	rest := n.row(len(n.chances))
	for i, total := range scales {
		if total > 1e-300 { // so that the quotient is finite
			scales[i] = n.weights[i] / total
			rest[i] = 0
		} else {
			scales[i] = 0
		}
	}
	for j := range n.chances {
		row := n.row(j)
		for i, scale := range scales {
			row[i] *= scale
		}
		n.chances[j] *= normalise(row)
	}
	n.chances = append(n.chances, normalise(rest))
}

// pack joins each branch to the first whose belief is within an L1 distance of
// delta, and drops those of no chance. The joined belief is the mixture of the two
// if mix is set, and else stays the first's.
func (n *successors[S, O]) pack(delta float64, mix bool) {
	kept, labelled := 0, n.observations[:0]
	for j, chance := range n.chances {
		if chance == 0 {
			continue
		}
		row, k := n.row(j), 0
		for k < kept && !within(n.row(k), row, delta) {
			k++
		}
		if k == kept {
			copy(n.row(k), row)
			n.chances[k] = chance
			if j < len(n.observations) {
				labelled = append(labelled, n.observations[j])
			}
			kept++
			continue
		}
		n.chances[k] += chance
		if mix {
			joined, share := n.row(k), chance/n.chances[k]
			for i, w := range row {
				joined[i] += share * (w - joined[i])
			}
		}
	}
	n.observations = labelled
	n.chances = n.chances[:kept]
}

// within reports whether the L1 distance between two beliefs is at most delta.
func within(a, b []float64, delta float64) bool {
	distance := 0.0
	for i, x := range a {
		distance += math.Abs(x - b[i])
		if distance > delta {
			return false
		}
	}
	return true
}

func sum(xs []float64) (total float64) {
	for _, x := range xs {
		total += x
	}
	return total
}

// normalise scales a row to sum to 1, and returns its sum. If that is not a usable
// positive number it clears the row, and returns 0.
func normalise(row []float64) float64 {
	total := sum(row)
	scale := 1 / total
	if !(scale > 0 && scale <= math.MaxFloat64) {
		clear(row)
		return 0
	}
	for i := range row {
		row[i] *= scale
	}
	return total
}

// weigh fills t.next's rows with the likelihoods of its observations after a. In a
// model that has them in log space, each row is divided by its largest, whose
// logarithm goes in logScales.
func (t *tree[S, A, O]) weigh(a A) {
	n := &t.next
	n.rows = search.Sized(n.rows, len(n.observations)*len(n.states))
	n.logScales = search.Sized(n.logScales, len(n.observations))
	clear(n.logScales)
	t.sim.Clock.Poll(len(n.rows))
	if observer := t.sim.Linear(); observer != nil {
		for j, o := range n.observations {
			row := n.row(j)
			for i, s := range n.states {
				row[i] = observer.Likelihood(a, s, o)
			}
		}
		return
	}
	t.sim.LogLikelihoods(n.rows, a, n.states, n.observations)
	for j := range n.observations {
		row := n.row(j)
		n.logScales[j] = slices.Max(row)
		for i, logP := range row {
			row[i] = 0
			if nats := logP - n.logScales[j]; nats > -unexplained {
				row[i] = math.Exp(nats)
			}
		}
	}
}

// branch splits t.next, to which a has led, into beliefs. offset is a number in [0, 1).
func (t *tree[S, A, O]) branch(a A, offset float64) {
	n := &t.next
	n.classify(t.observationKey)
	if !t.sim.Weighs() {
		n.partition()
		return
	}
	// Where a few observations recur, all that matter have been seen.
	complete := len(n.chances) <= t.observations && 2*len(n.chances) <= len(n.seen)
	if len(n.chances) > t.observations {
		n.sample(t.observations, offset)
	}
	t.weigh(a)
	n.posteriors(complete && t.method == shared)
	if t.method == shared {
		n.share()
	}
	n.pack(t.delta, t.method == shared)
}
