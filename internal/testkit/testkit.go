// Package testkit holds what the tests of several packages share.
package testkit

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// Corpus returns the path of a public file under $RECKON_CORPUS, or skips the
// test if that is not set.
func Corpus(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("RECKON_CORPUS")
	if dir == "" {
		tb.Skip("RECKON_CORPUS is not set")
	}
	return filepath.Join(dir, name)
}

// Race reports whether the race detector is on, which slows arithmetic thirty-fold.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Statistical marks a test that takes seconds to measure how well something
// does. The race detector would take minutes over it, on paths that others cover.
func Statistical(tb testing.TB) {
	tb.Helper()
	if Race() {
		tb.Skip("too slow with the race detector")
	}
}

// Property runs a test once for each seed below n, and stops at the first failure.
func Property(t *testing.T, n uint64, test func(*testing.T, *reckon.Rand)) {
	t.Helper()
	for seed := range n {
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, new(reckon.NewRand(seed))) }) {
			return
		}
	}
}

// Must returns v, or panics with err.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Near fails the test unless got is within tolerance of want.
func Near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		tb.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

// Dense is a small model written out in full.
type Dense struct {
	Discount float64
	Start    []float64
	T, O     [][][]float64 // by action, state and outcome
	R        [][]float64   // by action and state
	Terminal map[int]bool
}

// Model tabulates d.
func (d Dense) Model() *tabular.Model {
	add := func(row []float64, to *tabular.Outcomes) {
		for i, p := range row {
			to.Add(i, p)
		}
	}
	return Must(tabular.New(tabular.Spec{
		States:       tabular.Set{Len: len(d.Start)},
		Actions:      tabular.Set{Len: len(d.T)},
		Observations: tabular.Set{Len: len(d.O[0][0])},
		Discount:     d.Discount,
		Start:        func(s *tabular.Outcomes) { add(d.Start, s) },
		Transition: func(s, a int, next *tabular.Outcomes) float64 {
			add(d.T[a][s], next)
			return d.R[a][s]
		},
		Observation: func(a, next int, o *tabular.Outcomes) { add(d.O[a][next], o) },
		Terminal:    func(s int) bool { return d.Terminal[s] },
	}))
}
