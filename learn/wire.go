package learn

import (
	"github.com/reckon/reckon/learn/internal/wire"
	"github.com/reckon/reckon/learn/steps"
)

// These functions convert a log and its settings to and from their forms in a file.

func logToWire(l *Log) *wire.Log {
	return &wire.Log{
		Columns: wire.Each(l.Columns, func(c Column) wire.Column {
			return wire.Column{Name: c.Name, Kind: uint8(c.Kind), Labels: c.Labels}
		}),
		ActionNames: l.ActionNames,
		Actions:     l.Actions,
		Readings:    l.Readings,
		Rewards:     l.Rewards,
		Episodes:    l.Episodes,
		Layout:      wire.Layout(l.Layout),
	}
}

func logFromWire(l *wire.Log) *Log {
	return &Log{
		Columns: wire.Each(l.Columns, func(c wire.Column) Column {
			return Column{Name: c.Name, Kind: steps.Kind(c.Kind), Labels: c.Labels}
		}),
		ActionNames: l.ActionNames,
		Actions:     l.Actions,
		Readings:    l.Readings,
		Rewards:     l.Rewards,
		Episodes:    l.Episodes,
		Layout:      Layout(l.Layout),
	}
}

func configToWire(c Config) wire.Config {
	stored := wire.Config{
		Learner: c.Learner, K: c.K, NoGeometry: c.NoGeometry, Bins: c.Bins, Goal: c.Goal, Discount: c.Discount, Seed: c.Seed,
		Tolerance: map[string]wire.Tolerance{},
	}
	for column, t := range c.Tolerance {
		stored.Tolerance[column] = wire.Tolerance(t)
	}
	return stored
}

func configFromWire(stored wire.Config) Config {
	c := Config{
		Learner: stored.Learner, K: stored.K, NoGeometry: stored.NoGeometry, Bins: stored.Bins, Goal: stored.Goal,
		Discount: stored.Discount, Seed: stored.Seed, Tolerance: map[string]Tolerance{},
	}
	for column, t := range stored.Tolerance {
		c.Tolerance[column] = Tolerance(t)
	}
	return c
}

func scaleToWire(s Quantizer) wire.Scale {
	return wire.Scale{Cuts: s.Cuts, Values: s.Values, Tolerance: wire.Tolerance(s.Tolerance)}
}

func scaleFromWire(s wire.Scale) Quantizer {
	return Quantizer{Cuts: s.Cuts, Values: s.Values, Tolerance: Tolerance(s.Tolerance)}
}
