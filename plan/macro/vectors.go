package macro

import (
	"slices"

	"github.com/reckon/reckon/internal/kernel"
)

// capacity is the most vectors that are kept.
const capacity = 256

// vectors is a set of alpha vectors, in tiles for [kernel.Dots].
type vectors[L any] struct {
	tiles   [][]kernel.Row
	courses [][]L
	// use says how much each has been chosen of late.
	use []float64
	// least is the lowest value of the first vectors.
	least float64
}

// add adds a vector, in place of the least used one if the set is full.
func (v *vectors[L]) add(course []L, alpha []float32) {
	k := len(v.courses)
	if k == capacity {
		k = slices.Index(v.use, slices.Min(v.use))
	} else if v.courses, v.use = append(v.courses, nil), append(v.use, 0); k%kernel.Lanes == 0 {
		v.tiles = append(v.tiles, make([]kernel.Row, len(alpha)))
	}
	v.courses[k], v.use[k] = course, max(v.use[k], 1)
	for site, value := range alpha {
		v.tiles[k/kernel.Lanes][site][k%kernel.Lanes] = value
	}
}

func (v *vectors[L]) at(k int, site int32) float32 {
	return v.tiles[k/kernel.Lanes][site][k%kernel.Lanes]
}

// score returns each vector's sum over a tally that is not empty. It stays valid until the next call.
func (v *vectors[L]) score(t *tally) []float32 {
	for len(t.sites)%kernel.Unroll != 0 {
		t.sites, t.weights = append(t.sites, 0), append(t.weights, 0)
	}
	for i, tile := range v.tiles {
		kernel.Dots(tile, t.sites, t.weights, kernel.Lanes, (*kernel.Row)(t.scores[i*kernel.Lanes:]))
	}
	return t.scores[:len(v.courses)]
}

// best returns the vector with the highest sum over a tally, and that sum.
func (v *vectors[L]) best(t *tally) (k int, sum float64) {
	if len(t.sites) == 0 {
		return 0, 0
	}
	scores := v.score(t)
	top := scores[0]
	for i, score := range scores {
		if score > top {
			k, top = i, score
		}
	}
	return k, float64(top)
}

// tally is a belief over sites that is not normalised.
type tally struct {
	sites   []int32
	weights []float32
	slots   []int32 // where each site is in sites, if it is
	scores  []float32
}

func newTally(sites int) tally {
	return tally{slots: make([]int32, sites), scores: make([]float32, capacity)}
}

func (t *tally) clear() { t.sites, t.weights = t.sites[:0], t.weights[:0] }

func (t *tally) add(site int, weight float32) {
	if slot := t.slots[site]; int(slot) < len(t.sites) && t.sites[slot] == int32(site) {
		t.weights[slot] += weight
		return
	}
	t.slots[site] = int32(len(t.sites))
	t.sites, t.weights = append(t.sites, int32(site)), append(t.weights, weight)
}
