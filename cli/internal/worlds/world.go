// Package worlds hides the types of a [problem.Problem] from the commands, and adds what
// they need beside it: a summary, the JSON of its actions and observations, and a picture.
package worlds

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller/distil"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/tabular"
)

// Fact is one line of a summary. Its value can be encoded as JSON.
type Fact struct {
	Name  string
	Value any
}

// World is what a robot can be driven in.
type World interface {
	// Facts summarises it.
	Facts() []Fact
	// Driver prepares to act for a robot that another program owns.
	Driver(ctx context.Context, o problem.Options) (Driver, error)
	// Simulation returns where its episodes are played: the world itself or, for a
	// learned model, the world that it imagines.
	Simulation(ctx context.Context) (Simulation, error)
}

// Simulation is a World with a model. Its first five methods are [problem.Problem]'s.
type Simulation interface {
	Planners() []string
	Params(planner string) []problem.Param
	Check(o problem.Options) error
	Table(ctx context.Context, o problem.Options) (*tabular.Model, error)
	Distil(ctx context.Context, o problem.Options, c distil.Config) (distil.Result, error)
	// Prepare does a planner's offline work, once for all episodes.
	Prepare(ctx context.Context, o problem.Options) (Player, error)
	// Verify reports a model that breaks the rules of [reckon.Model], as far as that can be told.
	Verify() error
	// Model returns the [reckon.Model].
	Model() any
	// EpisodeSteps returns where an episode is cut, unless the planner has a horizon.
	EpisodeSteps() int
	// Scene returns what it looks like.
	Scene() trace.Scene
	// CheckCarry says why a [Watcher] could not have this Carry.
	CheckCarry(poses map[int]trace.Pose) error
	World
}

// Driver is a planner that is ready to act for a robot.
type Driver interface {
	// Drive serves the line protocol.
	Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) error
}

// Player is a planner that is ready to act in its Simulation.
type Player interface {
	Driver
	// Model returns the [reckon.Model], with the sensors of the settings.
	Model() any
	// EpisodeSteps returns where an episode is cut by default.
	EpisodeSteps() int
	// Run plays episodes, to score them.
	Run(ctx context.Context, c eval.Config) (eval.Summary, error)
	// Watch plays episodes for a watcher, even where there is no goal to score.
	Watch(ctx context.Context, c eval.Config, w Watcher) (eval.Summary, error)
}

// simulation is a Simulation whose types are known.
type simulation[S, A, O any] struct {
	*problem.Problem[S, A, O]
	presentation[S, A, O]
	model reckon.Model[S, A, O]
}

// presentation is how a model appears to people and programs.
type presentation[S, A, O any] struct {
	facts func() []Fact
	codec protocol.Codec[A, O]
	scene func() trace.Scene
	// newRenderer returns a renderer for one thread, given that thread's copy of the model.
	newRenderer func(model any) render.Renderer[S]
	// annotate, if set, adds to a frame what was sensed in a state.
	annotate func(f *trace.Frame, s S, o O)
	// explain, if set, adds to a frame what the planner means to do.
	explain func(f *trace.Frame, planner any)
	// reading, if set, returns an observation as a frame shows it, in place of the codec.
	reading func(O) any
	// place, if set, returns the state of a robot that is carried from a state to a pose.
	place func(S, trace.Pose) (S, error)
	// verify, if set, checks a model that no reader has.
	verify func() error
	// unscored, if set, says why episodes have no score.
	unscored error
	// lossyJSON, if set, says why the codec cannot tell all actions and observations apart.
	lossyJSON error
}

func newSimulation[S, A, O any](m reckon.Model[S, A, O], p presentation[S, A, O]) *simulation[S, A, O] {
	return &simulation[S, A, O]{problem.New(m, registeredPlanners[S, A, O]()...), p, m}
}

func (w *simulation[S, A, O]) Facts() []Fact     { return w.facts() }
func (w *simulation[S, A, O]) Model() any        { return w.model }
func (w *simulation[S, A, O]) EpisodeSteps() int { return eval.DefaultSteps(w.model) }

func (w *simulation[S, A, O]) Scene() trace.Scene {
	scene := w.scene()
	scene.Discount = w.model.Discount()
	return scene
}

func (w *simulation[S, A, O]) Verify() error {
	if w.verify == nil {
		return nil
	}
	return w.verify()
}

func (w *simulation[S, A, O]) Simulation(context.Context) (Simulation, error) { return w, nil }

func (w *simulation[S, A, O]) Driver(ctx context.Context, o problem.Options) (Driver, error) {
	if w.lossyJSON != nil {
		return nil, w.lossyJSON
	}
	return w.Prepare(ctx, o)
}

func (w *simulation[S, A, O]) Prepare(ctx context.Context, o problem.Options) (Player, error) {
	prepared, err := w.Problem.Prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	return &player[S, A, O]{prepared, w.presentation}, nil
}

// Suiting returns options with only those of their settings that their planner takes in w.
func Suiting(w Simulation, o problem.Options) problem.Options {
	params := w.Params(o.Planner)
	given := o.Settings
	o.Settings = map[string]string{}
	for name, value := range given {
		if slices.ContainsFunc(params, func(p problem.Param) bool { return p.Name == name }) {
			o.Settings[name] = value
		}
	}
	return o
}

type player[S, A, O any] struct {
	*problem.Prepared[S, A, O]
	presentation[S, A, O]
}

func (p *player[S, A, O]) Model() any { return p.Prepared.Model() }

func (p *player[S, A, O]) Run(ctx context.Context, c eval.Config) (eval.Summary, error) {
	if p.unscored != nil {
		return eval.Summary{}, p.unscored
	}
	return p.Prepared.Run(ctx, c)
}

func (p *player[S, A, O]) Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) error {
	seat, agent, err := p.NewSeat()
	if err != nil {
		return err
	}
	defer seat.Release()
	return cmp.Or(protocol.Serve(ctx, agent, p.codec, seed, in, out), reckon.Err(seat.Model))
}
