package probe

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/plan/auto/internal/features"
)

const (
	// rare is the share of a survey's steps below which an event is too rare to learn from.
	rare = 1.0 / 512
	// enoughFinds is how often the exploration must meet such an event. It meets one that
	// is far away again and again, but one that only takes luck no more than the survey does.
	enoughFinds = 32
	// explorationLength is the most steps of the exploration, as a multiple of the survey's.
	explorationLength = 2
	// excursion is the number of steps, all with one action, between returns to the archive.
	excursion = 4
	// tournament is how many cells compete, by their few visits, to be returned to.
	tournament = 16
	// cellWidth is in the survey's deviations.
	cellWidth = 0.5
)

// explore seeks what random walks seldom or never reach: a better reward, or an end of
// the episode. It returns the states on the ways there, or none. It keeps returning to
// the least visited cells, as in Ecoffet and others, "First return, then explore" (2021).
//
// States of whole numbers are left to the listing, which finds all of them.
func (p *Probe[S, A, O]) explore(s *Stepper[S, A, O], r reckon.Rand) (waypoints []S) {
	continuous := slices.ContainsFunc(p.StateSpace.Axes, func(a features.Axis) bool { return !a.Whole })
	if !continuous || p.Diverges {
		return nil
	}
	prize := p.leastPrize()
	seldomEnds := float64(p.endings) < rare*float64(len(p.rewards))
	cells := newArchive(p.StateSpace)
	states, actions := make([]S, walkers), make([]A, walkers)
	at := make([]int, walkers) // the cell of each walker
	s.Initial(states, r.Fork(0))
	for _, state := range states {
		cells.visit(state, noCell)
	}
	found := 0
	for step := 0; step < explorationLength*p.surveyLength() && found < enoughFinds && reckon.Err(p.Model) == nil; step++ {
		for i := range states {
			returns := step%excursion == 0 || at[i] == noCell
			if returns {
				at[i] = cells.seldomVisited(&r)
				states[i] = cells.cells[at[i]].state
			}
			if returns || !s.Legal(states[i], actions[i]) {
				actions[i] = p.Actions[s.RandomAction(states[i], &r)]
			}
		}
		b := s.StepEach(states, actions, s.Streams(r.Fork(1), walkers), false)
		for i, reward := range b.Rewards {
			if reward > prize || b.Done[i] && seldomEnds {
				waypoints = cells.appendPath(append(waypoints, states[i]), at[i])
				found++
			}
			if b.Done[i] {
				at[i] = noCell
				continue
			}
			states[i] = b.Next[i]
			at[i] = cells.visit(states[i], at[i])
		}
	}
	if found < enoughFinds {
		return nil
	}
	return waypoints
}

// leastPrize returns the reward above which one stands out: as far above the best of the
// survey's that are not rare as that is above their median.
func (p *Probe[S, A, O]) leastPrize() float64 {
	slices.Sort(p.rewards)
	high := p.rewards[int((1-rare)*float64(len(p.rewards)))]
	median := p.rewards[len(p.rewards)/2]
	return high + (high - median)
}

const noCell = -1

// archive has the cells of a grid that have been visited.
type archive[S any] struct {
	space *features.Space[S]
	index map[uint64]int
	cells []cell[S]

	hash    func([2]uint64) uint64
	numbers []float64
}

// cell has the first state that was met in it, and the cell before that.
type cell[S any] struct {
	state          S
	parent, visits int
}

func newArchive[S any](space *features.Space[S]) *archive[S] {
	return &archive[S]{space: space, index: map[uint64]int{}, hash: fingerprint.For[[2]uint64]()}
}

// key also counts the numbers that never varied in the survey, such as a flag that it did not set.
func (a *archive[S]) key(state *S) (key uint64) {
	a.numbers = a.space.Numbers(a.numbers[:0], state)
	for i := range a.space.Axes {
		if axis := &a.space.Axes[i]; axis.Levels == nil {
			a.numbers[axis.Index] /= cellWidth * axis.Deviation
		}
	}
	for _, x := range a.numbers {
		key = a.hash([2]uint64{key, math.Float64bits(math.Floor(x))})
	}
	return key
}

// visit returns the cell of a state that was reached from the cell parent.
func (a *archive[S]) visit(state S, parent int) int {
	a.cells = append(a.cells, cell[S]{state: state, parent: parent})
	last := len(a.cells) - 1
	key := a.key(&a.cells[last].state)
	i, known := a.index[key]
	if known {
		a.cells = a.cells[:last]
	} else {
		i = last
		a.index[key] = i
	}
	a.cells[i].visits++
	return i
}

// seldomVisited picks a cell to return to, which counts as a visit.
func (a *archive[S]) seldomVisited(r *reckon.Rand) int {
	best := r.IntN(len(a.cells))
	for range tournament - 1 {
		if i := r.IntN(len(a.cells)); a.cells[i].visits < a.cells[best].visits {
			best = i
		}
	}
	a.cells[best].visits++
	return best
}

// appendPath appends the states of the cells from i back to a start.
func (a *archive[S]) appendPath(dst []S, i int) []S {
	for ; i != noCell; i = a.cells[i].parent {
		dst = append(dst, a.cells[i].state)
	}
	return dst
}
