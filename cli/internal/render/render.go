// Package render puts a true state and a belief into a frame of a trace, at a bounded cost.
package render

import (
	"cmp"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
)

// Renderer shows a model's states in a frame. It may keep scratch memory, so each thread
// has its own.
type Renderer[S any] interface {
	// Render sets what a frame says of the true state and of the belief.
	Render(f *trace.Frame, truth S, belief reckon.Distribution[S]) error
}

// The most of a belief that a frame holds. These bound the cost of a frame, whatever the
// size of the belief.
const (
	ShownPoses     = 2000
	ShownNames     = 32
	ShownVariables = 32
	ShownValues    = 10 // of one variable
	// A simulator's states are printed, and drawn, from samples of these sizes.
	printedStates = 500
	drawnStates   = 200
)

// thinned returns d or, if it has more than n entries, a sample of n.
func thinned[S any](d reckon.Distribution[S], n int) reckon.Distribution[S] {
	if len(d.States) <= n {
		return d
	}
	sample := make([]S, n)
	d.Draw(sample, new(reckon.Rand))
	return reckon.Distribution[S]{States: sample}
}

// through returns the distribution of a function of d's states.
func through[S, T any](d reckon.Distribution[S], f func(S) T) reckon.Distribution[T] {
	return reckon.Distribution[T]{States: Mapped(d.States, f), Weights: d.Weights, Total: d.Total}
}

// Likeliest returns at most n states, in their own order and with their probabilities,
// and how many different states d has in all.
func Likeliest[S cmp.Ordered](d reckon.Distribution[S], n int) (states []S, p []float32, size int) {
	type mass struct {
		state S
		p     float64
	}
	byState := func(a, b mass) int { return cmp.Compare(a.state, b.state) }
	entries := make([]mass, len(d.States))
	for i, s := range d.States {
		entries[i] = mass{s, d.P(i)}
	}
	slices.SortFunc(entries, byState)
	distinct := entries[:0]
	for _, e := range entries {
		if last := len(distinct) - 1; last >= 0 && distinct[last].state == e.state {
			distinct[last].p += e.p
		} else {
			distinct = append(distinct, e)
		}
	}
	size = len(distinct)
	if size > n {
		slices.SortFunc(distinct, func(a, b mass) int { return cmp.Or(cmp.Compare(b.p, a.p), byState(a, b)) })
		distinct = distinct[:n]
		slices.SortFunc(distinct, byState)
	}
	states = Mapped(distinct, func(e mass) S { return e.state })
	return states, Mapped(distinct, func(e mass) float32 { return float32(e.p) }), size
}

// Mapped returns f of each item of a list.
func Mapped[T, U any](list []T, f func(T) U) []U {
	result := slices.Grow([]U(nil), len(list))
	for _, v := range list {
		result = append(result, f(v))
	}
	return result
}
