package predict

import (
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// scan is the memory that looks at every step of the log. It serves when
// readings are equal within a tolerance, which no index can tell by a label.
type scan struct {
	*symbols.Data
	k int
	// metrics has, for each step, how many before it equal the latest ones.
	metrics  []int32
	outcomes []symbols.Percept
}

// everyMatch is the bigram's k: every step with a metric is a neighbour, with one vote.
const everyMatch = 0

func newScan(d *symbols.Data, k int) *scan {
	s := &scan{Data: d, k: k, metrics: make([]int32, d.Len()+1), outcomes: make([]symbols.Percept, d.Len())}
	for step, symbol := range d.Symbols {
		s.outcomes[step] = symbols.Percept{Values: d.Log.Reading(step), Symbol: symbol}
	}
	return s
}

func (s *scan) reset() { clear(s.metrics) }

func (s *scan) observe(action int, o *symbols.Percept) {
	for step := len(s.outcomes) - 1; step >= 0; step-- {
		s.metrics[step+1] = 0
		if action != steps.NoAction && int(s.Log.Actions[step]) == action && s.Equal(&s.outcomes[step], o) {
			s.metrics[step+1] = s.metrics[step] + 1
		}
	}
	for _, step := range s.Log.Episodes {
		s.metrics[step] = 0
	}
}

func (s *scan) nearest(dst []neighbour, action int) []neighbour {
	for step := len(s.outcomes) - 1; step >= 0; step-- {
		n := neighbour{int32(step), s.metrics[step], &s.outcomes[step]}
		if n.metric == 0 || int(s.Log.Actions[step]) != action {
			continue
		}
		// A step with a missing reading equals nothing, not even itself.
		if n.outcome.Symbol == symbols.Missing || !s.Equal(n.outcome, n.outcome) {
			continue
		}
		if s.k == everyMatch {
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
