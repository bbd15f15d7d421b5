package mazemap

import (
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/reckoning"
	"github.com/reckon/reckon/tabular"
)

// table returns the map as a POMDP, with its rewards times a unit. Its states are m.states,
// then each again after a move that went nowhere, and then the goal. A way that was never
// taken goes nowhere too or, if optimism is above 0, to a goal that pays that share of the best.
func (m *MDP) table(discount, optimism, unit float64) (*tabular.Model, error) {
	n := len(m.states)
	if n == 0 {
		return nil, fmt.Errorf("the map has no stop but its goals: %w", learner.ErrNoGoal)
	}
	goal := 2 * n
	observations, seenIn := m.observations()
	return tabular.New(tabular.Spec{
		States:       tabular.Named(m.stateNames()...),
		Actions:      tabular.Named(m.task.Log.ActionNames...),
		Observations: tabular.Named(observations...),
		Discount:     discount,
		Start:        m.start,
		Transition: func(s, action int, next *tabular.Outcomes) float64 {
			to, reward := m.transition(s%n, action, optimism)
			next.Add(to, 1)
			return reward * unit
		},
		Observation: func(_, s int, o *tabular.Outcomes) { o.Add(seenIn[s], 1) },
		Terminal:    func(s int) bool { return s == goal },
	})
}

// At returns the table's states that are at a pose, and whether arriving there ends an episode.
func (m *MDP) At(p reckoning.Pose) (states []int, goal bool) {
	if s := int(m.stateOf[p]); s >= 0 {
		states = []int{s, len(m.states) + s}
	}
	return states, m.arrival[p].ends
}

func (m *MDP) transition(s, action int, optimism float64) (next int, reward float64) {
	blocked, goal := len(m.states)+s, 2*len(m.states)
	side, ok := m.way(m.states[s], action)
	switch to := m.Beyond(side); {
	case !ok:
	case to == noPose:
		if optimism > 0 {
			return goal, optimism * m.task.Reward.Best
		}
	case m.arrival[to].ends:
		return goal, m.arrival[to].reward
	case m.stateOf[to] >= 0:
		return int(m.stateOf[to]), m.arrival[to].reward
	}
	return blocked, m.task.Reward.Worst
}

// start is anywhere in the largest part of the map, or in another that has a goal.
// The rest are mostly small parts that copy them.
func (m *MDP) start(start *tabular.Outcomes) {
	frame := func(p pose) int32 { return m.Stops[p.Stop()].Frame }
	frames := map[int32]bool{frame(m.states[0]): true}
	for p, paid := range m.arrival {
		if paid.ends {
			frames[frame(pose(p))] = true
		}
	}
	poses := slices.DeleteFunc(slices.Clone(m.states), func(p pose) bool { return !frames[frame(p)] })
	for _, p := range poses {
		start.Add(int(m.stateOf[p]), 1/float64(len(poses)))
	}
}

// view is what perfect sensors read.
type view struct {
	open  [3]bool
	cells int32
}

func (m *MDP) describe(v view) string {
	readings := slices.Repeat([]float64{math.NaN()}, len(m.task.Log.Columns))
	readings[m.layout.Distance] = float64(v.cells) * m.layout.Unit
	for i, column := range m.layout.Ways {
		readings[column] = m.layout.reading(v.open[i])
	}
	return m.task.Log.Describe(readings)
}

// observations returns the names of the views, and which that is in each state.
func (m *MDP) observations() (names []string, seenIn []int) {
	names = []string{"goal"}
	numbers := map[view]int{}
	for s, p := range slices.Concat(m.states, m.states) {
		var v view
		if s < len(m.states) {
			v.cells = m.Side(p.Turned(reckoning.Back)).Cells
		}
		for i := range v.open {
			v.open[i] = m.IsOpen(p.Turned(reckoning.WayTurns[i]))
		}
		if _, ok := numbers[v]; !ok {
			numbers[v] = len(names)
			names = append(names, m.describe(v))
		}
		seenIn = append(seenIn, numbers[v])
	}
	return names, append(seenIn, 0)
}

// Observation implements [learner.TablePolicy].
func (n *navigator) Observation(step learner.Step) int {
	s := n.layout.step(step.Action, step.Seen.Values)
	if math.IsNaN(s.Cells) || slices.Contains(s.Ways[:], reckoning.Unread) {
		return tabular.Missing
	}
	v := view{cells: int32(math.Round(s.Cells))}
	for i, way := range s.Ways {
		v.open[i] = way == reckoning.Open
	}
	names, _ := n.observations()
	return slices.Index(names, n.describe(v))
}

// stateNames names each pose by its cell and its heading, as in x3-y0-north.
func (m *MDP) stateNames() (names []string) {
	stops := m.stopNames()
	for _, suffix := range [...]string{"", "-blocked"} {
		for _, p := range m.states {
			names = append(names, stops[p.Stop()]+[...]string{"-east", "-north", "-west", "-south"}[p.Heading()]+suffix)
		}
	}
	return append(names, "goal")
}

// stopNames counts cells from the south-west corner of each part of the map. East is the
// way that the robot faced after the first step of that part.
func (m *MDP) stopNames() (names []string) {
	type part struct{ number, west, south int32 }
	parts := map[int32]part{}
	for _, s := range m.Stops {
		p, ok := parts[s.Frame]
		if !ok {
			p = part{int32(len(parts) + 1), s.X, s.Y}
		}
		parts[s.Frame] = part{p.number, min(p.west, s.X), min(p.south, s.Y)}
	}
	uses := map[string]int{}
	for _, s := range m.Stops {
		p := parts[s.Frame]
		name := fmt.Sprintf("x%d-y%d", s.X-p.west, s.Y-p.south)
		if p.number > 1 {
			name = fmt.Sprintf("part%d-%s", p.number, name)
		}
		uses[name]++
		if uses[name] > 1 { // a slip has put two stops in one cell
			name = fmt.Sprintf("%s-stop%d", name, uses[name])
		}
		names = append(names, name)
	}
	return names
}
