package table

import (
	"context"
	"errors"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// Costs, in nominal nanoseconds, as measured on one machine. They only have to be
// in proportion to each other.
const (
	tileCost    = 20  // of weighing a tile's vectors, besides its rows
	tileRowCost = 1.5 // of each state in that
	actionCost  = 300 // of looking ahead by one action, besides the rest
	stateCost   = 15  // of predicting from a state, or to one
	readingCost = 4   // of each reading in a predicted state
	scoreCost   = 1.5 // of a candidate vector at a state or a reading
	vectorCost  = 1   // of each term in a new vector
	sarsopCost  = 3   // of a unit of [solve.Options.Work]
)

// Values are what is known of a table without solving it.
type Values struct {
	// Upper has each state's value if it could be seen, and Lower its value
	// under the best blind policy.
	Upper, Lower []float32
}

// Solution is a solved table.
type Solution struct {
	Vectors []Vector
	// Value is the vectors' at the start.
	Value float64
	// Optimal is whether no policy earns more in the table, to within SARSOP's precision.
	Optimal bool
	// Settled is whether backups had ceased to gain before the work was spent.
	Settled bool
}

// Config says how to solve.
type Config struct {
	// Work is the nominal nanoseconds to spend, on all threads together.
	Work    float64
	Threads int
	Rand    reckon.Rand
	// Progress is called now and then.
	Progress func()
}

// Values works them out, on the result of [Table.Tabular].
func (t *Table) Values(ctx context.Context, m *tabular.Model) (Values, error) {
	mdp, err := solve.QMDP(ctx, m, solve.Options{})
	if err != nil {
		return Values{}, err
	}
	blind, err := solve.Blind(ctx, m)
	if err != nil {
		return Values{}, err
	}
	return Values{Upper: single(mdp.Values[:t.States]), Lower: single(blind[:t.States])}, nil
}

// AtStart returns the mean of the states' values at the start.
func (t *Table) AtStart(values []float32) float64 { return float64(t.Start.dot(0, values)) }

func single(xs []float64) []float32 {
	out := make([]float32, len(xs))
	for i, x := range xs {
		out[i] = float32(x)
	}
	return out
}

// Solve runs SARSOP on m, the result of [Table.Tabular], and then refines its
// vectors unless they are optimal.
func (t *Table) Solve(ctx context.Context, m *tabular.Model, values Values, c Config) (Solution, error) {
	// SARSOP repeats only on one thread, and cannot use readings beyond their classes.
	share := 0.15
	if t.Lossless {
		share = 0.2
	}
	scale := max(math.Abs(t.AtStart(values.Upper)), t.AtStart(values.Upper)-t.AtStart(values.Lower))
	precision := max(1e-4*scale, math.SmallestNonzeroFloat32)
	result, err := solve.SARSOP(ctx, m, solve.Options{
		Precision: precision, Work: 1 + int64(share*c.Work/sarsopCost), Threads: 1,
		Progress: func(solve.Bounds, func() *tabular.Policy) { c.Progress() },
	})
	if err != nil {
		return Solution{}, err
	}
	if result.Stopped == solve.OutOfMemory {
		return Solution{}, errors.New("memory ran short while solving the model's table; a lower effort needs less")
	}
	s := Solution{Value: result.Lower, Optimal: t.Lossless && result.Stopped == solve.Converged}
	for _, v := range result.Policy.Vectors() {
		if v.Visible < t.Blocks() {
			s.Vectors = append(s.Vectors, Vector{v.Visible, v.Action, single(v.Values[:t.Block])})
		}
	}
	s.Settled = s.Optimal
	if !s.Optimal || len(t.Start.Ends) > 1 {
		c.Work *= 1 - share
		t.refine(ctx, &s, values.Upper, precision, c)
	}
	return s, ctx.Err()
}

// Policy returns vectors as a policy for the result of [Table.Tabular].
func (t *Table) Policy(vectors []Vector) (*tabular.Policy, error) {
	visible, length := t.Blocks()+1, t.Block
	all := []tabular.Vector{{Visible: t.Blocks(), Values: make([]float64, length)}}
	if t.Blocks() == 1 {
		visible = 1
		length = t.Block + 1
		all = nil
	}
	for _, v := range vectors {
		values := make([]float64, length)
		for s, value := range v.Values {
			values[s] = float64(value)
		}
		all = append(all, tabular.Vector{Action: v.Action, Visible: v.Block, Values: values})
	}
	return tabular.NewPolicy(visible, all)
}
