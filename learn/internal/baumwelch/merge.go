package baumwelch

import (
	"cmp"
	"math"
	"slices"
)

// pair is two states, and the nats that merging them seems to gain.
type pair struct {
	a, b int32
	gain float64
}

// candidates returns pairs of states to merge, best first and with no state
// twice, and how many of them seem to gain. It judges by the counts alone.
func (s *search) candidates(m *Model) (pairs []pair, promising int) {
	gains := s.mergeGains(m)
	var all []pair
	for a := range m.States {
		for b := range a {
			all = append(all, pair{a, b, gains[a*m.States+b]})
		}
	}
	slices.SortFunc(all, func(x, y pair) int { return cmp.Compare(y.gain, x.gain) })
	taken := make([]bool, m.States)
	for _, p := range all {
		if taken[p.a] || taken[p.b] {
			continue
		}
		taken[p.a], taken[p.b] = true, true
		pairs = append(pairs, p)
		if p.gain > 0 {
			promising++
		}
	}
	return pairs, promising
}

// cell is an entry of a model, or a row's total, that several states may each have.
// Merging two states adds their counts in it.
type cell struct {
	kind, action, outcome int32
	other                 int32 // the state or symbol at the entry's other end
}

// The kinds of cell.
const (
	outgoing = iota
	incoming
	emitted
	movesTotal
	emissionsTotal
)

// share is one state's count in a cell.
type share struct {
	state int32
	count float64
}

// cells returns those of a model in a fixed order, and the shares in each.
func (s *search) cells(m *Model) (order []cell, shares map[cell][]share) {
	shares = map[cell][]share{}
	add := func(c cell, state int32, count float64) {
		if shares[c] == nil {
			order = append(order, c)
		}
		shares[c] = append(shares[c], share{state, count})
	}
	for _, x := range m.Moves {
		add(cell{incoming, x.Action, x.Outcome, x.From}, x.To, x.Count)
		if x.Action != Start {
			add(cell{outgoing, x.Action, x.Outcome, x.To}, x.From, x.Count)
		}
	}
	for _, e := range m.Emissions {
		add(cell{kind: emitted, action: e.Action, other: e.Symbol}, e.State, e.Count)
	}
	moves, emissions := s.totals(m, plain)
	for row := range int32(len(moves)) {
		state, action := row/s.actions, row%s.actions+Start
		if moves[row] > 0 && action != Start {
			add(cell{kind: movesTotal, action: action}, state, moves[row])
		}
		if emissions[row] > 0 {
			add(cell{kind: emissionsTotal, action: action}, state, emissions[row])
		}
	}
	return order, shares
}

// mergeGains returns the gain in Σ count·log(count / total) from merging states a and
// b, for a above b, at a·States + b.
func (s *search) mergeGains(m *Model) []float64 {
	gains := make([]float64, m.States*m.States)
	order, shares := s.cells(m)
	for _, c := range order {
		for i, x := range shares[c] {
			for _, y := range shares[c][:i] {
				sum := x.count + y.count
				gain := x.count*math.Log(sum/x.count) + y.count*math.Log(sum/y.count)
				if c.kind == movesTotal || c.kind == emissionsTotal {
					gain = -gain
				} else {
					gain += min(x.count, y.count, 1) // one entry fewer
				}
				gains[max(x.state, y.state)*m.States+min(x.state, y.state)] += gain
			}
			s.work += 8 * float64(i)
		}
	}
	return gains
}

// merged returns m with each pair as one state, each entry once, and no state
// that is never reached.
func (m *Model) merged(pairs []pair) *Model {
	number, states := m.renumber(pairs)
	merged := &Model{States: states}
	moves, emissions := map[Move]int{}, map[Emission]int{}
	for _, x := range m.Moves {
		key := Move{number[x.From], x.Action, x.Outcome, number[x.To], 0}
		if x.Action == Start {
			key.From = 0
		}
		if key.From >= 0 {
			i := slot(moves, &merged.Moves, key)
			merged.Moves[i].Count += x.Count
		}
	}
	for _, e := range m.Emissions {
		if key := (Emission{number[e.State], e.Action, e.Symbol, 0}); key.State >= 0 {
			i := slot(emissions, &merged.Emissions, key)
			merged.Emissions[i].Count += e.Count
		}
	}
	return merged
}

// renumber returns each state's number once the pairs are merged, or -1 if it is never reached.
func (m *Model) renumber(pairs []pair) (number []int32, states int32) {
	twin := map[int32]int32{}
	for _, p := range pairs {
		twin[p.a], twin[p.b] = p.b, p.a
	}
	number = slices.Repeat([]int32{-1}, int(m.States))
	for _, x := range m.Moves {
		if number[x.To] >= 0 {
			continue
		}
		number[x.To] = states
		if other, ok := twin[x.To]; ok {
			number[other] = states
		}
		states++
	}
	return number, states
}

// slot returns where an entry is in a list, to which it is added if it is new.
func slot[T comparable](index map[T]int, list *[]T, entry T) int {
	i, ok := index[entry]
	if !ok {
		i = len(*list)
		index[entry] = i
		*list = append(*list, entry)
	}
	return i
}
