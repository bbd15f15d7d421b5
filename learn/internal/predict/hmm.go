package predict

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/chmm"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
)

// NewHMM returns an ensemble of cloned HMMs, with different numbers of clones and
// from different starts. Each finds its own local optimum, and their errors largely cancel.
func NewHMM(t *learner.Task) learner.Learner { return &hmms{task: t} }

type hmms struct {
	task   *learner.Task
	models []*chmm.Model
	// quick is whether they were so quick to train that a file leaves them out. Those of
	// a short log would take many times the room of the log itself.
	quick bool
}

func (h *hmms) Train(ctx context.Context) { h.train(ctx, h.task.Progress) }

func (h *hmms) train(ctx context.Context, progress func()) {
	sequence := h.sequence()
	runs, cost := h.plan(sequence)
	h.quick = cost <= quickEffort
	h.models = make([]*chmm.Model, len(runs))
	parallel.For(0, len(runs), func(_, run int) {
		h.models[run], _ = chmm.Train(ctx, sequence, runs[run])
		h.models[run].Round()
		progress()
	})
}

// sequence returns the steps to train on.
func (h *hmms) sequence() (sequence []chmm.Step) {
	d := h.task.Data
	for step := max(0, d.Len()-hmmSteps); step < d.Len(); step++ {
		s := chmm.Step{Action: int32(d.Log.Actions[step]), Symbol: d.Symbols[step]}
		if s.Symbol == symbols.Missing {
			continue
		}
		if d.Log.Begins(step) || d.Symbols[step-1] == symbols.Missing {
			s.Action = steps.NoAction
		}
		sequence = append(sequence, s)
	}
	return sequence
}

// plan returns as many runs as the effort allows, and what an iteration of them all costs.
func (h *hmms) plan(sequence []chmm.Step) (runs []chmm.Config, spent float64) {
	counts := make([]float64, len(h.task.Percepts))
	for _, s := range sequence {
		counts[s.Symbol]++
	}
	for run := 0; run < mostRuns && (run < fewestRuns || spent < hmmEffort); run++ {
		plenty := manyClones[run%len(manyClones)]
		if run < len(fewClones) {
			plenty = fewClones[run]
		}
		clones, cost := affordableClones(sequence, counts, plenty)
		spent += cost
		runs = append(runs, chmm.Config{
			Clones:     clones,
			Iterations: hmmIterations,
			Tolerance:  hmmTolerance,
			Rand:       reckon.NewRand(h.task.Seed).Fork(uint64(run)),
		})
	}
	return runs, spent
}

// affordableClones gives each symbol clones by the root of its count, times plenty, which
// it halves until an iteration costs at most half of the effort.
func affordableClones(sequence []chmm.Step, counts []float64, plenty float64) (clones []int32, cost float64) {
	clones = make([]int32, len(counts))
	for {
		for symbol, n := range counts {
			clones[symbol] = int32(max(1, min(math.Ceil(plenty*math.Sqrt(n))+1, n, mostClones)))
		}
		cost = iterationCost(sequence, clones)
		plenty /= 2
		if cost <= hmmEffort/2 || plenty <= 1e-3 {
			return clones, cost
		}
	}
}

func iterationCost(sequence []chmm.Step, clones []int32) float64 {
	cost := 1.0
	seen := map[chmm.Link]bool{}
	for i := 1; i < len(sequence); i++ {
		l := chmm.Link{From: sequence[i-1].Symbol, Action: sequence[i].Action, To: sequence[i].Symbol}
		size := float64(clones[l.From] * clones[l.To])
		cost += stepOverhead + size
		if !seen[l] {
			seen[l] = true
			cost += parameterOverhead * size
		}
	}
	return cost
}

func (h *hmms) Save(to *wire.Parameters) {
	if h.quick {
		return
	}
	to.HMMs = wire.Each(h.models, (*chmm.Model).ToWire)
	for i := 1; i < len(h.models); i++ {
		if slices.Equal(h.models[i].Links, h.models[i-1].Links) {
			to.HMMs[i].Links = nil
		}
	}
}

func (h *hmms) Load(from *wire.Parameters) error {
	if len(from.HMMs) == 0 {
		h.train(context.Background(), func() {})
		return nil
	}
	if len(from.HMMs) > mostRuns {
		return fmt.Errorf("it has %d cloned HMMs", len(from.HMMs))
	}
	var links []wire.Link
	for _, stored := range from.HMMs {
		if stored.Links == nil {
			stored.Links = links
		}
		links = stored.Links
		m, err := chmm.FromWire(stored, len(h.task.Percepts))
		if err != nil {
			return err
		}
		h.models = append(h.models, m)
	}
	return nil
}

func (h *hmms) NewPredictor() symbols.Predictor {
	e := &ensemble{data: h.task.Data, weights: make([]float64, len(h.models))}
	for _, m := range h.models {
		e.filters = append(e.filters, m.NewFilter())
	}
	return e
}

// ensemble averages cloned HMMs, and leans towards those that the episode bears out.
type ensemble struct {
	data    *symbols.Data
	filters []*chmm.Filter
	weights []float64
	action  int
}

func (e *ensemble) Reset() {
	for i, f := range e.filters {
		f.Reset()
		e.weights[i] = 1 / float64(len(e.weights))
	}
}

func (e *ensemble) Expect(action int) {
	e.action = action
	for _, f := range e.filters {
		f.Expect(int32(action))
	}
}

func (e *ensemble) Probability(o *symbols.Percept) (p float64) {
	fallback := e.data.Prior.After(e.action, o)
	for i, f := range e.filters {
		p += e.weights[i] * f.Probability(o.Symbol, fallback)
	}
	return p
}

func (e *ensemble) Guess() *symbols.Percept {
	var buf [8]*symbols.Percept
	candidates := append(buf[:0], e.data.Usual(e.action))
	for _, f := range e.filters {
		if symbol := f.Likeliest(); symbol >= 0 {
			candidates = append(candidates, &e.data.Percepts[symbol])
		}
	}
	return Likeliest(e, candidates)
}

func (e *ensemble) Observe(o *symbols.Percept) {
	fallback := e.data.Prior.After(e.action, o)
	total := 0.0
	for i, f := range e.filters {
		e.weights[i] = math.Pow(e.weights[i], forgetting) * (f.Observe(o.Symbol, fallback) + 1e-100)
		total += e.weights[i]
	}
	for i := range e.weights {
		e.weights[i] /= total
	}
}
