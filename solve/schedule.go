package solve

// trialKind is how a trial picks its path.
type trialKind int

const (
	optimistic trialKind = iota // by the upper bound
	greedy                      // by the best policy so far
	detour                      // by way of information
	replay                      // the same as the last trial
)

// schedule shares out one thread's work among the kinds of trial. Greedy trials and
// detours go on for as long as they close the gap faster than optimistic trials do,
// and else get a small share of the work.
type schedule struct {
	// What optimistic trials have closed of the gap, and their work, of late.
	closed, work float64
	// The work of the trials that did less well than those.
	wastedByGreedy, wastedByDetours float64
	// The work of all trials but replays, and of the optimistic ones.
	total, optimistic float64
	replays           bool // whether a replay is next
}

// outcome is what a trial cost, and how far it moved the bounds at the start.
type outcome struct {
	kind            trialKind
	work            int64
	raised, lowered float64
	cutShort        bool // by the limit of depth
}

// next returns the kind of the next trial.
func (s *schedule) next() trialKind {
	switch {
	case s.replays:
		return replay
	case s.optimistic < optimisticShare*s.total:
		return optimistic
	case s.wastedByDetours <= detourShare*s.total:
		return detour
	case s.wastedByGreedy < greedyShare*s.total:
		return greedy
	}
	return optimistic
}

func (s *schedule) record(o outcome) {
	closed, work := o.raised+o.lowered, float64(max(o.work, 1))
	s.replays = o.cutShort && s.beats(o.raised/replayRate, work)
	if o.kind != replay {
		s.total += work
	}
	switch {
	case o.kind == optimistic:
		s.optimistic += work
		s.closed = recency*s.closed + closed
		s.work = recency*s.work + work
	case s.beats(closed, work):
	case o.kind == greedy:
		s.wastedByGreedy += work
	case o.kind == detour:
		s.wastedByDetours += work
	}
}

// beats reports whether closing so much of the gap with so much work is faster than optimistic trials are.
func (s *schedule) beats(closed, work float64) bool { return closed*s.work > s.closed*work }
