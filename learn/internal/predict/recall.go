package predict

import (
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// recall remembers the steps of the present episode that came as a surprise.
// When their history comes round again, as it does for a robot that passes a
// place which the log lacks, it expects what happened then.
type recall struct {
	steps  []recalled // the latest, oldest first
	action int
	// best is the step with the longest match if that was a surprise, or nil.
	best *recalled
}

type recalled struct {
	action    int
	percept   symbols.Percept
	surprised bool
	// match is how many steps before it equal the latest ones.
	match int
}

func (r *recall) reset() { r.steps = r.steps[:0] }

func (r *recall) expect(action int) {
	r.action = action
	r.best = nil
	for i := range r.steps {
		if s := &r.steps[i]; s.action == action && s.match > 0 && (r.best == nil || s.match >= r.best.match) {
			r.best = s
		}
	}
	if r.best != nil && !r.best.surprised {
		r.best = nil
	}
}

// amend returns o's chance, given what it would be otherwise.
func (r *recall) amend(o *symbols.Percept, otherwise float64) float64 {
	if r.best == nil {
		return otherwise
	}
	trust := float64(r.best.match) / (float64(r.best.match) + recallHalfway)
	if slices.Equal(o.Levels, r.best.percept.Levels) {
		return trust + (1-trust)*otherwise
	}
	return (1 - trust) * otherwise
}

func (r *recall) guess() *symbols.Percept {
	if r.best == nil {
		return nil
	}
	return &r.best.percept
}

func (r *recall) observe(a *symbols.Alphabet, o *symbols.Percept, surprised bool) {
	step := r.push()
	step.action = r.action
	step.surprised = surprised
	step.percept.Levels = append(step.percept.Levels[:0], o.Levels...)
	if surprised {
		a.Decode(&step.percept)
	}
	for i := len(r.steps) - 1; i > 0; i-- {
		before := &r.steps[i-1]
		r.steps[i].match = 0
		if before.action == r.action && r.action != steps.NoAction && slices.Equal(before.percept.Levels, o.Levels) {
			r.steps[i].match = before.match + 1
		}
	}
	r.steps[0].match = 0
}

// push returns a new last step, which has the memory of an old one where it can.
func (r *recall) push() *recalled {
	if n := len(r.steps); n < recalledSteps {
		r.steps = slices.Grow(r.steps, 1)[:n+1]
	} else {
		oldest := r.steps[0]
		copy(r.steps, r.steps[1:])
		r.steps[n-1] = oldest
	}
	return &r.steps[len(r.steps)-1]
}
