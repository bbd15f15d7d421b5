package learner

import "math"

// The ways to explore. The last two are those of Thrun, "Efficient Exploration in
// Reinforcement Learning" (1992): go where one has been least often, or least lately.
const (
	Random  = "random"
	Counter = "counter"
	Recency = "recency"
)

// Visits is how often something was tried, and at which step last.
type Visits struct{ Count, Last int32 }

// Add counts a try at some step.
func (v *Visits) Add(now int) {
	v.Count++
	v.Last = int32(now)
}

// Untried is the bonus of what has never been tried, far above any other.
const Untried = 1e50

// Bonus returns how much there may be to learn from one more try.
func (v Visits) Bonus(way string, now int) float64 {
	switch {
	case v.Count == 0:
		return Untried
	case way == Recency:
		return math.Sqrt(float64(now) - float64(v.Last) + 1)
	}
	return 1 / (float64(v.Count) * float64(v.Count))
}
