package auto

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// misleads races QMDP against the blind policy. Where QMDP fails, as in RockSample,
// the values of states promise what no agent can get, and as leaf values would make a
// search put off every real reward.
func (w *preparation[S, A, O]) misleads(ctx context.Context, o outcome) (bool, error) {
	p, err := w.open(o)
	if err != nil || w.probe.EndlessReadings && !w.probe.HasLikelihood {
		return false, err
	}
	value := p.Heuristics().Upper
	if value == nil {
		return false, nil
	}
	returns, err := w.simulate(ctx, p, qmdpWork, func() planner[S, A] {
		return &qmdp[S, A, O]{Stepper: w.probe.NewStepper(w.probe.Model), value: value}
	})
	return err == nil && scoreOf(returns).Mean <= o.Blind.Mean, err
}

// qmdp acts as if the state would be seen from the next step on.
type qmdp[S, A, O any] struct {
	*probe.Stepper[S, A, O]
	value     func(S) float64
	particles [24]S
}

func (q *qmdp[S, A, O]) LastWork() probe.Work { return q.Work }

func (q *qmdp[S, A, O]) Plan(_ context.Context, d reckon.Decision[S, A]) (choice reckon.Choice[A]) {
	const valueCost = 500
	q.Work = 0
	d.Belief.Draw(q.particles[:], &d.Rand)
	if len(d.Open) == 0 {
		d.Open = q.Few(fewActions)
	}
	best := math.Inf(-1)
	for _, a := range d.Open {
		b, sum := q.Step(q.particles[:], a, q.Streams(d.Rand, len(q.particles)), false), 0.0
		for i, reward := range b.Rewards {
			sum += reward
			if !b.Done[i] {
				sum += q.Discount * q.value(b.Next[i])
			}
		}
		q.Work += valueCost * probe.Work(len(q.particles))
		if sum > best {
			choice.Action = a
			best = sum
		}
	}
	return choice
}
