package reckoning

import (
	"errors"

	"github.com/reckon/reckon/learn/internal/wire"
)

// ToWire returns the map as a file has it.
func (m *Map) ToWire() *wire.Map {
	stops := wire.Each(m.Stops, func(s Stop) wire.Stop {
		stop := wire.Stop{Frame: s.Frame, X: s.X, Y: s.Y}
		for direction, side := range s.Sides {
			stop.Sides[direction] = wire.Side(side)
		}
		return stop
	})
	return &wire.Map{Stops: stops, Variance: m.Variance, Errors: m.Errors, Blocked: m.Blocked, Backed: m.Backed}
}

// FromWire checks and restores a map.
func FromWire(stored *wire.Map) (*Map, error) {
	stops := wire.Each(stored.Stops, func(s wire.Stop) Stop {
		stop := Stop{Frame: s.Frame, X: s.X, Y: s.Y}
		for direction, side := range s.Sides {
			stop.Sides[direction] = Side(side)
		}
		return stop
	})
	m := &Map{Stops: stops, Variance: stored.Variance, Errors: stored.Errors, Blocked: stored.Blocked, Backed: stored.Backed}
	if !m.valid() {
		return nil, errors.New("the map is not valid")
	}
	m.index()
	return m, nil
}

func (m *Map) valid() bool {
	for _, stop := range m.Stops {
		for _, side := range stop.Sides {
			if stop.Frame <= 0 || !side.valid(len(m.Stops)) {
				return false
			}
		}
	}
	return m.Variance > 0 && m.Variance < 1e6 && m.Errors > 0 && m.Errors < 0.5 &&
		m.Blocked > 0 && m.Blocked <= 1 && m.Backed > 0 && m.Backed <= 1
}

func (s Side) valid(stops int) bool {
	return s.To >= -1 && int(s.To) < stops && (s.To < 0 || s.Cells > 0) && s.Cells <= longestRun+1 &&
		s.Open >= -surest && s.Open <= surest && s.Doubt >= 0 && s.Doubt <= 0.5
}
