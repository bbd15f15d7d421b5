// Package symbols turns a log into the symbols that learners see. A [Quantizer]
// divides each column's readings into levels, an [Alphabet] numbers the combinations
// of levels, and [Data] is the log in those, with the statistics that learners share.
package symbols

import (
	"encoding/binary"
	"math"
	"slices"
)

// Missing is the level, or the symbol, of no reading.
const Missing = -1

// Percept is one row of readings, in the three forms that learners use.
type Percept struct {
	Values []float64
	Levels []int16
	Symbol int32 // Missing unless the log has exactly these levels
}

// Complete reports whether o has every reading.
func (o *Percept) Complete() bool { return !slices.Contains(o.Levels, Missing) }

// Blank reports whether o has no reading at all.
func (o *Percept) Blank() bool { return slices.Max(o.Levels) == Missing }

// Agrees reports whether each reading that o has is in the same level as other's.
func (o *Percept) Agrees(other *Percept) bool {
	return slices.EqualFunc(o.Levels, other.Levels, func(have, level int16) bool { return have == Missing || have == level })
}

// Alphabet numbers the combinations of levels that a log has.
type Alphabet struct {
	Quantizers []Quantizer // of each column
	// Tolerant is whether any of them compares readings within a tolerance.
	Tolerant bool
	Percepts []Percept // of each symbol
	numbers  map[string]int32
}

func newAlphabet(quantizers []Quantizer) *Alphabet {
	tolerant := slices.ContainsFunc(quantizers, func(q Quantizer) bool { return q.Tolerant() })
	return &Alphabet{Quantizers: quantizers, Tolerant: tolerant, numbers: map[string]int32{}}
}

func key(buf []byte, levels []int16) []byte {
	for _, level := range levels {
		buf = binary.LittleEndian.AppendUint16(buf, uint16(level))
	}
	return buf
}

// Encode sets o from some readings, which it keeps.
func (a *Alphabet) Encode(o *Percept, values []float64) {
	o.Values = values
	o.Levels = o.Levels[:0]
	sensed := slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) })
	for i, x := range values {
		level := int16(Missing)
		if sensed {
			level = a.Quantizers[i].Level(x)
		}
		o.Levels = append(o.Levels, level)
	}
	a.identify(o)
}

func (a *Alphabet) identify(o *Percept) {
	var buf [64]byte
	symbol, ok := a.numbers[string(key(buf[:0], o.Levels))]
	if !ok {
		symbol = Missing
	}
	o.Symbol = symbol
}

// Decode sets o's values and symbol from its levels. o must own its values.
func (a *Alphabet) Decode(o *Percept) {
	o.Values = o.Values[:0]
	for i, level := range o.Levels {
		o.Values = append(o.Values, a.Quantizers[i].Values[level])
	}
	a.identify(o)
}

// add returns the symbol of a complete percept, which it adds if it is new.
func (a *Alphabet) add(o *Percept) int32 {
	if o.Symbol == Missing {
		o.Symbol = int32(len(a.Percepts))
		a.numbers[string(key(nil, o.Levels))] = o.Symbol
		a.Percepts = append(a.Percepts, Percept{Levels: slices.Clone(o.Levels)})
		a.Decode(&a.Percepts[o.Symbol])
	}
	return o.Symbol
}

// Equal reports whether two percepts could be of the same thing.
func (a *Alphabet) Equal(x, y *Percept) bool {
	if !a.Tolerant {
		return x.Symbol == y.Symbol
	}
	for i := range a.Quantizers {
		if !a.Quantizers[i].equal(x.Values[i], y.Values[i]) {
			return false
		}
	}
	return true
}

// Impute returns the likeliest known symbol that agrees with the readings that o
// has, or nil, and the chance of all that agree.
func (a *Alphabet) Impute(o *Percept, chance func(*Percept) float64) (likeliest *Percept, total float64) {
	const mostScanned, mostWeighed = 10_000, 500 // symbols
	best, weighed := 0.0, 0
	for s := 0; s < min(len(a.Percepts), mostScanned) && weighed < mostWeighed; s++ {
		candidate := &a.Percepts[s]
		if !o.Agrees(candidate) {
			continue
		}
		p := chance(candidate)
		total += p
		weighed++
		if p > best {
			likeliest, best = candidate, p
		}
	}
	return likeliest, total
}
