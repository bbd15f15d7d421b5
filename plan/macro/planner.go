package macro

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/search"
)

// Planner acts by a Policy. It is [reckon.Stateful], because each search begins
// from the course that the last one chose. It also holds the belief that it was
// made with, so it can be both arguments of [reckon.NewAgent].
type Planner[S any, A, M comparable, O any] struct {
	reckon.Belief[S, A, O]
	policy     *Policy[S, A, M]
	effort     reckon.Effort
	repeats    bool // its climb, until the effort is spent
	sampleSize int  // of a race's first round
	// There is a climber for each thread. The first also does all that is not shared out.
	climbers []*climber[S, A, M]

	// current is what the latest Plan found, and previous what the last step followed.
	current, previous memory[M]

	particles []S
	values    []reckon.ActionValue[A]
	courses   [][]M
}

// memory is what one step's search hands to the next.
type memory[M any] struct {
	course       []M
	overestimate float64
}

func (m memory[M]) cleared() memory[M] { return memory[M]{course: m.course[:0]} }

// climber is a searcher with its own course.
type climber[S, A any, M comparable] struct {
	*searcher[S, A, M]
	course []M
	score  float64
}

// NewPlanner returns a planner for an agent with the belief b. An iteration is a
// course that it tries, and a step of the model is a macro-action. Its choice of a
// first course is never cut short, and takes some thousands of steps. Within a
// budget each thread climbs on its own, and the best course wins.
func NewPlanner[S any, A, M comparable, O any](
	p *Policy[S, A, M], b reckon.Belief[S, A, O], e reckon.Effort,
) (*Planner[S, A, M, O], error) {
	if min(e.Iterations, e.Steps, e.Threads) < 0 || e.Budget < 0 {
		return nil, errors.New("macro: an effort cannot be negative")
	}
	repeats := e.Budget > 0 || e.Steps > 0 && e.Iterations == 0
	costScale := math.Sqrt(p.world.Cost())
	e.Iterations = cmp.Or(e.Iterations, 1+int(stepIterations/costScale))
	size := 1 + int(stepSample/costScale)
	if e.Steps > 0 {
		size = min(size, 1+e.Steps/stepsPerSampled)
	}
	threads := 1
	if e.Budget > 0 {
		size = min(size, minBudgetSample+int(e.Budget.Seconds()*budgetSamplePerSecond/p.world.Cost()))
		threads = parallel.Threads(e.Threads)
	}
	planner := &Planner[S, A, M, O]{
		Belief:     b,
		policy:     p,
		effort:     e,
		repeats:    repeats,
		sampleSize: size,
		particles:  make([]S, 2*growth*growth*size), // twice the last round's sample
	}
	for range threads {
		s := newSearcher(p.world, &p.vectors)
		s.stepLimit = (e.Steps + threads - 1) / threads
		planner.climbers = append(planner.climbers, &climber[S, A, M]{searcher: s})
	}
	planner.climbers[0].finished = planner.record
	return planner, nil
}

// Restart implements [reckon.Stateful].
func (p *Planner[S, A, M, O]) Restart() {
	p.current, p.previous = p.current.cleared(), p.previous.cleared()
}

// Observe implements [reckon.Stateful]. It does not ask what was observed, which
// may be nothing: the next belief shows whether the course still fits.
func (p *Planner[S, A, M, O]) Observe(A, any) {
	p.current, p.previous = p.previous.cleared(), p.current
}

// Err implements [reckon.Fallible], for the belief.
func (p *Planner[S, A, M, O]) Err() error { return reckon.Err(p.Belief) }

// Plan implements [reckon.Planner].
func (p *Planner[S, A, M, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	s := p.climbers[0]
	s.deadline = search.NewDeadline(ctx, p.climbTime())
	s.rand = d.Rand
	s.work = reckon.Work{}
	p.values = p.values[:0]
	d.Belief.Draw(p.particles, &s.rand)

	known, promised := s.rank(s.project(p.particles), spliceCourses)
	p.current.overestimate = p.overestimate(known[0], promised)
	s.overestimate = p.current.overestimate

	start := s.pick(p.particles, p.candidates(d.Step, known), p.sampleSize)
	course := append(p.current.course[:0], p.climb(d.Rand, start, known)...)
	course = append(course, s.defaultMacro)
	if len(d.Open) > 0 {
		course = p.restrict(course, d.Open)
	}
	p.current.course = course

	action, _, _ := s.world.Split(course[0])
	slices.SortStableFunc(p.values, func(a, b reckon.ActionValue[A]) int { return cmp.Compare(b.Value, a.Value) })
	reported := min(len(p.values), max(reportedValues, len(d.Open)))
	return reckon.Choice[A]{Action: action, Values: p.values[:reported], Work: s.work}
}

// climbTime returns the part of the budget that is for climbing.
func (p *Planner[S, A, M, O]) climbTime() time.Duration {
	if len(p.climbers) == 1 {
		return p.effort.Budget
	}
	return max(1, time.Duration(climbShare*float64(p.effort.Budget)))
}

// overestimate returns by how much the best vector's promised value has exceeded
// that of its course, at the most, since the agent came to the grid.
//
// The grid is coarse, so a vector may promise more than its course gives. An agent
// could then wait for ever, always one event away from the promise. Charging the
// excess for each event that does not leave the grid ends that wait.
func (p *Planner[S, A, M, O]) overestimate(course []M, promised float64) float64 {
	s := p.climbers[0]
	if !slices.ContainsFunc(p.particles, s.world.OnGrid) {
		return 0
	}
	s.overestimate = p.previous.overestimate // so the excess grows if the course itself only waits
	return max(p.previous.overestimate, promised-s.value(p.particles, course))
}

// candidates returns the courses to start from: the opening, what is left of the
// previous course, and those of the best vectors.
func (p *Planner[S, A, M, O]) candidates(step int, known [][]M) [][]M {
	p.courses = p.courses[:0]
	if step == 0 {
		p.courses = append(p.courses, p.policy.opening)
	}
	if followed := p.previous.course; len(followed) > 0 {
		p.courses = append(p.courses, followed[1:])
		if _, rest, more := p.policy.world.Split(followed[0]); more {
			p.courses = append(p.courses, append([]M{rest}, followed[1:]...))
		}
	}
	p.courses = append(p.courses, known[:min(startCourses, len(known))]...)
	return p.courses
}

// climb improves a course once, or until the effort is spent. The result is valid
// until the next call.
func (p *Planner[S, A, M, O]) climb(r reckon.Rand, start []M, known [][]M) []M {
	first, others := p.climbers[0], p.climbers[1:]
	improve := func(c *climber[S, A, M]) {
		c.course = append(c.course[:0], start...)
		for again := true; again; again = p.repeats && !c.stopped() {
			c.course = c.improve(p.particles, c.course, known, p.effort.Iterations, p.sampleSize)
		}
	}
	if len(others) == 0 {
		improve(first)
		return first.course
	}
	for i, c := range others {
		c.rand = r.Fork(uint64(i))
		c.work = reckon.Work{}
		c.deadline = first.deadline
		c.overestimate = first.overestimate
	}
	parallel.For(len(p.climbers), len(p.climbers), func(_, i int) {
		c := p.climbers[i]
		improve(c)
		c.rand = r // the same sample and noise for all
		c.sample(p.particles, p.sampleSize)
		c.score = c.value(c.samples[rounds-1], c.course)
	})
	for _, c := range others {
		first.work.Add(c.work)
	}
	best := slices.MaxFunc(p.climbers, func(a, b *climber[S, A, M]) int { return cmp.Compare(a.score, b.score) })
	p.record(best.course, best.score)
	return best.course
}

// restrict begins a course with the best of the open actions.
func (p *Planner[S, A, M, O]) restrict(course []M, open []A) []M {
	p.courses = p.courses[:0]
	p.values = p.values[:0]
	for _, a := range open {
		p.courses = append(p.courses, append([]M{p.policy.world.Primitive(a)}, course[1:]...))
	}
	return p.climbers[0].pick(p.particles, p.courses, p.sampleSize)
}

// record keeps the best value of each first action.
func (p *Planner[S, A, M, O]) record(course []M, value float64) {
	action, _, _ := p.policy.world.Split(p.climbers[0].macro(course, 0))
	for i := range p.values {
		if v := &p.values[i]; v.Action == action {
			v.Value = max(v.Value, value)
			v.Visits++
			return
		}
	}
	p.values = append(p.values, reckon.ActionValue[A]{Action: action, Value: value, Visits: 1})
}
