package auto

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/auto/internal/fitted"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// stepWork is the work of an agent at each step.
type stepWork struct {
	filter, search probe.Work
	// probes is how many readings a table's lookahead samples after each action.
	probes int
	// effort, unless zero, replaces search.
	effort reckon.Effort
}

var (
	acting = stepWork{filter: 3 * probe.Millisecond, search: 20 * probe.Millisecond, probes: 47}
	racing = stepWork{filter: 300 * probe.Microsecond, search: 0, probes: 15}
)

const (
	fewestParticles = 2000
	// A state with few axes needs no more particles than this for each.
	particlesPerAxis = 10_000
)

// planner is a Planner that counts its work.
type planner[S, A any] interface {
	reckon.Planner[S, A]
	// LastWork returns that of the latest Plan.
	LastWork() probe.Work
}

func (p *Prepared[S, A, O]) newBelief(m reckon.Model[S, A, O], s stepWork) reckon.Belief[S, A, O] {
	if p.Chosen == States && p.Listing.Complete {
		return newExactBelief(p.tables, m, p.seed)
	}
	affordable := int(s.filter / (p.probe.StepCost + p.probe.WeighCost))
	particles := max(fewestParticles, min(affordable, particlesPerAxis*p.probe.StateSpace.Dimension()))
	return particle.New(m, particle.Config{Particles: particles})
}

func (p *Prepared[S, A, O]) newPlanner(m reckon.Model[S, A, O], s stepWork) planner[S, A] {
	switch p.Chosen {
	case Network:
		return fitted.NewSearch(p.probe.NewStepper(m), p.BeliefValue, s.search, s.effort)
	case Blind:
		return &blindPlanner[S, A, O]{p.probe.NewStepper(m), p.Blind.Action}
	default:
		return newTablePlanner(p.tables, s.probes)
	}
}
