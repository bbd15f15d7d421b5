package learn

import (
	"fmt"
	"slices"

	"github.com/reckon/reckon/internal/steps"
)

// hasLog reports whether the agent knows enough actions and columns to learn.
func (a *Agent) hasLog() bool { return len(a.log.Columns) > 0 && len(a.log.ActionNames) > 0 }

// snapshot returns the agent's log, in a form that later steps do not change.
func (a *Agent) snapshot() *Log { return a.log.Slice(0, a.log.Len()) }

// record adds a step to a log that has room for its readings, and takes that for its own.
func (a *Agent) record(log *Log, action string, readings []float64, reward float64) error {
	for i, x := range readings {
		if c := &log.Columns[i]; c.Kind == steps.Text && x >= float64(len(c.Labels)) {
			return fmt.Errorf("the column %s has more than %d labels", c.Name, steps.MaxLabels)
		}
	}
	if !log.Holds(log.Len() + 1) {
		return fmt.Errorf("%w; go on without learning", steps.ErrFull)
	}
	if err := a.admit(action); err != nil {
		return err
	}
	a.adopt(log)
	if a.moves == 0 && log.Len() > 0 {
		log.Episodes = append(log.Episodes, log.Len())
	}
	if log.Rewards == nil && reward != 0 {
		log.Rewards = make([]float64, log.Len(), log.Len()+1)
	}
	if log.Rewards != nil {
		log.Rewards = append(log.Rewards, reward)
	}
	log.Actions = append(log.Actions, int16(log.FindAction(action)))
	log.Readings = append(log.Readings, readings...)
	return nil
}

// adopt replaces the agent's log with one that may have more labels and columns.
func (a *Agent) adopt(log *Log) {
	if len(log.Columns) > len(a.log.Columns) {
		a.controller = nil
		a.tracker = nil
		for i := range a.recent {
			a.recent[i].Readings = log.Reading(log.Len() - len(a.recent) + i)
		}
	}
	log.ActionNames = a.log.ActionNames
	a.log = log
	a.model = nil
}

// admit adds the actions that are new to the log.
func (a *Agent) admit(actions ...string) error {
	names := a.log.ActionNames
	for _, name := range actions {
		if a.log.FindAction(name) != steps.NoAction {
			continue
		}
		name = a.log.ActionName(name)
		if name != "" && Find(names, name) < 0 {
			names = append(slices.Clip(names), name)
		}
	}
	if len(names) > steps.MaxActions {
		return fmt.Errorf("there are more than %d different actions", steps.MaxActions)
	}
	if len(names) > len(a.log.ActionNames) {
		a.log.ActionNames = names
		a.model = nil
		a.controller = nil
	}
	return nil
}
