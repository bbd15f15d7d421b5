package search

import "math"

// This file has the arithmetic that Monte-Carlo tree searches share.

var rootLogs = func() (table [2048]float64) {
	for n := 1; n < len(table); n++ {
		table[n] = math.Sqrt(math.Log(float64(n)))
	}
	return table
}()

// RootLog returns √(ln n), for UCB1.
func RootLog(n int) float64 {
	if n < len(rootLogs) {
		return rootLogs[n]
	}
	return math.Sqrt(math.Log(float64(n)))
}

// Spread returns an exploration constant that follows the scale of the returns met
// so far. While they are all equal it is just large enough to spread visits evenly.
func Spread(worst, best float64) float64 {
	if best > worst {
		return best - worst
	}
	if best < worst { // there are none yet
		return 1e-300
	}
	return max(1e-9*math.Abs(best), 1e-300)
}

// Widening is the rule of progressive widening: a node of N visits gains a child
// while it has at most k·N^α.
type Widening struct {
	k, alpha float64
	due      []int // the visits at which a node of so many children gains one
}

// NewWidening returns the rule for a positive k and α. Each thread needs its own.
func NewWidening(k, alpha float64) Widening { return Widening{k: k, alpha: alpha} }

// Allows reports whether a node may gain a child.
func (w *Widening) Allows(children, visits int) bool {
	for n := len(w.due); n <= children; n++ {
		visits := math.Ceil(math.Pow(float64(n)/w.k, 1/w.alpha))
		w.due = append(w.due, int(min(visits, math.MaxInt32)))
	}
	return visits >= w.due[children]
}
