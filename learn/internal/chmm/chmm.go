// Package chmm is the cloned hidden Markov model of George and others,
// "Clone-structured graph representations enable flexible learning and
// vicarious evaluation of cognitive maps" (2021), trained by Baum-Welch.
//
// Every hidden state emits one symbol, and a symbol has several such clones,
// to tell apart the places where it is seen. A step therefore involves only
// one block of the transition matrix: from the clones of the last symbol, by
// an action, to those of the next. Only the blocks that the data has are kept.
package chmm

import (
	"github.com/reckon/reckon/internal/kernel"
)

// Step is an action and the symbol that followed it. A negative action begins
// a new sequence.
type Step struct{ Action, Symbol int32 }

// Link names a block.
type Link struct{ From, Action, To int32 }

// Model is a trained model.
type Model struct {
	// Clones has the number of each symbol's.
	Clones []int32
	Links  []Link
	// Counts has the expected number of each transition: a block for each link,
	// with a row for each clone that is padded to a multiple of kernel.Stride.
	Counts []float32

	offsets []int32            // of each link's block, and then the end
	leaving map[[2]int32]*exit // by symbol and action
}

// exit is the blocks that share rows, whose probabilities sum to 1 together.
type exit struct {
	from   int32
	blocks []int32
	totals []float32 // of each row's counts
}

// MaxClones is the most clones of one symbol.
const MaxClones = 256

func padded(n int32) int32 { return (n + kernel.Stride - 1) / kernel.Stride * kernel.Stride }

// shape returns the rows, columns and row stride of a block.
func (m *Model) shape(block int32) (rows, columns, stride int32) {
	l := m.Links[block]
	return m.Clones[l.From], m.Clones[l.To], padded(m.Clones[l.To])
}

// in returns a block's part of an array that is laid out like Counts.
func (m *Model) in(array []float32, block int32) []float32 {
	return array[m.offsets[block]:m.offsets[block+1]]
}

// index lays out the blocks, and returns the exits in a fixed order.
func (m *Model) index() (exits []*exit) {
	m.offsets = []int32{0}
	m.leaving = map[[2]int32]*exit{}
	for i, l := range m.Links {
		rows, _, stride := m.shape(int32(i))
		m.offsets = append(m.offsets, m.offsets[i]+rows*stride)
		e := m.leaving[[2]int32{l.From, l.Action}]
		if e == nil {
			e = &exit{from: l.From, totals: make([]float32, rows)}
			m.leaving[[2]int32{l.From, l.Action}] = e
			exits = append(exits, e)
		}
		e.blocks = append(e.blocks, int32(i))
	}
	return exits
}

// total sums the counts in each row of an exit.
func (m *Model) total(e *exit) {
	clear(e.totals)
	for _, b := range e.blocks {
		_, _, stride := m.shape(b)
		counts := m.in(m.Counts, b)
		for i := range e.totals {
			e.totals[i] += sum(counts[i*int(stride):][:stride])
		}
	}
}

func sum(xs []float32) (total float32) {
	for _, x := range xs {
		total += x
	}
	return total
}
