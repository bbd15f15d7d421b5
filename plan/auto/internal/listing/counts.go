package listing

import (
	"math"
	"slices"

	"github.com/reckon/reckon/plan/auto/internal/table"
)

// This file has the readings of a model with no likelihood, which are counted.

// sensorOf pools the readings that followed an action, by the state that it led to.
func (l *lister[S, A, O]) sensorOf(a int) table.Sensor {
	sensor := table.Sensor{Complete: true}
	var arrivals table.Matrix // has a row for each outcome, with one entry
	var readings []int32
	index := map[uint64]int32{}
	for _, r := range l.rows[a] {
		for _, o := range r.outcomes {
			if _, known := index[o.reading]; !known {
				index[o.reading] = int32(len(sensor.Keys))
				sensor.Keys = append(sensor.Keys, o.reading)
			}
			readings = append(readings, index[o.reading])
			arrivals.Add(o.state, float32(o.count))
			arrivals.EndRow()
		}
	}
	byState, sum := arrivals.Transposed(len(l.keys)), table.NewSum(sensor.Readings())
	var seen table.Belief
	for s := range int32(len(l.keys)) {
		outcomes, counts := byState.Row(s)
		for k, o := range outcomes {
			sum.Add(readings[o], counts[k])
		}
		sum.Take(&seen)
		addReadings(&sensor, &seen)
	}
	return sensor
}

// addReadings appends a state's row to a sensor.
func addReadings(sensor *table.Sensor, weights *table.Belief) {
	if !table.Normalise(weights, 0) {
		weights.Add(int32(len(sensor.Keys)), 1)
	}
	sensor.Rows.AddRow(weights)
}

func (l *lister[S, A, O]) countReadings(t *table.Table) {
	for a := range l.actions {
		t.Sensors = append(t.Sensors, l.sensorOf(a))
		t.SensorOf = append(t.SensorOf, a)
	}
}

// readingsDependOnThePast reports whether some reading depends on the state before
// a step, as a bump does, by a G-test of each row against the pooled readings.
func (l *lister[S, A, O]) readingsDependOnThePast() bool {
	for a, rows := range l.rows {
		sensor := l.sensorOf(a)
		index := map[uint64]int32{}
		for i, key := range sensor.Keys {
			index[key] = int32(i)
		}
		for _, r := range rows {
			for rest := r.outcomes; len(rest) > 0; {
				n := 1
				for n < len(rest) && rest[n].state == rest[0].state {
					n++
				}
				if departs(rest[:n], &sensor, index, r.certain) {
					return true
				}
				rest = rest[n:]
			}
		}
	}
	return false
}

// departs reports whether outcomes with one next state are unlike the sensor's readings there.
func departs(outcomes []outcome, sensor *table.Sensor, index map[uint64]int32, certain bool) bool {
	readings, p := sensor.Rows.Row(outcomes[0].state)
	if certain {
		return len(readings) > 1
	}
	total, g := 0.0, 0.0
	for _, o := range outcomes {
		total += float64(o.count)
	}
	for _, o := range outcomes {
		at, _ := slices.BinarySearch(readings, index[o.reading])
		g += 2 * float64(o.count) * math.Log(float64(o.count)/(total*float64(p[at])))
	}
	// Chance alone passes this less than once in a billion tests.
	return g > float64(3*len(readings)+40)
}

// splitByReading makes a state of each pair of a state and a reading that came with
// it, so that readings depend on the next state alone.
func (l *lister[S, A, O]) splitByReading() error {
	type pair struct {
		state   int32
		reading uint64
	}
	listed, index := len(l.keys), map[pair]int32{}
	var originals []int32
	for _, rows := range l.rows {
		for _, r := range rows {
			for k := range r.outcomes {
				o := &r.outcomes[k]
				key := pair{o.state, o.reading}
				if _, known := index[key]; !known {
					index[key] = int32(listed + len(originals))
					originals = append(originals, o.state)
				}
				o.state = index[key]
			}
		}
	}
	if listed+len(originals) > l.most {
		return ErrTooMany
	}
	for _, s := range originals {
		l.keys = append(l.keys, l.keys[s])
		l.origins = append(l.origins, l.origins[s])
		l.members = append(l.members, l.members[s])
		for a := range l.rows {
			l.rows[a] = append(l.rows[a], l.rows[a][s])
			l.outcomes += len(l.rows[a][s].outcomes)
		}
	}
	return l.err()
}
