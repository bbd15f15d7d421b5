package listing

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/plan/auto/internal/table"
)

// This file has the readings of a model with a likelihood. A sample of them
// stands for all, with importance weights.

const (
	// A sample's size. Solving takes time in proportion to it.
	fewestReadings   = 64
	mostReadings     = 4096
	mostCellReadings = 768
	readingsPerState = 12
	// faint is the share of an average reading's probability below which an entry is dropped.
	faint = 0.1
	// cellSources is how many of a cell's members stand for it in a likelihood.
	cellSources = 2
)

// readingSample is some steps' readings, without repeats.
type readingSample[S, O any] struct {
	readings []O
	keys     []uint64
	counts   []int
	// sources has the state that each step led to.
	sources []S
}

// complete reports whether a new reading would be rare, by Good and Turing's estimate.
func (s *readingSample[S, O]) complete() bool {
	singles := 0
	for _, count := range s.counts {
		if count == 1 {
			singles++
		}
	}
	return float64(singles) <= rareOutcome*float64(len(s.sources))
}

// drawReadings takes the actions from all over the table, until it has so many
// steps or different readings.
func (l *lister[S, A, O]) drawReadings(actions []int, steps, most int, r reckon.Rand) (s readingSample[S, O]) {
	index := map[uint64]int{}
	row := r.IntN(len(l.members))
	const stride = 1_000_003 // a prime beyond mostStates, so every row gets its turn
	for tried := 0; tried < steps && len(s.keys) < most; {
		var states []S
		var taken []A
		for range min(batchSize, steps-tried) {
			tried++
			row = (row + stride) % len(l.members)
			state, a := l.members[row][r.IntN(len(l.members[row]))], l.actions[actions[r.IntN(len(actions))]]
			if l.Legal(state, a) {
				states = append(states, state)
				taken = append(taken, a)
			}
		}
		b := l.StepEach(states, taken, l.Streams(r.Fork(0), len(states)), true)
		for i, o := range b.Observations {
			if b.Done[i] || len(s.keys) == most {
				continue
			}
			key := l.ReadingKey(o)
			if _, known := index[key]; !known {
				index[key] = len(s.keys)
				s.readings = append(s.readings, o)
				s.keys = append(s.keys, key)
				s.counts = append(s.counts, 0)
			}
			s.counts[index[key]]++
			s.sources = append(s.sources, b.Next[i])
		}
	}
	return s
}

// groupActions gathers the actions that have many readings and one likelihood.
func (l *lister[S, A, O]) groupActions() (groups [][]int, many int) {
	const steps, tested = 256, 24
	var tests []readingSample[S, O] // of each group; empty if its readings are few
	weigh := func(a int, test *readingSample[S, O]) []float64 {
		weights := make([]float64, tested*tested+tested)
		l.Weigh(weights, weights[tested*tested:], l.actions[a], test.sources[:tested], test.readings[:tested])
		return weights
	}
	for a := range l.actions {
		test := l.drawReadings([]int{a}, steps, steps, l.rand.Fork(2).Fork(uint64(a)))
		if len(test.keys) < tested {
			groups = append(groups, []int{a})
			tests = append(tests, readingSample[S, O]{})
			continue
		}
		g := 0
		for ; g < len(groups); g++ {
			other := groups[g][0]
			if len(tests[g].keys) > 0 && l.sameShape(test.readings[0], tests[g].readings[0]) &&
				slices.Equal(weigh(a, &test), weigh(other, &test)) && slices.Equal(weigh(a, &tests[g]), weigh(other, &tests[g])) {
				break
			}
		}
		if g == len(groups) {
			groups = append(groups, nil)
			tests = append(tests, test)
			many++
		}
		groups[g] = append(groups[g], a)
	}
	return groups, many
}

// sameShape reports whether two readings have their whole numbers, such as a
// slice's length, in the same places. If not, one action's likelihood may well be
// unable to take the other's reading.
func (l *lister[S, A, O]) sameShape(a, b O) bool {
	return slices.EqualFunc(l.ReadingSpace.Numbers(nil, &a), l.ReadingSpace.Numbers(nil, &b), func(x, y float64) bool {
		return (x == math.Trunc(x)) == (y == math.Trunc(y))
	})
}

func (l *lister[S, A, O]) weighReadings(t *table.Table, listed bool) error {
	groups, many := l.groupActions()
	size, weighed := min(mostReadings, max(8*fewestReadings, readingsPerState*t.States)), t.States
	if !listed {
		size, weighed = mostCellReadings, cellSources*t.States+mostCellReadings
	}
	size = max(fewestReadings, int(min(probe.Work(size), l.budget/(l.WeighCost*probe.Work(weighed*max(1, many))))))
	steps := int(min(probe.Work(max(4*batchSize, 4*t.States)), l.budget/(4*l.StepCost*probe.Work(len(groups)))))

	t.SensorOf = make([]int, len(l.actions))
	for g, actions := range groups {
		for _, a := range actions {
			t.SensorOf[a] = g
		}
		sample := l.drawReadings(actions, max(steps, size), size, l.rand.Fork(3).Fork(uint64(g)))
		t.Sensors = append(t.Sensors, l.weighSample(&sample, actions, listed))
		l.outcomes += len(t.Sensors[g].Rows.P) / 4 // an entry takes a quarter of an outcome's memory
		if err := l.err(); err != nil {
			return err
		}
	}
	return nil
}

// witness is a state whose likelihoods count towards a row's.
type witness struct {
	row int32
	// share is its part in the row, and sources its part in the states that the sample came from.
	share, sources float64
}

// witnesses returns states that the actions can lead to. Unless pooled, they include
// those that gave the sample, since a sharp reading may fit no others.
func (l *lister[S, A, O]) witnesses(sample *readingSample[S, O], actions []int, pooled bool) (states []S, of []witness) {
	reached := make([]bool, len(l.members))
	for _, a := range actions {
		for _, r := range l.rows[a] {
			for _, o := range r.outcomes {
				reached[o.state] = true
			}
		}
	}
	counts, at := make([]float64, len(l.members)), make([]int, len(l.members))
	add := func(s S, row int32, sources float64) {
		at[row] = len(of)
		states = append(states, s)
		of = append(of, witness{row: row, sources: sources})
		counts[row]++
	}
	for row, members := range l.members {
		if reached[row] {
			for _, s := range members[:min(cellSources, len(members))] {
				add(s, int32(row), 0)
			}
		}
	}
	for _, s := range sample.sources {
		switch row, known := l.index[l.key(s)]; {
		case !known || !reached[row]:
		case pooled:
			of[at[row]].sources += 1 / float64(len(sample.sources))
		default:
			add(s, row, 1/float64(len(sample.sources)))
		}
	}
	for i := range of {
		of[i].share = 1 / counts[of[i].row]
	}
	return states, of
}

// weighSample returns the sensor that gives only a sample's readings. Unless those
// are complete, each likelihood is divided by the chance of drawing that reading.
func (l *lister[S, A, O]) weighSample(sample *readingSample[S, O], actions []int, listed bool) table.Sensor {
	sensor := table.Sensor{Keys: sample.keys, Complete: sample.complete()}
	if !sensor.Complete {
		sensor.Points = l.ReadingSpace.Points(nil, sample.readings)
	}
	states, witnesses := l.witnesses(sample, actions, listed || sensor.Complete)
	weights, logScale := make([]float64, len(states)), make([]float64, 1)
	sum := table.NewSum(len(l.members))
	var columns table.Matrix
	var column table.Belief
	for j := 0; j < len(sample.keys) && len(states) > 0 && l.ctx.Err() == nil; j++ {
		l.Weigh(weights, logScale, l.actions[actions[0]], states, sample.readings[j:j+1])
		scale, least := math.Exp(logScale[0]), 0.0
		if !sensor.Complete {
			chance := 0.0
			for i, w := range witnesses {
				chance += w.sources * weights[i]
			}
			scale = float64(sample.counts[j]) / (float64(len(sample.sources)) * chance)
			least = faint / float64(len(sample.keys))
		}
		for i, w := range witnesses {
			if p := scale * weights[i]; p > least {
				sum.Add(w.row, float32(w.share*min(p, 1e9)))
			}
		}
		sum.Take(&column)
		columns.AddRow(&column)
	}
	rows := columns.Transposed(len(l.members))
	for s := range int32(len(l.members)) {
		index, p := rows.Row(s)
		column.States = append(column.States[:0], index...)
		column.Weights = append(column.Weights[:0], p...)
		addReadings(&sensor, &column)
	}
	return sensor
}
