// Package reward finds what there is to plan for in a log: what each step paid, and
// whether it ended its episode, as opposed to the log's being cut there.
package reward

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Model has the rewards of a log. They are in units of the largest, so that
// nothing which learns or acts on them can depend on their scale.
type Model struct {
	// Rewards and Ends have an element for each step.
	Rewards []float64
	Ends    []bool
	// Unit is a reward of 1, in the log's own units.
	Unit               float64
	Worst, Usual, Best float64
	// Varies is whether any way to act is better than another.
	Varies bool
	// goal, unless nil, has the levels that replace the log's rewards.
	goal *symbols.Percept
}

// None returns the model of so many steps that pay nothing.
func None(steps int) *Model {
	return &Model{Rewards: make([]float64, steps), Ends: make([]bool, steps), Unit: 1}
}

// FromLog returns the model of a log's own rewards. If gainsEnd is set, and the log
// shows no other sign of what ends an episode, then a [Model.Gain] does.
func FromLog(d *symbols.Data, gainsEnd bool) *Model {
	m := None(d.Len())
	if d.Log.Rewards == nil {
		return m
	}
	largest := 0.0
	for step, r := range d.Log.Rewards {
		if !math.IsNaN(r) {
			m.Rewards[step] = max(-steps.MaxReading, min(r, steps.MaxReading))
			largest = max(largest, math.Abs(m.Rewards[step]))
		}
	}
	if largest > 0 {
		m.Unit = largest
	}
	for step := range m.Rewards {
		m.Rewards[step] /= m.Unit
	}
	m.findEnds(d)
	m.summarise(d.Log)
	if gainsEnd && m.Endings() == 0 {
		for step, r := range m.Rewards {
			m.Ends[step] = m.Gain(r)
		}
	}
	return m
}

// findEnds takes a step to end its episode if most steps with its reward, or with its
// action, observation and reward, are the last of theirs.
func (m *Model) findEnds(d *symbols.Data) {
	log := d.Log
	if len(log.Episodes) == 0 {
		return
	}
	type kind struct {
		reward         float64
		action, symbol int32
	}
	// Where actions follow their rows' readings, no episode's last step has any. That
	// says nothing of why it ended, so steps are then alike by the readings before them.
	lag := 0
	if log.Layout.ActionAfter {
		lag = 1
	}
	byReward := func(step int) kind { return kind{m.Rewards[step], steps.NoAction, symbols.Missing} }
	byAll := func(step int) kind {
		return kind{m.Rewards[step], int32(log.Actions[step]), d.Symbols[max(step-lag, 0)]}
	}
	lead := map[kind]int{} // of the steps that are last over those that are not
	for step := range log.Len() - 1 {
		vote := -1
		if log.Begins(step + 1) {
			vote = 1
		}
		lead[byReward(step)] += vote
		lead[byAll(step)] += vote
	}
	for step := range m.Ends {
		if log.Actions[step] != steps.NoAction && (step+1 == log.Len() || log.Begins(step+1)) {
			// A rare observation may come last by chance, so it needs a lead of two.
			m.Ends[step] = lead[byReward(step)] > 0 || lead[byAll(step)] > 1
		}
	}
}

func (m *Model) summarise(log *steps.Log) {
	var sorted []float64
	for step, r := range m.Rewards {
		if log.Actions[step] != steps.NoAction {
			sorted = append(sorted, r)
		}
	}
	slices.Sort(sorted)
	if n := len(sorted); n > 0 {
		m.Worst = sorted[0]
		m.Usual = sorted[(n-1)/2]
		m.Best = sorted[n-1]
	}
	m.Varies = m.Worst < m.Best || m.Best != 0 && m.Endings() > 0
}

// Slice returns the model with only the steps from one up to another.
func (m Model) Slice(from, to int) *Model {
	m.Rewards = m.Rewards[from:to]
	m.Ends = m.Ends[from:to]
	return &m
}

// Endings returns how many steps end an episode.
func (m *Model) Endings() (n int) {
	for _, ends := range m.Ends {
		if ends {
			n++
		}
	}
	return n
}

// Gain reports whether a reward is one to seek out.
func (m *Model) Gain(reward float64) bool { return reward > max(0, m.Usual) }

// Of returns what a new step pays, given what it paid in the log's own units, and
// whether it looks like reaching a goal.
func (m *Model) Of(o *symbols.Percept, paid float64) (reward float64, goal bool) {
	switch {
	case m.goal == nil:
		return paid / m.Unit, m.Gain(paid / m.Unit)
	case m.goal.Agrees(o):
		return 1, true
	}
	return 0, false
}
