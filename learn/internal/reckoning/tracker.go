package reckoning

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Tracker finds a robot on a Map and predicts its moves. Off the map it goes
// by the walls that border it, and by what the present walk has seen.
type Tracker struct {
	m     *Map
	views [][4]pattern // of each stop, by heading
	// guesses are where the robot may be. The first is always lost.
	guesses, next []guess
	index         map[pose]int
	read          bool // whether it has had a reading

	// The walk's own map, in its own frame.
	walk    grid
	at      place
	heading int

	outcomes []Outcome
}

// pose is a place and a heading on the Map. Its frame is 0 if it is lost.
type pose struct {
	place
	heading int8
	stop    int32 // -1 off the map
}

type guess struct {
	pose
	weight float64
}

var lost = pose{stop: -1}

// Outcome is the chance of each set of open ways, after a run of some length.
// In its index 4 is left, 2 ahead and 1 right.
type Outcome = [8]float64

// NewTracker returns a tracker at the start of a walk.
func (m *Map) NewTracker() *Tracker {
	t := &Tracker{m: m, index: map[pose]int{}, walk: grid{}, views: make([][4]pattern, len(m.Stops))}
	for i := range m.Stops {
		t.look(int32(i))
	}
	t.Reset()
	return t
}

// look notes what a stop shows in each heading.
func (t *Tracker) look(stop int32) {
	for heading := range 4 {
		t.views[stop][heading] = *t.m.Stops[stop].view(heading)
	}
}

// Reset begins a walk from an unknown place.
func (t *Tracker) Reset() {
	clear(t.walk)
	t.at, t.heading, t.read = place{}, 0, false
	t.guesses = append(t.guesses[:0], guess{lost, 1.01 - t.m.coverage})
	for _, a := range t.m.arrivals {
		t.guesses = append(t.guesses, guess{t.poseAt(a.stop, a.heading), (t.m.coverage + 0.01) / float64(len(t.m.arrivals))})
	}
}

// Poses yields each way in which the robot may be at a stop, as four times the
// stop plus its heading, with the chance of that. Otherwise it is off the map.
func (t *Tracker) Poses() iter.Seq2[int32, float64] {
	return func(yield func(int32, float64) bool) {
		for _, g := range t.guesses {
			if g.stop >= 0 && !yield(4*g.stop+int32(g.heading), g.weight) {
				return
			}
		}
	}
}

func (t *Tracker) poseAt(stop int32, heading int) pose {
	return pose{t.m.Stops[stop].place(), int8(heading & 3), stop}
}

// sides returns what the map and the walk know of the cell so many cells from
// p after a turn, with its sides turned to put that direction at 0.
func (t *Tracker) sides(p pose, turn, cells int) (open [4]float32, mapped, walked cell) {
	walked = t.walk[t.at.moved(t.heading+turn, cells)]
	if p.frame != 0 {
		mapped = t.m.cells[p.moved(int(p.heading)+turn, cells)]
	}
	for d := range open {
		open[d] = walked.open[(t.heading+turn+d)&3] + mapped.open[(int(p.heading)+turn+d)&3]
	}
	return open, mapped, walked
}

// follow calls yield with each result of a turn from p. Their weights add up to
// how likely a robot at p is to make that turn.
func (t *Tracker) follow(p pose, turn int, yield func(to pose, cells int, weight float64, ways *pattern)) {
	direction, weight := (int(p.heading)+turn)&3, 1.0
	if p.stop >= 0 {
		if turn == 2 && !t.read {
			weight = t.m.Backed + t.views[p.stop][p.heading][0]
		}
		if s := &t.m.Stops[p.stop].Sides[direction]; s.To >= 0 {
			to, cells, doubt := t.poseAt(s.To, direction), int(s.Cells), float64(s.Doubt)
			yield(to, cells, weight*(1-doubt), &t.views[s.To][direction])
			if doubt > 1e-3 {
				yield(to, cells+1, weight*doubt/2, &t.views[s.To][direction])
				yield(to, max(1, cells-1), weight*doubt/2, &t.views[s.To][direction])
			}
			return
		}
	}
	here, _, _ := t.sides(p, 0, 0)
	for d := 0; d < 4 && p.stop >= 0; d++ {
		here[d] += t.m.Stops[p.stop].Sides[(int(p.heading)+d)&3].Open
	}
	open, ways := logistic(here[turn]), facing(here, 0)
	yield(p, 0, weight*(1-open)*t.m.Blocked, &ways)

	weight *= open
	for cells, least := 1, 1e-3*weight; weight > least && cells <= longestRun; cells++ {
		sides, mapped, walked := t.sides(p, turn, cells)
		ways, to := facing(sides, 0), lost
		for i := range ways {
			ways[i] *= t.m.patterns[i]
		}
		ways.normalise()
		onward := ways[straight]
		if mapped.stop != 0 || walked.stop != 0 {
			onward *= 0.02 // a goal, where the robot stops even in a straight corridor
		}
		ways[straight] -= onward
		if p.frame != 0 {
			to = pose{p.moved(direction, cells), int8(direction), mapped.stop - 1}
		}
		yield(to, cells, weight, &ways)
		weight *= onward
	}
}

// Expect returns the chances of what a turn leads to, by the cells run. They
// sum to 1, and are valid until the next call.
func (t *Tracker) Expect(turn int) []Outcome {
	outcomes, total := t.outcomes[:0], 0.0
	for _, g := range t.guesses {
		t.follow(g.pose, turn, func(_ pose, cells int, weight float64, ways *pattern) {
			for len(outcomes) <= cells {
				outcomes = append(outcomes, Outcome{})
			}
			for i, p := range ways {
				outcomes[cells][i] += g.weight * weight * p
				total += g.weight * weight * p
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
	seen := pattern(Likelihood(s.Ways, max(t.m.Errors, 0.002)))
	fit := func(cells int) float64 {
		if math.IsNaN(s.Cells) || s.Turn == NoTurn {
			return 1
		}
		return density(s.Cells, float64(cells), t.m.Variance) + 1e-5
	}
	clear(t.index)
	t.next, t.index[lost] = append(t.next[:0], guess{pose: lost}), 0
	var byCells [64]float64
	for _, g := range t.guesses {
		add := func(to pose, cells int, weight float64, ways *pattern) {
			w := g.weight * weight * ways.dot(&seen) * fit(cells)
			t.add(to, w)
			if cells < len(byCells) {
				byCells[cells] += w
			}
		}
		switch {
		case s.Turn != NoTurn:
			t.follow(g.pose, s.Turn, add)
		case g.stop >= 0:
			add(g.pose, 0, 1, &t.views[g.stop][g.heading])
		default:
			add(g.pose, 0, 1, &t.m.patterns)
		}
	}
	t.rediscover(&seen, fit)
	t.prune()

	cells := slices.Index(byCells[:], slices.Max(byCells[:]))
	if fit(cells) < 1e-3 { // nothing foresaw a run of this length
		cells = int(min(math.Round(max(s.Cells, 0)), longestRun))
	}
	t.remember(s, cells)
}

func (t *Tracker) add(p pose, weight float64) {
	i, ok := t.index[p]
	if !ok {
		i, t.index[p], t.next = len(t.next), len(t.next), append(t.next, guess{pose: p})
	}
	t.next[i].weight += weight
}

// rediscover lets a robot that may well be lost have come back onto the map.
func (t *Tracker) rediscover(seen *pattern, fit func(cells int) float64) {
	const rate, frontier = 0.01, 20
	total := 0.0
	for _, g := range t.next {
		total += g.weight
	}
	if t.next[0].weight < 0.02*total {
		return
	}
	before := t.guesses[0].weight * rate / float64(len(t.m.arrivals))
	for _, a := range t.m.arrivals {
		w := before * t.views[a.stop][a.heading].dot(seen)
		if behind := &t.m.Stops[a.stop].Sides[a.heading^2]; behind.To >= 0 {
			w *= fit(int(behind.Cells))
		} else {
			w *= frontier * (0.6*fit(1) + 0.2*fit(2) + 0.1*fit(3) + 0.02)
		}
		if w > negligible*total {
			t.add(t.poseAt(a.stop, a.heading), w)
		}
	}
}

// A guess below negligible is dropped, and astray is the chance that all are wrong.
const negligible, astray = 1e-7, 1e-3

// prune keeps the likely guesses, and leaves room for all of them to be wrong.
func (t *Tracker) prune() {
	const most = 4000
	total := 1e-300
	for _, g := range t.next {
		total += g.weight
	}
	t.guesses = append(t.guesses[:0], guess{lost, t.next[0].weight/total + astray})
	for _, g := range t.next[1:] {
		if g.weight > negligible*total {
			t.guesses = append(t.guesses, guess{g.pose, g.weight / total})
		}
	}
	if len(t.guesses) > most {
		slices.SortStableFunc(t.guesses[1:], func(a, b guess) int { return cmp.Compare(b.weight, a.weight) })
		t.guesses = t.guesses[:most]
	}
}

// remember adds a step to the walk's own map. New readings replace old ones,
// which a slip may have put in the wrong cell.
func (t *Tracker) remember(s Step, cells int) {
	const sureness, mostCells = 4.5, 1 << 16
	if len(t.walk) > mostCells {
		clear(t.walk)
	}
	if cells > 0 {
		t.heading = (t.heading + s.Turn) & 3
		left := t.walk[t.at]
		left.open[t.heading], left.stop = sureness, 1
		t.walk.set(t.at, left)
		for k := 1; k < cells; k++ {
			t.walk.set(t.at.moved(t.heading, k), corridor(t.heading, sureness))
		}
		t.at = t.at.moved(t.heading, cells)
	}
	c := t.walk[t.at]
	c.open[t.heading^2], c.stop = sureness, 1
	for i, way := range s.Ways {
		if way != 0 {
			c.open[side(t.heading, i)] = sureness * float32(way)
		}
	}
	t.walk.set(t.at, c)
	t.read = true
}
