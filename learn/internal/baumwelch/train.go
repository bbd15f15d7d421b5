package baumwelch

import (
	"context"
	"math"
	"slices"
)

// trainer runs Baum-Welch on sparse models. Steps that are alike share a list of
// the edges that can explain them, so a step costs only as much as it is in doubt.
type trainer struct {
	ctx      context.Context
	kinds    []Step
	sequence []int32 // the kind of each step
	// actions and symbols are how many there are, with Start as an action.
	actions, symbols int32

	edges          [][]edge // of each kind
	alphas, scales []float64
	// work counts the edges followed so far, and effort is the most, in units of about a second's.
	work, effort float64
}

// spent reports whether a share of the effort is used up.
func (t *trainer) spent(share float64) bool {
	return t.work > edgesPerEffort*share*t.effort || t.ctx.Err() != nil
}

// edge is a move together with an emission, which is -1 if there is no symbol.
type edge struct {
	from, to, move, emission int32
	p, count                 float64
}

// scored is a model, with the nats that it takes to describe it and the log.
type scored struct {
	*Model
	cost float64
}

func newTrainer(ctx context.Context, steps []Step, effort float64) *trainer {
	t := &trainer{ctx: ctx, effort: effort, scales: make([]float64, len(steps)+1)}
	numbers := map[Step]int32{}
	for _, s := range steps {
		if _, ok := numbers[s]; !ok {
			numbers[s] = int32(len(t.kinds))
			t.kinds = append(t.kinds, s)
			t.actions = max(t.actions, s.Action-Start+1)
			t.symbols = max(t.symbols, s.Symbol+1)
		}
		t.sequence = append(t.sequence, numbers[s])
	}
	t.edges = make([][]edge, len(t.kinds))
	return t
}

// train returns a model after at most so many iterations. A sharp one takes half
// a count from each entry, as variational Bayes would, which starves those that
// add nothing.
func (t *trainer) train(start *Model, iterations int, sharp bool) scored {
	m := &Model{States: start.States, Moves: slices.Clone(start.Moves), Emissions: slices.Clone(start.Emissions)}
	likelihood := math.Inf(-1)
	for i := 0; i < iterations && (i < 2 || !t.spent(1.2)); i++ {
		if i == 0 || i%5 == 0 && m.prune() {
			t.compile(m)
		}
		t.maximise(m, sharp)
		before := likelihood
		likelihood = t.expect(m)
		if math.Abs(likelihood-before) < convergence && (sharp || i > 30) {
			break
		}
	}
	m.prune()
	return scored{m, t.description(m) - likelihood}
}

// prune drops what as good as never happens, and reports whether there was any.
func (m *Model) prune() bool {
	before := len(m.Moves) + len(m.Emissions)
	m.Moves = slices.DeleteFunc(m.Moves, func(x Move) bool { return !(x.Count > leastCount) })
	m.Emissions = slices.DeleteFunc(m.Emissions, func(e Emission) bool { return !(e.Count > leastCount) })
	return len(m.Moves)+len(m.Emissions) < before
}

// compile lists the edges of m that can explain each kind of step.
func (t *trainer) compile(m *Model) {
	moves, emissions := map[[2]int32][]int32{}, map[[2]int32][]int32{}
	for i, x := range m.Moves {
		moves[[2]int32{x.Action, x.Outcome}] = append(moves[[2]int32{x.Action, x.Outcome}], int32(i))
	}
	for i, e := range m.Emissions {
		emissions[[2]int32{e.Action, e.Symbol}] = append(emissions[[2]int32{e.Action, e.Symbol}], int32(i))
	}
	emission := make([]int32, m.States) // 1 + that of each state
	for k, s := range t.kinds {
		clear(emission)
		for _, i := range emissions[[2]int32{s.Action, s.Symbol}] {
			emission[m.Emissions[i].State] = i + 1
		}
		t.edges[k] = t.edges[k][:0]
		for _, i := range moves[[2]int32{s.Action, s.Outcome}] {
			if x := &m.Moves[i]; s.Symbol < 0 || emission[x.To] > 0 {
				t.edges[k] = append(t.edges[k], edge{from: x.From, to: x.To, move: i, emission: emission[x.To] - 1})
			}
		}
		t.work += float64(len(moves[[2]int32{s.Action, s.Outcome}]))
	}
}

func (t *trainer) row(state, action int32) int32 { return state*t.actions + action + 1 }

// totals sums the weights of each row of moves, and of emissions.
func (t *trainer) totals(m *Model, weight func(count float64) float64) (moves, emissions []float64) {
	moves, emissions = make([]float64, m.States*t.actions), make([]float64, m.States*t.actions)
	for _, x := range m.Moves {
		moves[t.row(x.From, x.Action)] += weight(x.Count)
	}
	for _, e := range m.Emissions {
		emissions[t.row(e.State, e.Action)] += weight(e.Count)
	}
	return moves, emissions
}

func plain(count float64) float64 { return count + 1e-30 }

// maximise sets the edges' probabilities from m's counts.
func (t *trainer) maximise(m *Model, sharp bool) {
	weight := plain
	if sharp {
		weight = func(count float64) float64 { return count*count/(count+0.5) + 1e-30 }
	}
	moves, emissions := t.totals(m, weight)
	for k, edges := range t.edges {
		action := t.kinds[k].Action
		for i := range edges {
			e := &edges[i]
			e.count = 0
			e.p = weight(m.Moves[e.move].Count) / moves[t.row(e.from, action)]
			if e.emission >= 0 {
				e.p *= weight(m.Emissions[e.emission].Count) / emissions[t.row(e.to, action)]
			}
		}
	}
}

// expect sets m's counts by the forward-backward algorithm, and returns the log likelihood.
func (t *trainer) expect(m *Model) (likelihood float64) {
	likelihood = t.passForward(int(m.States))
	t.passBackward(int(m.States))
	t.collect(m)
	return likelihood
}

// before returns the forward message over n states that reaches a step, as base + scale × alpha.
func (t *trainer) before(step, n int) (alpha []float64, scale, base float64) {
	if t.kinds[t.sequence[step]].Action == Start {
		return t.alphas[:n], 0, 1
	}
	return t.alphas[step*n:][:n], t.scales[step], leak
}

func (t *trainer) passForward(n int) (likelihood float64) {
	t.alphas = append(t.alphas[:0], make([]float64, n*(len(t.sequence)+1))...)
	product := 1.0 // a logarithm for each step would cost as much as the step
	for step, k := range t.sequence {
		alpha, scale, base := t.before(step, n)
		next := t.alphas[(step+1)*n:][:n]
		total := 0.0
		edges := t.edges[k]
		for i := range edges {
			e := &edges[i]
			p := (alpha[e.from]*scale + base) * e.p
			next[e.to] += p
			total += p
		}
		total = max(total, leak*leak)
		t.scales[step+1] = 1 / total
		t.work += float64(len(edges) + n/8 + 8)
		product *= total
		if product < 1e-200 {
			likelihood += math.Log(product)
			product = 1
		}
	}
	return likelihood + math.Log(product)
}

// passBackward adds to the edges' counts. The backward message is offset + beta.
func (t *trainer) passBackward(n int) {
	beta, earlier := make([]float64, n), make([]float64, n)
	offset := 1.0
	for step, k := range slices.Backward(t.sequence) {
		alpha, scale, base := t.before(step, n)
		clear(earlier)
		norm := t.scales[step+1]
		var total, explained float64
		edges := t.edges[k]
		for i := range edges {
			e := &edges[i]
			p := (beta[e.to] + offset) * e.p * norm
			earlier[e.from] += p
			total += p
			p *= alpha[e.from]*scale + base
			e.count += p
			explained += p
		}
		beta, earlier = earlier, beta
		offset = leak * total
		if scale == 0 || explained < 0.5 { // an episode begins, or the model cannot explain the step
			clear(beta)
			offset = 1
		}
	}
}

// collect moves the edges' counts into m.
func (t *trainer) collect(m *Model) {
	for i := range m.Moves {
		m.Moves[i].Count = 0
	}
	for i := range m.Emissions {
		m.Emissions[i].Count = 0
	}
	for _, edges := range t.edges {
		for _, e := range edges {
			m.Moves[e.move].Count += e.count
			if e.emission >= 0 {
				m.Emissions[e.emission].Count += e.count
			}
		}
	}
}

// description returns the nats that it takes to write m down: which entries it
// has, and their chances as finely as their counts tell them. That a state shows
// a symbol is written once for all actions.
func (t *trainer) description(m *Model) (nats float64) {
	moves, emissions := t.totals(m, plain)
	chance := func(count, total float64) float64 { return math.Log1p(count) / 2 * (1 - count/total) }
	for _, x := range m.Moves {
		nats += min(x.Count, 1) * (math.Log(float64(m.States))/2 + chance(x.Count, moves[t.row(x.From, x.Action)]))
	}
	shown := map[[2]int32]bool{}
	for _, e := range m.Emissions {
		shown[[2]int32{e.State, e.Symbol}] = true
		nats += min(e.Count, 1) * chance(e.Count, emissions[t.row(e.State, e.Action)])
	}
	return nats + float64(len(shown))*math.Log(float64(t.symbols+1))/2 + stateCost*float64(m.States)
}
