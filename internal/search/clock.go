package search

import (
	"context"
	"time"
)

// Clock counts a search's model steps and tells it when to stop. Reading the
// time costs more than a fast model's step and far less than a slow one's, so
// the clock learns how many steps to let pass between readings.
type Clock struct {
	ctx     context.Context
	start   time.Time
	budget  time.Duration // 0 is no limit
	read    time.Duration // since start, at the last reading
	steps   int
	due     int // the step count at which to read again
	stride  int
	stopped bool
}

// interval is the time aimed at between readings.
const interval = 25 * time.Microsecond

func (c *Clock) reset(ctx context.Context, start time.Time, budget time.Duration) {
	*c = Clock{ctx: ctx, start: start, budget: budget, stride: 1}
}

// Tick counts steps and reports whether the search must stop. Once true, it
// stays true.
func (c *Clock) Tick(steps int) bool {
	c.steps += steps
	return c.steps >= c.due && c.look()
}

// Poll is Tick for work that takes about as long as a step but is none.
func (c *Clock) Poll() bool {
	c.due--
	return c.Tick(0)
}

// Steps returns the steps counted so far.
func (c *Clock) Steps() int { return c.steps }

// Stopped reports whether Tick has returned true.
func (c *Clock) Stopped() bool { return c.stopped }

func (c *Clock) look() bool {
	now := time.Since(c.start)
	if c.budget > 0 && now >= c.budget || c.ctx.Err() != nil {
		c.stopped = true
		return true
	}
	if now-c.read < interval {
		c.stride *= 2
	} else {
		c.stride = max(1, c.stride/2)
	}
	c.read, c.due = now, c.steps+c.stride
	return false
}
