package auto_test

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// hidden shows nothing of a table but its steps.
type hidden struct{ table *tabular.Model }

func (h hidden) Initial(r *reckon.Rand) int { return h.table.Initial(r) }
func (h hidden) Discount() float64          { return h.table.Discount() }
func (h hidden) Actions() []int             { return h.table.Actions() }
func (h hidden) Step(s, a int, r *reckon.Rand) (int, int, float64, bool) {
	return h.table.Step(s, a, r)
}

type hiddenObserver struct{ hidden }

func (h hiddenObserver) Likelihood(a, next, o int) float64 { return h.table.Likelihood(a, next, o) }

// odometer has a robot in one of three cells of a ring. A step moves it on, or half of
// the time slips, and the reading says which: it depends on the state before the step.
// The robot starts in cell 0, and stopping pays the prize in cell 2 and costs it elsewhere.
type odometer struct{ prize float64 }

type place struct{ cell int }

func (odometer) Initial(*reckon.Rand) *place { return &place{} }
func (odometer) Discount() float64           { return 0.9 }
func (odometer) Actions() []string           { return []string{"step", "stop"} }
func (m odometer) Step(s *place, a string, r *reckon.Rand) (*place, []int, float64, bool) {
	switch {
	case a == "stop" && s.cell == 2:
		return s, nil, m.prize, true
	case a == "stop":
		return s, nil, -m.prize, true
	}
	moved := r.IntN(2)
	return &place{(s.cell + moved) % 3}, []int{moved}, 0, false
}

// doors shows the prize's door before the first move. Door 2 would pay most, but is never open.
type doors struct{}

func (doors) Initial(r *reckon.Rand) int       { return r.IntN(2) }
func (doors) Discount() float64                { return 1 }
func (doors) Actions() []int                   { return []int{2, 0, 1} }
func (doors) Legal(_, a int) bool              { return a != 2 }
func (doors) Sense(s int, _ *reckon.Rand) int  { return s }
func (doors) SenseLikelihood(s, o int) float64 { return float64(1 - (s ^ o)) }
func (doors) Step(s, a int, _ *reckon.Rand) (int, int, float64, bool) {
	if a == 2 {
		panic("an illegal action was taken")
	}
	return s, 0, float64(1 - (s ^ a)), true
}

// dock has a boat at an unknown offset, which it sees roughly, and is to cancel with a
// continuous thrust. Each step costs the size of the offset.
type dock struct{}

func (dock) Initial(r *reckon.Rand) []float64    { return []float64{3 * r.NormFloat64()} }
func (dock) Discount() float64                   { return 0.7 }
func (dock) SampleAction(r *reckon.Rand) float64 { return 8*r.Float64() - 4 }
func (dock) Step(s []float64, a float64, r *reckon.Rand) ([]float64, float64, float64, bool) {
	next := s[0] + a
	return []float64{next}, next + 0.3*r.NormFloat64(), -math.Abs(next), false
}

func (dock) LogLikelihood(_ float64, next []float64, o float64) float64 {
	return -1000 - (o-next[0])*(o-next[0])/(2*0.09) // whose exponential is 0
}

// remote is a model as in another process: its states belong to one copy, it seeds a
// batch only once, and it counts the calls of all copies.
type remote struct {
	hidden
	calls *atomic.Int64
}

type handle struct {
	state int
	owner *remote
}

func (h handle) Key() uint64 { return uint64(h.state) }

func (m *remote) Copy() reckon.Model[handle, int, int] { return &remote{m.hidden, m.calls} }
func (m *remote) StepCost() time.Duration              { return 5 * time.Microsecond }
func (m *remote) Initial(r *reckon.Rand) handle        { return handle{m.hidden.Initial(r), m} }
func (m *remote) Step(s handle, a int, r *reckon.Rand) (handle, int, float64, bool) {
	if m.calls.Add(1); s.owner != m {
		panic("a state of another copy was stepped")
	}
	next, o, reward, done := m.hidden.Step(s.state, a, r)
	return handle{next, m}, o, reward, done
}

func (m *remote) InitialBatch(dst []handle, rands []reckon.Rand) {
	r := rands[0]
	for i := range dst {
		dst[i] = m.Initial(&r)
	}
}

func (m *remote) StepBatch(b *reckon.Batch[handle, int, int]) {
	r := b.Rands[0]
	for i, s := range b.States {
		var o int
		b.Next[i], o, b.Rewards[i], b.Done[i] = m.Step(s, b.Action(i), &r)
		if len(b.Observations) > 0 {
			b.Observations[i] = o
		}
	}
}

// custom is a model of any behaviour, with two actions.
type custom[S any] struct {
	initial func(r *reckon.Rand) S
	step    func(s S, a int, r *reckon.Rand) (S, float64, float64, bool)
}

func (c custom[S]) Initial(r *reckon.Rand) S { return c.initial(r) }
func (c custom[S]) Discount() float64        { return 0.9 }
func (c custom[S]) Actions() []int           { return []int{0, 1} }
func (c custom[S]) Step(s S, a int, r *reckon.Rand) (S, float64, float64, bool) {
	return c.step(s, a, r)
}
