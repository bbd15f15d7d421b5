package solve

import (
	"math"
	"slices"
)

// In place of one action to try.
const everyAction, noAction = -1, -2

// backUp backs up both bounds at n, and reports whether either moved. For the
// lower bound it tries the optimistic action, the best action so far, and one more or everyAction.
func (w *worker) backUp(n *node, try int) (moved bool) {
	spinLock(&n.Mutex)
	defer n.Unlock()
	w.findOptimistic(n)
	w.updateLower(&n.lowerCache, n.visible, n.belief)
	slack := w.slack(n)
	raised := w.backUpLower(n, try, slack)
	lowered := w.backUpUpper(n, slack)
	return raised || lowered
}

// slack returns the least gain at n that is worth storing.
func (w *worker) slack(n *node) float64 {
	b := Bounds{n.lower, n.upper}
	// The smallest reward sets a scale for a value that only tends to 0.
	noise := 10 * rounding * max(math.Abs(n.upper), w.smallest)
	return max(noise, slackShare*min(w.precision(b), b.Gap())/(1+w.tail))
}

// backUpPolicy backs up the lower bound at n by the action of its best vector alone.
func (w *worker) backUpPolicy(n *node) {
	spinLock(&n.Mutex)
	defer n.Unlock()
	a := w.greedyAction(n)
	w.storeVector(n, a, w.slack(n))
}

// greedyAction evaluates the action of the best policy so far, and returns it. n must be locked.
func (w *worker) greedyAction(n *node) int {
	w.updateLower(&n.lowerCache, n.visible, n.belief)
	a := n.vector.Action
	w.evaluate(n, a)
	return a
}

func (w *worker) backUpLower(n *node, try int, slack float64) (raised bool) {
	best := n.optimistic
	for a := range n.qNodes {
		q := &n.qNodes[a]
		wanted := try == everyAction || a == try || a == n.vector.Action
		if wanted && !w.evaluated[a] && q.upper > max(n.lower, n.qNodes[best].lower) {
			w.evaluate(n, a)
		}
		if w.evaluated[a] && q.lower > n.qNodes[best].lower {
			best = a
		}
	}
	return w.storeVector(n, best, slack)
}

// storeVector adds the vector of an action that has just been evaluated, if it gains more than slack.
// n must be locked, and is unlocked while the vector is made.
func (w *worker) storeVector(n *node, a int, slack float64) (raised bool) {
	raised = n.qNodes[a].lower > n.lower+slack
	if raised {
		w.edges = append(w.edges[:0], n.qNodes[a].edges...)
		n.Unlock()
		v := w.backUpVector(n.visible, a, w.edges)
		v.witness = n
		w.lower.add(v)
		spinLock(&n.Mutex)
		n.offer(v, n.belief, w.first(n.visible))
	}
	n.best.Store(n.vector)
	return raised
}

func (w *worker) backUpUpper(n *node, slack float64) (lowered bool) {
	if old := n.point.Load(); old != nil && n.upper >= slices.Max(old.q)-slack {
		return false
	}
	p := &point{n, make([]float64, len(n.qNodes))}
	for a := range p.q {
		p.q[a] = n.qNodes[a].upper
	}
	n.point.Store(p)
	if gain, useful := w.gain(p, slack); useful {
		w.upper.add(p, gain)
	}
	return true
}

// future is what arriving in a state is worth, in the backup of some number.
type future struct {
	value  float64
	backup int
}

// backUpVector is the point-based backup. It returns the vector of the plan that
// takes a, and then follows the best vector of each of its edges.
func (w *worker) backUpVector(x, a int, edges []edge) *alpha {
	v := w.lower.blank(w.hidden)
	v.Action = a
	v.Visible = x
	w.backups++
	w.work += workPerVectorValue * int64(w.hidden)
	action, first := &w.tables.Actions[a], int(w.first(x))
	var from, to int32 // the states that w.follow is for
	for y := range v.Values {
		row, expected := action.Transition.Row(first+y), 0.0
		for k, next := range row.Index {
			known := &w.futures[next]
			if known.backup != w.backups {
				if next < from || next >= to {
					nextX := int(next) / w.hidden
					w.chooseSuccessors(nextX, edges)
					from, to = w.first(nextX), w.first(nextX+1)
				}
				observations, value := action.Observation.Row(int(next)), 0.0
				for j, o := range observations.Index {
					value += observations.P[j] * w.follow[o][next-from]
				}
				*known = future{value, w.backups}
			}
			expected += row.P[k] * known.value
		}
		v.Values[y] = action.Reward[first+y] + w.tables.Discount*expected
	}
	return v
}

// chooseSuccessors sets the vector to follow after each observation with the
// visible value x. What the belief rules out may follow any vector; the
// likeliest edge's is a good guess.
func (w *worker) chooseSuccessors(x int, edges []edge) {
	guess, most := w.lower.fallback[x], 0.0
	for i := range edges {
		if e := &edges[i]; int(e.visible) == x && e.p > most {
			guess, most = e.vector, e.p
		}
	}
	for o := range w.follow {
		w.follow[o] = guess.Values
	}
	for i := range edges {
		if e := &edges[i]; int(e.visible) == x {
			w.follow[e.observation] = e.vector.Values
		}
	}
}
