package chmm

import (
	"slices"

	"github.com/reckon/reckon/internal/kernel"
)

// Filter tracks the hidden state of a Model. What the model has never seen
// falls to a simpler predictor of the caller's, whose chance of each symbol is
// passed in as fallback.
type Filter struct {
	m *Model
	// used spreads evenly over the clones of a symbol that are in use: where a
	// transition that is new may lead.
	used   [][]float32
	symbol int32 // -1 if unknown
	belief []float32

	exit    *exit
	weights []float32 // the belief, divided by each row's total and novelty
	escape  float64   // the chance of a transition that was never seen
	next    []float32
}

// novelty is the weight, in steps, of a state's doing something that it never has.
const novelty = 0.05

// NewFilter returns a filter that knows nothing yet.
func (m *Model) NewFilter() *Filter {
	f := &Filter{
		m:       m,
		symbol:  -1,
		belief:  make([]float32, MaxClones),
		weights: make([]float32, MaxClones),
		next:    make([]float32, MaxClones),
	}
	for _, n := range m.Clones {
		f.used = append(f.used, slices.Repeat([]float32{1e-3}, int(n)))
	}
	for b, l := range m.Links {
		_, _, stride := m.shape(int32(b))
		for i, count := range m.in(m.Counts, int32(b)) {
			if j := int32(i) % stride; j < m.Clones[l.To] {
				f.used[l.To][j] = min(f.used[l.To][j]+count, 1)
			}
		}
	}
	for _, used := range f.used {
		total := sum(used)
		for i := range used {
			used[i] /= total
		}
	}
	return f
}

// Reset forgets the history.
func (f *Filter) Reset() { f.symbol = -1 }

// Expect prepares for an action, which is negative if unknown.
func (f *Filter) Expect(action int32) {
	f.exit = f.m.leaving[[2]int32{f.symbol, action}]
	if f.exit == nil {
		f.escape = 1
		return
	}
	var novel, rows float32
	for i, total := range f.exit.totals {
		f.weights[i] = f.belief[i] / (total + novelty)
		novel += f.weights[i] * novelty
		rows += min(total, 1)
	}
	// Training may have split one place between two clones, so a clone that never
	// took the action borrows, for up to a half, from those that did.
	borrowed := novel / 2 / (rows + 1)
	for i, total := range f.exit.totals {
		f.weights[i] += borrowed / max(total, 1)
	}
	f.escape = float64(novel - borrowed*rows)
}

// reach sets f.next to the chance of reaching each clone of a symbol by a
// known transition, and returns their sum.
func (f *Filter) reach(symbol int32) float64 {
	if f.exit != nil {
		for _, b := range f.exit.blocks {
			if f.m.Links[b].To == symbol {
				return f.through(b)
			}
		}
	}
	clear(f.next)
	return 0
}

func (f *Filter) through(block int32) float64 {
	rows, _, stride := f.m.shape(block)
	return float64(kernel.Combine(f.next[:stride], f.weights[:rows], f.m.in(f.m.Counts, block), 1))
}

// Probability returns the chance of a symbol, which is negative if unknown,
// after the expected action.
func (f *Filter) Probability(symbol int32, fallback float64) float64 {
	return f.reach(symbol) + f.escape*fallback
}

// Likeliest returns the symbol that a known transition most likely leads to, or -1.
func (f *Filter) Likeliest() (symbol int32) {
	if f.exit == nil {
		return -1
	}
	symbol, best := -1, 0.0
	for _, block := range f.exit.blocks {
		if p := f.through(block); p > best {
			symbol, best = f.m.Links[block].To, p
		}
	}
	return symbol
}

// Observe moves on by the expected action and a symbol, and returns its chance.
func (f *Filter) Observe(symbol int32, fallback float64) float64 {
	p := f.Probability(symbol, fallback)
	f.symbol = symbol
	if symbol >= 0 {
		for i, share := range f.used[symbol] {
			f.belief[i] = float32((float64(f.next[i]) + (f.escape*fallback+1e-300)*float64(share)) / (p + 1e-300))
		}
	}
	return p
}
