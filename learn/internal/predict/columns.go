package predict

import (
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// NewColumns returns the learner that predicts each column on its own, from the action
// and that column's last two levels. It is the one for many sensors, whose readings
// taken together hardly ever recur.
func NewColumns(t *learner.Task) learner.Learner {
	return learner.Rebuilt(func() func() symbols.Predictor {
		counts := symbols.NewCounts()
		c := newColumns(t.Data, counts)
		for _, o := range t.Replay(c, max(0, t.Len()-columnReadings/len(t.Quantizers))) {
			c.count(o)
		}
		return func() symbols.Predictor { return newColumns(t.Data, counts) }
	})
}

type columns struct {
	data   *symbols.Data
	counts symbols.Counts
	action int32
	// last has the levels of the last step, and past those of the one before.
	last, past []int16
	best       symbols.Percept
	// known has the chances, by column and level, that were found since the contexts last
	// changed. A mixture asks about several percepts a step, which share most of their levels.
	known   [][]knownChance
	changes int
}

type knownChance struct {
	p       float64
	changes int
}

func newColumns(d *symbols.Data, counts symbols.Counts) *columns {
	n := len(d.Quantizers)
	c := &columns{data: d, counts: counts, last: make([]int16, n), past: make([]int16, n), changes: 1}
	for _, levels := range d.Prior.Marginals {
		c.known = append(c.known, make([]knownChance, len(levels)))
	}
	return c
}

// contexts returns those of a column, shortest first.
func (c *columns) contexts(column int) [3]symbols.Context {
	i, last := int32(column), int32(c.last[column])
	return [...]symbols.Context{
		{i, last, symbols.Any, symbols.Any},
		{i, last, c.action, symbols.Any},
		{i, last, c.action, int32(c.past[column])},
	}
}

func (c *columns) count(o *symbols.Percept) {
	for column, level := range o.Levels {
		if level == symbols.Missing {
			continue
		}
		for _, context := range c.contexts(column) {
			c.counts.Add(context, int32(level))
		}
	}
}

func (c *columns) Reset() {
	c.changes++
	for i := range c.last {
		c.last[i] = symbols.Missing
		c.past[i] = symbols.Missing
	}
}

func (c *columns) Expect(action int) {
	c.changes++
	c.action = int32(action)
}

func (c *columns) Observe(o *symbols.Percept) {
	c.changes++
	c.last, c.past = c.past, c.last
	copy(c.last, o.Levels)
}

func (c *columns) chance(column int, level int16) float64 {
	known := &c.known[column][level]
	if known.changes != c.changes {
		known.changes = c.changes
		known.p = c.data.Prior.Marginals[column][level]
		for _, context := range c.contexts(column) {
			known.p = c.counts.Smooth(context, int32(level), known.p)
		}
	}
	return known.p
}

func (c *columns) Probability(o *symbols.Percept) float64 {
	p := 1.0
	for column, level := range o.Levels {
		p *= c.chance(column, level)
	}
	return p
}

func (c *columns) Guess() *symbols.Percept {
	if c.action == steps.NoAction {
		return nil
	}
	c.best.Levels = c.best.Levels[:0]
	for column, level := range c.data.Prior.Modes {
		for _, context := range c.contexts(column) {
			if mode, ok := c.counts.Mode(context); ok && c.chance(column, int16(mode)) > c.chance(column, level) {
				level = int16(mode)
			}
		}
		c.best.Levels = append(c.best.Levels, level)
	}
	c.data.Decode(&c.best)
	return &c.best
}
