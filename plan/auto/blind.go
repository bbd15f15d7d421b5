package auto

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// blindWork is for each of the two sets of episodes that find the best blind policy.
const blindWork = 300 * probe.Millisecond

// ruin is the reward at which a simulated episode is given up, before an unstable system overflows.
const ruin = -1e18

// blindPolicy repeats an action, or takes the next legal one in the model's order.
type blindPolicy struct {
	Action      int
	Mean, Error float64
}

// bestBlind picks an action on one set of episodes, and values it on another.
func (w *preparation[S, A, O]) bestBlind() blindPolicy {
	s, actions := w.probe.NewStepper(w.probe.Model), len(w.probe.Few(fewActions))
	r := w.rand.Fork(racingStream)
	means := make([]float64, actions)
	for a := range means {
		means[a] = scoreOf(repeat(s, a, blindWork/probe.Work(actions), r.Fork(0))).Mean
	}
	best := slices.Index(means, slices.Max(means))
	value := scoreOf(repeat(s, best, blindWork, r.Fork(1)))
	return blindPolicy{best, value.Mean, value.Error}
}

// repeat returns the returns of a blind policy.
func repeat[S, A, O any](s *probe.Stepper[S, A, O], action int, work probe.Work, r reckon.Rand) []float64 {
	episodes := int(min(max(work/(s.StepCost*probe.Work(s.Horizon)), roundEpisodes), mostEpisodes))
	returns, states, playing := make([]float64, episodes), make([]S, episodes), make([]int, episodes)
	s.Initial(states, r.Fork(0))
	for i := range playing {
		playing[i] = i
	}
	var actions []A
	for step := 0; step < s.Horizon && len(states) > 0; step++ {
		actions = actions[:0]
		for _, state := range states {
			actions = append(actions, s.Actions[s.FirstLegal(state, action)])
		}
		b := s.StepEach(states, actions, s.Streams(r.Fork(uint64(1+step)), len(states)), false)
		weight, all := math.Pow(s.Discount, float64(step)), playing
		states, playing = states[:0], playing[:0]
		for i, episode := range all {
			returns[episode] += weight * b.Rewards[i]
			if !b.Done[i] && b.Rewards[i] > ruin {
				states = append(states, b.Next[i])
				playing = append(playing, episode)
			}
		}
	}
	return returns
}

// blindPlanner acts by a [blindPolicy].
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
