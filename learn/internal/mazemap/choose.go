package mazemap

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/solve"
)

// Choose takes the action of QMDP, over the poses from which a way to a gain is known.
func (n *navigator) Choose(ctx context.Context, open []int, r *reckon.Rand) (int, float64) {
	n.revise()
	if n.leads == nil {
		n.plan(ctx)
	}
	n.belief = reckon.Distribution[int]{States: n.belief.States[:0], Weights: n.belief.Weights[:0]}
	for p, chance := range n.tracker.Poses() {
		if s := n.stateOf[p]; s >= 0 && n.leads[s] {
			learner.AddState(&n.belief, int(s), chance)
		}
	}
	b := n.belief
	if b.Total < leastOnCourse {
		return steps.NoAction, 0
	}
	if n.pursued != noPose && n.options.Planner == nil {
		if i := slices.Index(b.States, int(n.stateOf[n.pursued])); i >= 0 {
			b = reckon.Distribution[int]{States: b.States[i : i+1], Weights: b.Weights[i : i+1], Total: b.Weights[i]}
		}
	}
	return learner.Decide(ctx, n.planner, reckon.Decision[int, int]{Belief: b, Open: open, Rand: *r})
}

// plan solves the map as an MDP. It hardly discounts: a goal that may be near would
// otherwise count for more than one that surely is far. If the map has nothing to
// solve, no state leads anywhere.
func (n *navigator) plan(ctx context.Context) {
	discount := max(n.task.Discount, 1-1/float64(2*len(n.states)+20))
	optimism := 0.0
	if n.options.KeepLearning {
		optimism = discount * discount // a way not yet taken is thought to be two steps short of a goal
	}
	n.leads = make([]bool, len(n.states))
	table, err := n.table(discount, optimism, 1)
	if err != nil {
		return
	}
	mdp, err := solve.QMDP(ctx, table, solve.Options{Threads: 1, Precision: qmdpResidual / (1 - discount)})
	if err != nil {
		return
	}
	n.planner = n.options.Planner
	if n.planner == nil {
		n.planner = mdp.Policy.Planner()
	}
	r := n.task.Reward
	for s := range n.leads {
		n.leads[s] = mdp.Values[s] > r.Usual/(1-discount)+leastGain*(r.Best-r.Worst)
	}
}

// Explore searches the map breadth first, and returns the first move towards the turn
// with the greatest bonus for its distance.
func (n *navigator) Explore(open []int, r *reckon.Rand) int {
	const greatestBonus = learner.Untried * learner.Untried
	n.revise()
	here := n.likeliest()
	if here == noPose {
		return steps.NoAction
	}
	type route struct {
		to     pose
		first  int // action
		weight float64
	}
	choice, most := steps.NoAction, 0.0
	queue := []route{{here, steps.NoAction, 1}}
	clear(n.reached)
	for i := 0; i < min(len(queue), farthestPoses) && most < greatestBonus*queue[i].weight; i++ {
		from := queue[i]
		actions := n.task.Mask().Actions
		if i == 0 {
			actions = open
		}
		offset := r.IntN(len(actions)) // breaks ties
		for k := range actions {
			action := actions[(k+offset)%len(actions)]
			side, ok := n.way(from.to, action)
			if !ok {
				continue
			}
			next := route{n.Beyond(side), from.first, from.weight * bonusDecay}
			if i == 0 {
				next.first = action
			}
			if bonus := n.bonus(from.to, side, from.weight, r); bonus > most {
				choice, most = next.first, bonus
			}
			if next.to != noPose && !n.arrival[next.to].ends && !n.reached[next.to] {
				n.reached[next.to] = true
				queue = append(queue, next)
			}
		}
	}
	return choice
}

// bonus returns that for leaving a pose by a side, times a weight.
func (n *navigator) bonus(from, side pose, weight float64, r *reckon.Rand) float64 {
	visits := n.visits[from][side.Heading()]
	bonus := weight * visits.Bonus(n.options.Explore, len(n.lived.steps))
	switch {
	case visits.Count > 0: // without noise it would settle into one round
		return bonus * (1 - r.Float64()/2)
	case n.Beyond(side) == noPose: // a new corridor comes before a new turn into an old one
		return bonus * (learner.Untried * newCorridorBonus[n.Unknown(side)])
	}
	return bonus
}
