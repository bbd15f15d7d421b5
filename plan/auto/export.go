package auto

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/features"
	"github.com/reckon/reckon/tabular"
)

// Table is a simulator in tabular form, and a [tabular.Abstraction] of it. Its
// probabilities are estimates, so its values bound nothing in the simulator.
type Table[S, A, O any] struct {
	tables *tables[S, A, O]
	model  *tabular.Model
	policy *tabular.Policy
}

// Tabulate returns the table that [Prepare] would solve, or [ErrNoTable].
func Tabulate[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], c Config) (*Table[S, A, O], error) {
	p, err := prepareStateValues(ctx, m, c, false)
	if err != nil {
		return nil, err
	}
	return p.Table()
}

func (p *Prepared[S, A, O]) export() (_ *Table[S, A, O], err error) {
	if p.tables == nil {
		return nil, ErrNoTable
	}
	t := &Table[S, A, O]{tables: p.tables}
	if t.model, err = p.tables.Tabular(); err != nil {
		return nil, err
	}
	if len(p.Solution.Vectors) > 0 {
		t.policy, err = p.tables.Policy(p.Solution.Vectors)
	}
	return t, err
}

// Model returns the table. Its observations are classes of readings, and the last
// is given when an episode ends. Its visible part, if it has one, follows from the
// actions and classes so far. Its discount is at most 0.999.
func (t *Table[S, A, O]) Model() *tabular.Model { return t.model }

// Policy returns the alpha vectors, or nil from [Tabulate]. Unless the classes are
// lossless, the vectors are the values of plans that use the readings themselves.
func (t *Table[S, A, O]) Policy() *tabular.Policy { return t.policy }

// Lossless reports whether each reading has a class to itself, the same after any action.
func (t *Table[S, A, O]) Lossless() bool { return t.tables.Lossless }

// StateIndex returns the table's state for s, or its first if s is so rare that it was missed.
func (t *Table[S, A, O]) StateIndex(s S) int { return max(0, t.tables.state(s)) }

// ActionIndex returns the table's action for a, or its first if it has no such action.
func (t *Table[S, A, O]) ActionIndex(a A) int {
	return t.tables.actionIndex[t.tables.probe.ActionKey(a)]
}

// Action returns the simulator's action for the table's i'th.
func (t *Table[S, A, O]) Action(i int) A { return t.tables.actions[i] }

// Class returns the class of a reading after the table's a'th action: that of the
// nearest reading in the table's sample, or 0 if there is none.
func (t *Table[S, A, O]) Class(a int, o O) int {
	tables := t.tables
	sensor := tables.Sensor(a)
	if reading, known := tables.readingIndex[tables.SensorOf[a]][tables.readingKey(o)]; known {
		return int(sensor.Class[reading])
	}
	point := tables.probe.ReadingSpace.Points(nil, []O{o})
	class, least := 0, float32(math.Inf(1))
	for reading := 0; reading*len(point) < len(sensor.Points); reading++ {
		if distance := features.Distance(point, sensor.Points[reading*len(point):]); distance < least {
			class, least = int(sensor.Class[reading]), distance
		}
	}
	return class
}
