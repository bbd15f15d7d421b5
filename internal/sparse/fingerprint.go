package sparse

import (
	"math"
)

// Fingerprint tells one model from another: it has a few sums over the tables,
// with pseudo-random weights. Unlike a hash, it survives rounding, renaming and
// conversion between formats. It leaves out the start belief, since a policy
// holds from any.
//
// Policy files store fingerprints, so what is summed here must never change.
type Fingerprint [5]float32

// The parts of a Fingerprint.
const (
	discountPart = iota
	transitionPart
	rewardPart
	// sensorPart is what the agent can tell apart, whatever the observations'
	// numbers, and whether or not the visible part is written as one of them.
	sensorPart
	numberingPart // of the observations, which only a policy graph depends on
)

// rounding is the relative error that a model may pick up by being saved again,
// with some four digits.
const rounding = 1e-4

// weightedSum is a sum of terms with random signs. Rounding moves it in
// proportion to the root of their squares.
type weightedSum struct{ sum, squares float64 }

func (w *weightedSum) add(term float64) {
	w.sum += term
	w.squares += term * term
}

// weight returns a fixed pseudo-random number from 0.5 to 1.5 in size, of either sign.
// It mixes its arguments as SplitMix64 does.
func weight(a, row, column int) float64 {
	x := (uint64(a)*MaxLen+uint64(row))*0x9e3779b97f4a7c15 + uint64(column) + 1
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	uniform := float64(int64(x^x>>31)) / math.MaxInt64
	return uniform + math.Copysign(0.5, uniform)
}

// Fingerprint returns the model's fingerprint.
func (t *Tables) Fingerprint() (f Fingerprint) {
	for part, s := range t.sums() {
		f[part] = float32(s.sum)
	}
	return f
}

// Differs names a part of the model that f does not fit, or returns "".
func (t *Tables) Differs(f Fingerprint, graph bool) string {
	names := [...]string{"discount", "transitions", "rewards", "observations", "order of observations"}
	for part, s := range t.sums() {
		same := math.Abs(float64(float32(s.sum)-f[part])) <= rounding*math.Sqrt(s.squares)
		if !same && (graph || part != numberingPart) {
			return names[part]
		}
	}
	return ""
}

func (t *Tables) sums() (sums [len(Fingerprint{})]weightedSum) {
	sums[discountPart].add(1 - t.Discount)
	for a := range t.Actions {
		action := &t.Actions[a]
		for s, reward := range action.Reward {
			// The root keeps a huge penalty from drowning the other rewards.
			sums[rewardPart].add(weight(a, s, MaxLen) * math.Copysign(math.Sqrt(math.Abs(reward)), reward))
			sums[transitionPart].addRow(a, s, action.Transition.Row(s))
			sums[numberingPart].addRow(a, s, action.Observation.Row(s))
		}
	}
	sums[sensorPart].add(t.sensorSum())
	return sums
}

func (w *weightedSum) addRow(a, s int, row Row) {
	for k, column := range row.Index {
		w.add(weight(a, s, int(column)) * row.P[k])
	}
}

// sensorSum adds up, over all that the agent may see, the square of a weighted
// sum of its likelihoods. It does so with several sets of weights, since one
// set may happen to weigh two states alike.
func (t *Tables) sensorSum() (total float64) {
	const sets = 3
	columns := make([][sets]float64, t.Observations)
	for a := range t.Actions {
		observation := &t.Actions[a].Observation
		for first := 0; first < t.States(); first += t.Hidden {
			for s := first; s < first+t.Hidden; s++ {
				row := observation.Row(s)
				for set := range sets {
					w := weight(a, s, MaxLen+1+set)
					for k, o := range row.Index {
						columns[o][set] += w * row.P[k]
					}
				}
			}
			for _, o := range observation.Index[observation.Starts[first]:observation.Starts[first+t.Hidden]] {
				for _, sum := range columns[o] {
					total += sum * sum
				}
				columns[o] = [sets]float64{}
			}
		}
	}
	return total
}
