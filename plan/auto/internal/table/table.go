// Package table holds and solves a POMDP that was tabulated from a simulator.
//
// Unlike a [tabular.Model] it may have thousands of readings, a sample of the
// model's own. SARSOP solves it with the readings gathered into classes, and
// point-based backups then make use of the readings themselves, as in Hoey and
// Poupart, "Solving POMDPs with Continuous or Large Discrete Observation Spaces"
// (2005). All of it is plain data, for the cache.
package table

import (
	"github.com/reckon/reckon/tabular"
)

// Matrix is a sparse matrix in compressed rows.
type Matrix struct {
	// Ends has where each row ends in Index and P.
	Ends, Index []int32
	P           []float32
}

// Row returns the columns and the entries of row i.
func (m *Matrix) Row(i int32) (index []int32, p []float32) {
	from := int32(0)
	if i > 0 {
		from = m.Ends[i-1]
	}
	return m.Index[from:m.Ends[i]], m.P[from:m.Ends[i]]
}

// Add appends an entry to the row that is being built.
func (m *Matrix) Add(column int32, p float32) {
	m.Index = append(m.Index, column)
	m.P = append(m.P, p)
}

// EndRow ends that row.
func (m *Matrix) EndRow() { m.Ends = append(m.Ends, int32(len(m.Index))) }

// AddRow appends a whole row.
func (m *Matrix) AddRow(row *Belief) {
	m.Index = append(m.Index, row.States...)
	m.P = append(m.P, row.Weights...)
	m.EndRow()
}

// Transposed returns the transpose of a matrix with so many columns.
func (m *Matrix) Transposed(columns int) Matrix {
	t := Matrix{make([]int32, columns), make([]int32, len(m.Index)), make([]float32, len(m.P))}
	for _, column := range m.Index {
		t.Ends[column]++
	}
	start := int32(0)
	for column, count := range t.Ends {
		t.Ends[column] = start
		start += count
	}
	for row := range int32(len(m.Ends)) {
		index, p := m.Row(row)
		for k, column := range index {
			t.Index[t.Ends[column]] = row
			t.P[t.Ends[column]] = p[k]
			t.Ends[column]++
		}
	}
	return t
}

// Sensor is the observation model of one or more actions.
type Sensor struct {
	// Rows has the probability of each reading in each state.
	Rows Matrix
	// Keys has the readings' fingerprints. One more reading, the last, stands
	// for any other.
	Keys []uint64
	// Points has the readings' coordinates, unless the sensor is Complete.
	Points []float32
	// Complete is whether the readings are nearly all that the model gives,
	// rather than a sample.
	Complete bool
	// Class has each reading's class.
	Class []int32
}

// Readings returns their number.
func (s *Sensor) Readings() int { return len(s.Keys) + 1 }

// Table is a POMDP. Its states come in blocks, and an agent can always tell from
// its actions and readings which block it is in.
type Table struct {
	Discount float64
	// Block is the number of states in a block, of which some may be padding.
	States, Block int
	// Start has one row for the start states, and one for each of some beliefs
	// that follow a reading before the first move.
	Start Matrix
	// Transitions has a matrix for each action. What a row lacks of 1 is the
	// chance that the episode ends.
	Transitions []Matrix
	Rewards     [][]float32
	Sensors     []Sensor
	// SensorOf has each action's index in Sensors.
	SensorOf []int
	// Classes is the number of classes of readings.
	Classes int
	// Lossless is whether each reading has a class to itself.
	Lossless bool
}

// Sensor returns an action's.
func (t *Table) Sensor(a int) *Sensor { return &t.Sensors[t.SensorOf[a]] }

// Blocks returns their number.
func (t *Table) Blocks() int { return t.States / t.Block }

// Tabular returns the table with classes for observations, and its blocks as the
// visible part. The state after the last is terminal, and has a class to itself.
func (t *Table) Tabular() (*tabular.Model, error) {
	end := t.States
	states, visible := end+1, 1
	if t.Blocks() > 1 {
		states, visible = end+t.Block, t.Blocks()+1
	}
	return tabular.New(tabular.Spec{
		States: tabular.Counted("s", states), Visible: tabular.Counted("block", visible),
		Actions: tabular.Counted("a", len(t.Rewards)), Observations: tabular.Counted("o", t.Classes+1),
		Discount: t.Discount,
		Terminal: func(s int) bool { return s >= end },
		Start: func(start *tabular.Outcomes) {
			index, p := t.Start.Row(0)
			for k, s := range index {
				start.Add(int(s), float64(p[k]))
			}
		},
		Transition: func(s, a int, next *tabular.Outcomes) float64 {
			const rounding = 1e-6
			ending := 1.0
			index, p := t.Transitions[a].Row(int32(s))
			for k, to := range index {
				next.Add(int(to), float64(p[k]))
				ending -= float64(p[k])
			}
			if ending > rounding {
				next.Add(end, ending)
			}
			return float64(t.Rewards[a][s])
		},
		Observation: func(a, next int, o *tabular.Outcomes) {
			if next >= end {
				o.Add(t.Classes, 1)
				return
			}
			var chances [mostClasses]float64
			sensor := t.Sensor(a)
			index, p := sensor.Rows.Row(int32(next))
			for k, reading := range index {
				chances[sensor.Class[reading]] += float64(p[k])
			}
			for class, chance := range chances[:t.Classes] {
				o.Add(class, chance)
			}
		},
	})
}
