package eval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/reckon/reckon"
)

// Estimate is a measured value with its 95% confidence interval.
type Estimate struct{ Value, Low, High float64 }

// Summary describes a set of episodes. With none, it is zero.
type Summary struct {
	Episodes int
	// Reward, Return and Steps are means over all episodes, with Student's t
	// intervals. One episode gives no interval: Low and High equal its value.
	Reward, Return, Steps Estimate
	// HasGoal is whether the model is a [reckon.Goal], without which the next
	// two are zero.
	HasGoal bool
	// Success is the share of episodes that succeeded, with Wilson's interval.
	Success Estimate
	// Score is the room paper's: Success² times the mean reward of the
	// episodes that succeeded. Its interval combines those of the two factors.
	Score Estimate
	// Stats is the sum over all episodes.
	Stats reckon.Stats
}

// Moments keeps a running mean and variance by Welford's method. The zero value
// has no samples.
type Moments struct{ n, mean, squares float64 }

// Add adds a sample.
func (m *Moments) Add(x float64) {
	m.n++
	d := x - m.mean
	m.mean += d / m.n
	m.squares += d * (x - m.mean)
}

// variance returns the variance of the mean.
func (m Moments) variance() float64 {
	if m.n < 2 {
		return 0
	}
	return m.squares / (m.n - 1) / m.n
}

// Estimate returns the mean, with Student's interval.
func (m Moments) Estimate() Estimate { return interval(m.mean, m.variance(), m.n) }

// Mean returns the mean of some samples, with Student's interval.
func Mean(samples []float64) Estimate {
	var m Moments
	for _, x := range samples {
		m.Add(x)
	}
	return m.Estimate()
}

// interval returns Student's interval for a value estimated from n samples.
func interval(value, variance, n float64) Estimate {
	if n < 2 {
		return Estimate{value, value, value}
	}
	half := distuv.StudentsT{Sigma: 1, Nu: min(n-1, 1e6)}.Quantile(0.975) * math.Sqrt(variance)
	return Estimate{value, value - half, value + half}
}

func wilson(successes, n float64) Estimate {
	const z = 1.959963984540054
	centre := (successes + z*z/2) / (n + z*z)
	half := z / (n + z*z) * math.Sqrt(successes*(n-successes)/n+z*z/4)
	p := successes / n
	return Estimate{p, min(p, max(0, centre-half)), max(p, min(1, centre+half))}
}

// Tally accumulates episodes in constant memory. The zero value has none.
type Tally struct {
	n                         int
	reward, discounted, steps Moments
	won                       Moments // the rewards of the successes
	stats                     reckon.Stats
}

// Add adds an episode.
func (t *Tally) Add(e Episode) {
	t.n++
	t.reward.Add(e.Reward)
	t.discounted.Add(e.Return)
	t.steps.Add(float64(e.Steps))
	if e.Success {
		t.won.Add(e.Reward)
	}
	t.stats.Add(e.Stats.Work)
	t.stats.Recoveries += e.Stats.Recoveries
}

// Summary describes the episodes so far, of a model that is a [reckon.Goal] or not.
func (t *Tally) Summary(hasGoal bool) Summary {
	s := Summary{
		Episodes: t.n, HasGoal: hasGoal, Stats: t.stats,
		Reward: t.reward.Estimate(), Return: t.discounted.Estimate(), Steps: t.steps.Estimate(),
	}
	if !hasGoal || t.n == 0 {
		return s
	}
	n := float64(t.n)
	s.Success = wilson(t.won.n, n)
	// The score's two factors are uncorrelated, so the distances to the ends of
	// their intervals add in squares. Using Wilson's ends keeps the interval
	// from collapsing when every episode succeeds.
	p, mean := s.Success.Value, t.won.mean
	score := p * p * mean
	byReward := p * p * (t.won.Estimate().High - mean)
	fewer, more := s.Success.Low*s.Success.Low*mean-score, s.Success.High*s.Success.High*mean-score
	s.Score = Estimate{score, score - math.Hypot(min(fewer, more), byReward), score + math.Hypot(max(fewer, more), byReward)}
	return s
}
