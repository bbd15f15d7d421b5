package registry

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/tabular"
)

// world is a World whose types are known.
type world[S, A any, O comparable] struct {
	model reckon.Model[S, A, O]
	codec protocol.Codec[A, O]
	facts []Fact
	// own has its best planner, as "auto", and any that only it can use.
	own map[string]planner[S, A, O]
	// configure fills in what the world knows of a setup.
	configure func(*setup[S, A, O]) error
}

// setup is all that a planner is built from.
type setup[S, A any, O comparable] struct {
	Options
	model reckon.Model[S, A, O]

	// The world sets these two.
	belief   func() reckon.Belief[S, A, O]
	abstract func() (tabular.Abstraction[S, A], error)

	// It may set these.
	actions       []A
	sweeps, steps int
	wrap          func(reckon.Planner[S, A]) reckon.Planner[S, A]
}

func (w *world[S, A, O]) Facts() []Fact { return w.facts }

func (w *world[S, A, O]) table(grid [3]int) (*tabular.Model, error) {
	s := &setup[S, A, O]{Options: Options{Grid: grid}, model: w.model}
	if err := w.configure(s); err != nil {
		return nil, err
	}
	abstraction, err := s.abstract()
	if err != nil {
		return nil, err
	}
	return abstraction.Model(), nil
}

func (w *world[S, A, O]) simulated() any { return w.model }

func (w *world[S, A, O]) known() map[string]planner[S, A, O] {
	known := planners[S, A, O]()
	maps.Copy(known, w.own)
	return known
}

func (w *world[S, A, O]) plannerNames() []string { return slices.Sorted(maps.Keys(w.known())) }

func (w *world[S, A, O]) Prepare(ctx context.Context, o Options) (Player, error) {
	o.Planner = strings.ToLower(cmp.Or(o.Planner, "auto"))
	p, ok := w.known()[o.Planner]
	if o.Planner == "auto" && o.Policy != "" {
		o.Planner, p = "that follows a policy", planner[S, A, O]{buildSaved[S, A, O], []string{"policy", "grid"}}
	}
	if !ok {
		return nil, Usage(suggest.Unknown("planner for this world", o.Planner, w.plannerNames()))
	}
	if o.OdometryError != nil || o.WallErrors != nil {
		return nil, Usage(errors.New("--odometry-error and --wall-errors apply to mazes only"))
	}
	if err := o.check(p.takes); err != nil {
		return nil, err
	}
	s := &setup[S, A, O]{Options: o, model: w.model}
	if err := w.configure(s); err != nil || o.CheckOnly {
		return nil, err
	}
	newPlanner, err := p.build(ctx, s)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return &player[S, A, O]{s, w.codec, newPlanner}, nil
}

type player[S, A any, O comparable] struct {
	setup      *setup[S, A, O]
	codec      protocol.Codec[A, O]
	newPlanner factory[S, A]
}

func (p *player[S, A, O]) newAgent() (*reckon.BeliefAgent[S, A, O], error) {
	planner, err := p.newPlanner()
	if err != nil {
		return nil, err
	}
	belief, ok := planner.(reckon.Belief[S, A, O]) // a planner with a memory is its own
	if !ok {
		belief = p.setup.belief()
	}
	if p.setup.wrap != nil {
		planner = p.setup.wrap(planner)
	}
	return reckon.NewAgent(belief, planner), nil
}

func (p *player[S, A, O]) Run(ctx context.Context, c eval.Config) (eval.Summary, error) {
	return eval.Run(ctx, p.setup.model, func() (reckon.Agent[A, O], error) { return p.newAgent() }, c)
}

func (p *player[S, A, O]) Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) error {
	agent, err := p.newAgent()
	if err != nil {
		return err
	}
	return protocol.Serve(ctx, agent, p.codec, seed, in, out)
}
