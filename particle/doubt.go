package particle

import "math"

// A belief can be wrong and still explain each observation, if only just. This
// file notices that, and lets a belief that is built afresh compete with it.

const (
	// alarm is the surprise, in nats, at which the belief is challenged.
	alarm = 6
	// hindsight is the most events that a challenger is made to explain.
	hindsight = 6
	// prior is the log odds that a belief which has raised the alarm is wrong.
	prior = -3
)

// doubts sums two kinds of surprise.
type doubts struct {
	// misfit is Page's cumulative sum of how much worse than usual the
	// observations fitted, and since counts its events.
	misfit float64
	since  int
	// overdue is the surprise that the episode has not ended, and checked what
	// it was at the last challenge.
	overdue, checked float64
}

// doubt accounts for the latest event, before which a share of the particles
// would have ended the episode. It reports whether the belief was then mostly replaced.
func (f *Filter[S, A, O]) doubt(ended float64) bool {
	d, e := &f.doubts, &f.history[len(f.history)-1]
	d.overdue -= math.Log(max(1-ended, 1/float64(len(f.particles))))
	if d.since++; f.calibrated != nil {
		d.misfit += math.Log(f.calibrated.Usual(e.observation)) - e.evidence
	}
	if !(d.misfit > 0) {
		d.misfit, d.since = 0, 0
	}
	// The first event has just had a search as wide as a challenger's.
	if d.misfit < alarm && d.overdue < d.checked+alarm || len(f.history) == 1 {
		return false
	}
	events := hindsight
	if d.misfit >= alarm {
		events = min(events, d.since)
	}
	share := f.challenge(f.history[max(0, len(f.history)-events):], prior+max(0, d.overdue-alarm))
	if *d = (doubts{overdue: d.overdue, checked: d.overdue}); share > 0.5 {
		*d = doubts{}
	}
	return share > 0.5
}

// challenge filters particles from anywhere through the latest events, and
// gives them the share of the belief that Bayes' rule does.
func (f *Filter[S, A, O]) challenge(events []event[A, O], odds float64) (share float64) {
	last := len(events) - 1
	evidence, ok := f.replay(f.scatter, events[:last], events[last])
	if !ok {
		return 0
	}
	for i := range events {
		evidence -= events[i].evidence
	}
	// Neither side is ruled out: the next observations will tell.
	share = min(0.9, 1/(1+math.Exp(-odds-evidence)))
	f.resample(f.spare)
	for i := range f.particles {
		if f.rand.Float64() < share {
			f.particles[i] = f.spare[i]
		}
	}
	return share
}
