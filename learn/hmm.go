package learn

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/learn/internal/chmm"
)

// trainHMM trains several cloned HMMs, with different numbers of clones and
// from different starts. Each finds its own local optimum, and their errors
// largely cancel. The effort is fixed in arithmetic, not in time, so that the
// result repeats.
func trainHMM(ctx context.Context, d *data, c Config, p *parameters) {
	const longest, effort = 30_000, 1.5e8 // steps; multiplications in an iteration of all runs
	var steps []chmm.Step
	counts := make([]float64, len(d.percepts))
	for step := max(0, len(d.symbols)-longest); step < len(d.symbols); step++ {
		if s := (chmm.Step{Action: int32(d.log.Actions[step]), Symbol: d.symbols[step]}); s.Symbol != missing {
			if d.log.Begins(step) || d.symbols[step-1] == missing {
				s.Action = NoAction
			}
			steps = append(steps, s)
			counts[s.Symbol]++
		}
	}
	var runs []chmm.Config
	for spent := 0.0; len(runs) < 27 && (len(runs) < 5 || spent < effort); {
		run := len(runs)
		config := chmm.Config{Iterations: 200, Tolerance: 1e-3, Rand: reckon.NewRand(c.Seed).Fork(uint64(run))}
		plenty, cost := [...]float64{2, 1, 3, 1.5}[run%4], 0.0
		if small := [...]float64{0.03, 0.1, 0.3}; run < len(small) {
			plenty = small[run] // in a noisy world, more clones only learn the noise
		}
		for ; cost == 0 || cost > effort/2 && plenty > 1e-3; plenty /= 2 {
			config.Clones, cost = clones(steps, counts, plenty)
		}
		runs, spent = append(runs, config), spent+cost
	}
	p.HMMs = make([]*chmm.Model, len(runs))
	parallel.For(0, len(runs), func(_, run int) {
		if p.HMMs[run], _ = chmm.Train(ctx, steps, runs[run]); c.Progress != nil {
			c.Progress()
		}
	})
}

// clones gives each symbol clones by the root of its count, and returns what an
// iteration would then cost.
func clones(steps []chmm.Step, counts []float64, plenty float64) (clones []int32, cost float64) {
	const most, overhead, perParameter = 64, 800, 30
	for _, n := range counts {
		clones = append(clones, int32(max(1, min(math.Ceil(plenty*math.Sqrt(n))+1, n, most))))
	}
	links := map[chmm.Link]bool{}
	for i := 1; i < len(steps); i++ {
		l := chmm.Link{From: steps[i-1].Symbol, Action: steps[i].Action, To: steps[i].Symbol}
		size := float64(clones[l.From] * clones[l.To])
		if cost += overhead + size; !links[l] {
			links[l], cost = true, cost+perParameter*size
		}
	}
	return clones, cost + 1
}

// ensemble averages cloned HMMs, and leans towards those that the episode bears out.
type ensemble struct {
	*data
	filters []*chmm.Filter
	weights []float64
	action  int
}

func buildHMM(d *data, p *parameters) func() tracker {
	if len(p.HMMs) == 0 {
		return nil
	}
	return func() tracker {
		e := &ensemble{data: d, weights: make([]float64, len(p.HMMs))}
		for _, m := range p.HMMs {
			e.filters = append(e.filters, m.NewFilter())
		}
		return e
	}
}

func (e *ensemble) reset() {
	for i, f := range e.filters {
		f.Reset()
		e.weights[i] = 1 / float64(len(e.weights))
	}
}

func (e *ensemble) expect(action int) {
	e.action = action
	for _, f := range e.filters {
		f.Expect(int32(action))
	}
}

func (e *ensemble) probability(o *percept) (p float64) {
	fallback := e.prior.after(e.action, o)
	for i, f := range e.filters {
		p += e.weights[i] * f.Probability(o.symbol, fallback)
	}
	return p
}

func (e *ensemble) guess() *percept {
	var buf [8]*percept
	candidates := append(buf[:0], e.usual(e.action))
	for _, f := range e.filters {
		if symbol := f.Likeliest(); symbol >= 0 {
			candidates = append(candidates, &e.percepts[symbol])
		}
	}
	return likeliest(e, candidates)
}

func (e *ensemble) observe(o *percept) {
	fallback, total := e.prior.after(e.action, o), 0.0
	for i, f := range e.filters {
		// A model is right in one part of the world and wrong in another, so old
		// evidence fades.
		e.weights[i] = math.Pow(e.weights[i], 0.995) * (f.Observe(o.symbol, fallback) + 1e-100)
		total += e.weights[i]
	}
	for i := range e.weights {
		e.weights[i] /= total
	}
}
