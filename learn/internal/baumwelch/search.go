package baumwelch

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// search changes a model's states, and keeps the changes that pay.
type search struct {
	*trainer
	rand reckon.Rand
}

// initial returns the model with one state or, if there are not too many, one for each symbol.
func (s *search) initial(bySymbol bool) *Model {
	m := &Model{States: 1}
	bySymbol = bySymbol && s.symbols <= MaxStates/4
	if bySymbol {
		m.States = s.symbols + 1 // the first is for no symbol
	}
	var state int32
	for _, k := range s.sequence {
		step := s.kinds[k]
		from := state
		if step.Action == Start {
			from = 0
		}
		if bySymbol {
			state = step.Symbol + 1
		}
		m.Moves = append(m.Moves, Move{from, step.Action, step.Outcome, state, 1})
		if step.Symbol >= 0 {
			m.Emissions = append(m.Emissions, Emission{state, step.Action, step.Symbol, 1})
		}
	}
	return m.merged(nil)
}

// grow splits and simplifies until that fails many times running. Failures bring
// more copies, for what takes several new states at once to explain.
func (s *search) grow(m *Model) scored {
	best := s.train(m, 3, true)
	for failures := 0; failures < patience && 2*best.States <= MaxStates && !s.spent(0.75); failures++ {
		copies := int32(2 + failures/2)
		for copies > 2 && (len(best.Moves)*int(copies*copies) > mostSplitMoves || best.States*copies > MaxStates) {
			copies--
		}
		stickiness := [...]float64{1, 10}[s.rand.IntN(2)]
		trial := s.train(s.split(best.Model, copies, stickiness), 80, false)
		trial = s.simplify(s.train(trial.Model, 20, true))
		if trial.cost < best.cost-clearGain {
			failures = -1
		}
		if trial.cost < best.cost {
			best = trial
		}
	}
	return best
}

// split returns m with so many copies of each state, which differ at random. A
// move is stickiness times as likely to keep to its copy, which helps a long memory form.
func (s *search) split(m *Model, copies int32, stickiness float64) *Model {
	split := &Model{States: m.States * copies}
	shaken := func(count float64) float64 { return count / float64(copies) * math.Exp(4*s.rand.Float64()-2) }
	for _, x := range m.Moves {
		for i := range copies * copies {
			from, to := i/copies, i%copies
			count := shaken(x.Count) / float64(copies)
			if from == to && x.Action != Start {
				count *= stickiness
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
		for i := 0; i < min(len(pairs), singleMerges) && !merged; i++ {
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
	rareMove := func(x Move) bool { return x.Count < share*moves[s.row(x.From, x.Action)] }
	rareEmission := func(e Emission) bool { return e.Count < share*emissions[s.row(e.State, e.Action)] }
	lean := &Model{
		States:    m.States,
		Moves:     slices.DeleteFunc(slices.Clone(m.Moves), rareMove),
		Emissions: slices.DeleteFunc(slices.Clone(m.Emissions), rareEmission),
	}
	if len(lean.Moves) == len(m.Moves) && len(lean.Emissions) == len(m.Emissions) {
		return nil
	}
	return lean
}
