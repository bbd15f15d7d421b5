package search

import (
	"context"
	"math"
	"time"
)

// Deadline is the end of a budget or of a context, for a search that polls.
// [context.WithTimeout] would not do: its timer fires tens of milliseconds late
// when every thread is busy.
type Deadline struct {
	ctx    context.Context
	start  time.Time
	budget time.Duration
}

// NewDeadline starts a budget, which is no limit if it is 0.
func NewDeadline(ctx context.Context, budget time.Duration) Deadline {
	return Deadline{ctx, time.Now(), budget}
}

// Passed reports whether the search must stop.
func (d Deadline) Passed() bool {
	return d.budget > 0 && time.Since(d.start) >= d.budget || d.ctx.Err() != nil
}

// Clock counts a search's model steps and tells it when to stop. Reading the
// time costs more than a fast model's step and far less than a slow one's, so
// the clock learns how many steps to let pass between readings.
//
// The zero Clock never stops.
type Clock struct {
	deadline Deadline
	limit    int // of steps
	steps    int
	stopped  bool

	read   time.Duration // since the start, at the last reading
	due    int           // the step count at which to read again
	stride int
}

// interval is the time aimed at between readings.
const interval = 25 * time.Microsecond

// Start resets the clock, to stop at a deadline.
func (c *Clock) Start(d Deadline) { *c = Clock{deadline: d, limit: math.MaxInt, stride: 1} }

// Limit makes the clock stop also when it has counted so many steps in all.
func (c *Clock) Limit(steps int) {
	c.limit = steps
	c.due = min(c.due, steps)
}

// Tick counts steps and reports whether the search must stop. Once true, it
// stays true.
func (c *Clock) Tick(steps int) bool {
	c.steps += steps
	return c.steps >= c.due && c.readTime()
}

// Poll is Tick for work that takes about as long as so many steps, but is none.
func (c *Clock) Poll(steps int) bool {
	c.due -= steps
	return c.Tick(0)
}

// Slack returns how many steps may be taken before the next Tick, which is none once
// the clock has stopped.
func (c *Clock) Slack() int {
	if c.stopped {
		return 0
	}
	return max(1, c.due-c.steps)
}

// Steps returns the steps counted so far.
func (c *Clock) Steps() int { return c.steps }

// Stopped reports whether Tick has returned true.
func (c *Clock) Stopped() bool { return c.stopped }

// readTime reports whether the search must stop, and else sets when to read again.
func (c *Clock) readTime() bool {
	if c.deadline.ctx == nil {
		c.due = math.MaxInt
		return false
	}
	now, budget := time.Since(c.deadline.start), c.deadline.budget
	if c.stopped || c.steps >= c.limit || budget > 0 && now >= budget || c.deadline.ctx.Err() != nil {
		c.stopped = true
		return true
	}
	if now-c.read < interval {
		c.stride *= 2
	} else {
		c.stride = max(1, c.stride/2)
	}
	c.read = now
	c.due = min(c.steps+c.stride, c.limit)
	return false
}
