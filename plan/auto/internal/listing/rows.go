package listing

import (
	"cmp"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/plan/auto/internal/table"
)

// row is what followed one action in one state.
type row struct {
	// outcomes is in the order of compareOutcomes. Steps that ended the episode are not in it.
	outcomes []outcome
	rewards  float64 // their sum
	samples  int32
	// certain is set if a step drew no random number, and varied once two steps have differed.
	certain, varied, illegal bool
}

// outcome is a next state and, in a model with no likelihood, a reading.
type outcome struct {
	key, reading uint64
	state, count int32
}

func compareOutcomes(a, b outcome) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.reading, b.reading))
}

// wants returns how many more samples a row takes in a round of n.
func (r *row) wants(n int) int {
	switch {
	case r.certain || r.illegal:
		return 0
	case !r.varied && n > 1:
		n = max(2, n/8)
	}
	return max(0, n-int(r.samples))
}

// sampleRows samples in rounds that double, for as long as the budget lasts. All
// rows draw on the same streams, so that states which behave alike get equal rows.
func (l *lister[S, A, O]) sampleRows(listed bool) error {
	const (
		bookkeeping = 30 // the cost of recording a step
		cellSamples = 256
	)
	enough := mostSamples
	if !listed {
		enough = cellSamples
	}
	for n := 1; n <= enough; n *= 2 {
		wanted, taken, varied := 0, 0, false
		for _, rows := range l.rows {
			for i := range rows {
				wanted += rows[i].wants(n)
				taken += int(rows[i].samples)
				varied = varied || rows[i].varied
			}
		}
		cost := probe.Work(wanted+taken) * (l.StepCost + bookkeeping)
		if n > 2 && cost > l.budget || n > 64 && !varied && taken > 4*mostSamples {
			break
		}
		// Each pass takes the states that the one before has found.
		for from := 0; from < len(l.keys); {
			to := min(len(l.keys), from+max(1, 16*batchSize/n))
			for a := range l.actions {
				l.sample(a, from, to, n, listed)
				if err := l.err(); err != nil {
					return err
				}
			}
			from = to
		}
	}
	return nil
}

// sample brings an action's rows for some states up to a round of n.
func (l *lister[S, A, O]) sample(a, from, to, n int, listed bool) {
	var states []S
	var streams []reckon.Rand
	var owners []int32
	flush := func() {
		b := l.Step(states, l.actions[a], streams, !l.HasLikelihood)
		for i, s := range owners {
			l.record(b, i, Origin{s, int32(a)})
			l.rows[a][s].certain = listed && !l.Foreign && b.Rands[i] == streams[i]
		}
		states = states[:0]
		streams = streams[:0]
		owners = owners[:0]
	}
	for s := from; s < to; s++ {
		members := l.members[s]
		if s == len(l.rows[a]) {
			l.rows[a] = append(l.rows[a], row{illegal: !l.Legal(members[0], l.actions[a]), varied: !listed})
		}
		first := int(l.rows[a][s].samples)
		for k := range l.rows[a][s].wants(n) {
			member := members[(first+k)%len(members)]
			if !listed && !l.Legal(member, l.actions[a]) {
				member = members[0]
			}
			states = append(states, member)
			streams = append(streams, l.strata.At(first+k))
			owners = append(owners, int32(s))
			if len(states) == batchSize {
				flush()
			}
		}
	}
	flush()
}

// record adds the i'th step of a batch to its row.
func (l *lister[S, A, O]) record(b *reckon.Batch[S, A, O], i int, origin Origin) {
	r := &l.rows[origin.Action][origin.State]
	repeats := len(r.outcomes) == 0
	if !b.Done[i] {
		next := outcome{key: l.key(b.Next[i])}
		if !l.HasLikelihood {
			next.reading = l.ReadingKey(b.Observations[i])
		}
		var at int
		at, repeats = slices.BinarySearchFunc(r.outcomes, next, compareOutcomes)
		if !repeats {
			next.state = l.find(b.Next[i], next.key, origin)
			r.outcomes = slices.Insert(r.outcomes, at, next)
			l.outcomes++
		}
		r.outcomes[at].count++
	}
	if r.samples > 0 && !r.varied {
		mean := r.rewards / float64(r.samples)
		r.varied = !repeats || math.Abs(b.Rewards[i]-mean) > 1e-9*math.Abs(mean)
	}
	r.rewards += b.Rewards[i]
	r.samples++
}

// missingMass estimates the chance that a step has an outcome which its row lacks, by
// the share of outcomes that were sampled once (Good and Turing's estimate).
func (l *lister[S, A, O]) missingMass() float64 {
	mass := 0.0
	for _, rows := range l.rows {
		for _, r := range rows {
			for _, o := range r.outcomes {
				if o.count == 1 && !r.certain {
					mass += 1 / float64(r.samples)
				}
			}
		}
	}
	return mass / float64(len(l.rows)*len(l.keys))
}

// fillTransitions makes an illegal action end the episode, at a cost beyond any other.
func (l *lister[S, A, O]) fillTransitions(t *table.Table) {
	worst := min(0, l.WorstReward)
	for _, rows := range l.rows {
		for i := range rows {
			worst = min(worst, rows[i].rewards/float64(max(1, rows[i].samples)))
		}
	}
	forbidden := worst/(1-l.Discount) - math.Abs(l.BestReward)
	sum := table.NewSum(t.States)
	var next table.Belief
	for _, rows := range l.rows {
		var transitions table.Matrix
		rewards := make([]float32, t.States)
		for s, r := range rows {
			for _, o := range r.outcomes {
				sum.Add(o.state, float32(o.count))
			}
			sum.Take(&next)
			for k := range next.Weights {
				next.Weights[k] /= float32(r.samples)
			}
			transitions.AddRow(&next)
			rewards[s] = float32(forbidden)
			if !r.illegal {
				rewards[s] = float32(r.rewards / float64(r.samples))
			}
		}
		t.Transitions = append(t.Transitions, transitions)
		t.Rewards = append(t.Rewards, rewards)
	}
}
