package learn

import (
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/wire"
)

// These functions convert a log and its settings to and from their forms in a file.

func logToWire(l *Log) *wire.Log {
	return &wire.Log{
		Columns: wire.Each(l.Columns, func(c steps.Column) wire.Column {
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
		Columns: wire.Each(l.Columns, func(c wire.Column) steps.Column {
			return steps.Column{Name: c.Name, Kind: steps.Kind(c.Kind), Labels: c.Labels}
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
		if steps.Kind(c.Kind) == steps.Text {
			l.Labelled = append(l.Labelled, c.Name)
		}
	}
	return l
}

func configToWire(c Config) wire.Config {
	return wire.Config{
		Learner: c.Learner, K: c.K, NoGeometry: c.NoGeometry, Bins: c.Bins, Goal: c.Goal, Discount: c.Discount, Seed: c.Seed,
		Tolerance: convertValues(c.Tolerance, func(t Tolerance) wire.Tolerance { return wire.Tolerance(t) }),
	}
}

func configFromWire(c wire.Config) Config {
	return Config{
		Learner: c.Learner, K: c.K, NoGeometry: c.NoGeometry, Bins: c.Bins, Goal: c.Goal, Discount: c.Discount, Seed: c.Seed,
		Tolerance: convertValues(c.Tolerance, func(t wire.Tolerance) Tolerance { return Tolerance(t) }),
	}
}
