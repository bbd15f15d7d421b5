package learner

import (
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Mask says which actions are possible after an observation.
type Mask struct {
	// Actions lists all of the log's.
	Actions []int
	// evidenceAgainst is the cases that speak against an action, and 0 if none does.
	evidenceAgainst func(o *symbols.Percept, action int) int32
	// ruled is whether the evidence comes from known rules, and not from counting.
	ruled bool
}

// convincingCases is how many cases for each action rule one out for an agent that is still learning.
const convincingCases = 5

// RuledMask returns the mask of a world whose rules give the evidence against an action.
func RuledMask(d *symbols.Data, evidenceAgainst func(o *symbols.Percept, action int) int32) *Mask {
	return &Mask{Actions: allActions(d), evidenceAgainst: evidenceAgainst, ruled: true}
}

// CountedMask returns the mask that a log shows. The evidence against an action is
// the most times that it was passed over in a context in which it was never taken. The
// contexts of an observation are its symbol, and the level of each of its readings.
func CountedMask(d *symbols.Data) *Mask {
	taken := symbols.NewCounts()
	var o symbols.Percept
	for step := 1; step < d.Len(); step++ {
		if action := d.Log.Actions[step]; action != steps.NoAction && !d.Log.Begins(step) {
			d.Encode(&o, d.Log.Reading(step-1))
			eachContext(&o, func(c symbols.Context) { taken.Add(c, int32(action)) })
		}
	}
	return &Mask{Actions: allActions(d), evidenceAgainst: func(o *symbols.Percept, action int) (cases int32) {
		eachContext(o, func(c symbols.Context) {
			if taken.Count(c, int32(action)) == 0 {
				cases = max(cases, taken.Total(c))
			}
		})
		return cases
	}}
}

func allActions(d *symbols.Data) (actions []int) {
	for action := range d.Log.ActionNames {
		actions = append(actions, action)
	}
	return actions
}

func eachContext(o *symbols.Percept, do func(symbols.Context)) {
	if o.Symbol != symbols.Missing {
		do(symbols.Context{symbols.Any, o.Symbol})
	}
	for column, level := range o.Levels {
		if level != symbols.Missing && len(o.Levels) > 1 {
			do(symbols.Context{int32(column), int32(level)})
		}
	}
}

// Possible returns the actions with the least evidence against them, of those offered or,
// if none are, of all. An agent that is learning has to try things, so it takes an offer
// at its word, and needs more than a few cases to rule an action out.
func (m *Mask) Possible(o *symbols.Percept, offered []int, learning bool) (open []int) {
	if len(offered) == 0 {
		offered = m.Actions
	} else if learning && !m.ruled {
		return offered
	}
	evidence := make([]int32, len(offered))
	for i, action := range offered {
		evidence[i] = m.evidenceAgainst(o, action)
	}
	least := slices.Min(evidence)
	for i, action := range offered {
		if evidence[i] == least || learning && int(evidence[i]) < convincingCases*len(m.Actions) {
			open = append(open, action)
		}
	}
	return open
}
