// Package localise tells a robot with a lidar where it is on a map, from no
// start pose and with nothing to tune.
//
// A [Filter] is a Bayes filter whose belief is a sum of Gaussians, plus a share
// for all other poses, as in Jensfelt and Kristensen, "Active Global
// Localization for a Mobile Robot Using Multiple Hypothesis Tracking" (2001).
// Odometry moves each Gaussian. Each is then fitted to the scan by robust scan
// matching with the odometry as its prior, and weighted by the marginal
// likelihood. When scans fit worse than they usually do, the share of the other
// poses grows, until a search of the whole floor turns it into new Gaussians.
//
// # The method
//
//  1. Odometry moves each of up to 600 Gaussians. The wheels' noise, scale and drift
//     are estimated from the scans' corrections. When the fit drops, a Gaussian for
//     wheel slip is added.
//  2. A scan is thinned to 60 evenly spaced end points. Robust Gauss-Newton steps fit
//     each Gaussian to a table of the nearest wall and its normal, so a corridor
//     fixes all but the distance along it.
//  3. Weights follow the marginal likelihood, by Laplace's approximation. A beam that
//     ends short costs little, and one that passes through a wall costs much. The
//     edge of unmapped space counts as 0.8 of a wall. Neighbouring beams and scans
//     share the map's errors, so a scan counts as at most 12 readings, once in 0.4 m.
//     Small differences are dropped, so a symmetric room keeps all its hypotheses.
//  4. The global search scores every 0.2 m and heading (Olson, "Real-Time Correlative
//     Scan Matching", 2009), and refines the best 2,000 poses. Its work is counted,
//     and spread over calls. With few beams it uses the last 48, joined by odometry.
//
// docs/benchmarks.md has the measurements.
package localise

import (
	"cmp"
	"errors"
	"math"

	"github.com/reckon/reckon/internal/geom"
)

// Config is what may be known beforehand. The zero Config suits a real lidar.
type Config struct {
	// RangeNoise is the deviation of a reading as a share of its length. It
	// matters only if the beams are too few for their noise to be told from a
	// scan, and that noise is well over the default of 1%.
	RangeNoise float64
}

// Filter holds the belief of one robot. It draws no random numbers and counts
// its work, so the same calls give the same results. It is not safe for
// concurrent use.
type Filter struct {
	matcher
	belief mixture
	wheels odometryNoise
	// usual is the score that scans have at the true pose.
	usual float64

	odometry    Pose // the last that was given
	hasOdometry bool
	travelled   Pose // by odometry, since the last reset
	// moved is the move since the last scan that was used, and path its length in metres and radians.
	moved Pose
	path  float64

	thinner thinner
	view    view
	last    []float64 // some of the readings of the last scan that was used
	still   int       // how many scans were skipped since
	used    int       // how many scans were used in all
	recent  []beam    // the last scans' beams, in the frame of travelled

	search     search
	doubt      doubt
	allowed    func(Pose) bool // the start poses, until the robot is found
	mountCheck mountCheck
}

// New returns a filter for a robot that may be anywhere on a map.
func New(m *Map, config Config) *Filter {
	f := &Filter{matcher: matcher{Map: m}, wheels: odometryNoise{scale: vec3{1, 1, 1}}}
	f.noise = rangeNoise{
		variance: square(firstWallNoise * m.side),
		relative: geom.Clamp(cmp.Or(config.RangeNoise, firstRangeNoise), 0, 1),
		depth:    m.depth,
	}
	f.usual = firstUsualScore
	f.Reset()
	return f
}

// Reset forgets where the robot is. What was learned of its noise stays.
func (f *Filter) Reset() {
	f.belief = mixture{components: f.belief.components[:0]}
	f.hasOdometry = false
	f.travelled = Pose{}
	f.moved = Pose{}
	f.path = 0
	f.last = f.last[:0]
	f.recent = f.recent[:0]
	f.search.active = false
	f.doubt = doubt{spare: mostSpareWork}
	f.allowed = nil
	f.mountCheck.restart()
}

// ResetNear puts the robot within about 0.5 m and 15° of a pose. Should the
// scans say otherwise, it is looked for everywhere.
func (f *Filter) ResetNear(pose Pose) error {
	if !pose.usable() {
		return errors.New("a pose must be finite")
	}
	f.Reset()
	start := gaussian{f.frame.To(pose), deviations(startPosition, startHeading)}
	f.belief.components = append(f.belief.components, component{gaussian: start})
	f.belief.elsewhere = wrongStartNats
	f.doubt.unsearched = wrongStartNats
	return nil
}

// ResetWithin puts the robot at any pose that is allowed. The poses are tried
// on a lattice of about 0.2 m and 5°, so allow that much more.
func (f *Filter) ResetWithin(allowed func(Pose) bool) {
	f.Reset()
	f.allowed = func(then Pose) bool {
		now := f.frame.Compose(then).Compose(f.search.since.mean)
		return allowed(now.Compose(f.travelled.Inverse()))
	}
}

var errOdometry = errors.New("odometry must be finite")

// Odometry moves the belief to where the wheels now reckon the base to be, in
// any fixed frame. The first call after a reset only sets that frame.
func (f *Filter) Odometry(pose Pose) error {
	if !pose.usable() {
		return errOdometry
	}
	from, known := f.odometry, f.hasOdometry
	f.odometry = pose
	f.hasOdometry = true
	if !known || from == pose {
		return nil
	}
	return f.Move(from.To(pose))
}

// Move moves the belief by a reckoned move of any length and direction. It is
// for a robot that has no running odometry to give to [Filter.Odometry].
func (f *Filter) Move(move Pose) error {
	if !move.usable() {
		return errOdometry
	}
	if move.position().Norm() > float64(f.columns+f.rows)*f.side {
		// No move on this map is so long: the odometry has started afresh.
		f.path += novelPath
		return nil
	}
	f.moved = f.moved.Compose(move)
	f.path += move.position().Norm() + math.Abs(move.Theta)*metresPerRadian
	f.mountCheck.moved = f.mountCheck.moved.Compose(move)
	move = f.wheels.correct(move)
	f.travelled = f.travelled.Compose(move)
	noise := f.wheels.covariance(move)
	for i := range f.belief.components {
		c := &f.belief.components[i]
		c.gaussian = predict(c.gaussian, move, noise)
	}
	if f.search.active {
		f.search.since = predict(f.search.since, move, noise)
	}
	return nil
}

// Observe takes a scan from where the last odometry left the robot. Scans may
// come at any rate: each counts by how much is new in it. No call does more than
// some 30 ms of work, so a search of a large map takes a few. It keeps no
// reference to the scan, and after an error nothing has changed.
func (f *Filter) Observe(scan *Scan) error {
	if err := scan.Validate(); err != nil {
		return err
	}
	if novelty := f.novelty(scan); novelty > 0 {
		f.estimateRoughness(scan)
		f.thinner.thin(scan, beamSpacing*f.lattice.step, &f.view)
		f.mountCheck.observe(scan, f.view.beams)
		f.update(novelty)
		f.remember()
		f.moved = Pose{}
		f.path = 0
		f.doubt.wait -= novelty
		f.used++
		f.beginSearchIfInDoubt()
	}
	f.Search()
	return nil
}

// Weigh multiplies the belief by the likelihood of some other evidence, such as
// a dock's contact, which it takes at the mean of each hypothesis.
func (f *Filter) Weigh(likelihood func(Pose) float64) {
	for i := range f.belief.components {
		c := &f.belief.components[i]
		if l := likelihood(f.frame.Compose(c.mean)); l > leastLikelihood {
			c.logWeight += math.Log(min(l, math.MaxFloat64))
		} else {
			c.logWeight += math.Log(leastLikelihood)
		}
	}
	f.belief.reduce()
}

// novelty returns how much of a scan is news, from 0 to 1. A robot that stands
// still sees the same errors of the map again and again, and learns nothing by it.
func (f *Filter) novelty(scan *Scan) float64 {
	if len(scan.Ranges) == 0 {
		return 0
	}
	stride := 1 + len(scan.Ranges)/comparedBeams
	sameBeams := f.thinner.aim(scan)
	novelty := min(1, f.path/novelPath)
	switch {
	case len(f.last) == 0:
		novelty = 1
	case f.path < leastPath && sameBeams:
		// Only a changed view tells that a robot was carried off.
		changed := 0.0
		for k, before := range f.last {
			if now := scan.Ranges[k*stride]; math.Abs(now-before) > 2*f.noise.tolerance(min(now, before)) {
				changed += 1 / float64(len(f.last))
			}
		}
		f.still++
		if changed < leastChange && f.still < mostSkipped {
			return 0
		}
		novelty += square(changed)
		f.doubt.jumped = changed > carriedChange
	}
	f.still = 0
	f.last = f.last[:0]
	for i := 0; i < len(scan.Ranges); i += stride {
		f.last = append(f.last, scan.Ranges[i])
	}
	return geom.Clamp(novelty, leastNovelty, 1)
}

// estimateRoughness follows the lidar's own noise, closely at first.
func (f *Filter) estimateRoughness(scan *Scan) {
	const early, every = 8, 64
	if f.used >= early && f.used%every != 0 {
		return
	}
	if relative, ok := roughness(scan); ok {
		// A cluttered corner must not pass for a noisy lidar.
		relative = min(relative, 3*f.noise.relative+firstRangeNoise, 1)
		f.noise.relative += (relative - f.noise.relative) / float64(min(f.used+1, early))
	}
}
