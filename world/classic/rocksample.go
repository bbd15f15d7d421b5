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

type cell struct{ x, y int }

func (c cell) plus(d cell) cell { return cell{c.x + d.x, c.y + d.y} }
func (c cell) String() string   { return fmt.Sprintf("x%dy%d", c.x, c.y) }

// The first actions of RockSample and Tag.
var (
	compass    = []cell{{0, 1}, {1, 0}, {0, -1}, {-1, 0}}
	directions = []string{"north", "east", "south", "west"}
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

// scatter draws so many different cells of a grid.
func scatter(count, columns, rows int, r reckon.Rand) (cells []cell) {
	for len(cells) < count {
		if c := (cell{r.IntN(columns), r.IntN(rows)}); !slices.Contains(cells, c) {
			cells = append(cells, c)
		}
	}
	return cells
}

// RockSample returns the problem of Smith and Simmons, "Heuristic Search Value
// Iteration for POMDPs", on an n×n grid with k rocks. The rover sees where it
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
			"NewRockSimulator has none", k, n, sparse.MaxRows)
	}
	rocks := placeRocks(n, k, 0)
	place := func(s int) cell { return cell{s >> k / n, s >> k % n} }
	state := func(c cell, good int) int { return (c.x*n+c.y)<<k | good&(1<<k-1) }
	bit := func(rock int) int { return 1 << (k - 1 - rock) }
	exit, sample := n*n<<k, len(compass)

	var places []string
	for s := 0; s < exit; s += 1 << k {
		places = append(places, place(s).String())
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
		States: tabular.Product(factors...), Visible: visible, Actions: tabular.Named(actions...),
		Observations: tabular.Named("bad", "good", "none"), Discount: 0.95,
		Terminal: func(s int) bool { return s >= exit },
		Start: func(start *tabular.Outcomes) {
			for good := range 1 << k {
				start.Add(state(cell{0, n / 2}, good), 1/float64(int(1)<<k))
			}
		},
		Transition: func(s, a int, next *tabular.Outcomes) (reward float64) {
			switch here := place(s); {
			case a < sample:
				if to := here.plus(compass[a]); to.x == n {
					s, reward = exit, 10
				} else if min(to.x, to.y) < 0 || to.y == n {
					reward = -100
				} else {
					s = state(to, s)
				}
			case a == sample:
				if rock := slices.Index(rocks, here); rock < 0 {
					reward = -100
				} else if reward = -10; s&bit(rock) != 0 {
					s, reward = s&^bit(rock), 10
				}
			}
			next.Add(s, 1)
			return reward
		},
		Observation: func(a, s int, o *tabular.Outcomes) {
			if a <= sample {
				o.Add(2, 1)
				return
			}
			rock, here := a-sample-1, place(s)
			right := checkAccuracy(here, rocks[rock])
			truth := min(s&bit(rock), 1)
			o.Add(truth, right)
			o.Add(1-truth, 1-right)
		},
	})
}

// RockSampleFits reports whether a table can hold RockSample on an n×n grid with k rocks.
func RockSampleFits(n, k int) bool {
	states := (float64(n)*float64(n) + 1) * math.Exp2(float64(k))
	return states*float64(firstCheck+k) <= sparse.MaxRows
}
