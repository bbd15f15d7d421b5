package learn

import (
	"slices"

	"github.com/reckon/reckon/learn/internal/suffix"
)

// NSMP finds the k steps of the log that took the same action after the most
// similar history, and lets what followed them vote. A step's metric is the
// number of steps before it, action and observation, that equal the latest.

// neighbour is a step of the log that has a vote.
type neighbour struct {
	at      int32 // its place in the log; later is greater
	metric  int32
	outcome *percept
}

// memory finds neighbours: by metric, and of equal ones the latest first.
type memory interface {
	reset()
	nearest(dst []neighbour, action int) []neighbour
	observe(action int, o *percept)
}

func buildNSMP(d *data, p *parameters) func() tracker {
	if d.tolerant {
		return func() tracker { return &ballot{data: d, memory: newScan(d, p.K, false)} }
	}
	x := newIndex(d, p.K)
	return func() tracker { return &ballot{data: d, memory: &indexed{index: x}} }
}

// ballot predicts by the votes of a memory's neighbours. The paper weighs an
// observation by its share of the k neighbours times their mean metric, which
// is in proportion to the sum of their metrics.
type ballot struct {
	*data
	memory     memory
	action     int
	neighbours []neighbour
	total      float64
	mean       percept
}

func (b *ballot) reset() { b.memory.reset() }

func (b *ballot) expect(action int) {
	b.action, b.neighbours, b.total = action, b.neighbours[:0], 0
	if action != NoAction {
		b.neighbours = b.memory.nearest(b.neighbours, action)
	}
	for _, n := range b.neighbours {
		b.total += float64(n.metric)
	}
}

func (b *ballot) observe(o *percept) { b.memory.observe(b.action, o) }

func (b *ballot) votes(same func(*percept) bool) (sum float64) {
	for _, n := range b.neighbours {
		if same(n.outcome) {
			sum += float64(n.metric)
		}
	}
	return sum
}

func (b *ballot) share(o *percept) float64 {
	return b.votes(func(n *percept) bool { return b.equal(n, o) }) / max(b.total, 1)
}

// probability gives the prior one more vote of metric 1.
func (b *ballot) probability(o *percept) float64 {
	return (b.votes(func(n *percept) bool { return n.symbol == o.symbol }) + b.prior.after(b.action, o)) / (b.total + 1)
}

// guess breaks ties by the longest match. Equality within a tolerance is not
// transitive, so each neighbour in turn gathers those that equal it, and the
// heaviest group's weighted mean is predicted.
func (b *ballot) guess() (best *percept) {
	most := 0.0
	for _, n := range b.neighbours[:min(len(b.neighbours), MaxK)] {
		if share := b.share(n.outcome); share > most {
			best, most = n.outcome, share
		}
	}
	if best == nil || !b.tolerant {
		return best
	}
	values := append(b.mean.values[:0], b.percepts[best.symbol].values...)
	for i := range values {
		if b.scales[i].Tolerance != (Tolerance{}) {
			values[i] = 0
			for _, n := range b.neighbours {
				if b.equal(n.outcome, best) {
					values[i] += n.outcome.values[i] * float64(n.metric) / (most * b.total)
				}
			}
		}
	}
	b.encode(&b.mean, values)
	return &b.mean
}

// index has, for each state of the text's automaton that ends in an action,
// the k latest places where it does. A history's neighbours are those of its
// own state, and then of the states of its ever shorter suffixes. Each of those
// ends in more places than the last, so about k states are enough.
type index struct {
	*data
	*suffix.Automaton
	tokens []int32
	k      int
	starts []int32 // of each state's list in latest, and then the end
	latest []int32
}

func newIndex(d *data, k int) *index {
	text := d.text()
	x := &index{data: d, Automaton: text.Automaton, tokens: text.tokens, k: k, starts: make([]int32, text.Len()+1)}
	// Going from the latest place to the earliest, a state that is full has only
	// full states above it, so the work is k for each state whatever the log.
	sizes := make([]uint8, text.Len())
	fill := func(add func(s suffix.State, at int32)) {
		clear(sizes)
		for s := range text.Prefixes() {
			for at := text.Length(s) - 1; isAction(x.tokens[at]) && s != suffix.Root && int(sizes[s]) < k; s = text.Link(s) {
				add(s, at)
				sizes[s]++
			}
		}
	}
	fill(func(suffix.State, int32) {})
	for s, size := range sizes {
		x.starts[s+1] = x.starts[s] + int32(size)
	}
	x.latest = make([]int32, x.starts[len(sizes)])
	fill(func(s suffix.State, at int32) { x.latest[x.starts[s]+int32(sizes[s])] = at })
	return x
}

// indexed is the memory that uses an index.
type indexed struct {
	*index
	history suffix.Match
}

func (m *indexed) reset() { m.history = suffix.Match{} }

func (m *indexed) observe(action int, o *percept) {
	if action == NoAction || o.symbol == missing {
		m.reset()
	} else {
		m.history = m.Extend(m.Extend(m.history, actionToken(action)), o.symbol)
	}
}

func (m *indexed) nearest(dst []neighbour, action int) []neighbour {
	for match := m.Extend(m.history, actionToken(action)); match.Length >= 3 && len(dst) < m.k; match = m.Shorten(match) {
		// A match of 2n+1 tokens is n whole steps and the action. If only half a
		// step more sets this state apart, its places rank with its link's.
		metric := (match.Length - 1) / 2
		if m.Length(m.Link(match.State)) >= 2*metric+1 {
			continue
		}
		for _, at := range m.latest[m.starts[match.State]:m.starts[match.State+1]] {
			if len(dst) < m.k && !slices.ContainsFunc(dst, func(n neighbour) bool { return n.at == at }) {
				dst = append(dst, neighbour{at, metric, &m.percepts[m.tokens[at+1]]})
			}
		}
	}
	return dst
}
