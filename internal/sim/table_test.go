package sim_test

import (
	"slices"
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
	s := sim.New(m, nil)
	if _, reward, _ := s.Move(0, classic.OpenLeft, new(reckon.Rand)); reward != 10 || s.Table != nil {
		t.Error("it is stepped by the table")
	}
	p := testkit.Must(despot.New(m, despot.Config[int, int]{Effort: reckon.Effort{Iterations: 50}, Depth: 3, Upper: despot.Constant[int](200)}))
	if a := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: m.Start().Distribution(nil)}).Action; a != classic.OpenLeft {
		t.Errorf("it takes action %d", a)
	}
}

// Evenly spaced uniforms give each outcome its share.
func TestStepAllHasTheModelsProbabilities(t *testing.T) {
	const n = 1 << 14
	uniforms, ids, seen := make([]uint32, n), make([]int32, n), make([]uint64, n)
	states, next := make([]int, n), make([]int, n)
	for seed := range uint64(50) {
		for i := range n {
			uniforms[i], ids[i] = uint32(i)<<18, int32(i)
		}
		d, counts := testkit.RandomDense(seed), map[[2]int]float64{}
		left, reward := sim.New(d.Model(), nil).Table.StepAll(states, 0, uniforms, ids, next, seen, ids)
		testkit.Near(t, "the reward", reward/n, d.R[0][0], 1e-9)
		for i := range left {
			counts[[2]int{next[i], int(seen[i])}]++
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

// Random actions earn, in expectation, what the dense tables say, compiled or not.
func TestRolloutsHaveTheModelsValue(t *testing.T) {
	const depth, runs = 4, 20_000
	for seed := range uint64(20) {
		d := testkit.RandomDense(seed)
		values := make([]float64, len(d.Start))
		for range depth {
			before := slices.Clone(values)
			clear(values)
			for s := range values {
				for a := 0; a < len(d.T) && !d.Terminal[s]; a++ {
					values[s] += d.Model().Backup(s, a, before) / float64(len(d.T))
				}
			}
		}
		m, r := d.Model(), new(reckon.NewRand(seed))
		plain, compiled := sim.New(m, m.Actions()), sim.New(m, m.Actions())
		compiled.CompileRollout()
		for _, s := range []*sim.Sim[int, int, int]{&plain, &compiled} {
			total := 0.0
			for range runs {
				value, _ := s.Rollout(0, depth, r)
				total += value
			}
			testkit.Near(t, "the mean return", total/runs, values[0], 0.15)
		}
	}
}

// In Tiger the mean reward of any set of actions is the same in both states.
func TestCompiledRolloutsPayTheMeanRewardOfTheirPolicy(t *testing.T) {
	tiger := classic.Tiger()
	openLeft := func(int, *reckon.Rand) int { return classic.OpenLeft }
	for name, c := range map[string]struct {
		actions []int
		rollout func(int, *reckon.Rand) int
		depth   int
		want    float64
	}{
		"any action":       {tiger.Actions(), nil, 2, (-1 - 100 + 10) / 3.0 * 1.95},
		"the safest":       {nil, nil, 2, -1.95},
		"a policy's first": {nil, openLeft, 1, -100},
	} {
		s := testkit.Must(sim.ForPlanning(tiger, c.actions, reckon.Heuristics[int, int]{Rollout: c.rollout}))
		s.CompileRollout()
		value, _ := s.Rollout(classic.TigerLeft, c.depth, new(reckon.Rand))
		testkit.Near(t, name, value, c.want, 1e-9)
	}
}
