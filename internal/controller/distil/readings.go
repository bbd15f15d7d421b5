package distil

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/fingerprint"
)

// This file numbers a simulator's readings, given a sample of them.

// distinct returns the different readings of a sample in order, if a new one would be rare.
// Whole numbers from 0 stand for themselves, even where the sample has missed one.
func distinct[O any](sample []O) (readings []O, few bool) {
	key := fingerprint.For[O]()
	byKey := map[uint64]O{}
	for _, o := range sample {
		byKey[key(o)] = o
	}
	if len(byKey) > mostNamed {
		return nil, false
	}
	readings = slices.SortedFunc(maps.Values(byKey), func(a, b O) int {
		return cmp.Or(slices.Compare(controller.Numbers(nil, a), controller.Numbers(nil, b)),
			cmp.Compare(controller.Name(a), controller.Name(b)))
	})
	if zero := reflect.Zero(reflect.TypeFor[O]()); !zero.CanInt() && !zero.CanUint() {
		return readings, true
	}
	lowest, highest := controller.Numbers(nil, readings[0])[0], controller.Numbers(nil, readings[len(readings)-1])[0]
	if lowest < 0 || highest >= mostNamed {
		return readings, true
	}
	readings = nil
	for i := range int(highest) + 1 {
		readings = append(readings, reflect.ValueOf(i).Convert(reflect.TypeFor[O]()).Interface().(O))
	}
	return readings, true
}

// quantise gathers continuous readings into at most so many classes.
func quantise[O any](sample []O, classes int) (r controller.Readings, err error) {
	var points [][]float64
	width := 0
	for _, o := range sample {
		point := controller.Numbers(nil, o)
		if !slices.ContainsFunc(point, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat32) }) {
			points = append(points, point)
			width = max(width, len(point))
		}
	}
	for i := range points {
		points[i] = append(points[i], make([]float64, width-len(points[i]))...)
	}
	// A fixed array has zeros after the readings in use.
	for width > 1 && !slices.ContainsFunc(points, func(p []float64) bool { return p[width-1] != 0 }) {
		width--
	}
	switch width {
	case 0:
		return r, fmt.Errorf("a controller can tell apart %d readings, or any number that hold finite numbers; "+
			"this model's are more, such as %.40s", mostNamed, controller.Name(sample[0]))
	case 1:
		return cut(points, classes), nil
	}
	return cluster(points, width, classes), nil
}

// cut gives each class an equal share of the points.
func cut(points [][]float64, classes int) (r controller.Readings) {
	slices.SortFunc(points, slices.Compare)
	for i := 1; i < classes; i++ {
		r.Cuts = append(r.Cuts, float32(points[i*len(points)/classes][0]))
	}
	r.Cuts = slices.Compact(r.Cuts)
	for i := range len(r.Cuts) + 1 {
		r.Names = append(r.Names, controller.Interval(r.Cuts, i, i))
	}
	return r
}

// cluster is k-means, on numbers that are scaled by their deviations.
func cluster(points [][]float64, width, classes int) (r controller.Readings) {
	for _, spread := range spreads(points, width) {
		r.Scale = append(r.Scale, float32(min(spread.scale, math.MaxFloat32)))
	}
	members := farthestFirst(points, r.Scale, classes)
	for range clusterPasses {
		r.Centres = nil
		for _, class := range members {
			if len(class) == 0 {
				continue
			}
			var centre []float32
			for _, spread := range spreads(class, width) {
				centre = append(centre, float32(spread.mean))
			}
			r.Centres = append(r.Centres, centre)
		}
		clear(members)
		for _, p := range points {
			class := r.Classify(p)
			members[class] = append(members[class], p)
		}
	}
	for _, centre := range r.Centres {
		r.Names = append(r.Names, fmt.Sprintf("near %.3g", centre))
	}
	return r
}

// farthestFirst begins each class with the point that is farthest from the others', so that
// readings which differ in a flag are kept apart.
func farthestFirst(points [][]float64, scale []float32, classes int) (members [][][]float64) {
	distances := slices.Repeat([]float64{math.Inf(1)}, len(points))
	for range classes {
		seed := points[slices.Index(distances, slices.Max(distances))]
		members = append(members, [][]float64{seed})
		for i, p := range points {
			distance := 0.0
			for k, factor := range scale {
				difference := (p[k] - seed[k]) * float64(factor)
				distance += difference * difference
			}
			distances[i] = min(distances[i], distance)
		}
	}
	return members
}

// spread standardises one number. Its scale is 0 if that never varies.
type spread struct{ mean, scale float64 }

func spreads(points [][]float64, width int) []spread {
	all := make([]spread, width)
	for k := range all {
		var stats eval.RunningStats
		for _, p := range points {
			if k < len(p) && math.Abs(p[k]) <= math.MaxFloat32 {
				stats.Add(p[k])
			}
		}
		all[k].mean = stats.Estimate().Value
		squares := 0.0
		for _, p := range points {
			if k < len(p) && math.Abs(p[k]) <= math.MaxFloat32 {
				squares += (p[k] - all[k].mean) * (p[k] - all[k].mean)
			}
		}
		if squares > 0 {
			all[k].scale = math.Sqrt(float64(len(points)) / squares)
		}
	}
	return all
}
