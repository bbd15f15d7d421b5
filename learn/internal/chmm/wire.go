package chmm

import (
	"errors"
	"iter"
	"slices"

	"github.com/reckon/reckon/learn/internal/wire"
)

// rows yields each row of the counts, without its padding.
func (m *Model) rows() iter.Seq[[]float32] {
	return func(yield func([]float32) bool) {
		for block := range int32(len(m.Links)) {
			_, columns, stride := m.shape(block)
			for row := range slices.Chunk(m.in(m.Counts, block), int(stride)) {
				if !yield(row[:columns]) {
					return
				}
			}
		}
	}
}

// ToWire returns the model as a file has it.
func (m *Model) ToWire() wire.HMM {
	stored := wire.HMM{Clones: m.Clones, Links: wire.Each(m.Links, func(l Link) wire.Link { return wire.Link(l) })}
	for row := range m.rows() {
		stored.Counts = append(stored.Counts, row...)
	}
	return stored
}

// FromWire checks and restores a model of so many symbols.
func FromWire(stored wire.HMM, symbols int) (*Model, error) {
	if !valid(stored, symbols) {
		return nil, errors.New("the cloned HMM is not valid")
	}
	m := &Model{Clones: stored.Clones, Links: wire.Each(stored.Links, func(l wire.Link) Link { return Link(l) })}
	exits := m.index()
	m.Counts = make([]float32, m.offsets[len(m.Links)])
	counts := stored.Counts
	for row := range m.rows() {
		copy(row, counts)
		counts = counts[len(row):]
	}
	for _, e := range exits {
		m.total(e)
	}
	return m, nil
}

func valid(stored wire.HMM, symbols int) bool {
	if len(stored.Clones) != symbols ||
		slices.ContainsFunc(stored.Clones, func(n int32) bool { return n < 1 || n > MaxClones }) ||
		slices.ContainsFunc(stored.Counts, func(n float32) bool { return !(n >= 0 && n < 1e12) }) {
		return false
	}
	size := 0
	for _, l := range stored.Links {
		if min(l.From, l.To) < 0 || int(max(l.From, l.To)) >= symbols {
			return false
		}
		size += int(stored.Clones[l.From]) * int(stored.Clones[l.To])
	}
	return size == len(stored.Counts)
}
