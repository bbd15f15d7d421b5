// Package learner says what a learner is. Each is made for a [Task], owns the
// parameters that it trains, and predicts. Some are an [Actor] too, and some a [World].
package learner

import (
	"context"
	"errors"

	"github.com/reckon/reckon/learn/internal/reward"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
	"github.com/reckon/reckon/tabular"
)

// ErrNoGoal is the error for acting or planning on a log without rewards.
var ErrNoGoal = errors.New("the learned model's log shows nothing to plan for")

// Task is what a learner learns from. It is immutable.
type Task struct {
	*symbols.Data
	Reward   *reward.Model
	Discount float64
	// Mask says which actions are possible. It is built when first asked for.
	Mask func() *Mask
	// K is how many neighbours vote.
	K    int
	Seed uint64
	// Progress is called now and then, from any thread.
	Progress func()
}

// Slice returns the task with only the steps from one up to another.
func (t Task) Slice(from, to int) *Task {
	t.Data = t.Data.Slice(from, to)
	t.Reward = t.Reward.Slice(from, to)
	return &t
}

// Latest returns the task with at most so many of its last steps.
func (t *Task) Latest(steps int) *Task { return t.Slice(max(0, t.Len()-steps), t.Len()) }

// Trainable has parameters. They are set once, by Train or by Load.
type Trainable interface {
	// Train finds the parameters or, if ctx ends, the best so far.
	Train(ctx context.Context)
	// Save sets the fields that are the learner's own. Load checks and restores them.
	Save(to *wire.Parameters)
	Load(from *wire.Parameters) error
}

// Learner is one way to predict.
type Learner interface {
	Trainable
	// NewPredictor needs the parameters to be set. It is safe for concurrent use.
	NewPredictor() symbols.Predictor
}

// Kind is a learner with its name.
type Kind struct {
	Name string
	// New does no work yet. It returns nil if the learner does not apply to the task, for
	// the reason in Needs.
	New   func(*Task) Learner
	Needs error
}

// Actor has a way to act. It does not need to have been trained.
type Actor interface {
	NewPolicy(ctx context.Context, o Options) (Policy, error)
	// Online reports whether each of its policies is an [OnlinePolicy].
	Online() bool
}

// World is an Actor that plans in a POMDP, which it can hand out.
type World interface {
	Actor
	// Tabular has rewards in the log's own units.
	Tabular(ctx context.Context) (*tabular.Model, error)
}

// As returns a learner as a T or, if it is an ensemble, the first of its members that is one.
func As[T any](l Learner) (found T, ok bool) {
	candidates := []Learner{l}
	if ensemble, isEnsemble := l.(interface{ Members() []Learner }); isEnsemble {
		candidates = append(candidates, ensemble.Members()...)
	}
	for _, candidate := range candidates {
		if found, ok = candidate.(T); ok {
			break
		}
	}
	return found, ok
}

// Rebuilt returns a Learner that saves nothing, since build takes only linear time.
// What build returns makes predictors.
func Rebuilt(build func() func() symbols.Predictor) Learner { return &rebuilt{build: build} }

type rebuilt struct {
	build        func() func() symbols.Predictor
	newPredictor func() symbols.Predictor
}

func (r *rebuilt) Train(context.Context) { r.newPredictor = r.build() }

func (r *rebuilt) Save(*wire.Parameters) {}

func (r *rebuilt) Load(*wire.Parameters) error {
	r.newPredictor = r.build()
	return nil
}

func (r *rebuilt) NewPredictor() symbols.Predictor { return r.newPredictor() }
