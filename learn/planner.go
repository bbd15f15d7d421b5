package learn

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/forward"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// planner is the mind that tracks the hidden states, and looks one step ahead to
// the values of a short run of SARSOP. Its belief allows for the model's being
// wrong, and for readings that come before a move or are partly missing.
type planner struct {
	*hidden
	table        *tabular.Model
	planner      reckon.Planner[int, int]
	belief, next []float64
}

func newPlanner(ctx context.Context, m *Model, c Conduct) (_ mind, err error) {
	effort := 1.0
	if c.KeepLearning {
		effort = min(0.05+float64(m.Log().Len())/20_000, 0.5) // it will soon be out of date
	}
	h := m.hiddenStates(ctx, effort)
	p := &planner{hidden: h, planner: c.Planner, belief: make([]float64, h.States), next: make([]float64, h.States)}
	if p.table, err = h.table(); err != nil || p.planner != nil {
		return p, err
	}
	options := solve.Options{Threads: 1, Work: int64(2e8 * effort), Precision: 1e-3 * (m.payoff.best - min(m.payoff.worst, 0))}
	result, err := solve.SARSOP(ctx, p.table, options)
	if err != nil {
		return nil, err
	}
	p.planner, err = forward.New(p.table, forward.Config{Depth: 1, Leaves: result.Policy})
	return p, err
}

func (p *planner) reset() { copy(p.belief, p.start) }

func (p *planner) observe(action int, o *percept) {
	const astray = 1e-5
	for s, chance := range p.start {
		p.next[s] = astray * (chance + 1/float64(len(p.start)))
	}
	for s, chance := range p.belief {
		if action == NoAction {
			p.next[s] += p.start[s]
			continue
		}
		row := p.table.Transition(s, action)
		for k, to := range row.Index {
			if to < p.States {
				p.next[to] += chance * row.P[k]
			}
		}
	}
	if action == NoAction && len(p.model.Log().Episodes) < 50 {
		action = anyAction // too few first readings to go by
	}
	for s, chance := range p.next {
		likelihood := astray * astray
		p.emit(s, action, func(symbol int, chance float64) {
			if percepts := p.model.data.percepts; int32(symbol) == o.symbol || o.symbol == missing && symbol < len(percepts) && o.agrees(&percepts[symbol]) {
				likelihood += chance
			}
		})
		p.belief[s] = chance * likelihood
	}
	normalise(p.belief)
}

func (p *planner) choose(ctx context.Context, open []int, r *reckon.Rand) (int, float64) {
	var b reckon.Distribution[int]
	for s, chance := range p.belief {
		if chance > 1e-4 {
			b.States, b.Weights, b.Total = append(b.States, s), append(b.Weights, chance), b.Total+chance
		}
	}
	return decide(ctx, p.planner, b, open, r)
}
