package auto

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/auto/internal/fitted"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// strength is the work of an agent at each step.
type strength struct {
	filter, search probe.Work
	// probes is how many readings a table's lookahead samples after each action.
	probes int
	// effort, unless zero, replaces search.
	effort reckon.Effort
}

var (
	acting = strength{filter: 3 * probe.Millisecond, search: 20 * probe.Millisecond, probes: 47}
	racing = strength{filter: 300 * probe.Microsecond, search: 0, probes: 15}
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

func (p *Prepared[S, A, O]) newBelief(m reckon.Model[S, A, O], s strength) reckon.Belief[S, A, O] {
	if p.Chosen == States {
		return newExactBelief(p.tables, m, p.seed)
	}
	affordable := int(s.filter / (p.probe.StepCost + p.probe.WeighCost))
	particles := max(fewestParticles, min(affordable, particlesPerAxis*p.probe.StateSpace.Dimension()))
	return particle.New(m, particle.Config{Particles: particles})
}

func (p *Prepared[S, A, O]) newPlanner(m reckon.Model[S, A, O], s strength) planner[S, A] {
	switch p.Chosen {
	case Network:
		return fitted.NewSearch(p.probe.NewStepper(m), p.BeliefValue, s.search, s.effort)
	case Blind:
		return &blindPlanner[S, A, O]{p.probe.NewStepper(m), p.Blind.Action}
	default:
		return newTablePlanner(p.tables, s.probes)
	}
}

type blindPlanner[S, A, O any] struct {
	stepper *probe.Stepper[S, A, O]
	action  int
}

func (b *blindPlanner[S, A, O]) LastWork() probe.Work { return 0 }

func (b *blindPlanner[S, A, O]) Plan(_ context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	actions, key := b.stepper.Actions, b.stepper.ActionKey
	if len(d.Open) == 0 {
		return reckon.Choice[A]{Action: actions[b.stepper.FirstLegal(d.Belief.States[0], b.action)]}
	}
	for i := range actions {
		for _, open := range d.Open {
			if key(open) == key(actions[(b.action+i)%len(actions)]) {
				return reckon.Choice[A]{Action: open}
			}
		}
	}
	return reckon.Choice[A]{Action: d.Open[0]}
}
