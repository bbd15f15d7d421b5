package eval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/reckon/reckon"
)

// Estimate is a measured value with its 95% confidence interval. One sample
// says nothing of the spread, so its interval runs from -Inf to +Inf.
type Estimate struct{ Value, Low, High float64 }

// Bounded reports whether the interval is finite.
func (e Estimate) Bounded() bool { return !math.IsInf(e.High-e.Low, 0) }

func unbounded(value float64) Estimate { return Estimate{value, math.Inf(-1), math.Inf(1)} }

// Summary describes a set of episodes. With none, it is zero.
type Summary struct {
	Episodes int
	// Cut counts the episodes that were stopped before they had ended. The means
	// lack whatever those would have gone on to earn.
	Cut int
	// Reward, Return and Steps are means over all episodes, with Student's t
	// intervals.
	Reward, Return, Steps Estimate
	// HasGoal is whether the model is a [reckon.Goal], without which the next
	// two are zero.
	HasGoal bool
	// Success is the share of episodes that succeeded, with Wilson's interval.
	Success Estimate
	// Score is the room paper's: Success² times the mean reward of the
	// episodes that succeeded. Its interval combines those of the two factors.
	// With no success there is no such mean, and the score is 0.
	Score Estimate
	// Stats is the sum over all episodes.
	Stats reckon.Stats
}

// RunningStats keeps a running mean and variance by Welford's method. The zero value
// has no samples.
type RunningStats struct{ n, mean, squares float64 }

// Add adds a sample.
func (m *RunningStats) Add(x float64) {
	m.n++
	d := x - m.mean
	m.mean += d / m.n
	m.squares += d * (x - m.mean)
}

// Estimate returns the mean, with Student's interval. With no samples it is zero.
func (m RunningStats) Estimate() Estimate {
	switch m.n {
	case 0:
		return Estimate{}
	case 1:
		return unbounded(m.mean)
	}
	half := m.margin() / math.Sqrt(m.n)
	return Estimate{m.mean, m.mean - half, m.mean + half}
}

// margin returns the standard deviation of two or more samples, times Student's t.
func (m RunningStats) margin() float64 {
	return distuv.StudentsT{Sigma: 1, Nu: min(m.n-1, 1e6)}.Quantile(0.975) * math.Sqrt(m.squares/(m.n-1))
}

// Mean returns the mean of some samples, with Student's interval.
func Mean(samples []float64) Estimate {
	var m RunningStats
	for _, x := range samples {
		m.Add(x)
	}
	return m.Estimate()
}

// wilson returns a share with Wilson's score interval.
func wilson(successes, n float64) Estimate {
	const z = 1.959963984540054
	centre := (successes + z*z/2) / (n + z*z)
	half := z / (n + z*z) * math.Sqrt(successes*(n-successes)/n+z*z/4)
	p := successes / n
	return Estimate{p, min(p, max(0, centre-half)), max(p, min(1, centre+half))}
}

// Tally accumulates episodes in constant memory. The zero value has none.
type Tally struct {
	n, cut                    int
	reward, discounted, steps RunningStats
	won                       RunningStats // the rewards of the successes
	stats                     reckon.Stats
}

// Add adds an episode.
func (t *Tally) Add(e Episode) {
	t.n++
	t.reward.Add(e.Reward)
	t.discounted.Add(e.Return)
	t.steps.Add(float64(e.Steps))
	if e.Cut {
		t.cut++
	}
	if e.Success {
		t.won.Add(e.Reward)
	}
	t.stats.Add(e.Stats.Work)
	t.stats.Recoveries += e.Stats.Recoveries
}

// Summary describes the episodes so far, of a model that is a [reckon.Goal] or not.
func (t *Tally) Summary(hasGoal bool) Summary {
	s := Summary{
		Episodes: t.n, Cut: t.cut, HasGoal: hasGoal, Stats: t.stats,
		Reward: t.reward.Estimate(), Return: t.discounted.Estimate(), Steps: t.steps.Estimate(),
	}
	if !hasGoal || t.n == 0 {
		return s
	}
	n := float64(t.n)
	s.Success = wilson(t.won.n, n)
	p, mean := s.Success.Value, t.won.mean
	score := p * p * mean
	if t.n == 1 {
		s.Score = unbounded(score)
		return s
	}
	byReward := p * p * (t.won.Estimate().High - mean)
	if t.won.n == 1 { // the spread of all episodes stands in for that of the successes
		byReward = p * p * t.reward.margin()
	}
	// The score's two factors are uncorrelated, so the distances to the ends of
	// their intervals add in squares. Using Wilson's ends keeps the interval
	// from collapsing when every episode succeeds.
	fewer, more := s.Success.Low*s.Success.Low*mean-score, s.Success.High*s.Success.High*mean-score
	s.Score = Estimate{score, score - math.Hypot(min(fewer, more), byReward), score + math.Hypot(max(fewer, more), byReward)}
	return s
}
