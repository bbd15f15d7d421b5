package control

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// countExplorer explores without a map. Thrun's robots know their state. This one takes
// the last two steps for that, and breaks ties by the last step alone.
type countExplorer struct {
	options learner.Options
	visits  map[symbols.Event]learner.Visits
	history symbols.Context // the last symbol, its action, and the symbol and action before
	now     int
}

func newCountExplorer(d *symbols.Data, o learner.Options) *countExplorer {
	e := &countExplorer{options: o, visits: map[symbols.Event]learner.Visits{}}
	if !o.KeepLearning {
		return e
	}
	for step := max(0, d.Len()-explorerSteps); step < d.Len(); step++ {
		if d.Log.Begins(step) {
			e.reset()
		}
		e.observe(int(d.Log.Actions[step]), d.Symbols[step])
	}
	return e
}

func (e *countExplorer) reset() {
	e.history = symbols.Context{symbols.Missing, steps.NoAction, symbols.Missing, steps.NoAction}
	if !e.options.KeepLearning {
		clear(e.visits)
		e.now = 0
	}
}

func (e *countExplorer) afterTwoSteps(action int) symbols.Event {
	return symbols.Event{Context: e.history, Outcome: int32(action)}
}

func (e *countExplorer) afterOneStep(action int) symbols.Event {
	return symbols.Event{Context: symbols.Context{e.history[0], e.history[1], symbols.Any}, Outcome: int32(action)}
}

func (e *countExplorer) observe(action int, symbol int32) {
	for _, event := range [...]symbols.Event{e.afterTwoSteps(action), e.afterOneStep(action)} {
		v := e.visits[event]
		v.Add(e.now)
		e.visits[event] = v
	}
	e.history = symbols.Context{symbol, int32(action), e.history[0], e.history[1]}
	e.now++
}

// shouldExplore reports whether a learner should explore now. The chance falls as its
// last step becomes familiar, so that rare situations are explored too.
func (e *countExplorer) shouldExplore(open []int, r *reckon.Rand) bool {
	visits := 1
	for _, action := range open {
		visits += int(e.visits[e.afterOneStep(action)].Count)
	}
	return r.IntN(visits) < firstTries*len(open)
}

// choose draws among the actions with the greatest bonus. To take the very best would
// repeat one cycle, and so pair each action with the same few histories.
func (e *countExplorer) choose(open []int, r *reckon.Rand) int {
	logBonus := func(event symbols.Event) float64 { return math.Log(e.visits[event].Bonus(e.options.Explore, e.now)) }
	action, _ := learner.Argmax(open, r, func(action int) float64 {
		return logBonus(e.afterTwoSteps(action)) + logBonus(e.afterOneStep(action)) + r.Float64()/2
	})
	return action
}
