package pomdp

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// ErrVisibleStart is the error for a model that the format cannot express.
var ErrVisibleStart = errors.New("the agent sees which fully observed value it starts with, and that is uncertain; " +
	".pomdp gives no observation before the first action, so the value would change: write .pomdpx instead")

// Write writes m. If part of its state is visible, that becomes part of each
// observation; if all of it is, the file is an MDP. Names are changed only as
// the format requires.
func Write(to io.Writer, m *tabular.Model) error {
	stateSet, actionSet, observationSet := m.Sets()
	visible, hidden := m.Visible()
	mdp := hidden == 1 && observationSet.Len == 1 && visible.Len > 1
	if !mdp && len(m.Tables().Roots()) > 1 {
		return ErrVisibleStart
	}
	w := source.NewWriter(to)
	sign := 1.0
	w.Print("discount: ")
	w.Numbers(m.Discount())
	if m.Costs() {
		w.Print("\nvalues: cost\n")
		sign = -1
	} else {
		w.Print("\nvalues: reward\n")
	}
	states := declare(w, "states", stateSet)
	actions := declare(w, "actions", actionSet)
	var observations []string
	column := func(_ int, o int32) int { return int(o) }
	if visible.Len > 1 && !mdp {
		observationSet, column = pairs(m)
	}
	if !mdp {
		observations = declare(w, "observations", observationSet)
	}
	writeStart(w, m, states)

	entry := func(table, action, state, outcome string, x float64) {
		w.Print(table, action, " : ", state, " : ", outcome, " ")
		w.Numbers(x)
		w.Print("\n")
	}
	outcomeName := func(outcome sparse.Outcome) string {
		next, o := "*", "*"
		if outcome.Next != sparse.Missing {
			next = states[outcome.Next]
		}
		if mdp {
			return next
		}
		if outcome.Observation != sparse.Missing {
			o = observations[column(outcome.Next, int32(outcome.Observation))]
		}
		return next + " : " + o
	}
	paid := false // other readers need at least one R rule
	for a, action := range actions {
		w.Print("\n")
		for s, state := range states {
			row := m.Transition(s, a)
			for k, next := range row.Index {
				entry("T: ", action, state, states[next], row.P[k])
			}
			if !mdp {
				row = m.Observation(a, s)
				for k, o := range row.Index {
					entry("O: ", action, state, observations[column(s, o)], row.P[k])
				}
			}
			for outcome, reward := range m.Tables().Payments(s, a) {
				if reward != 0 || !paid {
					entry("R: ", action, state, outcomeName(outcome), sign*reward)
					paid = true
				}
			}
		}
	}
	return w.Flush()
}

func writeStart(w source.Writer, m *tabular.Model, states []string) {
	start := m.Start()
	if slices.Min(start.P) == slices.Max(start.P) {
		w.Print("start include:")
		for _, s := range start.Index {
			w.Print(" ", states[s])
		}
	} else {
		w.Print("start:\n")
		for s := range states {
			w.Numbers(start.At(s))
		}
	}
	w.Print("\n")
}

// pairs numbers the pairs of visible value and observation that can occur.
func pairs(m *tabular.Model) (set tabular.Set, column func(s int, o int32) int) {
	states, _, observations := m.Sets()
	visible, hidden := m.Visible()
	index := map[int]int{}
	for s := range states.Len {
		for _, a := range m.Actions() {
			for _, o := range m.Observation(a, s).Index {
				seen := m.Seen(s/hidden, int(o))
				if _, ok := index[seen]; !ok {
					index[seen] = len(index)
					set.Names = append(set.Names, visible.Name(s/hidden)+"_"+observations.Name(int(o)))
				}
			}
		}
	}
	return tabular.Named(set.Names...), func(s int, o int32) int { return index[m.Seen(s/hidden, int(o))] }
}

var reserved = slices.Concat(keywords, []string{"include", "exclude", "uniform", "identity", "reset", "reward", "cost"})

// declare writes the header of a set, and returns what its members are called.
func declare(w source.Writer, header string, set tabular.Set) (names []string) {
	if set.Numbered() {
		w.Print(header, ": ", strconv.Itoa(set.Len), "\n")
		for i := range set.Len {
			names = append(names, strconv.Itoa(i))
		}
		return names
	}
	names = source.Names(set, header[:1],
		func(r rune) bool {
			return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-')
		},
		func(name string) bool { return unicode.IsLetter(rune(name[0])) && !slices.Contains(reserved, name) })
	w.Print(header, ": ", strings.Join(names, " "), "\n")
	return names
}
