package reckoning

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Tracker is a Bayes filter that finds a robot on a Map and predicts its moves. Off
// the map it goes by the walls that border it, and by what the present walk has seen.
type Tracker struct {
	m     *Map
	views [][Directions]Pattern // of each stop, by heading
	// belief is where the robot may be, and next is where after a step. The first is always lost.
	belief, next []hypothesis
	index        map[location]int // into next
	walk         walk
	outcomes     []Pattern
}

// location is a place and a heading in the Map's frames, which need not be at a stop.
type location struct {
	place
	heading int8
	stop    int32 // -1 off the map
}

// lost is the location of a robot that may be anywhere.
var lost = location{stop: -1}

type hypothesis struct {
	location
	weight float64
}

// NewTracker returns a tracker at the start of a walk.
func (m *Map) NewTracker() *Tracker {
	t := &Tracker{m: m, index: map[location]int{}, walk: walk{cells: grid{}}}
	t.views = make([][Directions]Pattern, len(m.Stops))
	for i := range m.Stops {
		t.look(int32(i))
	}
	t.Reset()
	return t
}

// look notes what a stop shows in each heading.
func (t *Tracker) look(stop int32) {
	for heading := range Directions {
		t.views[stop][heading] = *t.m.Stops[stop].view(heading)
	}
}

// Reset begins a walk from an unknown place.
func (t *Tracker) Reset() {
	t.walk.reset()
	t.belief = append(t.belief[:0], hypothesis{lost, 1.01 - t.m.coverage})
	for _, p := range t.m.arrivals {
		t.belief = append(t.belief, hypothesis{t.locate(p), (t.m.coverage + 0.01) / float64(len(t.m.arrivals))})
	}
}

// Poses yields each pose that the robot may have, with the chance of that.
// Otherwise it is off the map.
func (t *Tracker) Poses() iter.Seq2[Pose, float64] {
	return func(yield func(Pose, float64) bool) {
		for _, h := range t.belief {
			if h.stop >= 0 && !yield(PoseAt(h.stop, int(h.heading)), h.weight) {
				return
			}
		}
	}
}

func (t *Tracker) locate(p Pose) location {
	return location{t.m.Stops[p.Stop()].place(), int8(p.Heading()), p.Stop()}
}

// Expect returns the chances of what a turn leads to, by the cells run. They
// sum to 1, and are valid until the next call.
func (t *Tracker) Expect(turn int) []Pattern {
	outcomes := t.outcomes[:0]
	total := 0.0
	for _, h := range t.belief {
		t.follow(h.location, turn, func(_ location, cells int, weight float64, ways *Pattern) {
			for len(outcomes) <= cells {
				outcomes = append(outcomes, Pattern{})
			}
			for i, p := range ways {
				outcomes[cells][i] += h.weight * weight * p
				total += h.weight * weight * p
			}
		})
	}
	for cells := range outcomes {
		for i := range outcomes[cells] {
			outcomes[cells][i] /= total
		}
	}
	t.outcomes = outcomes
	return outcomes
}

// Observe moves the tracker on by a step.
func (t *Tracker) Observe(s Step) {
	if s.Turn == NoTurn {
		t.Reset()
	}
	seen := Likelihood(s.Ways, max(t.m.Errors, leastErrorRate))
	fit := func(cells int) float64 {
		if math.IsNaN(s.Cells) || s.Turn == NoTurn {
			return 1
		}
		return density(s.Cells, float64(cells), t.m.Variance) + 1e-5
	}
	clear(t.index)
	t.next = t.next[:0]
	t.add(lost, 0)
	var byCells [64]float64
	for _, h := range t.belief {
		add := func(to location, cells int, weight float64, ways *Pattern) {
			w := h.weight * weight * ways.Dot(&seen) * fit(cells)
			t.add(to, w)
			if cells < len(byCells) {
				byCells[cells] += w
			}
		}
		switch {
		case s.Turn != NoTurn:
			t.follow(h.location, s.Turn, add)
		case h.stop >= 0:
			add(h.location, 0, 1, &t.views[h.stop][h.heading])
		default:
			add(h.location, 0, 1, &t.m.patterns)
		}
	}
	t.rediscover(&seen, fit)
	t.prune()

	cells := slices.Index(byCells[:], slices.Max(byCells[:]))
	if fit(cells) < 1e-3 { // nothing foresaw a run of this length
		cells = int(min(math.Round(max(s.Cells, 0)), longestRun))
	}
	t.walk.add(s, cells)
}

func (t *Tracker) add(at location, weight float64) {
	i, ok := t.index[at]
	if !ok {
		i = len(t.next)
		t.index[at] = i
		t.next = append(t.next, hypothesis{location: at})
	}
	t.next[i].weight += weight
}

// rediscover lets a robot that may well be lost have come back onto the map.
func (t *Tracker) rediscover(seen *Pattern, fit func(cells int) float64) {
	total := 0.0
	for _, h := range t.next {
		total += h.weight
	}
	if t.next[0].weight < 0.02*total {
		return
	}
	prior := t.belief[0].weight * rediscoveryRate / float64(len(t.m.arrivals))
	for _, p := range t.m.arrivals {
		w := prior * t.views[p.Stop()][p.Heading()].Dot(seen)
		if behind := t.m.Side(p.Turned(Back)); behind.To >= 0 {
			w *= fit(int(behind.Cells))
		} else {
			w *= frontierOdds * (0.6*fit(1) + 0.2*fit(2) + 0.1*fit(3) + 0.02)
		}
		if w > negligible*total {
			t.add(t.locate(p), w)
		}
	}
}

// prune keeps the likely hypotheses, and leaves room for all of them to be wrong.
func (t *Tracker) prune() {
	total := 1e-300
	for _, h := range t.next {
		total += h.weight
	}
	t.belief = append(t.belief[:0], hypothesis{lost, t.next[0].weight/total + lostChance})
	for _, h := range t.next[1:] {
		if h.weight > negligible*total {
			t.belief = append(t.belief, hypothesis{h.location, h.weight / total})
		}
	}
	if len(t.belief) > mostHypotheses {
		slices.SortStableFunc(t.belief[1:], func(a, b hypothesis) int { return cmp.Compare(b.weight, a.weight) })
		t.belief = t.belief[:mostHypotheses]
	}
}
