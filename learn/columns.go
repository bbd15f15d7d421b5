package learn

// columns predicts each column on its own, from the action and that column's
// last two levels. It is the learner for many sensors, whose readings taken
// together hardly ever recur.
type columns struct {
	*data
	counts     table
	action     int32
	last, past []int16
	best       percept
}

func buildColumns(d *data, _ *parameters) func() tracker {
	counts := newTable()
	newColumns := func() *columns {
		return &columns{data: d, counts: counts, last: make([]int16, len(d.scales)), past: make([]int16, len(d.scales))}
	}
	// A table this small has long since settled after so many readings.
	const enough = 2_000_000
	c, first := newColumns(), max(0, len(d.symbols)-enough/len(d.scales))
	var o percept
	for step := first; step < len(d.symbols); step++ {
		if step == first || d.log.Begins(step) {
			c.reset()
		}
		c.expect(int(d.log.Actions[step]))
		d.encode(&o, d.log.Reading(step))
		for i, level := range o.levels {
			for _, context := range c.contexts(i) {
				if level != missing {
					counts.add(context, int32(level))
				}
			}
		}
		c.observe(&o)
	}
	return func() tracker { return newColumns() }
}

// contexts returns those of a column, shortest first.
func (c *columns) contexts(column int) [3]context4 {
	const ignored = -2
	i, last := int32(column), int32(c.last[column])
	return [...]context4{{i, last, ignored, ignored}, {i, last, c.action, ignored}, {i, last, c.action, int32(c.past[column])}}
}

func (c *columns) reset() {
	for i := range c.last {
		c.last[i], c.past[i] = missing, missing
	}
}

func (c *columns) expect(action int) { c.action = int32(action) }

func (c *columns) observe(o *percept) {
	c.last, c.past = c.past, c.last
	copy(c.last, o.levels)
}

func (c *columns) chance(column int, level int16) float64 {
	p := c.prior.marginals[column][level]
	for _, context := range c.contexts(column) {
		p = c.counts.smooth(context, int32(level), p)
	}
	return p
}

func (c *columns) probability(o *percept) float64 {
	p := 1.0
	for i, level := range o.levels {
		p *= c.chance(i, level)
	}
	return p
}

func (c *columns) guess() *percept {
	if c.action == NoAction {
		return nil
	}
	c.best.levels = append(c.best.levels[:0], c.prior.common.levels...)
	for i, level := range c.best.levels {
		for _, context := range c.contexts(i) {
			if r, ok := c.counts.rows[context]; ok && c.chance(i, int16(r.top)) > c.chance(i, level) {
				level = int16(r.top)
			}
		}
		c.best.levels[i] = level
	}
	c.decode(&c.best)
	return &c.best
}
