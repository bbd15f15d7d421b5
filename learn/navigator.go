package learn

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/learn/internal/reckoning"
	"github.com/reckon/reckon/solve"
)

// navigator acts on a map. It finds the robot there, and takes the action of QMDP.
// Where the robot leaves the map it maps anew, with the present episode's steps,
// which it forgets afterwards unless it keeps learning.
type navigator struct {
	model   *Model
	conduct Conduct
	customs *customs
	steps   []reckoning.Step
	pay     []paid
	*view
	saved *view // of the model's log alone

	uses    []use
	reached []bool
	// passed has the poses that were the likeliest at some step of this episode, and
	// pursued is the only one that it goes by for now, or -1.
	passed  map[int32]bool
	pursued int32
	// fresh is whether the next step begins a walk, and news whether a step since
	// the last mapping has shown something that the map lacks.
	fresh, news bool
	belief      reckon.Distribution[int]
}

// view is all that is derived from one mapping.
type view struct {
	*chart
	mapped  int // steps
	stops   int // before any was added
	tracker *reckoning.Tracker
	// These are nil until it has to plan. leads says which states lead to a gain.
	planner reckon.Planner[int, int]
	leads   []bool
}

func newNavigator(m *Model, c Conduct, customs *customs) *navigator {
	n := &navigator{model: m, conduct: c, customs: customs, passed: map[int32]bool{}}
	n.steps, n.pay = m.journey()
	n.fresh = !c.KeepLearning || len(n.steps) == 0 || n.steps[len(n.steps)-1].Goal
	n.remap()
	n.saved = n.view
	return n
}

// remap maps all steps so far, and finds the robot again by the latest.
func (n *navigator) remap() {
	const latest = 40
	c := newChart(n.model, n.customs.backs, n.steps, n.pay)
	n.adopt(&view{chart: c, mapped: len(n.steps), stops: len(c.Stops), tracker: c.NewTracker()})
	first := len(n.steps)
	for !n.fresh && first > max(0, len(n.steps)-latest) && (first == len(n.steps) || n.steps[first].Turn != reckoning.NoTurn) {
		first--
	}
	for _, s := range n.steps[first:] {
		n.tracker.Observe(s)
	}
}

func (n *navigator) adopt(v *view) {
	n.view, n.uses, n.reached, n.news = v, append(n.uses[:0], v.uses...), make([]bool, len(v.index)), false
	n.forget()
}

// forget drops what it knows of the way that it came.
func (n *navigator) forget() {
	clear(n.passed)
	n.pursued = -1
}

// revise maps anew if there is news, but seldom enough that the cost for each step is bounded.
// Mapping takes time in proportion to the steps, and to the square of the stops.
func (n *navigator) revise() {
	if n.news && n.conduct.Planner == nil && len(n.steps)-n.mapped > n.mapped/500+n.stops*n.stops/10_000 {
		n.remap()
	}
}

// extend adds a corridor to the chart, to go on with until the next mapping.
func (n *navigator) extend(side int32, s reckoning.Step, pay paid) {
	n.tracker.Extend(side, n.likeliest(), s)
	for len(n.index) < 4*len(n.Stops) {
		n.index, n.rewards, n.ends = append(n.index, -1), append(n.rewards, pay.reward), append(n.ends, pay.ends)
		n.uses, n.reached = append(n.uses, make([]use, 4)...), append(n.reached, false)
	}
}

// chance returns that of the robot's being in a pose.
func (n *navigator) chance(pose int32) float64 {
	for candidate, p := range n.tracker.Poses() {
		if candidate == pose {
			return p
		}
	}
	return 0
}

func (n *navigator) reset() {
	if !n.conduct.KeepLearning {
		n.steps, n.pay = n.steps[:n.saved.mapped], n.pay[:n.saved.mapped]
		n.adopt(n.saved)
	}
	n.tracker.Reset()
	n.forget()
	n.fresh = true
}

// likeliest returns the robot's pose, or -1 if it is not on the map. Of about
// equal ones it takes the one that it pursues, or else the first, since a scrap of
// map may copy the main part.
func (n *navigator) likeliest() int32 {
	most, total, pose := 0.0, 0.0, int32(-1)
	for _, p := range n.tracker.Poses() {
		most, total = max(most, p), total+p
	}
	for candidate, p := range n.tracker.Poses() {
		if total > 0.5 && p > most/3 && (pose < 0 || candidate == n.pursued || candidate < pose && pose != n.pursued) {
			pose = candidate
		}
	}
	return pose
}

func (n *navigator) observe(action int, o *percept, reward float64, goal bool) {
	s, from := n.model.parameters.Maze.step(int16(action), o.values), n.likeliest()
	// The saved view has to outlast the episode as it is.
	extends := (n.conduct.KeepLearning || n.view != n.saved) && s.Cells >= 0.5 && n.chance(from) > 0.9
	if n.tracker.Observe(s); from >= 0 && action != NoAction && !n.fresh {
		side, _ := n.way(from, action)
		if n.news = n.news || n.beyond(side) < 0; extends && n.beyond(side) < 0 {
			n.extend(side, s, paid{reward, goal})
		}
		n.uses[turn(from, side)].add(len(n.steps))
	}
	n.pursue(action)
	to := n.likeliest()
	n.news = n.news || to < 0 || goal && !n.ends[to] || n.conduct.KeepLearning && n.Stops[to/4].Doubtful()
	if n.fresh {
		s.Turn = reckoning.NoTurn
	}
	s.Goal = goal && n.model.payoff.goal == nil
	const longest = 100_000 // steps of an episode that will be forgotten
	if n.conduct.KeepLearning || len(n.steps) < n.saved.mapped+longest {
		n.steps, n.pay = append(n.steps, s), append(n.pay, paid{reward, goal})
	}
	if n.fresh = s.Goal; n.fresh {
		n.tracker.Reset()
		n.forget()
	}
}

// pursue breaks circles. Between two places that look alike and call for opposite
// ways, a robot can go back and forth for ever. So on coming round again it takes
// the likeliest for true, until what it sees speaks against that.
func (n *navigator) pursue(action int) {
	next := int32(-1)
	if n.pursued >= 0 && action != NoAction {
		side, _ := n.way(n.pursued, action)
		next = n.beyond(side)
	}
	top, most := int32(-1), 0.05
	for pose, p := range n.tracker.Poses() {
		if p > most {
			top, most = pose, p
		}
	}
	switch {
	case n.chance(next) > most/10:
		n.pursued = next
	case n.passed[top]:
		n.pursued = top
	default:
		n.pursued, n.passed[top] = -1, top >= 0
	}
}

// plan solves the chart as an MDP. It hardly discounts: a goal that may be near
// would otherwise count for more than one that surely is far. If the chart has
// nothing to solve, no state leads anywhere.
func (n *navigator) plan(ctx context.Context) {
	discount, hope := max(n.model.payoff.discount, 1-1/float64(2*len(n.poses)+20)), 0.0
	if n.conduct.KeepLearning {
		hope = discount * discount // a way not yet taken is thought to be two steps short of a goal
	}
	n.leads = make([]bool, len(n.poses))
	table, err := n.table(discount, hope)
	if err != nil {
		return
	}
	mdp, err := solve.QMDP(ctx, table, solve.Options{Threads: 1, Precision: 1e-9 / (1 - discount)})
	if err != nil {
		return
	}
	if n.planner = n.conduct.Planner; n.planner == nil {
		n.planner = mdp.Policy.Planner()
	}
	for s := range n.leads {
		n.leads[s] = mdp.Values[s] > n.model.payoff.usual/(1-discount)+1e-4*(n.model.payoff.best-n.model.payoff.worst)
	}
}

func (n *navigator) choose(ctx context.Context, open []int, r *reckon.Rand) (int, float64) {
	if n.revise(); n.leads == nil {
		n.plan(ctx)
	}
	b := reckon.Distribution[int]{States: n.belief.States[:0], Weights: n.belief.Weights[:0]}
	for pose, p := range n.tracker.Poses() {
		if s := n.index[pose]; s >= 0 && n.leads[s] {
			b.States, b.Weights, b.Total = append(b.States, int(s)), append(b.Weights, p), b.Total+p
		}
	}
	if n.belief = b; b.Total < 0.15 {
		return NoAction, 0
	}
	if n.pursued >= 0 && n.conduct.Planner == nil {
		if i := slices.Index(b.States, int(n.index[n.pursued])); i >= 0 {
			b = reckon.Distribution[int]{States: b.States[i : i+1], Weights: b.Weights[i : i+1], Total: b.Weights[i]}
		}
	}
	return decide(ctx, n.planner, b, open, r)
}

// decide asks a planner for an action and its value.
func decide(ctx context.Context, p reckon.Planner[int, int], b reckon.Distribution[int], open []int, r *reckon.Rand) (action int, value float64) {
	choice := p.Plan(ctx, reckon.Decision[int, int]{Belief: b, Open: open, Rand: *r})
	for _, v := range choice.Values {
		if v.Action == choice.Action {
			value = v.Value
		}
	}
	return choice.Action, value
}
