package localise

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/world/room"
)

// Poses within this distance and angle of each other are the same place.
const (
	PlaceRadius = 0.5
	PlaceAngle  = 0.5
)

// Hypothesis is a place where the robot's base may be.
type Hypothesis struct {
	Pose
	// Covariance is that of x, y and theta, row by row, if this is the place.
	Covariance [9]float64 `json:"covariance"`
	// P is the probability that it is.
	P float64 `json:"p"`
}

// Estimate returns the likeliest place. Its P is the belief's share within
// [PlaceRadius] and [PlaceAngle] of the pose. Until a first search is over, that
// is 0, and the pose is the middle of the map.
func (f *Filter) Estimate() Hypothesis {
	if len(f.belief.components) == 0 {
		size := vec{X: float64(f.columns), Y: float64(f.rows)}.Scale(f.side)
		uniform := matrix{xx: square(size.X) / 12, yy: square(size.Y) / 12, tt: square(2*math.Pi) / 12}
		return f.hypothesis(gaussian{Pose{X: size.X / 2, Y: size.Y / 2}, uniform}, 0)
	}
	place := f.belief.place()
	return f.hypothesis(place, f.belief.shareNear(place.mean))
}

// Hypotheses appends the Gaussians that make up the belief, the likeliest first.
// Several may overlap. What their P lack of 1 is the chance that the robot is elsewhere.
func (f *Filter) Hypotheses(to []Hypothesis) []Hypothesis {
	for _, c := range f.belief.components {
		to = append(to, f.hypothesis(c.gaussian, f.belief.share(c.logWeight)))
	}
	return to
}

// hypothesis adds the errors that no number of scans averages out, which are the map's own.
func (f *Filter) hypothesis(g gaussian, share float64) Hypothesis {
	wall := math.Sqrt(f.noise.variance)
	g.covariance = g.covariance.add(deviations(mapError*wall, mapError*wall/mapErrorLever))
	g = g.seenFrom(f.frame)
	share *= f.doubt.credit()
	if f.mountCheck.wrong {
		share /= 2
	}
	return Hypothesis{g.mean, g.covariance.rows(), share}
}

// Sample draws a pose from the belief.
func (f *Filter) Sample(r *reckon.Rand) Pose {
	left := r.Float64()
	for i := range f.belief.components {
		c := &f.belief.components[i]
		left -= f.belief.share(c.logWeight)
		if left < 0 {
			return f.frame.Compose(c.sample(r))
		}
	}
	l := &f.lattice
	var pose Pose
	for range 100 {
		p := l.position(int(l.points[r.IntN(len(l.points))]))
		p = p.Add(vec{X: r.Float64() - 0.5, Y: r.Float64() - 0.5}.Scale(l.step))
		pose = Pose{p.X, p.Y, (2*r.Float64() - 1) * math.Pi}
		if f.free(p) {
			break
		}
	}
	return f.frame.Compose(pose)
}

// Unexplained appends the indices of a scan's beams that, seen from a pose, end on
// what the map has as open floor: on people, moved furniture and the like. Beams
// that met something too close to measure are among them.
func (f *Filter) Unexplained(to []int, scan *Scan, pose Pose) []int {
	pose = f.frame.To(pose)
	for i, r := range scan.Ranges {
		if math.IsInf(r, -1) {
			to = append(to, i)
		}
		if !scan.Returned(i) {
			continue
		}
		ray := pose.Compose(scan.Beam(i))
		end := ray.position().Add(unit(ray.Theta).Scale(r))
		cell, inside := f.index(end)
		onFloor := inside && f.cells[cell] == room.Free
		if onFloor && f.surfaces[f.nearest[cell]].position().Distance(end) > f.noise.tolerance(r) {
			to = append(to, i)
		}
	}
	return to
}
