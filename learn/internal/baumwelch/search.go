package baumwelch

import (
	"cmp"
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// search changes a model's states, and keeps the changes that pay.
type search struct {
	*trainer
	rand reckon.Rand
}

// seed returns the model with one state or, if there are not too many, one for each symbol.
func (s *search) seed(bySymbol bool) *Model {
	m, state := &Model{States: 1}, int32(0)
	if bySymbol = bySymbol && s.symbols <= MaxStates/4; bySymbol {
		m.States = s.symbols + 1 // the first is for no symbol
	}
	for _, k := range s.sequence {
		step, from := s.kinds[k], state
		if step.Action == Start {
			from = 0
		}
		if bySymbol {
			state = step.Symbol + 1
		}
		if m.Moves = append(m.Moves, Move{from, step.Action, step.Outcome, state, 1}); step.Symbol >= 0 {
			m.Emissions = append(m.Emissions, Emission{state, step.Action, step.Symbol, 1})
		}
	}
	return m.merged(nil)
}

// grow splits and simplifies until that fails many times running. Failures bring
// more copies, for what takes several new states at once to explain.
func (s *search) grow(m *Model) scored {
	const patience, mostMoves = 6, 1500
	best := s.train(m, 3, true)
	for failures := 0; failures < patience && 2*best.States <= MaxStates && !s.spent(0.75); failures++ {
		copies := int32(2 + failures/2)
		for copies > 2 && (len(best.Moves)*int(copies*copies) > mostMoves || best.States*copies > MaxStates) {
			copies--
		}
		trial := s.train(s.split(best.Model, copies, [...]float64{1, 10}[s.rand.IntN(2)]), 80, false)
		if trial = s.simplify(s.train(trial.Model, 20, true)); trial.cost < best.cost-3 {
			failures = -1
		}
		if trial.cost < best.cost {
			best = trial
		}
	}
	return best
}

// split returns m with so many copies of each state, which differ at random. A
// move is loyal times as likely to keep to its copy, which helps a long memory form.
func (s *search) split(m *Model, copies int32, loyal float64) *Model {
	split := &Model{States: m.States * copies}
	shaken := func(count float64) float64 { return count / float64(copies) * math.Exp(4*s.rand.Float64()-2) }
	for _, x := range m.Moves {
		for i := range copies * copies {
			from, to, count := i/copies, i%copies, shaken(x.Count)/float64(copies)
			if from == to && x.Action != Start {
				count *= loyal
			}
			if x.Action != Start || from == 0 {
				split.Moves = append(split.Moves, Move{x.From*copies + from, x.Action, x.Outcome, x.To*copies + to, count})
			}
		}
	}
	for _, e := range m.Emissions {
		for i := range copies {
			split.Emissions = append(split.Emissions, Emission{e.State*copies + i, e.Action, e.Symbol, shaken(e.Count)})
		}
	}
	return split
}

// simplify merges states, and drops rare entries, for as long as that pays.
func (s *search) simplify(best scored) scored {
	const tries = 4 // of single pairs
	try := func(m *Model) bool {
		trial := s.train(m, 6, true)
		if trial.cost >= best.cost {
			return false
		}
		best = trial
		return true
	}
	for merged := true; merged && !s.spent(1); {
		pairs, promising := s.candidates(best.Model)
		merged = false
		for n := promising; n > 1 && !merged; n /= 3 {
			merged = try(best.merged(pairs[:n]))
		}
		for i := 0; i < min(len(pairs), tries) && !merged; i++ {
			merged = try(best.merged(pairs[i : i+1]))
		}
		for _, share := range [...]float64{0.1, 0.02} {
			if lean := s.without(best.Model, share); !merged && lean != nil {
				merged = try(lean)
			}
		}
	}
	return best
}

// without returns m less the entries below a share of their row, or nil if it has none.
func (s *search) without(m *Model, share float64) *Model {
	moves, emissions := s.totals(m, plain)
	lean := &Model{
		States:    m.States,
		Moves:     slices.DeleteFunc(slices.Clone(m.Moves), func(x Move) bool { return x.Count < share*moves[s.row(x.From, x.Action)] }),
		Emissions: slices.DeleteFunc(slices.Clone(m.Emissions), func(e Emission) bool { return e.Count < share*emissions[s.row(e.State, e.Action)] }),
	}
	if len(lean.Moves) == len(m.Moves) && len(lean.Emissions) == len(m.Emissions) {
		return nil
	}
	return lean
}

type pair struct {
	a, b int32
	gain float64
}

// candidates returns pairs of states to merge, best first and with no state
// twice, and how many of them seem to gain. It judges by the counts alone.
func (s *search) candidates(m *Model) (pairs []pair, promising int) {
	// A cell is a kind of entry that two states may share. Merging adds their counts.
	type share struct {
		state int32
		count float64
	}
	const outgoing, incoming, emitted, leaving, arriving = 0, 1, 2, 3, 4
	var keys [][4]int32
	cells := map[[4]int32][]share{}
	add := func(key [4]int32, state int32, count float64) {
		if cells[key] == nil {
			keys = append(keys, key)
		}
		cells[key] = append(cells[key], share{state, count})
	}
	for _, x := range m.Moves {
		if add([4]int32{incoming, x.Action, x.Outcome, x.From}, x.To, x.Count); x.Action != Start {
			add([4]int32{outgoing, x.Action, x.Outcome, x.To}, x.From, x.Count)
		}
	}
	for _, e := range m.Emissions {
		add([4]int32{emitted, e.Action, e.Symbol}, e.State, e.Count)
	}
	moves, emissions := s.totals(m, plain)
	for row := range int32(len(moves)) {
		if state, action := row/s.actions, row%s.actions-1; moves[row] > 0 && action != Start {
			add([4]int32{leaving, action}, state, moves[row])
		}
		if emissions[row] > 0 {
			add([4]int32{arriving, row%s.actions - 1}, row/s.actions, emissions[row])
		}
	}
	gains := make([]float64, m.States*m.States)
	for _, key := range keys {
		for i, x := range cells[key] {
			for _, y := range cells[key][:i] {
				sum := x.count + y.count
				gain := x.count*math.Log(sum/x.count) + y.count*math.Log(sum/y.count)
				if key[0] >= leaving {
					gain = -gain
				} else {
					gain += min(x.count, y.count, 1) // one entry fewer
				}
				gains[max(x.state, y.state)*m.States+min(x.state, y.state)] += gain
			}
			s.work += 8 * float64(i)
		}
	}
	var all []pair
	for a := range m.States {
		for b := range a {
			all = append(all, pair{a, b, gains[a*m.States+b]})
		}
	}
	slices.SortFunc(all, func(x, y pair) int { return cmp.Compare(y.gain, x.gain) })
	taken := make([]bool, m.States)
	for _, p := range all {
		if !taken[p.a] && !taken[p.b] {
			if pairs, taken[p.a], taken[p.b] = append(pairs, p), true, true; p.gain > 0 {
				promising++
			}
		}
	}
	return pairs, promising
}

// merged returns m with each pair as one state, each entry once, and no state
// that is never reached.
func (m *Model) merged(pairs []pair) *Model {
	number, merged := slices.Repeat([]int32{-1}, int(m.States)), &Model{}
	twin := map[int32]int32{}
	for _, p := range pairs {
		twin[p.a], twin[p.b] = p.b, p.a
	}
	for _, x := range m.Moves {
		if number[x.To] < 0 {
			number[x.To], merged.States = merged.States, merged.States+1
			if other, ok := twin[x.To]; ok {
				number[other] = number[x.To]
			}
		}
	}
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

// slot returns where an entry is in a list, to which it is added if it is new.
func slot[T comparable](index map[T]int, list *[]T, entry T) int {
	i, ok := index[entry]
	if !ok {
		i, index[entry], *list = len(*list), len(*list), append(*list, entry)
	}
	return i
}
