package pomdpx

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// Write writes m with one variable for the visible part of its state, if it
// has one, and one for the hidden part. Costs are written as negative rewards.
func Write(to io.Writer, m *tabular.Model) error {
	states, actions, observations := m.Sets()
	visible, hidden := m.Visible()
	w := &writer{Writer: source.NewWriter(to), m: m, hidden: hidden}
	w.Print(`<?xml version="1.0" encoding="ISO-8859-1"?>`, "\n")
	w.Print(`<pomdpx version="1.0" id="reckon">`, "\n<Description>")
	if m.Costs() {
		w.Print(negatedCosts)
	} else {
		w.Print("Written by reckon.") // APPL crashes on an empty description
	}
	w.Print("</Description>\n<Discount>", strconv.FormatFloat(m.Discount(), 'g', -1, 64), "</Discount>\n<Variable>\n")
	if visible.Len > 1 {
		w.xs = w.declare("StateVar", `vnamePrev="visible_0" vnameCurr="visible_1" fullyObs="true"`, "s", visible)
		states = states.Last(hidden)
	}
	if visible.Len == 1 || hidden > 1 {
		w.ys = w.declare("StateVar", `vnamePrev="hidden_0" vnameCurr="hidden_1" fullyObs="false"`, "s", states)
	}
	w.observations = w.declare("ObsVar", `vname="observation"`, "o", observations)
	w.actions = w.declare("ActionVar", `vname="action"`, "a", actions)
	w.Print(`<RewardVar vname="reward"/>`, "\n</Variable>\n")
	for table, write := range [...]func(){w.start, w.transitions, w.sightings, w.rewards} {
		w.Print("<", sections[table], ">\n")
		write()
		w.Print("</", sections[table], ">\n")
	}
	w.Print("</pomdpx>\n")
	return w.Flush()
}

type writer struct {
	source.Writer
	m      *tabular.Model
	hidden int
	// xs and ys name the visible and the hidden values. One is nil if the file has no such variable.
	xs, ys, actions, observations []string
	numbers                       string // the element that holds an entry's numbers
	marginal                      tabular.Row
	dense                         []float64
}

func (w *writer) declare(element, attributes, prefix string, set tabular.Set) []string {
	names := source.Names(set, prefix,
		func(r rune) bool { return r <= unicode.MaxASCII && r > ' ' && !strings.ContainsRune("<>&\x7f", r) },
		func(name string) bool { return name != "*" && name != "-" })
	values := "<ValueEnum>" + strings.Join(names, " ") + "</ValueEnum>"
	if set.Numbered() {
		values = "<NumValues>" + strconv.Itoa(set.Len) + "</NumValues>"
	}
	w.Print("<", element, " ", attributes, ">", values, "</", element, ">\n")
	return names
}

// parts joins what is said of the visible and of the hidden variable, each
// after a blank, if the file has that variable.
func (w *writer) parts(x, y string) (text string) {
	if w.xs != nil {
		text += " " + x
	}
	if w.ys != nil {
		text += " " + y
	}
	return text
}

func (w *writer) state(s int) string {
	var x, y string
	if w.xs != nil {
		x = w.xs[s/w.hidden]
	}
	if w.ys != nil {
		y = w.ys[s%w.hidden]
	}
	return w.parts(x, y)
}

func (w *writer) function(variable, parents string, entries func()) {
	element := "CondProb"
	w.numbers = "ProbTable"
	if variable == "reward" {
		element = "Func"
		w.numbers = "ValueTable"
	}
	w.Print("<", element, "><Var>", variable, "</Var><Parent>", cmp.Or(parents, "null"), "</Parent>")
	w.Print(`<Parameter type="TBL">`, "\n")
	entries()
	w.Print("</Parameter></", element, ">\n")
}

func (w *writer) entry(given, value string, numbers ...float64) {
	w.Print("<Entry><Instance>", strings.TrimSpace(given+" "+value), "</Instance><", w.numbers, ">")
	w.Numbers(numbers...)
	w.Print("</", w.numbers, "></Entry>\n")
}

// row writes a distribution over names; an index stands for its remainder.
func (w *writer) row(given string, row tabular.Row, names []string, total float64) {
	// An entry of its own takes as long to read as some thirty zeros.
	if len(row.Index) > 1 && 30*len(row.Index) >= len(names) {
		w.dense = append(w.dense[:0], make([]float64, len(names))...)
		for k, i := range row.Index {
			w.dense[int(i)%len(names)] = min(1, row.P[k]/total)
		}
		w.entry(given, "-", w.dense...)
		return
	}
	for k, i := range row.Index {
		w.entry(given, names[int(i)%len(names)], min(1, row.P[k]/total))
	}
}

// split returns the distribution of a row's visible part, until the next call.
func (w *writer) split(row tabular.Row) tabular.Row {
	xs := tabular.Row{Index: w.marginal.Index[:0], P: w.marginal.P[:0]}
	for k, s := range row.Index {
		if x := s / int32(w.hidden); k == 0 || x != xs.Index[len(xs.Index)-1] {
			xs.Index = append(xs.Index, x)
			xs.P = append(xs.P, 0)
		}
		xs.P[len(xs.P)-1] += row.P[k]
	}
	w.marginal = xs
	return xs
}

// within returns the states of a row that have the visible value x.
func (w *writer) within(row tabular.Row, x int32) tabular.Row {
	from, _ := slices.BinarySearch(row.Index, x*int32(w.hidden))
	to, _ := slices.BinarySearch(row.Index, (x+1)*int32(w.hidden))
	return tabular.Row{Index: row.Index[from:to], P: row.P[from:to]}
}

// independent reports whether a row's hidden part is the same whatever its visible part.
func (w *writer) independent(row tabular.Row) bool {
	xs := w.split(row)
	first := w.within(row, xs.Index[0])
	for i, x := range xs.Index[1:] {
		other := w.within(row, x)
		sameHidden := func(a, b int32) bool { return (a-b)%int32(w.hidden) == 0 }
		sameShare := func(a, b float64) bool { return math.Abs(a/xs.P[0]-b/xs.P[i+1]) < 1e-14 }
		if !slices.EqualFunc(first.Index, other.Index, sameHidden) || !slices.EqualFunc(first.P, other.P, sameShare) {
			return false
		}
	}
	return true
}

// distribution writes the functions for a distribution over states in each of
// some cases: that of the visible part, and that of the hidden part given it.
func (w *writer) distribution(suffix, parents string, cases func(visit func(given string, row tabular.Row))) {
	if w.xs != nil {
		w.function("visible"+suffix, parents, func() {
			cases(func(given string, row tabular.Row) { w.row(given, w.split(row), w.xs, 1) })
		})
	}
	if w.ys == nil {
		return
	}
	independent := true
	cases(func(_ string, row tabular.Row) { independent = independent && w.independent(row) })
	if !independent {
		parents = strings.TrimSpace(parents + " visible" + suffix)
	}
	w.function("hidden"+suffix, parents, func() {
		cases(func(given string, row tabular.Row) {
			xs := w.split(row)
			if independent {
				w.row(given, w.within(row, xs.Index[0]), w.ys, xs.P[0])
				return
			}
			// Visible values that cannot occur need a distribution too. In the
			// start belief APPL adds up entries that overlap, so none do there.
			start := given == ""
			if !start {
				w.entry(given+" *", w.ys[0], 1)
			}
			for x := 0; start && x < len(w.xs); x++ {
				if xs.At(x) == 0 {
					w.entry(w.xs[x], w.ys[0], 1)
				}
			}
			for i, x := range xs.Index {
				if !start {
					w.entry(given+" "+w.xs[x], w.ys[0], 0)
				}
				w.row(given+" "+w.xs[x], w.within(row, x), w.ys, xs.P[i])
			}
		})
	})
}

// cases visits every action and state.
func (w *writer) cases(visit func(given string, s, a int)) {
	states, _, _ := w.m.Sets()
	for a, action := range w.actions {
		for s := range states.Len {
			visit(action+w.state(s), s, a)
		}
	}
}

func (w *writer) start() {
	w.distribution("_0", "", func(visit func(string, tabular.Row)) { visit("", w.m.Start()) })
}

func (w *writer) transitions() {
	w.distribution("_1", "action"+w.parts("visible_0", "hidden_0"), func(visit func(string, tabular.Row)) {
		w.cases(func(given string, s, a int) { visit(given, w.m.Transition(s, a)) })
	})
}

func (w *writer) sightings() {
	w.function("observation", "action"+w.parts("visible_1", "hidden_1"), func() {
		w.cases(func(given string, s, a int) { w.row(given, w.m.Observation(a, s), w.observations, 1) })
	})
}

// rewards writes one Func. The next state and the observation are among its
// parents only if some reward depends on them.
func (w *writer) rewards() {
	var byNext, byObservation bool
	w.cases(func(_ string, s, a int) {
		for outcome := range w.m.Tables().Payments(s, a) {
			byNext = byNext || outcome.Next != sparse.Missing
			byObservation = byObservation || outcome.Observation != sparse.Missing
		}
	})
	parents := "action" + w.parts("visible_0", "hidden_0")
	if byNext {
		parents += w.parts("visible_1", "hidden_1")
	}
	if byObservation {
		parents += " observation"
	}
	w.function("reward", parents, func() {
		if byNext {
			w.cases(func(given string, s, a int) { w.outcomeRewards(given, s, a, byObservation) })
			return
		}
		w.entry("*"+w.parts("*", "*"), "", 0)
		w.cases(func(given string, s, a int) {
			for _, reward := range w.m.Tables().Payments(s, a) {
				if reward != 0 {
					w.entry(given, "", reward)
				}
			}
		})
	})
}

// outcomeRewards writes the rewards of taking a in s. It names each next state,
// since a wildcard would stand for all the states of the model.
func (w *writer) outcomeRewards(given string, s, a int, byObservation bool) {
	for outcome, reward := range w.m.Tables().Payments(s, a) {
		if reward == 0 {
			continue
		}
		o := ""
		if outcome.Observation != sparse.Missing {
			o = w.observations[outcome.Observation]
		} else if byObservation {
			o = "*"
		}
		nexts := []int32{int32(outcome.Next)}
		if outcome.Next == sparse.Missing {
			nexts = w.m.Transition(s, a).Index
		}
		for _, next := range nexts {
			w.entry(given+w.state(int(next)), o, reward)
		}
	}
}
