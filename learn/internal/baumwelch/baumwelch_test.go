package baumwelch

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
)

// enumerate sums over every path of states, for the likelihood and each move's expected count.
func enumerate(m *Model, steps []Step) (likelihood float64, counts []float64) {
	counts = make([]float64, len(m.Moves))
	var walk func(step int, state int32, p float64, path []int)
	walk = func(step int, state int32, p float64, path []int) {
		if step == len(steps) {
			for _, i := range path {
				counts[i] += p
			}
			likelihood += p
			return
		}
		s := steps[step]
		if s.Action == Start {
			state = 0
		}
		row := 0.0
		for _, x := range m.Moves {
			if x.From == state && x.Action == s.Action {
				row += x.Count
			}
		}
		for i, x := range m.Moves {
			if x.From != state || x.Action != s.Action || x.Outcome != s.Outcome {
				continue
			}
			own, all := 0.0, 1e-300
			for _, e := range m.Emissions {
				if e.State == x.To && e.Action == s.Action {
					if all += e.Count; e.Symbol == s.Symbol {
						own = e.Count
					}
				}
			}
			if s.Symbol < 0 {
				own = all
			}
			walk(step+1, x.To, p*x.Count/row*own/all, append(path, i))
		}
	}
	walk(0, 0, 1, nil)
	return likelihood, counts
}

func TestForwardBackwardAgreesWithEveryPath(t *testing.T) {
	testkit.Property(t, 30, func(t *testing.T, r *reckon.Rand) {
		steps := []Step{{Start, 0, -1}}
		for range 6 {
			steps = append(steps, Step{int32(r.IntN(3) - 1), int32(r.IntN(2)), int32(r.IntN(3) - 1)})
		}
		s := &search{newTrainer(t.Context(), steps, 1), *r}
		m := s.split(s.initial(false), 3, 2)
		want, counts := enumerate(m, steps)
		s.compile(m)
		s.maximise(m, false)
		testkit.Near(t, "the log likelihood", s.expect(m), math.Log(want), 1e-5)
		for i, x := range m.Moves {
			testkit.Near(t, "a move's count", x.Count, counts[i]/want, 1e-5)
		}
	})
}

// A ring of five states, of which only one looks different, can be told from no smaller model.
func TestFindsTheNumberOfStates(t *testing.T) {
	r, at, steps := reckon.NewRand(1), 0, []Step{{Start, 0, -1}}
	for range 600 {
		action := r.IntN(2)
		at = (at + 4 + 2*action) % 5
		steps = append(steps, Step{int32(action), 0, int32(min(at, 1))})
	}
	if m := Find(t.Context(), steps, 1, r); m.States != 5 {
		t.Errorf("it finds %d states", m.States)
	}
}
