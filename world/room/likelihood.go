package room

import (
	"cmp"
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/kernel"
)

// This file weighs a lidar's readings against the distances that a pose would give.
// One beam has the exact density of the paper's noise. A product of many such would be
// so sharp that no particle fits, so a scan has a robust likelihood.

// residual returns how much longer a reading is than expected. One from within the
// robot's own body is a wall that is as close as can be, and one from past the
// lidar's range is that range.
func (l *lidar) residual(expected float64, o Range) float64 {
	return geom.Clamp(float64(o), l.radius/2, cmp.Or(l.MaxRange, math.MaxFloat32)) - expected
}

// density is that of a reading, cut off at maxDeviations.
func (l *lidar) density(expected float64, o Range) float64 {
	if !o.Returned() {
		return 1
	}
	sigma := l.deviation(expected)
	z := l.residual(expected, o) / sigma
	if !(math.Abs(z) <= maxDeviations) {
		return 0
	}
	return math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi))
}

// misfit is 1 + z²/4, for a beam's residual that is z deviations.
func (l *lidar) misfit(expected, residual float64) float64 {
	sigma := max(l.Noise, minScanNoise) * expected
	slack := scanSlack * l.radius
	return 1 + min(residual*residual/(sigma*sigma+slack*slack), maxDeviations*maxDeviations)/4
}

// studentT returns a scan's likelihood from the product of its beams' misfits. Each
// beam counts by Student's t with 4 degrees of freedom, scaled to at most 1.
func (l *lidar) studentT(misfit float64) float64 {
	misfit = min(misfit, l.misfitCap)
	return 1 / (misfit * misfit * math.Sqrt(misfit))
}

// scanLikelihood casts no more beams once the misfit has reached its cap.
func (l *lidar) scanLikelihood(s State, o *Scan) float64 {
	var distances [geom.Bundle]float64
	misfit := 1.0
	for k := 0; k < l.Count && misfit < l.misfitCap; k++ {
		if k%geom.Bundle == 0 {
			distances = l.cast(s, k)
		}
		if expected := distances[k%geom.Bundle]; o[k].Returned() {
			misfit *= l.misfit(expected, l.residual(expected, o[k]))
		}
	}
	return l.studentT(misfit)
}

// weigher is SenseLikelihood for blocks of poses.
func (m Lidar) weigher() weigher[Range] {
	if !m.layout.CastsBlocks() {
		return weighEach(m.SenseLikelihood)
	}
	rays := new(kernel.Moves)
	return func(weights []float64, poses *kernel.Poses, o Range) {
		rays.From = *poses
		for i, expected := range m.lidar.castBlock(rays, len(weights), 0) {
			weights[i] = m.lidar.density(expected, o)
		}
	}
}

// weigher is SenseLikelihood for blocks of poses.
func (m Scanner) weigher() weigher[Scan] {
	if !m.layout.CastsBlocks() {
		return weighEach(m.SenseLikelihood)
	}
	l, rays := &m.lidar, new(kernel.Moves)
	return func(weights []float64, poses *kernel.Poses, o Scan) {
		rays.From = *poses
		misfits := weights
		for i := range misfits {
			misfits[i] = 1
		}
		for k, reading := range o[:l.Count] {
			if !reading.Returned() {
				continue
			}
			for i, expected := range l.castBlock(rays, len(misfits), k) {
				misfits[i] *= l.misfit(expected, l.residual(expected, reading))
			}
		}
		for i, misfit := range misfits {
			weights[i] = l.studentT(misfit)
		}
	}
}
