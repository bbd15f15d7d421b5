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
		Layout:      layoutToWire(l.Layout),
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
		Layout:      layoutFromWire(l),
	}
}

func layoutToWire(l Layout) wire.Layout {
	return wire.Layout{
		Names: l.Names, Action: l.Action, Reward: l.Reward, Episode: l.Episode, Columns: l.Columns,
		ActionAfter: l.ActionAfter, Header: l.Header,
		ActionBins: wire.Each(l.ActionBins, func(b steps.Bins) wire.Bins { return wire.Bins(b) }),
	}
}

func layoutFromWire(log *wire.Log) Layout {
	stored := log.Layout
	l := Layout{
		Names: stored.Names, Action: stored.Action, Reward: stored.Reward, Episode: stored.Episode, Columns: stored.Columns,
		ActionAfter: stored.ActionAfter, Header: stored.Header,
		ActionBins: wire.Each(stored.ActionBins, func(b wire.Bins) steps.Bins { return steps.Bins(b) }),
	}
	for _, c := range log.Columns {
		if steps.Kind(c.Kind) == Text {
			l.Labelled = append(l.Labelled, c.Name)
		}
	}
	return l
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
