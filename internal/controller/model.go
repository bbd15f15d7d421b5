package controller

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// This file ties a controller to its model.

// Fingerprint returns what tells a model from others: a table's own or, of a simulator,
// its discount and weighted sums of the rewards and readings of a seeded random walk.
func Fingerprint[S, A, O any](m reckon.Model[S, A, O]) (f []float64) {
	if table, ok := any(m).(*tabular.Model); ok {
		for _, part := range table.Tables().Fingerprint() {
			f = append(f, float64(part))
		}
		return f
	}
	const steps = 2048
	var rewards, readings float64
	weights := reckon.NewRand(0)
	Walk(m, steps, func(_ S, o O, reward float64) {
		rewards += reward * weights.Float64()
		for _, x := range Numbers(nil, o) {
			if !math.IsNaN(x) {
				readings += math.Atan(x) * weights.Float64()
			}
		}
	})
	return []float64{m.Discount(), rewards, readings}
}

// Walk takes random actions, the same each time, and shows what follows from each.
// Files store fingerprints, so its draws must never change.
func Walk[S, A, O any](m reckon.Model[S, A, O], steps int, see func(next S, o O, reward float64)) {
	const episodeSteps = 64
	model := sim.New(m, nil)
	r := reckon.NewRand(0)
	var s S
	done := true
	for step := 0; step < steps && reckon.Err(m) == nil; step++ {
		if done || step%episodeSteps == 0 {
			s = m.Initial(&r)
		}
		next, o, reward, ended := m.Step(s, model.RandomAction(s, &r), &r)
		see(next, o, reward)
		s, done = next, ended
	}
}

// CheckModel refuses a controller that was made for another model.
func CheckModel[S, A, O any](c *Controller, m reckon.Model[S, A, O]) error {
	differs := ""
	if table, ok := any(m).(*tabular.Model); ok {
		differs = c.tableDiffers(table)
	} else if !slices.EqualFunc(c.Fingerprint, Fingerprint(m), nearlyEqual) {
		differs = "behaviour"
	}
	if err := reckon.Err(m); err != nil || differs == "" {
		return err
	}
	return fmt.Errorf("this controller is for another model, %q, which differs in its %s; solve this one for its own",
		c.World, differs)
}

// nearlyEqual allows for another processor's rounding.
func nearlyEqual(x, y float64) bool { return math.Abs(x-y) <= 1e-6*math.Abs(x) }

func (c *Controller) tableDiffers(m *tabular.Model) string {
	var f sparse.Fingerprint
	_, actions, observations := m.Sets()
	visible, _ := m.Visible()
	r := &c.Readings
	switch {
	case len(c.Fingerprint) != len(f) || len(c.Actions) != actions.Len:
		return "actions"
	case r.Visible != 0 && r.Visible != visible.Len, len(r.Names) != max(1, r.Visible)*observations.Len:
		return "observations"
	}
	for i, part := range c.Fingerprint {
		f[i] = float32(part)
	}
	return m.Tables().Differs(f, true)
}

// Describe returns an action as a controller stores it.
func Describe[A any](a A, listed bool) (Action, error) {
	action := Action{Name: Name(a)}
	_, isForeign := any(a).(fingerprint.Keyer)
	if !listed || reflect.ValueOf(a).Kind() == reflect.Struct && !isForeign {
		action.Numbers = Numbers(nil, a)
	}
	if listed {
		return action, nil
	}
	var back A
	var err error
	action.Value, err = json.Marshal(a)
	if err != nil || json.Unmarshal(action.Value, &back) != nil || Name(back) != action.Name {
		return action, fmt.Errorf("a controller stores the action %s as JSON, which does not give it back: "+
			"list the model's actions, or export their fields", action.Name)
	}
	return action, nil
}

// ActionsOf returns a controller's actions as the model takes them.
func ActionsOf[S, A, O any](c *Controller, m reckon.Model[S, A, O]) ([]A, error) {
	listed := sim.New(m, nil).Actions
	actions := make([]A, len(c.Actions))
	for i, a := range c.Actions {
		switch {
		case a.Value != nil && i >= len(listed):
			if err := json.Unmarshal(a.Value, &actions[i]); err != nil {
				return nil, fmt.Errorf("the controller's action %d is none of this model's: %w", i, err)
			}
		case i < len(listed):
			actions[i] = listed[i]
		default:
			return nil, errors.New("the controller has more actions than this model")
		}
	}
	return actions, nil
}

// NewClassifier returns, for one thread, the function that numbers a model's readings.
func NewClassifier[S, A, O any](r *Readings, m reckon.Model[S, A, O]) func(O) int {
	if table, ok := any(m).(*tabular.Model); ok {
		return any(func(seen int) int { return r.ofTable(table, seen) }).(func(O) int)
	}
	if r.Continuous() {
		var numbers []float64
		return func(o O) int {
			numbers = Numbers(numbers[:0], o)
			return r.Classify(numbers)
		}
	}
	key := fingerprint.For[O]()
	known := map[uint64]int{}
	return func(o O) int {
		reading, found := known[key(o)]
		if !found {
			reading = slices.Index(r.Names, Name(o))
			if reading != Unknown {
				known[key(o)] = reading
			}
		}
		return reading
	}
}

// ofTable numbers what a table's agent has seen. Before the first move, that is the
// visible part alone.
func (r *Readings) ofTable(m *tabular.Model, seen int) int {
	x, o := m.Split(seen)
	switch {
	case r.Visible == 0:
		return o
	case x == tabular.Missing:
		return Unknown
	}
	return x*m.Tables().Observations + max(o, 0)
}
