// Package control turns a learner's policy into an agent's choices. It keeps to the
// actions that are possible, explores where the policy has no opinion, and breaks the
// circles that a wrong model can lead round in.
package control

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Move is a step of the present episode, with its reward in the log's own units.
type Move struct {
	Action   int
	Readings []float64
	Reward   float64
}

// Controller chooses actions by what was learned from one log.
type Controller struct {
	task    *learner.Task
	options learner.Options
	// policy may be nil unless it seeks. online is the same policy if that is one, or nil.
	policy learner.Policy
	online learner.OnlinePolicy
	seeks  bool
	// follower is set if the planner is one.
	follower learner.Follower

	explorer *countExplorer
	loops    *loopBreaker
	// patience is the share by which the log may grow before a new controller is due.
	patience float64
	seen     symbols.Percept
}

// New returns a controller that has followed the moves of an episode. If the agent
// keeps learning, those are the end of the task's log.
func New(ctx context.Context, t *learner.Task, actor learner.Actor, o learner.Options, episode []Move) (*Controller, error) {
	if o.Explore == "" && !o.KeepLearning && t.Log.Rewards == nil && !t.Reward.HasGoal() {
		return nil, learner.ErrNoGoal
	}
	c := &Controller{
		task:     t,
		options:  o,
		seeks:    o.Explore == "" && t.Reward.Varies,
		explorer: newCountExplorer(t.Data, o),
		loops:    newLoopBreaker(t, o),
		patience: learner.ShortPatience,
	}
	if c.seeks || actor.Online() {
		var err error
		if c.policy, err = actor.NewPolicy(ctx, o); err != nil {
			return nil, err
		}
		c.online, _ = c.policy.(learner.OnlinePolicy)
		c.patience = c.policy.Patience()
		c.follower, _ = o.Planner.(learner.Follower)
	}
	if o.KeepLearning && len(episode) > 0 {
		c.resume(episode)
		return c, nil
	}
	c.Reset()
	for _, m := range episode {
		c.Observe(m)
	}
	return c, nil
}

// resume follows moves that the log has, and so the explorer and an online policy have too.
func (c *Controller) resume(episode []Move) {
	if c.policy != nil && c.online == nil {
		c.policy.Reset()
		for _, m := range episode {
			c.policy.Observe(c.step(m))
		}
	}
	c.task.Encode(&c.seen, episode[len(episode)-1].Readings)
}

// Outdated reports whether a log of so many steps calls for a new controller.
func (c *Controller) Outdated(steps int) bool {
	return float64(steps) > (1+c.patience)*float64(c.task.Len())
}

// Reset begins an episode.
func (c *Controller) Reset() {
	c.task.Encode(&c.seen, slices.Repeat([]float64{math.NaN()}, len(c.task.Quantizers)))
	c.loops.reset()
	c.explorer.reset()
	if c.follower != nil {
		c.follower.Restart()
	}
	if c.policy != nil {
		c.policy.Reset()
	}
}

// step makes a move the last that was seen, and returns it as a policy takes it.
func (c *Controller) step(m Move) learner.Step {
	c.task.Encode(&c.seen, m.Readings)
	s := learner.Step{Action: m.Action, Seen: &c.seen}
	s.Reward, s.Goal = c.task.Reward.Of(&c.seen, m.Reward)
	return s
}

// Observe follows a move.
func (c *Controller) Observe(m Move) {
	before := c.seen.Symbol
	s := c.step(m)
	if c.policy != nil {
		c.policy.Observe(s)
	}
	if table, ok := c.policy.(learner.TablePolicy); ok && c.follower != nil && s.Action != steps.NoAction {
		c.follower.Observe(s.Action, table.Observation(s))
	}
	c.explorer.observe(s.Action, s.Seen.Symbol)
	c.loops.observe(before, s)
	if s.Reward > c.task.Reward.Best && s.Action != steps.NoAction { // news like this should not wait
		c.patience /= recordHaste
		if !c.task.Reward.Varies {
			c.patience = 0
		}
	}
}

// Act picks one of the actions offered or, if there are none, of the log's.
func (c *Controller) Act(ctx context.Context, offered []int, r *reckon.Rand) int {
	if c.follower != nil {
		return c.follower.Follow(offered)
	}
	open := c.task.Mask().Possible(&c.seen, offered, c.options.KeepLearning)
	// An online policy knows where its model has gaps. With another, a share of the steps explores.
	explores := c.options.KeepLearning && c.online == nil && c.explorer.shouldExplore(open, r)
	if c.seeks && !explores {
		action, value := c.policy.Choose(ctx, open, r)
		if c.loops.breaks(c.seen.Symbol, action, value) {
			return open[r.IntN(len(open))]
		}
		if action != steps.NoAction {
			return action
		}
	}
	return c.explore(open, r)
}

func (c *Controller) explore(open []int, r *reckon.Rand) int {
	if c.options.Explore == learner.Random {
		return open[r.IntN(len(open))]
	}
	if c.online != nil {
		if action := c.online.Explore(open, r); action != steps.NoAction {
			return action
		}
	}
	return c.explorer.choose(open, r)
}
