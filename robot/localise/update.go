package localise

import (
	"math"
	"slices"
)

// update is the filter's measurement step, for f.view.
func (f *Filter) update(novelty float64) {
	b, v := &f.belief, &f.view
	if len(b.components) == 0 {
		return
	}
	if len(v.beams) == 0 {
		v.worth = min(float64(len(v.open)), 1)
	}
	// The evidence is tempered, as much of it was in the last scan too. A few beams are all news.
	tempering := min(1, novelty*mostWorth/max(v.worth, 1))
	if len(v.beams) > fewBeams {
		tempering = novelty
	}
	trusted := b.share(b.components[0].logWeight) > trustedShare
	b.split()

	var buffer [mostComponents]float64
	evidences := buffer[:len(b.components)]
	var leader match // that of the heaviest component afterwards
	heaviest := math.Inf(-1)
	for i := range evidences {
		c := b.components[i]
		if novelty > leastNovelty {
			c.covariance = c.covariance.add(deviations(jitterPosition, jitterHeading))
		} else {
			// The same view again must not narrow the belief.
			c.covariance = c.covariance.scale(repeatWidening)
		}
		fit := f.match(c.gaussian, v)
		evidences[i] = fit.evidence(v)
		if i == 0 && trusted && fit.hits > learnableHits {
			f.noise.learn(fit.residuals, novelty*noiseRate, f.side)
			f.wheels.learn(f.moved, c.gaussian, fit.gaussian, min(1, f.path/novelPath)*noiseRate)
		}
		b.components[i] = component{fit.gaussian, c.logWeight, c.hits + (fit.hits-c.hits)*hitsRate}
		if fit.hits < c.hits-slipDrop && c.logWeight > -splitNats && i < mostSlips {
			fit, evidences[i] = f.trySlip(i, c, fit, tempering)
		}
		if weight := c.logWeight + tempering*evidences[i]; weight > heaviest {
			leader, heaviest = fit, weight
		}
	}
	// Small differences are the map's errors, which would add up until they told twin places apart.
	best := slices.Max(evidences)
	tie := tiedScore * v.worth * float64(len(v.beams)) / mostBeams
	for i, evidence := range evidences {
		b.components[i].logWeight += tempering * (min(evidence+tie, best) - evidence)
		b.components[i].logWeight += tempering * evidence
	}
	f.weighElsewhere(&leader, novelty, tempering)
	b.reduce()
	if b.share(b.components[0].logWeight) > trustedShare && len(v.beams) > 0 {
		f.usual += (leader.score() - f.usual) * novelty * usualRate
		f.allowed = nil
	}
}

// trySlip matches a component again, as if the wheels had slipped or the robot
// had been pushed. If that is plausible, it becomes a component of its own. It
// returns the likelier match, and the evidence for the two together.
func (f *Filter) trySlip(i int, prior component, steady match, tempering float64) (match, float64) {
	b, v := &f.belief, &f.view
	slip := deviations(slipPosition+f.moved.position().norm(), slipHeading+math.Abs(f.moved.Theta)/2)
	slipped := f.match(gaussian{prior.mean, prior.covariance.add(slip)}, v)
	odds := slipped.evidence(v) - slipNats - steady.evidence(v)
	if odds < -splitNats {
		return steady, steady.evidence(v)
	}
	total := logAdd(0, odds)
	evidence := steady.evidence(v) + total
	b.components[i].logWeight -= total
	b.components = append(b.components, component{slipped.gaussian, prior.logWeight + odds - total + tempering*evidence, prior.hits})
	if odds > 0 {
		return slipped, evidence
	}
	return steady, evidence
}

// expected is the score below which a pose loses ground to those that are not tracked.
func (f *Filter) expected() float64 { return max(f.usual-scoreMargin, leastExpectedScore) }

// weighElsewhere updates the weight of the poses that have no component. Their
// likelihood is unknown until a search, so it is taken to be nearly what the true
// pose's usually is. That makes their log odds a CUSUM test for being lost.
func (f *Filter) weighElsewhere(leader *match, novelty, tempering float64) {
	b, worth := &f.belief, f.view.worth
	before := logAdd(b.elsewhere, kidnapNats+math.Log(novelty))
	found := b.found()
	after := before + tempering*(worth*f.expected()-leader.occam) - found
	// A blocked view is reason to search, but only seeing through walls is reason to disbelieve the odometry.
	limit := max(before, doubtNats+1) + tempering*worth*throughNats*max(0, leader.through-usualThrough)
	b.elsewhere = found + min(after, limit)
	if b.elsewhere-found < kidnapNats {
		f.patience = max(0, f.patience-novelty/4)
	}
}

// remember keeps the last searchBeams beams, so that a search has enough even if a scan has few.
func (f *Filter) remember() {
	if len(f.view.beams) >= searchBeams/2 {
		f.recent = f.recent[:0]
		return
	}
	if extra := len(f.recent) + len(f.view.beams) - searchBeams; extra > 0 {
		f.recent = slices.Delete(f.recent, 0, extra)
	}
	position, heading := f.travelled.position(), unit(f.travelled.Theta)
	for _, b := range f.view.beams {
		f.recent = append(f.recent, b.seenFrom(position, heading))
	}
}

func (f *Filter) beginSearchIfInDoubt() {
	b, s := &f.belief, &f.search
	if s.active || len(f.view.beams) == 0 || b.elsewhere < doubtNats {
		return
	}
	// Searches that find nothing come ever more seldom, unless the belief is plainly wrong.
	if b.elsewhere > 0 {
		f.wait = min(f.wait, lostPatience)
	}
	if f.wait > 0 && len(b.components) > 0 {
		return
	}
	s.view.open = append(s.view.open[:0], f.view.open...)
	s.view.beams = pick(s.view.beams[:0], f.view.beams, searchBeams)
	s.view.worth = f.view.worth
	if len(f.recent) > len(f.view.beams) {
		back := f.travelled.Inverse()
		s.view.beams = s.view.beams[:0]
		for _, b := range f.recent {
			s.view.beams = append(s.view.beams, b.seenFrom(back.position(), unit(back.Theta)))
		}
		s.view.worth = min(mostWorth, f.view.worth+float64(len(f.recent)-len(f.view.beams))/2)
	}
	s.begin(&f.lattice)
}

// Search does one more slice of the search for the robot, if one is under way,
// and reports whether more remains. [Filter.Observe] calls it once. A program
// with time to spare may call it until it is done.
func (f *Filter) Search() (more bool) {
	b, s := &f.belief, &f.search
	if !s.active {
		return false
	}
	if !s.advance(&f.matcher, f.allowed) {
		return true
	}
	s.active = false
	// The weight of elsewhere assumed one place that fits as usual. It is shared
	// among the places found, by how they really fit.
	assumed := s.view.worth*max(f.usual, leastUsualScore) - s.occam
	found := mixture{components: s.found}
	missed := logAdd(s.tail+tailNats, assumed+missedNats)
	scale := b.elsewhere - max(assumed, logAdd(found.found(), missed)-mostGainNats)
	for _, c := range s.found {
		c.gaussian = predict(c.gaussian, s.since.mean, s.since.covariance)
		c.logWeight += scale
		b.components = append(b.components, c)
	}
	b.elsewhere = missed + scale
	b.reduce()
	if len(b.components) == 0 {
		f.allowed = nil
	}
	f.wait = f.patience
	f.patience = clamp(2*f.patience, leastPatience, mostPatience)
	f.mountCheck.resume()
	return false
}
