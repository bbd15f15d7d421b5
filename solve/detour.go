package solve

import (
	"container/heap"
	"context"
	"slices"
)

// The upper bound takes information to be free, so trials that it guides may never
// reach a place where the agent would really learn something. A detour is a trial
// that does. Like those of Shani, Brafman and Shimony, "Forward Search Value
// Iteration for POMDPs" (2007), it draws a true state and follows the MDP's policy
// for it. But first it draws rival states from the belief, and for each walks to
// where the observations tell the two apart.

// detour extends the path from its root.
func (t *sampler) detour(ctx context.Context) {
	goesOn := func(chance float64) bool { return t.at != nil && ctx.Err() == nil && t.rand.Float64() < chance }
	t.state = t.at.belief.Draw(&t.rand)
	// Information may be needed only later, on the way that the best policy so far takes.
	if goesOn(lateShare) {
		for goesOn(min(t.Discount(), mostLate)) {
			t.take(t.at.best.Load().Action)
		}
	}
	for goesOn(rivalChance) {
		for _, w := range t.informativeRoute(t.at.belief.Draw(&t.rand)) {
			if goesOn(1) {
				t.move(w.action, w.state)
			}
		}
	}
	for goesOn(1) {
		best, _ := t.upper.corners.best(t.state, t.actions)
		t.take(best)
	}
}

func (t *sampler) take(a int) { t.move(a, t.Transition(t.state, a).Draw(&t.rand)) }

// move takes a to the next true state, and follows an observation of it.
func (t *sampler) move(a, next int) {
	n := t.at
	t.enter(n, a)
	t.at = nil
	t.state = next
	t.targetGap /= t.Discount()
	if t.Terminal(next) || len(t.path) >= t.limit {
		return
	}
	x, o := int32(next/t.hidden), int32(t.Observation(a, next).Draw(&t.rand))
	spinLock(&n.Mutex)
	defer n.Unlock()
	if n.qNodes[a].edges == nil {
		t.evaluate(n, a)
	}
	i := slices.IndexFunc(n.qNodes[a].edges, func(e edge) bool { return e.visible == x && e.observation == o })
	if i >= 0 && n.qNodes[a].edges[i].gap() > t.targetGap {
		t.at = t.child(n, a, i)
	}
}

// waypoint is where some actions lead the true state and its rival.
type waypoint struct {
	state, rival int
	action       int       // the last one
	from         *waypoint // nil at the start
	// regret is what the actions lose in the MDP, and discount that of the next one.
	regret, discount float64
}

// frontier is a heap of waypoints, by regret.
type frontier []*waypoint

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].regret < f[j].regret }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(w any)        { *f = append(*f, w.(*waypoint)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

// informativeRoute returns the route that best tells the true state from a rival, for its
// regret, or nil if none is worth that. Telling them apart is taken to be worth once or
// twice the node's gap, at random. This is Dijkstra's algorithm on drawn transitions.
func (t *sampler) informativeRoute(rival int) (route []*waypoint) {
	if rival == t.state {
		return nil
	}
	stake := t.at.bounds().Gap() * (1 + t.rand.Float64())
	open := frontier{{state: t.state, rival: rival, discount: 1}}
	closed := map[int]bool{}
	var best *waypoint
	for profit := 0.0; len(open) > 0 && len(closed) < mostWaypoints; {
		from := heap.Pop(&open).(*waypoint)
		if stake-from.regret <= profit {
			break
		}
		if closed[from.state] {
			continue
		}
		closed[from.state] = true
		_, value := t.upper.corners.best(from.state, t.actions)
		for a := range t.actions {
			to := t.extend(from, a, value)
			if t.Terminal(to.state) {
				continue
			}
			if gain := stake*t.difference(to) - to.regret; gain > profit {
				best, profit = to, gain
			}
			if !closed[to.state] {
				heap.Push(&open, to)
			}
		}
	}
	for ; best != nil && best.from != nil; best = best.from {
		route = append(route, best)
	}
	slices.Reverse(route)
	return route
}

// extend returns the waypoint after a. value is that of the true state before it.
func (t *sampler) extend(from *waypoint, a int, value float64) *waypoint {
	t.work += workPerWaypoint
	same := t.rand // luck must not be what parts the two
	return &waypoint{
		rival:    t.Transition(from.rival, a).Draw(&same),
		state:    t.Transition(from.state, a).Draw(&t.rand),
		action:   a,
		from:     from,
		regret:   from.regret + from.discount*(value-*t.upper.corners.at(from.state, a)),
		discount: from.discount * t.Discount(),
	}
}

// difference returns how well a waypoint resolves the doubt, from 0 to 1. Two
// states that have run together, as against a wall, leave no doubt.
func (t *sampler) difference(w *waypoint) float64 {
	if w.state == w.rival || w.state/t.hidden != w.rival/t.hidden || t.Terminal(w.rival) {
		return 1
	}
	own, rivals := t.Observation(w.action, w.state), t.Observation(w.action, w.rival)
	t.work += int64(len(own.Index))
	return distance(own, rivals)
}
