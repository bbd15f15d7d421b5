package features

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
)

func TestReflectFindsEveryNumber(t *testing.T) {
	type link struct {
		weight float32
		next   *link
	}
	type state struct {
		on     bool
		grid   [2][1]int8
		trail  []uint16
		first  *link
		far    float64
		hidden map[int]int
	}
	samples := []state{
		{true, [2][1]int8{{-3}, {4}}, []uint16{7, 8}, &link{0.5, &link{weight: 2}}, 9, nil},
		{far: math.Inf(1), trail: []uint16{5}},
	}
	numbers := Reflect(samples)
	for i, want := range [][]float64{{1, -3, 4, 2, 7, 8, 0.5, 2, 0, 0, 0, 0, 9}, {0, 0, 0, 1, 5, 0, 0, 0, 0, 0, 0, 0, 0}} {
		if got := numbers(nil, &samples[i]); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestFlagsAreToldFromCounts(t *testing.T) {
	type state struct{ constant, count, flags, label int }
	var before, after []state
	r := reckon.NewRand(1)
	for range 500 {
		s := state{7, r.IntN(200), r.IntN(256), r.IntN(200)}
		before = append(before, s)
		after = append(after, state{7, s.count + 1, s.flags &^ (1 << r.IntN(8)), s.label})
	}
	space := NewSpace(Reflect(before), before)
	space.FindFlags(before, after)
	if axes := space.Axes; len(axes) != 3 || axes[0].Flags != 0 || axes[1].Flags != 255 || axes[2].Flags != 0 {
		t.Errorf("the axes are %+v", axes)
	}
	if points := space.Points(nil, []state{{flags: 5}}); len(points) != 10 || !slices.Equal(points[1:5], []float32{1, 0, 1, 0}) {
		t.Errorf("the point is %v", points)
	}
}

func TestFlagsMayBeSetAndClearedInOneStep(t *testing.T) {
	type state struct{ flags, hundreds, gridCell, jump int }
	var before, after []state
	r := reckon.NewRand(1)
	for range 500 {
		s := state{r.IntN(1 << 20), 100 * r.IntN(200), 50 + r.IntN(2500), r.IntN(1 << 20)}
		before = append(before, s)
		after = append(after, state{
			s.flags&^(1<<r.IntN(20)) | 1<<r.IntN(20), s.hundreds + 100, s.gridCell + []int{1, -1, 50, -50}[r.IntN(4)], r.IntN(1 << 20),
		})
	}
	space := NewSpace(Reflect(before), before)
	space.FindFlags(before, after)
	for k, want := range []uint64{1<<20 - 1, 0, 0, 0} {
		if got := space.Axes[k].Flags; got != want {
			t.Errorf("axis %d has the flags %b", k, got)
		}
	}
}
