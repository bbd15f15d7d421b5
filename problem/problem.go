// Package problem joins a model with the planners that suit it, by the names and with
// the defaults of the reckon command.
//
// [NewAgent] gives the agent that the command would use, in one call. For a choice of
// planner and settings, or for many threads, make a [Problem] and prepare it:
//
//	prepared, err := problem.New(model).Prepare(ctx, problem.Options{Planner: "despot"})
//	summary, err := prepared.Run(ctx, eval.Config{Episodes: 1000})
//
// A table, a maze and a room each have planners and a belief of their own. Any other
// model is taken as a simulator. [NewPlanner] declares one more planner.
package problem

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/tabular"
)

// Problem is a model, with the planners that can act in it.
type Problem[S, A, O any] struct {
	model    reckon.Model[S, A, O]
	family   family[S, A, O]
	planners map[string]Planner[S, A, O]
}

// Options choose a planner and its settings. The zero value is the default planner.
type Options struct {
	// Planner is its name; "auto" by default.
	Planner string
	// Settings has values as the command line takes them, by the names of its flags,
	// such as {"depth": "20", "budget": "50ms"}.
	Settings map[string]string
	// Threads is how many search each step within a budget; GOMAXPROCS by default.
	Threads int
	// Open opens the files that settings name; [os.Open] by default.
	Open func(path string) (io.ReadCloser, error)
	// Progress, if set, is called now and then during the preparation.
	Progress func()
	// Note, if set, is told in a line what the preparation chose, and of any warning.
	Note func(string)
}

// New returns the problem of acting in m. The given planners join the built-in ones,
// and replace any of the same name, "auto" too.
func New[S, A, O any](m reckon.Model[S, A, O], planners ...Planner[S, A, O]) *Problem[S, A, O] {
	p := &Problem[S, A, O]{model: m, family: familyOf(m), planners: map[string]Planner[S, A, O]{}}
	var common []Planner[S, A, O]
	if !p.family.alone {
		common = commonPlanners[S, A, O]()
	}
	for _, planner := range slices.Concat(common, p.family.planners, planners) {
		p.planners[planner.name] = planner
	}
	return p
}

// NewAgent prepares the default planner for m, and returns its agent.
func NewAgent[S, A, O any](ctx context.Context, m reckon.Model[S, A, O]) (*reckon.BeliefAgent[S, A, O], error) {
	prepared, err := New(m).Prepare(ctx, Options{})
	if err != nil {
		return nil, err
	}
	return prepared.NewAgent()
}

// Planners returns the names of the planners, in order.
func (p *Problem[S, A, O]) Planners() []string { return slices.Sorted(maps.Keys(p.planners)) }

// Check reports what is wrong with some options, without the work of preparing.
func (p *Problem[S, A, O]) Check(o Options) error {
	_, _, err := p.resolve(o)
	return err
}

// Prepare does a planner's offline work, once for all episodes and threads.
func (p *Problem[S, A, O]) Prepare(ctx context.Context, o Options) (*Prepared[S, A, O], error) {
	planner, setup, err := p.resolve(o)
	if err != nil {
		return nil, err
	}
	factory, err := planner.prepare(ctx, setup)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return &Prepared[S, A, O]{setup, factory}, nil
}

// Table returns the problem as a tabular model, for a solver or a model file. A room
// gives a grid, whose size is the setting "grid".
func (p *Problem[S, A, O]) Table(ctx context.Context, o Options) (*tabular.Model, error) {
	if p.family.alone {
		return nil, errors.New("a room with a real robot has no grid; leave out its key real")
	}
	o.Planner = "qmdp" // which takes the settings of the table, and no others
	_, setup, err := p.resolve(o)
	if err != nil {
		return nil, err
	}
	abstraction, err := setup.Abstraction(ctx)
	if err != nil {
		return nil, err
	}
	return abstraction.Model(), nil
}

// resolve finds the planner of some options, and checks all of their settings.
func (p *Problem[S, A, O]) resolve(o Options) (Planner[S, A, O], *Setup[S, A, O], error) {
	o = o.withDefaults()
	planner, known := p.planners[o.Planner]
	if !known {
		return planner, nil, usage.Mark(suggest.Unknown("planner for this world", o.Planner, p.Planners()))
	}
	if _, saved := o.Settings["policy"]; saved && o.Planner == auto {
		planner = savedPolicy[S, A, O]()
		o.Planner = planner.name
	}
	if err := checkNames(o.Settings, planner.name, slices.Concat(effortParams, p.family.params, planner.params)); err != nil {
		return planner, nil, usage.Mark(err)
	}
	effort, err := decodeEffort(o)
	if err != nil {
		return planner, nil, usage.Mark(err)
	}
	setup := &Setup[S, A, O]{Options: o, Model: p.model, Effort: effort, given: p.model}
	if err := p.family.configure(setup); err != nil {
		return planner, nil, usage.Mark(err)
	}
	return planner, setup, usage.Mark(planner.check(setup.Settings))
}

// auto is the name of the default planner.
const auto = "auto"

// withDefaults returns options in which no field is nil, with Settings of their own.
func (o Options) withDefaults() Options {
	o.Planner = strings.ToLower(cmp.Or(o.Planner, auto))
	settings := map[string]string{}
	maps.Copy(settings, o.Settings)
	o.Settings = settings
	if o.Open == nil {
		o.Open = func(path string) (io.ReadCloser, error) { return os.Open(path) }
	}
	if o.Progress == nil {
		o.Progress = func() {}
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	return o
}

var effortParams = param.Of[reckon.Effort]()

func decodeEffort(o Options) (reckon.Effort, error) {
	effort, err := param.Decode[reckon.Effort](o.Settings)
	if err == nil && effort.Iterations > 0 && effort.Budget > 0 {
		err = usage.Errorf("give --iterations or --budget, not both")
	}
	effort.Threads = o.Threads
	return effort, err
}
