package tabular_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// daring is Tiger in which the left door always pays.
type daring struct{ *tabular.Model }

func (d daring) Step(s, a int, r *reckon.Rand) (next, o int, reward float64, done bool) {
	if next, o, reward, done = d.Model.Step(s, a, r); a == classic.OpenLeft {
		reward = 10
	}
	return next, o, reward, done
}

func TestAModelThatEmbedsATableIsPlannedByItsOwnStep(t *testing.T) {
	m := daring{classic.Tiger()}
	if _, ok := sim.Shortcuts(m).(reckon.Mover[int, int]); ok {
		t.Error("it has inherited Move")
	}
	p := testkit.Must(despot.New(m, despot.Config[int, int]{Effort: reckon.Effort{Iterations: 50}, Depth: 3, Upper: despot.Constant[int](200)}))
	if a := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: m.Start().Distribution(nil)}).Action; a != classic.OpenLeft {
		t.Errorf("it takes action %d", a)
	}
}

// Evenly spaced throws give each outcome its share.
func TestStepAllHasTheModelsProbabilities(t *testing.T) {
	const n = 1 << 14
	throws, ids, states, next, seen := make([]uint32, n), make([]int32, n), make([]int, n), make([]int, n), make([]int, n)
	for seed := range uint64(50) {
		for i := range n {
			throws[i], ids[i] = uint32(i)<<18, int32(i)
		}
		d, counts := testkit.RandomDense(seed), map[[2]int]float64{}
		left, reward := sim.Shortcuts(d.Model()).(sim.Batcher[int, int, int]).StepAll(states, 0, throws, ids, next, seen, ids)
		testkit.Near(t, "the reward", reward/n, d.R[0][0], 1e-9)
		for i := range left {
			counts[[2]int{next[i], seen[i]}]++
		}
		for to, p := range d.T[0][0] {
			if d.Terminal[to] {
				p = 0
			}
			for o, q := range d.O[0][to] {
				testkit.Near(t, "a share", counts[[2]int{to, o}]/n, p*q, 1e-3)
			}
		}
	}
}
