package contact

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/localise"
)

type bin struct{ x, y, theta int32 }

func (f *Filter) binOf(p pose, side, angle float64) bin {
	origin := f.floor.Origin
	return bin{int32((p.X - origin.X) / side), int32((p.Y - origin.Y) / side), int32((geom.Wrap(p.Theta) + math.Pi) / angle)}
}

// draws returns poses that stand for the particles, before the pending move.
func (f *Filter) draws() []pose {
	f.ready()
	if len(f.summary) > 0 {
		return f.summary
	}
	f.likeliest.P = 0
	due := 0.5
	for i := range f.particles {
		p := &f.particles[i]
		for due += p.weight * summarySize; due >= 1; due-- {
			f.summary = append(f.summary, pose{X: p.at.X, Y: p.at.Y, Theta: geom.Wrap(p.theta)})
		}
	}
	return f.summary
}

// occupiedBins estimates how many bins the belief fills, with Chao's estimate of those that its draws miss.
func (f *Filter) occupiedBins() int {
	clear(f.bins)
	for _, p := range f.draws() {
		f.bins[f.binOf(p, binSide, binAngle)]++
	}
	once, twice := 0, 0
	for _, n := range f.bins {
		switch n {
		case 1:
			once++
		case 2:
			twice++
		}
	}
	return len(f.bins) + once*once/(2*twice+2)
}

// Lost returns the chance that no particle is near the truth.
func (f *Filter) Lost() float64 { return f.lostOdds / (1 + f.lostOdds) }

// Sample draws a pose from the belief.
func (f *Filter) Sample(r *reckon.Rand) localise.Pose {
	if r.Float64() < f.Lost() {
		return f.anywhere(r)
	}
	draws := f.draws()
	return draws[r.IntN(len(draws))].Compose(f.pending)
}

// Estimate returns the likeliest place.
func (f *Filter) Estimate() localise.Hypothesis {
	if draws := f.draws(); f.likeliest.P == 0 {
		f.likeliest = climb(draws, f.densest(draws))
	}
	return f.now(f.likeliest)
}

// densest returns a draw from the bin that has most.
func (f *Filter) densest(draws []pose) (densest pose) {
	const every = 3
	clear(f.bins)
	most := 0
	for k := 0; k < len(draws); k += every {
		b := f.binOf(draws[k], localise.PlaceRadius, localise.PlaceAngle)
		f.bins[b]++
		if f.bins[b] > most {
			densest, most = draws[k], f.bins[b]
		}
	}
	return densest
}

// now returns a place among the draws as it is after the pending move.
func (f *Filter) now(place localise.Hypothesis) localise.Hypothesis {
	place.Pose = place.Compose(f.pending)
	place.P *= 1 - f.Lost()
	return place
}

// Near returns the place about a pose.
func (f *Filter) Near(p pose) localise.Hypothesis {
	return f.now(climb(f.draws(), p.Compose(f.pending.Inverse())))
}

// climb finds the place about a pose by mean shift.
func climb(draws []pose, from pose) localise.Hypothesis {
	const rounds = 3
	place := localise.Hypothesis{Pose: from}
	for range rounds {
		place = moments(draws, place.Pose)
	}
	return place
}

// moments describes the draws that are in the same place as a pose.
func moments(draws []pose, centre pose) localise.Hypothesis {
	var sums [3]float64
	var products [9]float64
	n := 0.0
	for _, p := range draws {
		d := [3]float64{p.X - centre.X, p.Y - centre.Y, geom.Wrap(p.Theta - centre.Theta)}
		if d[0]*d[0]+d[1]*d[1] > localise.PlaceRadius*localise.PlaceRadius || math.Abs(d[2]) > localise.PlaceAngle {
			continue
		}
		n++
		for i, x := range d {
			sums[i] += x
			products[3*i] += x * d[0]
			products[3*i+1] += x * d[1]
			products[3*i+2] += x * d[2]
		}
	}
	h := localise.Hypothesis{Pose: centre, P: n / float64(len(draws))}
	n = max(n, 1)
	h.X += sums[0] / n
	h.Y += sums[1] / n
	h.Theta = geom.Wrap(h.Theta + sums[2]/n)
	for k := range products {
		h.Covariance[k] = products[k]/n - sums[k/3]*sums[k%3]/(n*n)
	}
	// A few draws say little of their own spread.
	h.Covariance[0] += tolerance*tolerance/4 + localise.PlaceRadius*localise.PlaceRadius/(4*n)
	h.Covariance[4] += tolerance*tolerance/4 + localise.PlaceRadius*localise.PlaceRadius/(4*n)
	h.Covariance[8] += headingJitter*headingJitter + localise.PlaceAngle*localise.PlaceAngle/(4*n)
	return h
}
