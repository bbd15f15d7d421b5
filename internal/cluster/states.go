package cluster

import (
	"iter"
	"math"
	"slices"
)

// Transition is two successive readings, and the action between them.
type Transition struct {
	From   float64
	Action int
	To     float64
}

// What it takes for readings to count as numbered states.
const (
	// mostStates keeps within the limit on a column's levels.
	mostStates = 9_000
	// Repeats of a move must agree this often. Whole numbers may be the states of a
	// slippery world such as FrozenLake, where they agree one time in three.
	// Fractions are more likely a smooth quantity that was rounded.
	wholeAgreement, fractionAgreement = 0.3, 0.8
	// The exact reading must make them agree this much more often than its level does.
	gainOverLevels = 1.5
	// fewestRepeats is the least evidence, and mostTransitions bounds the work.
	fewestRepeats, mostTransitions = 20, 100_000
)

// States returns cuts that make each value a level if the readings are numbered
// states, and otherwise the cuts given. Readings are states if the same action
// from the same value tends to lead to the same value, which noise would not do,
// or if they are whole numbers and their column is namedSo.
func States(readings, cuts []float64, namedSo bool, transitions iter.Seq[Transition]) []float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(readings)))
	if len(distinct) <= len(cuts)+1 || len(distinct) > mostStates {
		return cuts
	}
	needed := wholeAgreement
	if slices.ContainsFunc(distinct, func(x float64) bool { return x != math.Trunc(x) }) {
		needed = fractionAgreement
	} else if namedSo {
		return midpoints(distinct)
	}
	// A slow sensor repeats itself too, so only changes count.
	var exact, coarse []Transition
	for t := range transitions {
		if t.From == t.To {
			continue
		}
		exact = append(exact, t)
		coarse = append(coarse, Transition{float64(Level(cuts, t.From)), t.Action, t.To})
		if len(exact) == mostTransitions {
			break
		}
	}
	byValue, repeats := agreement(exact)
	byLevel, _ := agreement(coarse)
	if repeats >= max(fewestRepeats, len(exact)/4) && byValue >= needed && byValue >= gainOverLevels*byLevel {
		return midpoints(distinct)
	}
	return cuts
}

// agreement estimates the chance that two transitions with the same start and
// action end alike. repeats counts the transitions that have such a partner.
func agreement(transitions []Transition) (chance float64, repeats int) {
	starts, ends := map[Transition]int{}, map[Transition]int{}
	for _, t := range transitions {
		starts[Transition{From: t.From, Action: t.Action}]++
		ends[t]++
	}
	for _, t := range transitions {
		if partners := starts[Transition{From: t.From, Action: t.Action}] - 1; partners > 0 {
			chance += float64(ends[t]-1) / float64(partners)
			repeats++
		}
	}
	return chance / float64(max(repeats, 1)), repeats
}
