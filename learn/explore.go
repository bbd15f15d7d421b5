package learn

import (
	"math"

	"github.com/reckon/reckon"
)

// Directed exploration follows Thrun, "Efficient Exploration in Reinforcement
// Learning": go where one has been least often, or least lately. His robots know
// their state. This one goes by its own map or, without one, by its last steps.

// Explorations lists the names that Conduct.Explore takes.
func Explorations() []string { return []string{"random", "counter", "recency"} }

// use is how often something was tried, and at which step last.
type use struct{ count, last int32 }

func (u *use) add(now int) { u.count, u.last = u.count+1, int32(now) }

// untried is the lure of what has never been tried, far above any other.
const untried = 1e50

// lure returns how much there may be to learn from trying it again.
func (u use) lure(way string, now int) float64 {
	switch {
	case u.count == 0:
		return untried
	case way == "recency":
		return math.Sqrt(float64(now) - float64(u.last) + 1)
	}
	return 1 / (float64(u.count) * float64(u.count))
}

// scout explores without a map. It takes the last two steps for its state, and
// breaks ties by the last step alone.
type scout struct {
	conduct Conduct
	uses    map[[5]int32]use
	history context4 // the last symbol, its action, and the symbol and action before
	now     int
}

func newScout(d *data, c Conduct) *scout {
	const most = 100_000 // steps
	s := &scout{conduct: c, uses: map[[5]int32]use{}}
	for step := max(0, len(d.symbols)-most); step < len(d.symbols) && c.KeepLearning; step++ {
		if d.log.Begins(step) {
			s.reset()
		}
		s.observe(int(d.log.Actions[step]), d.symbols[step])
	}
	return s
}

func (s *scout) reset() {
	if s.history = (context4{missing, NoAction, missing, NoAction}); !s.conduct.KeepLearning {
		clear(s.uses)
		s.now = 0
	}
}

func (s *scout) keys(action int) [2][5]int32 {
	const ignored = -2
	return [...][5]int32{s.history.with(int32(action)), context4{s.history[0], s.history[1], ignored}.with(int32(action))}
}

func (s *scout) observe(action int, symbol int32) {
	for _, key := range s.keys(action) {
		u := s.uses[key]
		u.add(s.now)
		s.uses[key] = u
	}
	s.history, s.now = context4{symbol, int32(action), s.history[0], s.history[1]}, s.now+1
}

// curious reports whether a learner should explore now. The chance falls as its
// last step becomes familiar, so that rare situations are explored too.
func (s *scout) curious(open []int, r *reckon.Rand) bool {
	const tries = 8 // of each action, before any is left to the learner
	visits := 1
	for _, action := range open {
		visits += int(s.uses[s.keys(action)[1]].count)
	}
	return r.IntN(visits) < tries*len(open)
}

// choose draws among the most alluring actions. To take the very best would repeat
// one cycle, and so pair each action with the same few histories.
func (s *scout) choose(open []int, r *reckon.Rand) int {
	action, _ := best(open, r, func(action int) (lure float64) {
		for _, key := range s.keys(action) {
			lure += math.Log(s.uses[key].lure(s.conduct.Explore, s.now))
		}
		return lure + r.Float64()/2
	})
	return action
}

// explore returns the first move towards the turn with the greatest lure for
// its distance, or NoAction if the robot is lost.
func (n *navigator) explore(open []int, r *reckon.Rand) int {
	const decay, farthest = 0.8, 5000 // of a lure with each step; poses
	n.revise()
	here, c := n.likeliest(), n.chart
	if here < 0 {
		return NoAction
	}
	type way struct {
		pose   int32
		first  int
		weight float64
	}
	choice, most := NoAction, 0.0
	queue := []way{{here, NoAction, 1}}
	clear(n.reached)
	for i := 0; i < min(len(queue), farthest) && most < untried*untried*queue[i].weight; i++ {
		from, actions := queue[i], n.customs.actions
		if i == 0 {
			actions = open
		}
		for k, offset := 0, r.IntN(len(actions)); k < len(actions); k++ {
			action := actions[(k+offset)%len(actions)]
			side, ok := c.way(from.pose, action)
			if !ok {
				continue
			}
			next := way{c.beyond(side), from.first, from.weight * decay}
			if i == 0 {
				next.first = action
			}
			use := n.uses[turn(from.pose, side)]
			lure := from.weight * use.lure(n.conduct.Explore, len(n.steps))
			if use.count == 0 && next.pose < 0 { // a new corridor, though the walls around may tell where it leads
				lure *= untried * [...]float64{0.1, 0.6, 0.85, 1}[c.Unknown(side/4, int(side&3))]
			} else if use.count > 0 { // or it would settle into one round
				lure *= 1 - r.Float64()/2
			}
			if lure > most {
				choice, most = next.first, lure
			}
			if next.pose >= 0 && !c.ends[next.pose] && !n.reached[next.pose] {
				queue, n.reached[next.pose] = append(queue, next), true
			}
		}
	}
	return choice
}
