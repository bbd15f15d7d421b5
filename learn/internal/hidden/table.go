package hidden

import (
	"fmt"
	"slices"

	"github.com/reckon/reckon/learn/internal/baumwelch"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/tabular"
)

// counts is a Baum-Welch model's, sorted into rows.
type counts struct {
	task      *learner.Task
	states    int
	outcomes  []baumwelch.Outcome
	moves     map[row][]baumwelch.Move
	emissions map[row][]baumwelch.Emission // all of a state's are under anyAction too
	// start is where episodes begin. With few of them it leans on where the robot spends its time.
	start []float64
}

type row struct{ state, action int }

const anyAction = -2

func newCounts(t *learner.Task, m *baumwelch.Model) *counts {
	c := &counts{
		task:      t,
		states:    int(m.States),
		outcomes:  m.Outcomes,
		moves:     map[row][]baumwelch.Move{},
		emissions: map[row][]baumwelch.Emission{},
		start:     startOf(m),
	}
	for _, x := range m.Moves {
		key := row{int(x.From), int(x.Action)}
		c.moves[key] = append(c.moves[key], x)
	}
	for _, e := range m.Emissions {
		for _, key := range [...]row{{int(e.State), int(e.Action)}, {int(e.State), anyAction}} {
			c.emissions[key] = append(c.emissions[key], e)
		}
	}
	return c
}

func startOf(m *baumwelch.Model) []float64 {
	const tiny = 1e-9 // keeps every state possible, and every sum above 0
	start := slices.Repeat([]float64{tiny}, int(m.States))
	moves := tiny
	for _, x := range m.Moves {
		moves += x.Count
	}
	for _, x := range m.Moves {
		if x.Action == baumwelch.Start {
			start[x.To] += x.Count
		} else {
			start[x.From] += occupancyEpisodes * x.Count / moves
		}
	}
	total := 0.0
	for _, weight := range start {
		total += weight
	}
	for s := range start {
		start[s] /= total
	}
	return start
}

// emit calls add with the chance of each symbol on reaching a state by an action.
// Where the log has no such case, those of any action serve, or else the first symbol.
func (c *counts) emit(state, action int, add func(symbol int, p float64)) {
	emissions := c.emissions[row{state, action}]
	if emissions == nil {
		emissions = c.emissions[row{state, anyAction}]
	}
	if emissions == nil {
		add(0, 1)
	}
	total := 0.0
	for _, e := range emissions {
		total += e.Count
	}
	for _, e := range emissions {
		add(int(e.Symbol), e.Count/total)
	}
}

// pooledMoves returns the moves by an action from a state. Where it scatters the robot,
// as a restart does, each move is seen too seldom to go by, so those of all actions
// that scatter it alike are pooled.
func (c *counts) pooledMoves(state, action int) []baumwelch.Move {
	own := c.moves[row{state, action}]
	if len(own) < scatteredMoves {
		return own
	}
	pooled := slices.Clip(own)
	for other := range c.task.Log.ActionNames {
		if moves := c.moves[row{state, other}]; other != action && len(moves) >= scatteredMoves && alike(own, moves) {
			pooled = append(pooled, moves...)
		}
	}
	return pooled
}

// alike is a G-test of whether two rows could be samples of one distribution.
func alike(a, b []baumwelch.Move) bool {
	type result struct{ outcome, to int32 }
	var cells [][2]float64
	var totals [2]float64
	index := map[result]int{}
	for i, moves := range [...][]baumwelch.Move{a, b} {
		for _, x := range moves {
			key := result{x.Outcome, x.To}
			if _, ok := index[key]; !ok {
				index[key] = len(cells)
				cells = append(cells, [2]float64{})
			}
			cells[index[key]][i] += x.Count
			totals[i] += x.Count
		}
	}
	nats := symbols.Entropy(totals[0], totals[0]+totals[1])
	for _, cell := range cells {
		nats -= symbols.Entropy(cell[0], cell[0]+cell[1])
	}
	return nats < poolingEvidence*float64(len(cells))
}

// table returns the POMDP, with the log's rewards divided by a unit. If any episode
// ends, there is a last state for that.
func (c *counts) table(unit float64) (*tabular.Model, error) {
	t := c.task
	observations := make([]string, max(1, len(t.Percepts)))
	for symbol, o := range t.Percepts {
		observations[symbol] = t.Log.Describe(o.Values)
	}
	states := c.stateNames(observations)
	end := c.states
	if t.Reward.Endings() > 0 {
		states = append(states, "end")
		observations = append(observations, "end")
	}
	return tabular.New(tabular.Spec{
		States:       tabular.Named(states...),
		Actions:      tabular.Named(t.Log.ActionNames...),
		Observations: tabular.Named(observations...),
		Discount:     t.Discount,
		Start: func(start *tabular.Outcomes) {
			for s, p := range c.start {
				start.Add(s, p)
			}
		},
		Transition: func(s, action int, next *tabular.Outcomes) float64 { return c.transition(s, action, next) / unit },
		Observation: func(action, s int, o *tabular.Outcomes) {
			if s == end {
				o.Add(len(observations)-1, 1)
			} else {
				c.emit(s, action, o.Add)
			}
		},
		Terminal: func(s int) bool { return s == end },
	})
}

// transition adds the next states, and returns the mean reward in the log's own units. An
// action that was never taken in a state changes nothing, and pays the log's worst reward.
func (c *counts) transition(s, action int, next *tabular.Outcomes) float64 {
	moves := c.pooledMoves(s, action)
	total := 0.0
	for _, x := range moves {
		total += x.Count
	}
	untaken := max(0, 1-total/takenCount)
	next.Add(s, untaken)
	reward := untaken * c.task.Reward.Worst * c.task.Reward.Unit
	for _, x := range moves {
		p := (1 - untaken) * x.Count / total
		outcome := c.outcomes[x.Outcome]
		reward += p * outcome.Reward
		if outcome.Ends {
			next.Add(c.states, p)
		} else {
			next.Add(int(x.To), p)
		}
	}
	return reward
}

// stateNames names each state by its number and by what it most often shows, as in s2-sees-wall.
func (c *counts) stateNames(observations []string) (names []string) {
	const longest = 60 // bytes of an observation's name that still help a reader
	for s := range c.states {
		chances := map[int]float64{}
		commonest := 0
		c.emit(s, anyAction, func(symbol int, p float64) {
			chances[symbol] += p
			if chances[symbol] > chances[commonest] {
				commonest = symbol
			}
		})
		name := fmt.Sprint("s", s)
		if seen := observations[commonest]; seen != "" && len(seen) <= longest && c.emissions[row{s, anyAction}] != nil {
			name += "-sees-" + seen
		}
		names = append(names, name)
	}
	return names
}
