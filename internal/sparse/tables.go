package sparse

import (
	"iter"
	"slices"
)

// Missing stands for no observation, or no state.
const Missing = -1

// Tables is a discrete POMDP. It is immutable. Its states come in runs of
// Hidden, one run for each value of the part of the state that is visible.
type Tables struct {
	Hidden, Observations int
	Discount             float64
	Start                Row
	Terminal             []bool // by state
	Actions              []Action
	// At most one of these is set, if a step's reward depends on its outcome.
	TransitionReward  func(s, a, next int) float64
	ObservationReward func(s, a, next, o int) float64
	// Safest lists the actions whose worst reward is best.
	Safest []int
}

// Action is one action's tables.
type Action struct {
	Transition  Matrix    // by the state left
	Observation Matrix    // by the state reached
	Reward      []float64 // expected, by the state left
}

// States returns the number of states.
func (t *Tables) States() int { return len(t.Terminal) }

// Share makes each action use the tables of the one before it, where they are the same.
// Actions that only sense come in such runs.
func (t *Tables) Share() {
	for a := 1; a < len(t.Actions); a++ {
		before, action := &t.Actions[a-1], &t.Actions[a]
		if action.Transition.equal(&before.Transition) {
			action.Transition = before.Transition
		}
		if action.Observation.equal(&before.Observation) {
			action.Observation = before.Observation
		}
		if slices.Equal(action.Reward, before.Reward) {
			action.Reward = before.Reward
		}
	}
}

// Repeats reports whether a shares its transitions and rewards with the action before
// it, so that the two are one in the MDP.
func (t *Tables) Repeats(a int) bool {
	if a == 0 {
		return false
	}
	before, action := &t.Actions[a-1], &t.Actions[a]
	return &action.Transition.P[0] == &before.Transition.P[0] && &action.Reward[0] == &before.Reward[0]
}

// Outcome is a next state and an observation. Missing stands for any.
type Outcome struct{ Next, Observation int }

// Pay returns the reward when taking a in s has this outcome.
func (t *Tables) Pay(s, a int, outcome Outcome) float64 {
	switch {
	case t.ObservationReward != nil && !t.Terminal[s]:
		return t.ObservationReward(s, a, outcome.Next, outcome.Observation)
	case t.TransitionReward != nil && !t.Terminal[s]:
		return t.TransitionReward(s, a, outcome.Next)
	}
	return t.Actions[a].Reward[s]
}

// Payments yields the reward for each possible outcome of taking a in s. Outcomes
// are told apart only as far as their rewards differ.
func (t *Tables) Payments(s, a int) iter.Seq2[Outcome, float64] {
	return func(yield func(Outcome, float64) bool) {
		if reward, certain := t.certainReward(s, a); certain {
			yield(Outcome{Missing, Missing}, reward)
			return
		}
		for _, next := range t.Actions[a].Transition.Row(s).Index {
			if reward, certain := t.arrivalReward(s, a, int(next)); certain {
				if !yield(Outcome{int(next), Missing}, reward) {
					return
				}
				continue
			}
			for _, o := range t.Actions[a].Observation.Row(int(next)).Index {
				outcome := Outcome{int(next), int(o)}
				if !yield(outcome, t.Pay(s, a, outcome)) {
					return
				}
			}
		}
	}
}

// certainReward returns the reward for taking a in s, if all outcomes pay the same.
func (t *Tables) certainReward(s, a int) (reward float64, certain bool) {
	if t.TransitionReward == nil && t.ObservationReward == nil {
		return t.Actions[a].Reward[s], true
	}
	for k, next := range t.Actions[a].Transition.Row(s).Index {
		arrival, certain := t.arrivalReward(s, a, int(next))
		if !certain || k > 0 && arrival != reward {
			return 0, false
		}
		reward = arrival
	}
	return reward, true
}

// arrivalReward returns the reward for a transition, if all observations pay the same.
func (t *Tables) arrivalReward(s, a, next int) (reward float64, certain bool) {
	observations := t.Actions[a].Observation.Row(next).Index
	reward = t.Pay(s, a, Outcome{next, int(observations[0])})
	differs := func(o int32) bool { return t.Pay(s, a, Outcome{next, int(o)}) != reward }
	return reward, t.ObservationReward == nil || !slices.ContainsFunc(observations[1:], differs)
}

// Idle reports whether no action leaves s or is paid there, as in a terminal state.
func (t *Tables) Idle(s int) bool {
	for a := range t.Actions {
		next := t.Actions[a].Transition.Row(s).Index
		if len(next) > 1 || int(next[0]) != s {
			return false
		}
		if reward, certain := t.certainReward(s, a); !certain || reward != 0 {
			return false
		}
	}
	return true
}

// Backups is the Bellman backup of one action. It fills dst with the value of
// taking a in each state from first on, given the values of the next states.
func (t *Tables) Backups(first, a int, values, dst []float64) {
	action := &t.Actions[a]
	ends := action.Transition.Starts[first+1:][:len(dst)]
	rewards := action.Reward[first:][:len(dst)]
	index, chances := action.Transition.Index, action.Transition.P
	if action.Transition.Certain() {
		chances = chances[first:][:len(dst)]
		for i, next := range index[first:][:len(dst)] {
			dst[i] = rewards[i] + t.Discount*(chances[i]*values[next])
		}
		return
	}
	k := action.Transition.Starts[first]
	for i, end := range ends {
		sum := 0.0
		for ; k < end; k++ {
			sum += chances[k] * values[index[k]]
		}
		dst[i] = rewards[i] + t.Discount*sum
	}
}

// ByVisible yields each visible value that a distribution over states allows,
// with the part of the distribution that has it.
func (t *Tables) ByVisible(states Row) iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		for rest := states; len(rest.Index) > 0; {
			x := int(uint32(rest.Index[0]) / uint32(t.Hidden))
			n, end := len(rest.Index), int32((x+1)*t.Hidden)
			if rest.Index[n-1] >= end {
				n, _ = slices.BinarySearch(rest.Index, end)
			}
			if !yield(x, Row{rest.Index[:n], rest.P[:n]}) {
				return
			}
			rest = Row{rest.Index[n:], rest.P[n:]}
		}
	}
}
