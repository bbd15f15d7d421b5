package learn

import (
	"encoding/binary"
	"slices"
)

// percept is one row of readings, in the three forms that learners use.
type percept struct {
	values []float64
	levels []int16
	symbol int32 // missing unless the log has exactly these levels
}

func (o *percept) complete() bool { return !slices.Contains(o.levels, missing) }

// agrees reports whether each reading that o has is in the same level as other's.
func (o *percept) agrees(other *percept) bool {
	return slices.EqualFunc(o.levels, other.levels, func(have, level int16) bool { return have == missing || have == level })
}

// alphabet numbers the combinations of levels that a log has.
type alphabet struct {
	scales   []Quantizer
	tolerant bool // whether any scale compares readings within a tolerance
	numbers  map[string]int32
	percepts []percept // of each symbol
}

func key(buf []byte, levels []int16) []byte {
	for _, level := range levels {
		buf = binary.LittleEndian.AppendUint16(buf, uint16(level))
	}
	return buf
}

// encode sets o from some readings, which it keeps.
func (a *alphabet) encode(o *percept, values []float64) {
	o.values = values
	o.levels = o.levels[:0]
	unread := blank(values)
	for i, x := range values {
		level := int16(missing)
		if !unread {
			level = a.scales[i].level(x)
		}
		o.levels = append(o.levels, level)
	}
	a.identify(o)
}

func (a *alphabet) identify(o *percept) {
	var buf [64]byte
	symbol, ok := a.numbers[string(key(buf[:0], o.levels))]
	if !ok {
		symbol = missing
	}
	o.symbol = symbol
}

// decode sets o's values and symbol from its levels. o must own its values.
func (a *alphabet) decode(o *percept) {
	o.values = o.values[:0]
	for i, level := range o.levels {
		o.values = append(o.values, a.scales[i].Values[level])
	}
	a.identify(o)
}

// learn returns the symbol of a complete percept, which it adds if it is new.
func (a *alphabet) learn(o *percept) int32 {
	if o.symbol == missing {
		o.symbol = int32(len(a.percepts))
		a.numbers[string(key(nil, o.levels))] = o.symbol
		a.percepts = append(a.percepts, percept{levels: slices.Clone(o.levels)})
		a.decode(&a.percepts[o.symbol])
	}
	return o.symbol
}

// complete returns the likeliest known symbol that agrees with what o has, or
// nil, and the chance of all that agree.
func (a *alphabet) complete(o *percept, chance func(*percept) float64) (likeliest *percept, total float64) {
	const most = 500 // symbols to weigh
	best, weighed := 0.0, 0
	for s := 0; s < min(len(a.percepts), 20*most) && weighed < most; s++ {
		candidate := &a.percepts[s]
		if !o.agrees(candidate) {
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
