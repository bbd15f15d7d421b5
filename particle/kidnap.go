package particle

import "math"

// A belief can be wrong and still explain each observation, if only just, as when
// the robot has been kidnapped. This file notices that, and lets a belief that is
// built afresh compete with it.

// surprise sums two kinds of evidence against the belief, in nats.
type surprise struct {
	// misfit is Page's cumulative sum (CUSUM) of how much worse than usual the
	// observations fitted, and events counts its terms.
	misfit float64
	events int
	// overdue is the surprise that the episode has not ended, and checked what it
	// was when the last rival belief was built.
	overdue, checked float64
}

// detectKidnapping accounts for the latest event, before which a share of the
// particles would have ended the episode. It reports whether the belief was then
// mostly replaced.
func (f *Filter[S, A, O]) detectKidnapping(ended float64) bool {
	s, e := &f.surprise, &f.history[len(f.history)-1]
	s.overdue -= math.Log(max(1-ended, 1/float64(len(f.particles))))
	s.events++
	if f.calibrated != nil {
		s.misfit += math.Log(f.calibrated.Usual(e.observation)) - e.evidence
	}
	if !(s.misfit > 0) {
		s.misfit = 0
		s.events = 0
	}
	suspect := s.misfit >= cusumThreshold || s.overdue >= s.checked+cusumThreshold
	// The first event has just had a search as wide as a rival's.
	if !suspect || len(f.history) == 1 {
		return false
	}
	window := min(replayWindow, len(f.history))
	if s.misfit >= cusumThreshold {
		window = min(window, s.events)
	}
	share := f.injectParticles(f.history[len(f.history)-window:], kidnapLogOdds+max(0, s.overdue-cusumThreshold))
	if share > 0.5 {
		*s = surprise{}
		return true
	}
	*s = surprise{overdue: s.overdue, checked: s.overdue}
	return false
}

// injectParticles filters particles from anywhere through the latest events, and
// gives them the share of the belief that Bayes' rule does, from prior log odds.
func (f *Filter[S, A, O]) injectParticles(events []event[A, O], logOdds float64) (share float64) {
	last := len(events) - 1
	logRatio, ok := f.replay(f.scatter, events[:last], events[last])
	if !ok {
		return 0
	}
	for i := range events {
		logRatio -= events[i].evidence
	}
	share = min(maxRivalShare, 1/(1+math.Exp(-logOdds-logRatio)))
	f.resample(f.spare)
	for i := range f.particles {
		if f.rand.Float64() < share {
			f.particles[i] = f.spare[i]
		}
	}
	return share
}
