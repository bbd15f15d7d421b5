package room

import (
	"cmp"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// lidar simulates the readings of any number of beams, and likelihood.go weighs
// them. [Lidar] and [Scanner] give it the type of their observation.
type lidar struct {
	Beams
	layout     *geom.Layout
	raster     *geom.Raster // on a map
	directions []Point      // in the robot's frame
	sight      float64      // how far a beam reaches
	radius     float64      // the robot's
	misfitCap  float64
}

func newLidar(spec *Spec, layout *geom.Layout) lidar {
	l := lidar{
		Beams:      spec.Lidar,
		layout:     layout,
		directions: spec.Lidar.Directions(),
		sight:      cmp.Or(spec.Lidar.MaxRange, layout.Floor.Box.Diagonal()),
		radius:     spec.Robot.Radius,
		misfitCap:  math.Exp(capBase + capPerBeam*float64(spec.Lidar.Count)),
	}
	l.Count = min(l.Count, robot.MaxBeams) // a Real robot may have more than a Scan holds
	if spec.Map != nil && spec.Sensor == LidarSensor {
		l.raster = geom.NewRaster(spec.Map)
	}
	return l
}

// Angles returns the angle of the first beam from straight ahead, and that from each to the next.
func (b Beams) Angles() (first, gap float64) {
	// A whole turn is often typed as 6.28.
	if b.Count > 1 && b.Field < 2*math.Pi-0.01 {
		return -b.Field / 2, b.Field / float64(b.Count-1)
	}
	return 0, 2 * math.Pi / float64(b.Count)
}

// Directions returns the beams' directions for a robot that heads along x.
func (b Beams) Directions() (list []Point) {
	first, gap := b.Angles()
	for k := range b.Count {
		list = append(list, geom.Direction(first+gap*float64(k)))
	}
	return list
}

// cast returns what a bundle of beams would read without noise, from the first on.
func (l *lidar) cast(s State, first int) (distances [geom.Bundle]float64) {
	beams := l.directions[first:min(first+geom.Bundle, len(l.directions))]
	heading := geom.Direction(s.Theta)
	if l.raster != nil && len(beams) > 1 {
		bundle := [geom.Bundle]Point{beams[0], beams[0], beams[0], beams[0]}
		copy(bundle[:], beams)
		for k, distance := range l.raster.Cast(s.Position(), heading, &bundle) {
			distances[k] = geom.Clamp(distance, 0, l.sight)
		}
		return distances
	}
	for k, beam := range beams {
		distances[k], _ = l.layout.Floor.Sweep(s.Position(), heading.Rotate(beam), l.sight, 0)
	}
	return distances
}

// castBlock returns what a beam would read without noise, from the first n poses of rays.
func (l *lidar) castBlock(rays *kernel.Moves, n, beam int) (distances []float64) {
	first, gap := l.Angles()
	for i := range rays.Turn[:n] {
		rays.Turn[i] = first + gap*float64(beam)
		rays.Distance[i] = l.sight
	}
	l.layout.CastBlock(rays, n)
	return rays.Gone[:n]
}

// deviation is that of a reading. As in the paper, it has a least value.
func (l *lidar) deviation(distance float64) float64 { return l.Noise * max(distance, 0.01) }

// disturb draws the reading of a beam that meets a wall at a distance.
func (l *lidar) disturb(distance float64, r *reckon.Rand) Range {
	for {
		if o := distance + l.deviation(distance)*r.NormFloat64(); o > 0 {
			return Range(o)
		}
	}
}

// coarsen rounds to the nearest power of √2, for classes about 3.5 of the
// paper's deviations wide.
func coarsen(o Range) Range {
	if !o.Returned() {
		return robot.MissingRange
	}
	const fourthRootOf2 = 1.189207115002721
	fraction, exponent := math.Frexp(float64(o) * fourthRootOf2)
	if fraction < math.Sqrt2/2 {
		return Range(math.Ldexp(0.5, exponent))
	}
	return Range(math.Ldexp(math.Sqrt2/2, exponent))
}
