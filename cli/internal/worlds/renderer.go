package worlds

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
)

// renderer shows a model's states in a frame. It may keep scratch memory, so each thread
// has its own.
type renderer[S any] interface {
	truth(f *trace.Frame, s S)
	belief(d reckon.Distribution[S]) trace.Belief
}

// The most of a belief that a frame holds. These bound the cost of a frame, whatever the
// size of the belief.
const (
	shownPoses = 2000
	shownNames = 32
)

// modelScene is that of a world whose states have only names.
func modelScene() trace.Scene { return trace.Scene{Kind: trace.Model} }

// printedRenderer shows the fields of each state, as fmt prints them.
type printedRenderer[S any] struct{}

func printed[T any](value T) string { return fmt.Sprintf("%+v", value) }

func (printedRenderer[S]) truth(f *trace.Frame, s S) { f.State = printed(s) }

func (printedRenderer[S]) belief(d reckon.Distribution[S]) trace.Belief {
	sample := make([]S, min(len(d.States), shownPoses))
	d.Draw(sample, new(reckon.Rand))
	names, p, size := likeliest(reckon.Distribution[string]{States: mapped(sample, printed)}, shownNames)
	return trace.Belief{Size: size, Names: names, P: p}
}

// likeliest returns at most n states, in their own order and with their probabilities,
// and how many different states d has in all.
func likeliest[S cmp.Ordered](d reckon.Distribution[S], n int) (states []S, p []float32, size int) {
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
	states = mapped(distinct, func(e mass) S { return e.state })
	return states, mapped(distinct, func(e mass) float32 { return float32(e.p) }), size
}

func mapped[T, U any](list []T, f func(T) U) []U {
	result := slices.Grow([]U(nil), len(list))
	for _, v := range list {
		result = append(result, f(v))
	}
	return result
}
