package table

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
)

// Lookahead values actions by one step of search onto alpha vectors. Each thread
// needs its own.
//
// Finding the best vector after every reading would be too slow. So it finds the
// best after a sample of them, and then gives each reading the best of those. The
// result is the exact value of a plan, with no optimism from the sample.
type Lookahead struct {
	// Work is the nominal nanoseconds spent so far.
	Work float64

	table   *Table
	vectors *Vectors
	probes  int // readings whose best vector is sought among all

	states, readings         *Sum
	predicted, seen, sampled Belief
	posteriors               []Belief
	matches                  []match
	slots                    []int32 // of each reading in posteriors, plus 1
	scores                   []kernel.Row
	best                     []float32
}

// plan is a first action, and the vector to follow after each reading.
type plan struct {
	action   int
	value    float64
	branches []branch
}

// branch is the part of a plan for the readings that lead into one block.
type branch struct {
	block      int
	candidates []int32 // vectors; the first serves any reading that is not listed
	readings   []int32
	choices    []int32 // for each of the readings, an index in candidates
}

// NewLookahead returns one that samples so many readings for each action.
func NewLookahead(t *Table, v *Vectors, probes int) *Lookahead {
	readings := 0
	for i := range t.Sensors {
		readings = max(readings, t.Sensors[i].Readings())
	}
	return &Lookahead{
		table: t, vectors: v, probes: probes, states: NewSum(t.States), readings: NewSum(readings),
		posteriors: make([]Belief, probes+1), matches: make([]match, probes+1),
		slots: make([]int32, readings), scores: make([]kernel.Row, readings),
	}
}

// Value returns the value of taking a at a normalised belief.
func (l *Lookahead) Value(b *Belief, a int, r *reckon.Rand) float64 {
	return l.evaluate(b, a, r, nil)
}

// Best returns the action and the value of the best vector at a belief, whose
// states are in order.
func (l *Lookahead) Best(b *Belief) (action int, value float64) {
	heaviest := float32(0)
	for block, part := range l.table.parts(b) {
		l.setWithinBlock(&l.posteriors[0], &part, block)
		l.Work += l.vectors.best(block, l.posteriors[:1], l.matches)
		value += float64(l.matches[0].value)
		if weight := sum(part.Weights); weight > heaviest {
			heaviest = weight
			action = l.vectors.All[l.matches[0].vector].Action
		}
	}
	return action, value
}

// parts yields the runs of a belief's states that lie in one block.
func (t *Table) parts(b *Belief) func(yield func(block int, part Belief) bool) {
	return func(yield func(int, Belief) bool) {
		for from := 0; from < len(b.States); {
			block := int(b.States[from]) / t.Block
			length, _ := slices.BinarySearch(b.States[from:], int32((block+1)*t.Block))
			if !yield(block, Belief{States: b.States[from:][:length], Weights: b.Weights[from:][:length]}) {
				return
			}
			from += length
		}
	}
}

func (l *Lookahead) setWithinBlock(dst, part *Belief, block int) {
	dst.Clear()
	for k, s := range part.States {
		dst.Add(s-int32(block*l.table.Block), part.Weights[k])
	}
}

// evaluate is Value, and records the plan in p unless that is nil.
func (l *Lookahead) evaluate(b *Belief, a int, r *reckon.Rand, p *plan) (value float64) {
	t := l.table
	for k, s := range b.States {
		value += float64(b.Weights[k]) * float64(t.Rewards[a][s])
	}
	l.states.AddProduct(b, &t.Transitions[a])
	l.states.Take(&l.predicted)
	l.Work += actionCost + stateCost*float64(len(b.States)+len(l.predicted.States))
	for block, part := range t.parts(&l.predicted) {
		next := branch{block: block, candidates: l.findCandidates(&part, block, t.Sensor(a), r)}
		value += t.Discount * l.choose(&part, t.Sensor(a), &next)
		if p != nil {
			next.readings = slices.Clone(l.seen.States)
			p.branches = append(p.branches, next)
		}
	}
	if p != nil {
		p.action = a
		p.value = value
	}
	return value
}

// findCandidates returns the best vectors with no reading and after a sample of
// readings, and leaves all possible readings in l.seen.
func (l *Lookahead) findCandidates(part *Belief, block int, sensor *Sensor, r *reckon.Rand) (candidates []int32) {
	l.readings.AddProduct(part, &sensor.Rows)
	l.readings.Take(&l.seen)
	Thin(&l.sampled, &l.seen, l.probes, r)
	sampled := l.sampled.States[:min(len(l.sampled.States), l.probes)]
	if len(l.seen.States) == 1 {
		sampled = nil
	}
	posteriors := l.posteriors[:len(sampled)+1]
	l.setWithinBlock(&posteriors[0], part, block)
	for k, reading := range sampled {
		l.slots[reading] = int32(k + 1)
		posteriors[k+1].Clear()
	}
	for k, s := range part.States {
		index, p := sensor.Rows.Row(s)
		for e, reading := range index {
			if slot := l.slots[reading]; slot > 0 {
				posteriors[slot].Add(posteriors[0].States[k], part.Weights[k]*p[e])
			}
		}
		l.Work += readingCost * float64(len(index))
	}
	for k, reading := range sampled {
		l.slots[reading] = 0
		dropFaint(&posteriors[k+1])
	}
	l.Work += l.vectors.best(block, posteriors, l.matches)
	for _, m := range l.matches[:len(posteriors)] {
		if !slices.Contains(candidates, m.vector) {
			candidates = append(candidates, m.vector)
		}
	}
	return candidates
}

// dropFaint drops the states that could hardly change which vector is best.
func dropFaint(b *Belief) {
	const faint = 2e-3 // of the heaviest
	limit, all := faint*slices.Max(b.Weights), *b
	b.Clear()
	for k, weight := range all.Weights {
		if weight >= limit {
			b.Add(all.States[k], weight)
		}
	}
}

// choose gives each reading of l.seen its best candidate, and returns the sum of their values.
func (l *Lookahead) choose(part *Belief, sensor *Sensor, next *branch) (value float64) {
	seen, first := l.seen.States, int32(next.block*l.table.Block)
	next.choices = make([]int32, len(seen))
	l.best = l.best[:0]
	for range seen {
		l.best = append(l.best, -math.MaxFloat32)
	}
	for offset := 0; offset < len(next.candidates); offset += kernel.Lanes {
		candidates := next.candidates[offset:min(offset+kernel.Lanes, len(next.candidates))]
		for _, reading := range seen {
			l.scores[reading] = kernel.Row{}
		}
		for k, s := range part.States {
			var values kernel.Row
			for lane, vector := range candidates {
				values[lane] = part.Weights[k] * l.vectors.All[vector].Values[s-first]
			}
			index, p := sensor.Rows.Row(s)
			kernel.Scatter(l.scores, index, p, &values)
		}
		for k, reading := range seen {
			for lane, score := range l.scores[reading][:len(candidates)] {
				if score > l.best[k] {
					l.best[k] = score
					next.choices[k] = int32(offset + lane)
				}
			}
		}
	}
	l.Work += scoreCost * float64(len(next.candidates)*(len(seen)+len(part.States)))
	for _, score := range l.best {
		value += float64(score)
	}
	return value
}

// vector returns a plan's values in each state of a block.
func (l *Lookahead) vector(p *plan, block int) Vector {
	t := l.table
	onward := map[int][]float32{}
	for i := range p.branches {
		onward[p.branches[i].block] = l.onward(&p.branches[i], t.Sensor(p.action))
	}
	v := Vector{Block: block, Action: p.action, Values: make([]float32, t.Block)}
	var from int32 // the first state of the block that values is for
	var values []float32
	for i := range v.Values {
		s, future := int32(block*t.Block+i), float32(0)
		index, chances := t.Transitions[p.action].Row(s)
		for e, next := range index {
			if next < from || int(next-from) >= len(values) {
				to := int(next) / t.Block
				from, values = int32(to*t.Block), onward[to]
				if values == nil { // the belief cannot get there, so any vector will do
					values = l.vectors.All[l.vectors.blocks[to].members[0]].Values
				}
			}
			future += chances[e] * values[next-from]
		}
		v.Values[i] = t.Rewards[p.action][s] + float32(t.Discount)*future
		l.Work += vectorCost * float64(4+len(index))
	}
	return v
}

// onward returns a branch's value in each state of its block, before the reading.
func (l *Lookahead) onward(b *branch, sensor *Sensor) []float32 {
	if len(b.candidates) == 1 {
		return l.vectors.All[b.candidates[0]].Values
	}
	for k, reading := range b.readings {
		l.slots[reading] = b.choices[k]
	}
	vectors := make([][]float32, len(b.candidates))
	for k, vector := range b.candidates {
		vectors[k] = l.vectors.All[vector].Values
	}
	onward, values := make([]float32, l.table.Block), make([]float32, len(vectors))
	for i := range onward {
		for k := range values {
			values[k] = vectors[k][i]
		}
		index, p := sensor.Rows.Row(int32(b.block*l.table.Block + i))
		total := float32(0)
		for e, reading := range index {
			total += p[e] * values[l.slots[reading]]
		}
		onward[i] = total
		l.Work += vectorCost * float64(len(values)+len(index))
	}
	for _, reading := range b.readings {
		l.slots[reading] = 0
	}
	return onward
}
