package learn

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon/learn/internal/reckoning"
)

func trainMap(_ context.Context, d *data, _ Config, p *parameters) {
	if p.Maze != nil {
		p.Map, _ = reckoning.Build(p.Maze.walk(d.log, rewarded(d, true)), p.Maze.Variance)
	}
}

// mapper predicts the maze's columns from a map, and any others by how common they are.
type mapper struct {
	*data
	layout   *mazeLayout
	errors   float64
	tracker  *reckoning.Tracker
	action   int16
	outcomes []reckoning.Outcome // nil until they are asked for
	best     percept
}

func buildMap(d *data, p *parameters) func() tracker {
	if p.Map == nil {
		return nil
	}
	return func() tracker {
		return &mapper{data: d, layout: p.Maze, errors: p.Map.Errors, tracker: p.Map.NewTracker()}
	}
}

func (m *mapper) reset() {
	m.tracker.Reset()
	m.outcomes = nil
}

func (m *mapper) expect(action int) {
	if int16(action) != m.action {
		m.action, m.outcomes = int16(action), nil
	}
}

func (m *mapper) observe(o *percept) {
	m.tracker.Observe(m.layout.step(m.action, o.values))
	m.outcomes = nil
}

func (m *mapper) expected() []reckoning.Outcome {
	if m.outcomes == nil {
		m.outcomes = m.tracker.Expect(m.layout.Turns[m.action])
	}
	return m.outcomes
}

// within returns the chance that a run of so many cells reads in a level.
func (m *mapper) within(cells int, level int16) float64 {
	cuts, unit := m.scales[m.layout.Distance].Cuts, m.layout.Unit
	below := func(cut int) float64 {
		if cut < 0 || cut >= len(cuts) {
			return float64(min(cut+1, 1))
		}
		return math.Erfc((float64(cells)-cuts[cut]/unit)/math.Sqrt(2*m.layout.Variance*max(float64(cells), 0.01))) / 2
	}
	return below(int(level)) - below(int(level)-1)
}

func (m *mapper) probability(o *percept) float64 {
	const astray = 1e-3
	if m.action == NoAction {
		return m.prior.independent(o)
	}
	seen, p := reckoning.Likelihood(m.layout.step(m.action, o.values).Ways, m.errors), 0.0
	for cells, outcome := range m.expected() {
		sum := 0.0
		for ways, chance := range outcome {
			sum += chance * seen[ways]
		}
		if sum > 0 {
			p += sum * m.within(cells, o.levels[m.layout.Distance])
		}
	}
	for i, level := range o.levels {
		if i != m.layout.Distance && !slices.Contains(m.layout.Ways[:], i) {
			p *= m.prior.marginals[i][level]
		}
	}
	return (1-astray)*p + astray*m.prior.independent(o)
}

func (m *mapper) guess() *percept {
	if m.action == NoAction {
		return nil
	}
	m.best.levels = append(m.best.levels[:0], m.prior.common.levels...)
	most := 0.0
	for cells, outcome := range m.expected() {
		for ways, chance := range outcome {
			if chance <= most {
				continue
			}
			most = chance
			m.best.levels[m.layout.Distance] = m.scales[m.layout.Distance].level(float64(cells) * m.layout.Unit)
			for i, column := range m.layout.Ways {
				m.best.levels[column] = int16(ways>>(2-i)&1) ^ int16(1-m.layout.Open)
			}
		}
	}
	m.decode(&m.best)
	return &m.best
}
