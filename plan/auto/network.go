package auto

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/fitted"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// attempt is one way to learn a network.
type attempt struct {
	stream uint64
	sparse bool
}

func (w *preparation[S, A, O]) firstAttempt() attempt {
	return attempt{stream: learningStream, sparse: w.probe.Sparse}
}

// enterNetworks enters a network and, if nothing then beats the blind policy, one that is
// learned as for a sparse reward. The usual cause is a network that has learned to idle.
func (r *race[S, A, O]) enterNetworks(ctx context.Context, work probe.Work) error {
	if err := r.enter(ctx, r.learnNetwork(ctx, r.firstAttempt(), work)); err != nil || r.beatsBlind() {
		return err
	}
	return r.enter(ctx, r.learnNetwork(ctx, attempt{stream: relearningStream, sparse: true}, work/2))
}

func (w *preparation[S, A, O]) learnNetwork(ctx context.Context, a attempt, work probe.Work) outcome {
	o := w.learnStateValue(ctx, a)
	o.BeliefValue = fitted.LearnBeliefs(ctx, w.probe, o.StateValue, w.learning(a, work, "learning the values of beliefs"))
	return o
}

func (w *preparation[S, A, O]) learnStateValue(ctx context.Context, a attempt) outcome {
	learned := fitted.LearnStates(ctx, w.probe, w.learning(a, stateValueWork, "learning the values of states"))
	return outcome{Chosen: Network, StateValue: learned}
}

func (w *preparation[S, A, O]) learning(a attempt, work probe.Work, stage string) fitted.Config {
	if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](w.probe.Model); exclusive {
		work /= 2 // since it has one thread
	}
	return fitted.Config{Work: w.Effort * work, Sparse: a.sparse, Rand: w.rand.Fork(a.stream), Progress: w.stage(stage)}
}
