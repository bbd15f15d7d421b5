package macro

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// online is the effort for a step by default, at a [World.Cost] of 1.
var online = effort{tries: 200, size: 96}

// Planner acts by a Policy. It is both the belief and the planner of an agent,
// because each search begins from the course that the last one chose.
type Planner[S any, A, L comparable, O any] struct {
	reckon.Belief[S, A, O]
	policy   *Policy[S, A, L]
	effort   reckon.Effort
	searcher *searcher[S, A, L]

	// The last Plan chose planned, and the one before the last step followed.
	planned, followed []L
	flattery          float64 // as the latter found it
	belief            []S
	values            []reckon.ActionValue[A]
	courses           [][]L
}

// NewPlanner returns a planner that tracks b. It searches on one thread, and an
// iteration is a course that it tries.
func NewPlanner[S any, A, L comparable, O any](p *Policy[S, A, L], b reckon.Belief[S, A, O], e reckon.Effort) (*Planner[S, A, L, O], error) {
	if e.Iterations < 0 || e.Budget < 0 {
		return nil, errors.New("macro: iterations and budget cannot be negative")
	}
	planner := &Planner[S, A, L, O]{Belief: b, policy: p, effort: e, searcher: newSearcher(p.world, &p.vectors)}
	planner.searcher.weighed = planner.note
	return planner, nil
}

// Reset implements [reckon.Belief].
func (p *Planner[S, A, L, O]) Reset(r reckon.Rand) {
	p.Belief.Reset(r)
	p.planned, p.followed = p.planned[:0], p.followed[:0]
	p.searcher.flattery, p.flattery = 0, 0
}

// Update implements [reckon.Belief].
func (p *Planner[S, A, L, O]) Update(a A, o O) (recovered bool, err error) {
	if recovered, err = p.Belief.Update(a, o); err == nil {
		p.planned, p.followed = p.followed[:0], p.planned
		p.searcher.flattery, p.flattery = 0, p.searcher.flattery
	}
	return recovered, err
}

// Plan implements [reckon.Planner].
func (p *Planner[S, A, L, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	s, thrift := p.searcher, math.Sqrt(p.policy.world.Cost())
	e := effort{cmp.Or(p.effort.Iterations, 1+int(float64(online.tries)/thrift)), 1 + int(float64(online.size)/thrift)}
	if ctx = search.Within(ctx, p.effort.Budget); p.effort.Budget > 0 {
		// The first choice of a course cannot be cut short, so it must fit with room to spare.
		e.size = min(e.size, 4+int(p.effort.Budget.Seconds()*1e4/p.policy.world.Cost()))
	}
	s.rand, s.work, p.values = d.Rand, reckon.Work{}, p.values[:0]
	p.belief = slices.Grow(p.belief[:0], growth*growth*2*e.size)[:growth*growth*2*e.size]
	d.Belief.Draw(p.belief, &s.rand)

	// The sites are coarse, so the best vector may promise more than its course
	// gives. The agent would then stay where it is for ever, one event from that
	// promise. So such an event is charged the widest gap since the agent came there.
	known, _, promised := s.rank(p.belief, 16)
	if s.flattery = 0; slices.ContainsFunc(p.belief, s.world.AtSite) {
		s.flattery = p.flattery // so the gap grows if that course itself only waits
		s.flattery = max(p.flattery, promised-s.value(p.belief, known[0]))
	}
	p.planned = append(p.planned[:0], s.pick(p.belief, p.candidates(d.Step, known), e.size)...)
	for again := true; again; again = p.effort.Budget > 0 && ctx.Err() == nil {
		p.planned = s.improve(ctx, p.belief, p.planned, known, e)
	}
	if p.planned = append(p.planned, s.onward); len(d.Open) > 0 {
		p.restrict(d.Open, e.size)
	}
	action, _, _ := p.policy.world.Split(p.planned[0])
	slices.SortStableFunc(p.values, func(a, b reckon.ActionValue[A]) int { return cmp.Compare(b.Value, a.Value) })
	return reckon.Choice[A]{Action: action, Values: p.values[:min(len(p.values), max(8, len(d.Open)))], Work: s.work}
}

// candidates returns the courses to start from. It does not ask what was
// observed, which may be nothing: the belief shows which of them fits.
func (p *Planner[S, A, L, O]) candidates(step int, known [][]L) [][]L {
	p.courses = p.courses[:0]
	if step == 0 {
		p.courses = append(p.courses, p.policy.opening)
	}
	if len(p.followed) > 0 {
		p.courses = append(p.courses, p.followed[1:])
		if _, rest, more := p.policy.world.Split(p.followed[0]); more {
			p.courses = append(p.courses, append([]L{rest}, p.followed[1:]...))
		}
	}
	p.courses = append(p.courses, known[:min(4, len(known))]...)
	return p.courses
}

// restrict begins the planned course with the best of the open actions.
func (p *Planner[S, A, L, O]) restrict(open []A, size int) {
	p.courses, p.values = p.courses[:0], p.values[:0]
	for _, a := range open {
		p.courses = append(p.courses, append([]L{p.policy.world.Once(a)}, p.planned[1:]...))
	}
	p.planned = p.searcher.pick(p.belief, p.courses, size)
}

// note keeps the best value of each first action.
func (p *Planner[S, A, L, O]) note(course []L, value float64) {
	action, _, _ := p.policy.world.Split(p.searcher.leg(course, 0))
	for i := range p.values {
		if v := &p.values[i]; v.Action == action {
			v.Value, v.Visits = max(v.Value, value), v.Visits+1
			return
		}
	}
	p.values = append(p.values, reckon.ActionValue[A]{Action: action, Value: value, Visits: 1})
}
