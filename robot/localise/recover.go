package localise

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
)

// doubt decides when to search the whole floor.
type doubt struct {
	// wait is how many novel scans must pass before the next search, and patience what it is set to after one.
	wait, patience float64
	// jumped says that the whole view has just changed, though the wheels stood still.
	// If the new one does not fit, carried asks for a search, whatever the odds.
	jumped, carried bool
	// dropped says that the fit has fallen at a stroke, as it does when a person steps up, but also when
	// the robot is carried to a place that looks much alike. That is worth a search if spare work pays for one.
	dropped bool
	spare   int
	// recheck asks for one a little later, and rechecking says that this is it.
	recheck, rechecking bool
	// unsearched is the part of the log odds of elsewhere that no poor fit accounts for.
	unsearched float64
	// sure says that a place has been trusted since the last one proved wrong.
	sure bool
	// discredit is the nats that such errors have added to the odds of the map's being of another building.
	discredit float64
}

// recant notes that the tracked place has proved wrong.
func (d *doubt) recant() {
	if d.sure {
		d.discredit = min(d.discredit+recantNats, mostDiscredit)
	}
	d.sure = false
}

// credit returns the probability that the robot is on this map at all. Any corridor
// fits some other for a while, so only a record of being sure and wrong tells.
func (d *doubt) credit() float64 { return 1 / (1 + math.Exp(wrongMapNats+d.discredit)) }

// reduce tidies the belief, and notices if another place has taken the lead.
func (f *Filter) reduce() {
	b := &f.belief
	if len(b.components) == 0 {
		b.reduce()
		return
	}
	leader := b.components[0].mean
	b.reduce()
	if jump := leader.To(b.components[0].mean); jump.position().Norm() > 2*PlaceRadius || math.Abs(jump.Theta) > 2*PlaceAngle {
		f.doubt.recant()
	}
}

// expected is the score below which a pose loses ground to those that are not tracked.
func (f *Filter) expected() float64 { return max(f.usual-scoreMargin, leastExpectedScore) }

// weighElsewhere updates the weight of the poses that have no component. Their
// likelihood is unknown until a search, so it is taken to be nearly what the true
// pose's usually is. That makes their log odds a CUSUM test for being lost.
func (f *Filter) weighElsewhere(leader *match, novelty, tempering float64) {
	b, d, worth := &f.belief, &f.doubt, f.view.worth
	before := logAdd(b.elsewhere, kidnapNats+math.Log(novelty))
	found := b.found()
	odds := before + tempering*(worth*f.expected()-leader.occam) - found
	// A blocked view is reason to search, but only seeing through walls is reason to disbelieve the odometry.
	limit := max(before, doubtNats+1) + tempering*worth*throughNats*max(0, leader.through-usualThrough)
	odds = min(odds, limit)
	b.elsewhere = found + odds

	d.carried = d.carried || d.jumped && hitNats*leader.hits < f.expected()/2
	d.jumped = false
	d.unsearched = max(kidnapNats, min(d.unsearched, odds))
	if odds < kidnapNats {
		d.patience = max(0, d.patience-novelty/4)
	}
	d.discredit = max(0, d.discredit-novelty*forgivenNats)
	if odds > 0 {
		d.recant()
	}
	// Searches that find nothing come ever more seldom, unless the belief is plainly wrong.
	// On the wrong map it always is, and then they slow down all the same.
	if odds > 0 {
		longest := max(0, d.discredit-2*recantNats)
		if before > 0 {
			longest += lostPatience
		}
		d.wait = min(d.wait, longest)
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
	b, d, s := &f.belief, &f.doubt, &f.search
	recheck := d.recheck && d.wait < -recheckAfter
	due := len(b.components) == 0 || d.carried || recheck || b.elsewhere > doubtNats && d.wait <= 0
	cost := searchCost(&f.lattice)
	d.spare = min(d.spare+spareWork, max(cost, mostSpareWork))
	if !due && d.dropped && d.spare >= cost {
		d.spare -= cost
		due = true
	}
	d.dropped = false
	if !due || s.active || len(f.view.beams) == 0 {
		return
	}
	d.carried = false
	d.rechecking = recheck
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
	if len(b.components) > 0 {
		around := gaussian{b.components[0].mean, deviations(f.lattice.step, s.angle(1))}
		tracked := f.match(around, &s.view)
		s.rival = s.view.worth * tracked.score()
	}
}

// Search does one more slice of the search for the robot, if one is under way,
// and reports whether more remains. [Filter.Observe] calls it once. A program
// with time to spare may call it until it is done.
func (f *Filter) Search() (more bool) {
	if f.search.active && f.search.advance(&f.matcher, f.allowed) {
		f.search.active = false
		f.admitFound()
	}
	return f.search.active
}

// admitFound hands the weight of elsewhere to the places that the search found.
// That weight assumed one place which fits as usual, and they get it by how they really fit.
func (f *Filter) admitFound() {
	b, d, s := &f.belief, &f.doubt, &f.search
	assumed := s.view.worth*max(f.usual, leastUsualScore) - s.occam
	missed := logAdd(s.tail+tailNats, assumed+missedNats)
	total := logAdd((&mixture{components: s.found}).found(), missed)
	scale := max(b.elsewhere, doubtNats) - max(assumed, total-mostGainNats)
	weigh := func(evidence float64) float64 {
		// A twin of the tracked place would have fitted the last scans just as badly,
		// so only a place that fits better than that one gains by them.
		advantage := evidence - (s.rival - s.occam)
		return min(evidence+scale, d.unsearched+max(advantage, advantageScans*advantage))
	}
	if len(b.components) == 0 {
		weigh = func(evidence float64) float64 { return evidence }
	}
	admitted := math.Inf(-1)
	for _, c := range s.found {
		c.gaussian = predict(c.gaussian, s.since.mean, s.since.covariance)
		c.logWeight = weigh(c.logWeight)
		admitted = logAdd(admitted, c.logWeight)
		b.components = append(b.components, c)
	}
	// A place that was found from one view is checked against a search from another.
	d.recheck = !d.rechecking && (admitted > doubtNats || len(b.components) == len(s.found))
	b.elsewhere = weigh(missed)
	f.reduce()
	if len(b.components) == 0 {
		f.allowed = nil
	}
	d.unsearched = max(kidnapNats, b.elsewhere)
	d.wait = d.patience
	d.patience = geom.Clamp(2*d.patience, leastPatience, mostPatience)
	f.mountCheck.resume()
}
