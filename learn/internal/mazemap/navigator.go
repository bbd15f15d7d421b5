package mazemap

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

// navigator is the [learner.OnlinePolicy] that acts on a map. Where the robot leaves
// the map it maps anew, with the present episode's steps, which it forgets afterwards
// unless it keeps learning.
type navigator struct {
	learner *Learner
	options learner.Options
	backs   bool
	lived   trajectory
	*mapping
	ofLog *mapping // of the log alone

	// visits are the mapping's, and those since.
	visits []poseVisits
	// wasLikeliest has the poses that were so at some step of this episode. pursued is
	// the only pose that it goes by for now, or noPose.
	wasLikeliest map[pose]bool
	pursued      pose
	// fresh is whether the next step begins a walk, and stale whether a step since
	// the last mapping has shown something that the map lacks.
	fresh, stale bool

	// Scratch memory.
	reached []bool
	belief  reckon.Distribution[int]
}

// mapping is all that is derived from one map.
type mapping struct {
	*MDP
	mappedSteps int
	mappedStops int // before any was added
	tracker     *reckoning.Tracker
	// These are nil until it has to plan. leads says which states lead to a gain.
	planner reckon.Planner[int, int]
	leads   []bool
}

// NewPolicy implements [learner.Actor].
func (l *Learner) NewPolicy(_ context.Context, o learner.Options) (learner.Policy, error) {
	n := &navigator{
		learner:      l,
		options:      o,
		backs:        l.layout.backsAnywhere(l.task.Log),
		lived:        l.trajectory(),
		wasLikeliest: map[pose]bool{},
	}
	walk := n.lived.steps
	n.fresh = !o.KeepLearning || len(walk) == 0 || walk[len(walk)-1].Goal
	n.remap()
	n.ofLog = n.mapping
	return n, nil
}

// Patience is long once the size of a cell is settled, since it does its own mapping.
func (n *navigator) Patience() float64 {
	if n.task.Len() > settledSteps {
		return learner.LongPatience
	}
	return learner.ShortPatience
}

// remap maps all steps so far, and finds the robot again by the latest of its walk.
func (n *navigator) remap() {
	walk := n.lived.steps
	m := n.learner.newMDP(n.lived, n.backs)
	n.adopt(&mapping{MDP: m, mappedSteps: len(walk), mappedStops: len(m.Stops), tracker: m.NewTracker()})
	if n.fresh {
		return
	}
	first := len(walk) - 1
	for first > max(0, len(walk)-relocaliseSteps) && walk[first].Turn != reckoning.NoTurn {
		first--
	}
	for _, s := range walk[first:] {
		n.tracker.Observe(s)
	}
}

func (n *navigator) adopt(m *mapping) {
	n.mapping = m
	n.visits = append(n.visits[:0], m.visits...)
	n.reached = make([]bool, len(n.visits))
	n.stale = false
	n.forgetPursuit()
}

func (n *navigator) forgetPursuit() {
	clear(n.wasLikeliest)
	n.pursued = noPose
}

// revise maps anew if the map is stale, but seldom enough that the cost for each step is bounded.
func (n *navigator) revise() {
	wait := n.mappedSteps/stepsPerWait + n.mappedStops*n.mappedStops/squaredStopsPerWait
	if n.stale && n.options.Planner == nil && len(n.lived.steps)-n.mappedSteps > wait {
		n.remap()
	}
}

func (n *navigator) Reset() {
	if !n.options.KeepLearning {
		n.lived = trajectory{n.lived.steps[:n.ofLog.mappedSteps], n.lived.paid[:n.ofLog.mappedSteps]}
		n.adopt(n.ofLog)
	}
	n.beginWalk()
}

func (n *navigator) beginWalk() {
	n.tracker.Reset()
	n.forgetPursuit()
	n.fresh = true
}

func (n *navigator) Observe(step learner.Step) {
	s := n.layout.step(step.Action, step.Seen.Values)
	paid := payment{step.Reward, step.Goal}
	from := n.likeliest()
	// The mapping of the log has to outlast the episode as it is.
	mayExtend := (n.options.KeepLearning || n.mapping != n.ofLog) && s.Cells >= 0.5 && n.chance(from) > surePose
	n.tracker.Observe(s)
	if from != noPose && step.Action != steps.NoAction && !n.fresh {
		side, _ := n.way(from, step.Action)
		if n.Beyond(side) == noPose {
			n.stale = true
			if mayExtend {
				n.extend(side, s, paid)
			}
		}
		n.visits[from][side.Heading()].Add(len(n.lived.steps))
	}
	n.pursue(step.Action)
	to := n.likeliest()
	if to == noPose || step.Goal && !n.arrival[to].ends || n.options.KeepLearning && n.Stops[to.Stop()].Doubtful() {
		n.stale = true
	}
	n.record(s, paid)
}

// extend adds a corridor to the map, to go on with until the next mapping.
func (n *navigator) extend(side pose, s reckoning.Step, paid payment) {
	n.tracker.Extend(side, n.likeliest(), s)
	for len(n.stateOf) < reckoning.Directions*len(n.Stops) {
		n.stateOf = append(n.stateOf, -1)
		n.arrival = append(n.arrival, paid)
		n.visits = append(n.visits, poseVisits{})
		n.reached = append(n.reached, false)
	}
}

// record keeps a step for the next mapping.
func (n *navigator) record(s reckoning.Step, paid payment) {
	if n.fresh {
		s.Turn = reckoning.NoTurn
	}
	// A robot is put down anew after a reward, but not after a goal that is only a reading.
	s.Goal = paid.ends && !n.task.Reward.HasGoal()
	if n.options.KeepLearning || len(n.lived.steps) < n.ofLog.mappedSteps+longestEpisode {
		n.lived = trajectory{append(n.lived.steps, s), append(n.lived.paid, paid)}
	}
	n.fresh = false
	if s.Goal {
		n.beginWalk()
	}
}

// chance returns that of the robot's being in a pose.
func (n *navigator) chance(p pose) float64 {
	for candidate, chance := range n.tracker.Poses() {
		if candidate == p {
			return chance
		}
	}
	return 0
}

// likeliest returns the robot's pose, or noPose if it is more likely off the map. Of about
// equal ones it takes the one that it pursues, or else the first, since a small part of the
// map may copy the main part.
func (n *navigator) likeliest() pose {
	var most, total float64
	for _, p := range n.tracker.Poses() {
		most = max(most, p)
		total += p
	}
	first := noPose
	for candidate, p := range n.tracker.Poses() {
		switch {
		case total <= 0.5 || p <= most/3:
		case candidate == n.pursued:
			return candidate
		case first == noPose || candidate < first:
			first = candidate
		}
	}
	return first
}

// pursue breaks circles. Between two places that look alike and call for opposite
// ways, a robot can go back and forth for ever. So on coming round again it takes
// the likeliest pose for true, until what it sees speaks against that.
func (n *navigator) pursue(action int) {
	next := noPose
	if n.pursued != noPose && action != steps.NoAction {
		side, _ := n.way(n.pursued, action)
		next = n.Beyond(side)
	}
	top, most := noPose, leastLikeliest
	for candidate, p := range n.tracker.Poses() {
		if p > most {
			top, most = candidate, p
		}
	}
	switch {
	case n.chance(next) > most/pursuitOdds:
		n.pursued = next
	case n.wasLikeliest[top]:
		n.pursued = top
	default:
		n.pursued = noPose
		n.wasLikeliest[top] = top != noPose
	}
}
