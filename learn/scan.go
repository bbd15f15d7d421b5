package learn

import (
	"slices"
)

// equal reports whether two percepts could be of the same thing.
func (a *alphabet) equal(x, y *percept) bool {
	if !a.tolerant {
		return x.symbol == y.symbol
	}
	for i := range a.scales {
		if !a.scales[i].equal(x.values[i], y.values[i]) {
			return false
		}
	}
	return true
}

// scan is the memory that looks at every step of the log. It serves when
// readings are equal within a tolerance, which no index can tell by a label.
type scan struct {
	*data
	k int
	// bigram makes every step with a metric a neighbour, with a metric of 1.
	bigram bool
	// metrics has, for each step, how many before it equal the latest ones.
	metrics  []int32
	outcomes []percept
}

func newScan(d *data, k int, bigram bool) *scan {
	s := &scan{data: d, k: k, bigram: bigram, metrics: make([]int32, len(d.symbols)+1), outcomes: make([]percept, len(d.symbols))}
	for step, symbol := range d.symbols {
		s.outcomes[step] = percept{values: d.log.Reading(step), symbol: symbol}
	}
	return s
}

func (s *scan) reset() { clear(s.metrics) }

func (s *scan) observe(action int, o *percept) {
	for step := len(s.outcomes) - 1; step >= 0; step-- {
		if s.metrics[step+1] = 0; action != NoAction && int(s.log.Actions[step]) == action && s.equal(&s.outcomes[step], o) {
			s.metrics[step+1] = s.metrics[step] + 1
		}
	}
	for _, step := range s.log.Episodes {
		s.metrics[step] = 0
	}
}

func (s *scan) nearest(dst []neighbour, action int) []neighbour {
	for step := len(s.outcomes) - 1; step >= 0; step-- {
		n := neighbour{int32(step), s.metrics[step], &s.outcomes[step]}
		// A step with a missing reading equals nothing, not even itself.
		if n.metric == 0 || int(s.log.Actions[step]) != action || n.outcome.symbol == missing || !s.equal(n.outcome, n.outcome) {
			continue
		}
		if s.bigram {
			n.metric = 1
			dst = append(dst, n)
		} else if i := slices.IndexFunc(dst, func(m neighbour) bool { return m.metric < n.metric }); i >= 0 {
			dst = slices.Insert(dst[:min(len(dst), s.k-1)], i, n)
		} else if len(dst) < s.k {
			dst = append(dst, n)
		}
	}
	return dst
}
