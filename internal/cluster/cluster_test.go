package cluster

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
)

func sample(n int, seed uint64, draw func(*reckon.Rand) float64) (readings []float64) {
	r := new(reckon.NewRand(seed))
	for range n {
		readings = append(readings, draw(r))
	}
	return readings
}

func odometer(r *reckon.Rand) (distance float64) {
	for range []int{1, 1, 1, 1, 1, 2, 2, 2, 3, 3}[r.IntN(10)] {
		distance += 25 + 16*r.Float64()
	}
	return distance
}

func TestFindsTheClusters(t *testing.T) {
	for name, c := range map[string]struct {
		draw    func(*reckon.Rand) float64
		centres []float64
	}{
		"an odometer":    {odometer, []float64{33, 66, 99}},
		"whole numbers":  {func(r *reckon.Rand) float64 { return math.Round(odometer(r)) }, []float64{33, 66, 99}},
		"tiny, negative": {func(r *reckon.Rand) float64 { return 1e-9 * (float64(r.IntN(4)) - 5 + 0.08*r.NormFloat64()) }, []float64{-5e-9, -4e-9, -3e-9, -2e-9}},
		"unequal widths": {func(r *reckon.Rand) float64 { return []float64{10, 100}[r.IntN(2)] * (1 + 0.05*r.NormFloat64()) }, []float64{10, 100}},
		"codes":          {func(r *reckon.Rand) float64 { return float64(r.IntN(1 + r.IntN(5))) }, []float64{0, 1, 2, 3, 4}},
		"a constant":     {func(*reckon.Rand) float64 { return 7 }, []float64{7}},
	} {
		for _, n := range []int{300, 5000} {
			right := 0
			for seed := range uint64(20) {
				readings := sample(n, seed, c.draw)
				if slices.EqualFunc(Means(readings, Find(readings)), c.centres, func(a, b float64) bool { return math.Abs(a-b) <= 0.05*math.Abs(b) }) {
					right++
				}
			}
			if right < 18 {
				t.Errorf("%s, %d readings: right for %d seeds of 20", name, n, right)
			}
		}
	}
}

func TestReadingsWithoutClustersGetEqualShares(t *testing.T) {
	at := 0.0
	for name, draw := range map[string]func(*reckon.Rand) float64{
		"normal":   (*reckon.Rand).NormFloat64,
		"skewed":   func(r *reckon.Rand) float64 { return math.Sqrt(r.Float64()) },
		"drifting": func(r *reckon.Rand) float64 { at += r.NormFloat64(); return at },
	} {
		readings := sample(2000, 1, draw)
		cuts, counts := Find(readings), map[int]int{}
		for _, x := range readings {
			counts[Level(cuts, x)]++
		}
		if len(counts) != 4 || counts[0] != 500 || counts[3] != 500 {
			t.Errorf("%s: the levels hold %v", name, counts)
		}
	}
}

func TestWithin(t *testing.T) {
	readings := []float64{25.5, 33, 41, 52, 66, 80, 100}
	if got := Within(readings, 0, 8.0/33); !slices.Equal(got, []float64{46.5, 90}) {
		t.Errorf("within 24%%: %v", got)
	}
	if got := Within(readings, 4, 0); !slices.Equal(got, []float64{37, 46.5, 59, 73, 90}) {
		t.Errorf("within 4: %v", got)
	}
}

// An error that is uniform within ±8 of 33 has a variance of 8²/3/33² cells².
func TestFindLattice(t *testing.T) {
	for seed := range uint64(20) {
		l, _ := FindLattice(append(sample(300, seed, odometer), 0, 0))
		testkit.Near(t, "the unit", l.Unit, 33, 0.7)
		testkit.Near(t, "the variance", l.Variance, 64.0/3/33/33, 0.005)
	}
}
