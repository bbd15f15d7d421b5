package baumwelch

import (
	"errors"
	"slices"

	"github.com/reckon/reckon/learn/internal/wire"
)

// ToWire returns the model as a file has it.
func (m *Model) ToWire() *wire.States {
	return &wire.States{
		States:    m.States,
		Moves:     wire.Each(m.Moves, func(x Move) wire.Move { return wire.Move(x) }),
		Emissions: wire.Each(m.Emissions, func(e Emission) wire.Emission { return wire.Emission(e) }),
		Outcomes:  wire.Each(m.Outcomes, func(o Outcome) wire.Outcome { return wire.Outcome(o) }),
	}
}

// FromWire checks and restores the model of a log with so many actions and symbols.
func FromWire(stored *wire.States, actions, symbols int) (*Model, error) {
	m := &Model{
		States:    stored.States,
		Moves:     wire.Each(stored.Moves, func(x wire.Move) Move { return Move(x) }),
		Emissions: wire.Each(stored.Emissions, func(e wire.Emission) Emission { return Emission(e) }),
		Outcomes:  wire.Each(stored.Outcomes, func(o wire.Outcome) Outcome { return Outcome(o) }),
	}
	within := func(i int32, n int) bool { return i >= 0 && int(i) < n }
	sound := func(state, action int32, count float64) bool {
		return within(state, int(m.States)) && (action == Start || within(action, actions)) && count > 0 && count < 1e12
	}
	badMove := func(x Move) bool {
		return !sound(x.From, x.Action, x.Count) || !within(x.To, int(m.States)) || !within(x.Outcome, len(m.Outcomes))
	}
	badEmission := func(e Emission) bool { return !sound(e.State, e.Action, e.Count) || !within(e.Symbol, symbols) }
	if m.States < 1 || m.States > MaxStates ||
		slices.ContainsFunc(m.Moves, badMove) || slices.ContainsFunc(m.Emissions, badEmission) {
		return nil, errors.New("the hidden states are not valid")
	}
	return m, nil
}
