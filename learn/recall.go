package learn

import "slices"

// recall remembers the steps of the present episode that came as a surprise.
// When their history comes round again, as it does for a robot that passes a
// place which the log lacks, it expects what happened then.
type recall struct {
	steps  []recalled // the latest, oldest first
	action int
	// best is the surprise with the longest match, or nil.
	best *recalled
}

type recalled struct {
	action    int
	percept   percept
	surprised bool
	// match is how many steps before it equal the latest ones.
	match int
}

func (r *recall) reset() { r.steps = r.steps[:0] }

func (r *recall) expect(action int) {
	r.action, r.best = action, nil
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
func (r *recall) amend(o *percept, otherwise float64) float64 {
	if r.best == nil {
		return otherwise
	}
	trust := float64(r.best.match) / (float64(r.best.match) + 1.5)
	if slices.Equal(o.levels, r.best.percept.levels) {
		return trust + (1-trust)*otherwise
	}
	return (1 - trust) * otherwise
}

func (r *recall) guess() *percept {
	if r.best == nil {
		return nil
	}
	return &r.best.percept
}

func (r *recall) observe(a *alphabet, o *percept, surprised bool) {
	const most = 256
	var step recalled
	if len(r.steps) == most {
		step, r.steps = r.steps[0], append(r.steps[:0], r.steps[1:]...)
	} else if len(r.steps) < cap(r.steps) {
		step = r.steps[:len(r.steps)+1][len(r.steps)] // for its memory
	}
	step.action, step.surprised, step.percept.levels = r.action, surprised, append(step.percept.levels[:0], o.levels...)
	if surprised {
		a.decode(&step.percept)
	}
	r.steps = append(r.steps, step)
	for i := len(r.steps) - 1; i > 0; i-- {
		before := &r.steps[i-1]
		if r.steps[i].match = 0; before.action == r.action && r.action != NoAction && slices.Equal(before.percept.levels, o.levels) {
			r.steps[i].match = before.match + 1
		}
	}
	r.steps[0].match = 0
}
