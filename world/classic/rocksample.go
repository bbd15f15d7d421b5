package classic

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// layouts has where the rocks lie in the published instances, by size and count.
var layouts = map[[2]int][]cell{
	{4, 4}:   {{3, 1}, {2, 1}, {1, 3}, {1, 0}},
	{5, 5}:   {{2, 4}, {0, 4}, {3, 3}, {2, 2}, {4, 1}},
	{5, 7}:   {{1, 0}, {2, 1}, {1, 2}, {2, 2}, {4, 2}, {0, 3}, {3, 4}},
	{7, 8}:   {{2, 0}, {0, 1}, {3, 1}, {6, 3}, {2, 4}, {3, 4}, {5, 5}, {1, 6}},
	{11, 11}: {{0, 3}, {0, 7}, {1, 8}, {2, 4}, {3, 3}, {3, 8}, {4, 3}, {5, 8}, {6, 1}, {9, 3}, {9, 9}},
}

// placeRocks returns a layout: the published one for 0, if there is one.
func placeRocks(n, k int, layout uint64) []cell {
	if published := layouts[[2]int{n, k}]; published != nil && layout == 0 {
		return published
	}
	return scatter(k, n, n, reckon.NewRand(layout<<32|uint64(n<<8|k)))
}

// RockSample returns the problem of Smith and Simmons, "Heuristic Search Value
// Iteration for POMDPs" (2004), on an n×n grid with k rocks. The rover sees where it
// is. A good rock pays 10 and a bad one costs 10; leaving by the east pays 10;
// any other edge, or sampling bare ground, costs 100. A check's edge over a
// guess halves every 20 cells.
//
// Sizes with no published layout get a fixed random one.
func RockSample(n, k int) (*tabular.Model, error) {
	if n < 1 || n > 1000 || k < 1 || k > n*n {
		return nil, errors.New("RockSample needs a side of 1 to 1000 cells, and from one rock to one in each cell")
	}
	if !RockSampleFits(n, k) {
		return nil, fmt.Errorf("with %d rocks on %d×%[2]d cells, RockSample passes a table's limit of %d states × actions; "+
			"RockSimulator has none", k, n, sparse.MaxRows)
	}
	t := rockTable{side: n, rocks: placeRocks(n, k, 0)}
	var places []string
	for i := range n * n {
		places = append(places, cell{i / n, i % n}.String())
	}
	visible := tabular.Named(append(places, "exit")...)
	visible.Label = "robot"
	factors := []tabular.Set{visible}
	actions := append(slices.Clone(directions), "sample")
	for i := range k {
		rock := tabular.Named("bad", "good")
		rock.Label = "rock" + strconv.Itoa(i)
		factors = append(factors, rock)
		actions = append(actions, "check"+strconv.Itoa(i))
	}
	return tabular.New(tabular.Spec{
		States:       tabular.Product(factors...),
		Visible:      visible,
		Actions:      tabular.Named(actions...),
		Observations: tabular.Named("bad", "good", "none"),
		Discount:     0.95,
		Terminal:     func(s int) bool { return s >= t.exit() },
		Start:        t.start,
		Transition:   t.transition,
		Observation:  t.observation,
	})
}

// RockSampleFits reports whether a table can hold RockSample on an n×n grid with k rocks.
func RockSampleFits(n, k int) bool {
	states := (float64(n)*float64(n) + 1) * math.Exp2(float64(k))
	return states*float64(firstCheck+k) <= sparse.MaxRows
}

// rockTable numbers RockSample's states by the rover's cell, and then by a bit for
// each rock that is good, of which the first rock's is the highest.
type rockTable struct {
	side  int
	rocks []cell
}

// qualities returns the number of states in each cell.
func (t rockTable) qualities() int { return 1 << len(t.rocks) }

func (t rockTable) bit(rock int) int { return 1 << (len(t.rocks) - 1 - rock) }

func (t rockTable) state(c cell, good int) int { return (c.x*t.side+c.y)*t.qualities() + good }

func (t rockTable) split(s int) (c cell, good int) {
	place := s >> len(t.rocks)
	return cell{place / t.side, place % t.side}, s - place*t.qualities()
}

func (t rockTable) exit() int { return t.state(cell{t.side, 0}, 0) }

func (t rockTable) start(start *tabular.Outcomes) {
	for good := range t.qualities() {
		start.Add(t.state(cell{0, t.side / 2}, good), 1/float64(t.qualities()))
	}
}

func (t rockTable) transition(s, a int, outcomes *tabular.Outcomes) float64 {
	next, reward := t.step(s, a)
	outcomes.Add(next, 1)
	return reward
}

func (t rockTable) step(s, a int) (next int, reward float64) {
	if a >= firstCheck {
		return s, 0
	}
	here, good := t.split(s)
	if a == sampleRock {
		switch rock := slices.Index(t.rocks, here); {
		case rock < 0:
			return s, -100
		case good&t.bit(rock) == 0:
			return s, -10
		default:
			return t.state(here, good-t.bit(rock)), 10
		}
	}
	switch to := here.plus(compass[a]); {
	case to.x == t.side:
		return t.exit(), 10
	case min(to.x, to.y) < 0 || to.y == t.side:
		return s, -100
	default:
		return t.state(to, good), 0
	}
}

func (t rockTable) observation(a, s int, o *tabular.Outcomes) {
	if a < firstCheck {
		o.Add(noReading, 1)
		return
	}
	rock := a - firstCheck
	here, good := t.split(s)
	truth := min(good&t.bit(rock), 1)
	right := checkAccuracy(here, t.rocks[rock])
	o.Add(truth, right)
	o.Add(1-truth, 1-right)
}
