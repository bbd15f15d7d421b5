package learn

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/learn/internal/baumwelch"
	"github.com/reckon/reckon/learn/internal/cluster"
	"github.com/reckon/reckon/tabular"
)

// Tabular returns the learned world as a POMDP, for any solver or planner. Its
// actions are the log's. Its states are a map's stops and headings or, without a
// map, the hidden states that best explain the log. It returns [ErrNoGoal] if the
// log shows no way to act to be better than another.
func (m *Model) Tabular(ctx context.Context) (*tabular.Model, error) {
	if !m.payoff.varies {
		return nil, ErrNoGoal
	}
	if m.mapped() {
		steps, pay := m.journey()
		return newChart(m, m.parameters.Maze.backs(m.Log()), steps, pay).table(m.payoff.discount, 0)
	}
	return m.hiddenStates(ctx, 1).table()
}

// findStates learns the hidden states behind the log's observations and rewards.
func (m *Model) findStates(ctx context.Context, effort float64) *baumwelch.Model {
	const mostExact = 24 // different rewards
	log, pay := m.Log(), m.payoff
	cuts := slices.Compact(slices.Sorted(slices.Values(pay.rewards)))[1:]
	if len(cuts) >= mostExact {
		cuts = cluster.Find(pay.rewards)
	}
	var outcomes []baumwelch.Outcome
	for _, reward := range cluster.Means(pay.rewards, cuts) {
		outcomes = append(outcomes, baumwelch.Outcome{Reward: reward}, baumwelch.Outcome{Reward: reward, Ends: true})
	}
	var steps []baumwelch.Step
	for step, action := range log.Actions {
		s := baumwelch.Step{Action: baumwelch.Start, Symbol: m.data.symbols[step]}
		if action != NoAction {
			if log.Begins(step) {
				steps = append(steps, baumwelch.Step{Action: baumwelch.Start, Symbol: missing})
			}
			if s.Action, s.Outcome = int32(action), int32(2*cluster.Level(cuts, pay.rewards[step])); pay.ends[step] {
				s.Outcome++
			}
		}
		steps = append(steps, s)
	}
	states := baumwelch.Find(ctx, steps, effort, reckon.NewRand(m.config.Seed))
	states.Outcomes = outcomes
	return states
}

// hidden is the counts of the hidden states, sorted for making rows.
type hidden struct {
	model *Model
	*baumwelch.Model
	moves     map[[2]int][]baumwelch.Move     // by state and action
	emissions map[[2]int][]baumwelch.Emission // likewise, and all of a state's under anyAction
	// start is where episodes begin. With few of them it leans on where the robot spends its time.
	start []float64
}

const anyAction = -2

func (m *Model) hiddenStates(ctx context.Context, effort float64) *hidden {
	h := &hidden{model: m, Model: m.parameters.States, moves: map[[2]int][]baumwelch.Move{}, emissions: map[[2]int][]baumwelch.Emission{}}
	if h.Model == nil {
		h.Model = m.findStates(ctx, effort)
	}
	const lean = 20 // episodes' worth
	h.start = slices.Repeat([]float64{1e-9}, int(h.States))
	total := 1e-9
	for _, x := range h.Moves {
		total += x.Count
	}
	for _, x := range h.Moves {
		key := [2]int{int(x.From), int(x.Action)}
		if h.moves[key] = append(h.moves[key], x); x.Action == baumwelch.Start {
			h.start[x.To] += x.Count
		} else {
			h.start[x.From] += lean * x.Count / total
		}
	}
	normalise(h.start)
	for _, e := range h.Emissions {
		for _, key := range [...][2]int{{int(e.State), int(e.Action)}, {int(e.State), anyAction}} {
			h.emissions[key] = append(h.emissions[key], e)
		}
	}
	return h
}

// normalise scales weights to sum to 1, unless they sum to 0.
func normalise(weights []float64) {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	for i := 0; i < len(weights) && total > 0; i++ {
		weights[i] /= total
	}
}

// emit calls add with the chance of each symbol on reaching a state by an action.
// Where the log has no such case, those of any action serve, or else all are alike.
func (h *hidden) emit(state, action int, add func(symbol int, p float64)) {
	row, total := h.emissions[[2]int{state, action}], 0.0
	if row == nil {
		row = h.emissions[[2]int{state, anyAction}]
	}
	for _, e := range row {
		total += e.Count
	}
	for _, e := range row {
		add(int(e.Symbol), e.Count/total)
	}
	if row == nil {
		add(0, 1)
	}
}

// row returns the moves by an action from a state. Where it scatters the robot, as
// a restart does, each move is seen too seldom to go by, so those of all actions
// that scatter it alike are pooled.
func (h *hidden) row(state, action int) []baumwelch.Move {
	const scattered = 4 // different moves
	own := h.moves[[2]int{state, action}]
	pooled := slices.Clip(own)
	for other := 0; other < len(h.model.Log().ActionNames) && len(own) >= scattered; other++ {
		if row := h.moves[[2]int{state, other}]; other != action && len(row) >= scattered && alike(own, row) {
			pooled = append(pooled, row...)
		}
	}
	return pooled
}

// alike is a G-test of whether two rows could be samples of one distribution.
func alike(a, b []baumwelch.Move) bool {
	var cells [][2]float64
	var totals [2]float64
	index := map[[2]int32]int{}
	for i, row := range [...][]baumwelch.Move{a, b} {
		for _, x := range row {
			key := [2]int32{x.Outcome, x.To}
			if _, ok := index[key]; !ok {
				index[key], cells = len(cells), append(cells, [2]float64{})
			}
			cells[index[key]][i] += x.Count
			totals[i] += x.Count
		}
	}
	nats := -entropy(totals[0], totals[0]+totals[1])
	for _, c := range cells {
		nats += entropy(c[0], c[0]+c[1])
	}
	return -nats < 1.5*float64(len(cells))
}

// entropy returns the nats that it takes to say which items of a whole are in a part.
func entropy(part, whole float64) float64 {
	xlogx := func(x float64) float64 { return x * math.Log(max(x, 1e-300)) }
	return xlogx(whole) - xlogx(part) - xlogx(whole-part)
}

// table has a last state for the end of an episode, if any ends. An action that
// was never taken in a state changes nothing, and pays the log's worst reward.
func (h *hidden) table() (*tabular.Model, error) {
	log, pay, end := h.model.Log(), h.model.payoff, int(h.States)
	states, observations := end, make([]string, max(1, h.model.Observations()))
	for symbol, o := range h.model.data.percepts {
		observations[symbol] = log.Describe(o.values)
	}
	if slices.Contains(pay.ends, true) {
		states, observations = end+1, append(observations, "end")
	}
	return tabular.New(tabular.Spec{
		States: tabular.Counted("s", states), Actions: tabular.Named(log.ActionNames...), Observations: tabular.Named(observations...),
		Discount: pay.discount,
		Start: func(start *tabular.Outcomes) {
			for s, p := range h.start {
				start.Add(s, p)
			}
		},
		Transition: func(s, action int, next *tabular.Outcomes) float64 {
			row, total := h.row(s, action), 0.0
			for _, x := range row {
				total += x.Count
			}
			unknown := max(0, 1-total/0.9)
			next.Add(s, unknown)
			reward := unknown * pay.worst
			for _, x := range row {
				p, outcome := (1-unknown)*x.Count/total, h.Outcomes[x.Outcome]
				if reward += p * outcome.Reward; outcome.Ends {
					next.Add(end, p)
				} else {
					next.Add(int(x.To), p)
				}
			}
			return reward
		},
		Observation: func(action, s int, o *tabular.Outcomes) {
			if s == end {
				o.Add(len(observations)-1, 1)
			} else {
				h.emit(s, action, o.Add)
			}
		},
		Terminal: func(s int) bool { return s == end },
	})
}
