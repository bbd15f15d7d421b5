package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// problem is a model with what every solver needs to know of it.
type problem struct {
	*tabular.Model
	Options
	tables                           *sparse.Tables
	states, actions, visible, hidden int
	roots                            []sparse.Branch
	// idle lists the states that no action leaves or is paid in, whose value is 0.
	idle []int32
	// distinct lists the actions that do not repeat the transitions and rewards of the one before.
	distinct []int
	// tail is at least the expected discounted number of steps after the first.
	tail float64

	rewards span
	// smallest is the size of the smallest reward, and of the range of rewards, that is not 0.
	smallest float64
	// valueShare is the share of the value that is precise enough; 0 if Precision was given.
	valueShare float64
	// rough lets the initial bounds be rough, if they would else take long.
	rough bool
}

// method is what sets one solver apart before it runs.
type method struct {
	name string
	// The memory that it takes to get to a first result, beside commonBytesPerState.
	bytesPerPair, bytesPerState, bytesPerStateAndThread int64
	takesHorizon, takesEndless                          bool
}

// commonBytesPerState is for two copies of the states' values, and the start belief.
const commonBytesPerState = 32

// lineBytes is the size of a cache line, and of one state's line in a kernel's table.
const lineBytes = 64

// cacheLine pads the scratch memory of one thread away from the next one's.
type cacheLine [lineBytes]byte

// run checks that a method can take a model, and solves it while memory lasts.
func (how method) run(
	ctx context.Context, m *tabular.Model, o Options, solve func(context.Context, *problem) Result,
) (Result, error) {
	p, err := how.newProblem(ctx, m, o)
	if err != nil {
		return Result{}, err
	}
	ctx, stop := memory.Watch(ctx)
	defer stop()
	r := solve(ctx, p)
	switch {
	case p.converged(r.Bounds):
		r.Stopped = Converged
	case errors.Is(context.Cause(ctx), memory.ErrFull):
		r.Stopped = OutOfMemory
	case ctx.Err() != nil:
		r.Stopped = Cancelled
	default:
		r.Stopped = Finished
	}
	r.Upper = max(r.Lower, r.Upper)
	return r, nil
}

func (how method) newProblem(ctx context.Context, m *tabular.Model, o Options) (*problem, error) {
	if !(o.Precision >= 0) || min(o.Horizon, o.Points, o.Threads) < 0 || o.Work < 0 {
		return nil, errors.New("precision, work, horizon, points and threads cannot be negative")
	}
	if o.Horizon != 0 && !how.takesHorizon {
		return nil, fmt.Errorf("%s takes no horizon: only the exact solver does", how.name)
	}
	o.Threads = parallel.Threads(o.Threads)
	t := m.Tables()
	p := &problem{
		Model: m, Options: o, tables: t, tail: t.Discount / (1 - t.Discount),
		states: t.States(), actions: len(t.Actions), visible: t.States() / t.Hidden, hidden: t.Hidden,
	}
	perState := commonBytesPerState + how.bytesPerState
	perState += how.bytesPerPair*int64(p.actions) + how.bytesPerStateAndThread*int64(o.Threads)
	if err := memory.Check("the first bounds of "+how.name, perState*int64(p.states)); err != nil {
		return nil, err
	}
	p.roots = t.Roots()
	for s := range p.states {
		if t.Idle(s) {
			p.idle = append(p.idle, int32(s))
		}
	}
	for a := range p.actions {
		if !t.Repeats(a) {
			p.distinct = append(p.distinct, a)
		}
	}
	p.measureRewards()
	if o.Precision == 0 {
		p.Precision = p.defaultPrecision()
		p.valueShare = valueShare
	}
	if t.Discount == 1 && o.Horizon == 0 {
		p.tail = p.longestEpisode(ctx)
		if p.endless() && !how.takesEndless {
			return nil, cmp.Or(ctx.Err(), ErrEndless)
		}
	}
	return p, nil
}

func (p *problem) measureRewards() {
	p.rewards = emptySpan()
	p.smallest = math.Inf(1)
	for _, a := range p.distinct {
		for _, reward := range p.tables.Actions[a].Reward {
			p.rewards.add(reward)
			if size := math.Abs(reward); size < p.smallest && size > 0 {
				p.smallest = size
			}
		}
	}
	if p.rewards.width() > 0 {
		p.smallest = min(p.smallest, p.rewards.width())
	}
	// A reward that is lost in rounding beside the largest is what was meant to be 0.
	p.smallest = max(p.smallest, rounding*p.rewards.size())
	if p.rewards.size() == 0 {
		p.smallest = 1
	}
}

func (p *problem) defaultPrecision() float64 { return rewardShare * p.smallest }

// precision returns the gap to aim for at a value that lies within b.
func (p *problem) precision(b Bounds) float64 {
	leastSize := max(0, b.Lower, -b.Upper)
	// The range of the rewards limits this, or a constant added to them all would swamp the rest.
	return max(p.Precision, min(p.valueShare*leastSize, rewardShare*p.rewards.width()))
}

func (p *problem) converged(b Bounds) bool { return b.Gap() <= p.precision(b) }

// spent reports whether so much work is all that is allowed.
func (p *problem) spent(work int64) bool { return p.Work > 0 && work >= p.Work }

// endless reports whether values need not be finite.
func (p *problem) endless() bool { return math.IsInf(p.tail, 1) }

// longestEpisode bounds the expected length of an episode under any policy: if
// at most a share ρ last past k steps, it is k/(1-ρ).
func (p *problem) longestEpisode(ctx context.Context) float64 {
	const leastFall = 1e-6
	lasting := p.shift(make([]float64, p.states), 0, 1) // each state's greatest chance to last k steps
	next := make([]float64, p.states)
	for k, fell := 1, true; fell && ctx.Err() == nil; k++ {
		share := 0.0
		fell = false
		for s := range lasting {
			next[s] = 0
			for a := range p.actions {
				next[s] = max(next[s], p.Transition(s, a).Dot(lasting))
			}
			share = max(share, next[s])
			fell = fell || next[s] < lasting[s]*(1-leastFall)
		}
		if share <= 0.5 {
			return float64(k) / (1 - share)
		}
		lasting, next = next, lasting
	}
	return math.Inf(1)
}

func (p *problem) report(b Bounds, policy func() *tabular.Policy) {
	if p.Progress != nil {
		p.Progress(b, policy)
	}
}

func (p *problem) policy(vectors []tabular.Vector) *tabular.Policy {
	policy, err := tabular.NewPolicy(p.visible, vectors)
	if err != nil {
		panic(err) // a solver's vectors have the model's shape
	}
	policy.Origin.Model = p.Model
	return policy
}

// dot returns the value at a belief of a vector over the states from first on.
func dot(b sparse.Row, first int32, values []float64) (sum float64) {
	chances := b.P[:len(b.Index)]
	for k, s := range b.Index {
		sum += chances[k] * values[s-first]
	}
	return sum
}

// first returns the first state with the visible value x.
func (p *problem) first(x int) int32 { return int32(x * p.hidden) }
