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
	tempering := novelty
	if len(v.beams) <= fewBeams {
		tempering = min(1, novelty*mostWorth/max(v.worth, 1))
	}
	trusted := b.share(b.components[0].logWeight) > trustedShare
	hitsBefore := b.components[0].hits
	b.split()

	var buffer [mostComponents]float64
	evidences := buffer[:len(b.components)]
	var leader match // that of the heaviest component afterwards
	heaviest := math.Inf(-1)
	for i := range evidences {
		c := b.components[i]
		if novelty > leastNovelty {
			c.covariance = c.covariance.add(deviations(jitterPosition, jitterHeading))
		}
		fit := f.match(c.gaussian, v)
		evidences[i] = fit.evidence(v)
		if i == 0 && trusted && fit.hits > learnableHits {
			f.noise.learn(fit.residuals, novelty*noiseRate, f.side)
			f.wheels.learn(f.moved, c.gaussian, fit.gaussian, min(1, f.path/novelPath)*noiseRate)
		}
		b.components[i] = component{gaussian: fit.gaussian, logWeight: c.logWeight, hits: c.hits + (fit.hits-c.hits)*hitsRate}
		poor := fit.hits < max(c.hits-slipDrop, f.expected()/hitNats)
		if (poor || c.slipping) && c.logWeight > -splitNats && i < mostSlips {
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
		b.components[i].logWeight += tempering * min(evidence+tie, best)
	}
	if trusted && leader.hits < hitsBefore-suddenDrop {
		f.doubt.dropped = true
	}
	f.weighElsewhere(&leader, novelty, tempering)
	f.reduce()
	if b.share(b.components[0].logWeight) > trustedShare && len(v.beams) > 0 {
		f.usual += (leader.score() - f.usual) * novelty * usualRate
		f.allowed = nil
		f.doubt.sure = true
	}
}

// trySlip matches a component again, as if the wheels had slipped or the robot
// had been pushed. If that is plausible, it becomes a component of its own. It
// returns the likelier match, and the evidence for the two together.
func (f *Filter) trySlip(i int, prior component, steady match, tempering float64) (match, float64) {
	b, v := &f.belief, &f.view
	// The robot may have gone as reckoned, nowhere, or as far the other way.
	way := f.moved.position().Rotate(unit(prior.mean.Theta - f.moved.Theta))
	back := vec3{-way.X, -way.Y, 0}
	slip := deviations(slipPosition, slipHeading+math.Abs(f.moved.Theta)/2).add(back.outer())
	slipped := f.match(gaussian{prior.mean.plus(back), prior.covariance.add(slip)}, v)
	odds := slipped.evidence(v) - steady.evidence(v) - slipNats
	if prior.slipping {
		odds += slipNats - slipAgainNats
	}
	if odds < -splitNats {
		return steady, steady.evidence(v)
	}
	total := logAdd(0, odds)
	evidence := steady.evidence(v) + total
	b.components[i].logWeight -= total
	b.components = append(b.components, component{
		gaussian:  slipped.gaussian,
		logWeight: prior.logWeight + odds - total + tempering*evidence,
		hits:      prior.hits,
		slipping:  true,
	})
	if odds > 0 {
		return slipped, evidence
	}
	return steady, evidence
}
