package problem

import (
	"context"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/controller/distil"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/tabular"
)

// Planner is a planner's declaration: its name, its parameters, and how to prepare it.
type Planner[S, A, O any] struct {
	name    string
	params  []Param
	check   func(settings map[string]string) error
	prepare func(context.Context, *Setup[S, A, O]) (Factory[S, A, O], error)
}

// Factory makes a planner for one thread, which steps the model m. A planner that is
// also a [reckon.Belief] serves as its agent's belief.
type Factory[S, A, O any] func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error)

// NewPlanner declares a planner. prepare does the work that all threads share.
//
// Each field of the struct C that has a flag tag is a parameter, from which the
// command's flag, the sweep file's key, the help and the validation follow:
//
//	type config struct {
//		Depth int `flag:"depth" range:"1,100" help:"steps to look ahead"`
//	}
//
// A field is an integer, a float, a bool, a string, a duration or an
// encoding.TextUnmarshaler, or a pointer to one. It is zero unless it was given.
// NewPlanner panics if a tag is malformed.
func NewPlanner[S, A, O, C any](
	name string, prepare func(ctx context.Context, s *Setup[S, A, O], config C) (Factory[S, A, O], error),
) Planner[S, A, O] {
	return Planner[S, A, O]{
		name:   strings.ToLower(name),
		params: param.Of[C](),
		check: func(settings map[string]string) error {
			_, err := param.Decode[C](settings)
			return err
		},
		prepare: func(ctx context.Context, s *Setup[S, A, O]) (Factory[S, A, O], error) {
			config, err := param.Decode[C](s.Settings)
			if err != nil {
				return nil, err
			}
			return prepare(ctx, s, config)
		},
	}
}

// Name returns the planner's name, in lower case.
func (p Planner[S, A, O]) Name() string { return p.name }

// asDefault returns the planner under the name "auto".
func (p Planner[S, A, O]) asDefault() Planner[S, A, O] {
	p.name = auto
	return p
}

// online declares a planner that has no parameters, and whose threads share no work.
func online[S, A, O any](
	name string, newPlanner func(*Setup[S, A, O], reckon.Model[S, A, O]) (reckon.Planner[S, A], error),
) Planner[S, A, O] {
	return NewPlanner(name, func(_ context.Context, s *Setup[S, A, O], _ struct{}) (Factory[S, A, O], error) {
		return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return newPlanner(s, m) }, nil
	})
}

// Setup is all that a planner is prepared from.
type Setup[S, A, O any] struct {
	// Options are the caller's, with every default filled in.
	Options
	Model reckon.Model[S, A, O]
	// Effort is what each step's search may take.
	Effort reckon.Effort

	// The model's family sets these two.
	newBelief func(reckon.Model[S, A, O]) reckon.Belief[S, A, O]
	abstract  func(context.Context) (tabular.Abstraction[S, A], error)

	// The family may set these.
	actions []A                                             // in place of the model's
	wrap    func(reckon.Planner[S, A]) reckon.Planner[S, A] // around each thread's planner
	paper   bool                                            // whether to search as the room paper's solvers do

	// derive works out the heuristics of a model that has no tabular form to solve.
	derive func(context.Context) (reckon.Heuristics[S, A], error)

	// horizon is the number of steps that the planner's policy was solved for, or 0.
	horizon int

	// given is the problem's model, before any setting changed its sensors.
	given reckon.Model[S, A, O]
	// solvedTable, if set, returns the table that the planner has solved, or nil.
	solvedTable func() distil.SolvedTable[A, O]
	// controller is set if the planner follows one.
	controller *controller.Controller
}

// Abstraction returns the model's tabular form: a table itself, a maze's stops, or a
// room's grid.
func (s *Setup[S, A, O]) Abstraction(ctx context.Context) (tabular.Abstraction[S, A], error) {
	return s.abstract(ctx)
}

// preset gives a setting its value, unless the caller has.
func (s *Setup[S, A, O]) preset(name, value string) {
	if _, given := s.Settings[name]; !given {
		s.Settings[name] = value
	}
}

// hasEffort reports whether the caller has limited each step's search.
func (s *Setup[S, A, O]) hasEffort() bool { return s.Effort.Iterations > 0 || s.Effort.Budget > 0 }
