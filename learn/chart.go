package learn

import (
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/learn/internal/reckoning"
	"github.com/reckon/reckon/tabular"
)

// chart is a map with what is paid on it. A pose is four times a stop plus a
// heading, and a side is four times a stop plus a compass direction.
type chart struct {
	*reckoning.Map
	model   *Model
	backs   bool
	uses    []use     // of each turn
	rewards []float64 // for arriving in each pose
	ends    []bool
	// poses lists those that a move can end in and go on from, and index finds them there.
	poses, index []int32
}

// paid is what a step earned, and whether it ended its episode.
type paid struct {
	reward float64
	ends   bool
}

// journey returns the model's log as steps in a maze.
func (m *Model) journey() (steps []reckoning.Step, pay []paid) {
	for step, reward := range m.payoff.rewards {
		pay = append(pay, paid{reward, m.payoff.ends[step]})
	}
	return m.parameters.Maze.walk(m.Log(), rewarded(m.data, true)), pay
}

func newChart(m *Model, backs bool, steps []reckoning.Step, pay []paid) *chart {
	plan, path := reckoning.Build(steps, m.parameters.Maze.Variance)
	// An agent's own choice of a move says nothing about where it is.
	plan.Blocked, plan.Backed = 1, 1
	n := 4 * len(plan.Stops)
	c := &chart{Map: plan, model: m, backs: backs, uses: make([]use, 4*n), rewards: make([]float64, n), ends: make([]bool, n), index: make([]int32, n)}
	type tally struct{ arrivals, rewards, ends float64 }
	byPose, byStop := make([]tally, n), make([]tally, len(plan.Stops))
	pose := int32(-1)
	for i, stop := range path {
		if steps[i].Blocked() && steps[i].Turn != reckoning.NoTurn {
			continue
		}
		from := pose
		if pose = -1; stop < 0 || steps[i].Turn == reckoning.NoTurn && !pay[i].ends {
			continue
		}
		tallies := append(make([]*tally, 0, 2), &byStop[stop])
		for side := 4 * stop; side < 4*stop+4 && steps[i].Turn != reckoning.NoTurn; side++ {
			if back := c.beyond(side); back >= 0 && back/4 == path[i-1] {
				pose, tallies = side^2, append(tallies, &byPose[side^2])
			}
		}
		if from >= 0 && pose >= 0 {
			c.uses[turn(from, pose)].add(i)
		}
		for _, t := range tallies {
			if t.arrivals, t.rewards = t.arrivals+1, t.rewards+pay[i].reward; pay[i].ends {
				t.ends++
			}
		}
	}
	for pose, t := range byPose {
		if t.arrivals == 0 {
			t = byStop[pose/4]
		}
		c.index[pose], c.rewards[pose], c.ends[pose] = -1, m.payoff.usual, t.ends > t.arrivals/2
		if t.arrivals > 0 {
			c.rewards[pose] = t.rewards / t.arrivals
		}
		if c.side(int32(pose)^2).Open > 0 && !c.ends[pose] {
			c.index[pose], c.poses = int32(len(c.poses)), append(c.poses, int32(pose))
		}
	}
	return c
}

func (c *chart) side(side int32) *reckoning.Side { return &c.Stops[side/4].Sides[side&3] }

// way returns the side by which an action leaves a pose, if it can.
func (c *chart) way(pose int32, action int) (side int32, ok bool) {
	quarters := int32(c.model.parameters.Maze.Turns[action])
	side = pose&^3 | (pose+quarters)&3
	if quarters == 2 && !c.backs && slices.Contains([]bool{c.side(pose).Open > 0, c.side(pose^1).Open > 0, c.side(pose^3).Open > 0}, true) {
		return side, false
	}
	return side, c.side(side).Open > 0
}

// beyond returns the pose at the end of a side's corridor, or -1 if that is not known.
func (c *chart) beyond(side int32) int32 {
	if to := c.side(side).To; to >= 0 {
		return 4*to + side&3
	}
	return -1
}

// turn numbers the ways to leave a pose by one of its stop's sides.
func turn(pose, side int32) int32 { return 4*pose + side&3 }

// start is anywhere in the largest part of the map, or in another that has a goal.
// The rest are mostly scraps that copy them.
func (c *chart) start(start *tabular.Outcomes) {
	frames := map[int32]bool{c.Stops[c.poses[0]/4].Frame: true}
	for pose, ends := range c.ends {
		if ends {
			frames[c.Stops[pose/4].Frame] = true
		}
	}
	poses := slices.DeleteFunc(slices.Clone(c.poses), func(pose int32) bool { return !frames[c.Stops[pose/4].Frame] })
	for _, pose := range poses {
		start.Add(int(c.index[pose]), 1/float64(len(poses)))
	}
}

// table returns the chart as a model. Its states are the poses, then each again
// after a move that went nowhere, and then the end. A way that was never taken
// goes nowhere too or, if hope is above 0, to a goal with that chance.
func (c *chart) table(discount, hope float64) (*tabular.Model, error) {
	log, layout, pay, n := c.model.Log(), c.model.parameters.Maze, c.model.payoff, len(c.poses)
	if n == 0 {
		return nil, fmt.Errorf("the map has no stop but its goals: %w", ErrNoGoal)
	}
	states, observations := make([]string, 2*n+1), []string{"end"}
	seen, numbers := make([]int, 2*n+1), map[[2]int32]int{}
	for s := range 2 * n {
		pose := c.poses[s%n]
		states[s] = fmt.Sprintf("stop%d-%c%s", pose/4, "ENWS"[pose&3], [...]string{"", "-stuck"}[s/n])
		key := [2]int32{0, c.side(pose^2).Cells * int32(1-s/n)} // open ways, and cells
		readings := slices.Repeat([]float64{math.NaN()}, len(log.Columns))
		readings[layout.Distance] = float64(key[1]) * layout.Unit
		for i, column := range layout.Ways {
			if readings[column] = 1 - layout.Open; c.side(pose&^3|(pose+1-int32(i))&3).Open > 0 {
				key[0], readings[column] = key[0]|1<<i, layout.Open
			}
		}
		if numbers[key] == 0 {
			numbers[key], observations = len(observations), append(observations, log.Describe(readings))
		}
		seen[s] = numbers[key]
	}
	states[2*n] = "end"
	return tabular.New(tabular.Spec{
		States: tabular.Named(states...), Actions: tabular.Named(log.ActionNames...), Observations: tabular.Named(observations...),
		Discount: discount,
		Start:    c.start,
		Transition: func(s, action int, next *tabular.Outcomes) float64 {
			side, ok := c.way(c.poses[s%n], action)
			switch to := c.beyond(side); {
			case ok && to < 0 && hope > 0:
				next.Add(2*n, 1)
				return hope * pay.best
			case ok && to >= 0 && c.ends[to]:
				next.Add(2*n, 1)
				return c.rewards[to]
			case ok && to >= 0 && c.index[to] >= 0:
				next.Add(int(c.index[to]), 1)
				return c.rewards[to]
			}
			next.Add(n+s%n, 1)
			return pay.worst
		},
		Observation: func(_, s int, o *tabular.Outcomes) { o.Add(seen[s], 1) },
		Terminal:    func(s int) bool { return s == 2*n },
	})
}
