package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reckon/reckon/learn/internal/hidden"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/mazemap"
	"github.com/reckon/reckon/learn/internal/predict"
	"github.com/reckon/reckon/learn/internal/reward"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/tabular"
)

// Model is what was learned from a log. It is safe for concurrent use.
type Model struct {
	config Config
	task   *learner.Task
	maze   *mazemap.Layout // nil unless the log is a maze's

	name    string // of the learner
	learner learner.Learner
	// world is the learner, or a member of it, if that is one, and else hidden states.
	world learner.World
	// actor is the learner if that is one, and else the world.
	actor learner.Actor
	// parts are those of the three that have parameters.
	parts []learner.Trainable

	// An agent's log may not yet fit its settings, and must be kept all the same. With
	// learnerErr auto stands in for the learner, and with goalErr it cannot seek anything.
	learnerErr, goalErr error
}

// newModel returns a model that has its log in symbols. It can act, but not yet predict.
func newModel(log *Log, c Config) (*Model, error) {
	if err := errors.Join(c.complete(), log.Validate()); err != nil {
		return nil, err
	}
	var maze *mazemap.Layout
	if !c.NoGeometry {
		maze = mazemap.Detect(log)
	}
	tolerances := convertValues(c.Tolerance, func(t Tolerance) symbols.Tolerance { return symbols.Tolerance(t) })
	quantizers, err := symbols.Quantize(log, symbols.Settings{Bins: c.Bins, Tolerances: tolerances, Units: maze.Units()})
	if err != nil {
		return nil, err
	}
	return assemble(log, c, quantizers, maze, c.neighbours(log.Len())), nil
}

func assemble(log *Log, c Config, quantizers []symbols.Quantizer, maze *mazemap.Layout, k int) *Model {
	d := symbols.New(log, quantizers, predict.TreePredictor)
	t := &learner.Task{Data: d, Discount: c.Discount, K: k, Seed: c.Seed, Progress: c.Progress}
	if t.Progress == nil {
		t.Progress = func() {}
	}
	t.Mask = sync.OnceValue(func() *learner.Mask {
		if maze != nil {
			return maze.Mask(d)
		}
		return learner.CountedMask(d)
	})
	m := &Model{config: c, task: t, maze: maze}
	if len(c.Goal) == 0 {
		t.Reward = reward.FromLog(d, maze != nil)
	} else {
		t.Reward, m.goalErr = reward.FromGoal(d, c.Goal)
	}
	if m.goalErr != nil {
		t.Reward = reward.None(d.Len())
	}
	m.cast()
	return m
}

// cast makes the learner that the settings name, and finds its world and its actor.
func (m *Model) cast() {
	all := kinds(m.maze)
	kind := all[slices.Index(Learners(), m.config.Learner)]
	m.learnerErr = nil
	m.learner = kind.New(m.task)
	if m.learner == nil {
		m.learnerErr = kind.Needs
		kind = all[slices.Index(Learners(), auto)]
		m.learner = kind.New(m.task)
	}
	m.name = kind.Name
	m.parts = []learner.Trainable{m.learner}

	var isWorld, isActor bool
	m.world, isWorld = learner.As[learner.World](m.learner)
	m.actor, isActor = learner.As[learner.Actor](m.learner)
	if isWorld {
		return
	}
	states := hidden.New(m.task)
	m.world = states
	if !isActor {
		m.actor = states
		m.parts = append(m.parts, states)
	}
}

func (m *Model) train(ctx context.Context) {
	var training sync.WaitGroup
	for _, part := range m.parts {
		training.Go(func() { part.Train(ctx) })
	}
	training.Wait()
}

// Config returns how the model was learned. Callers do not modify its maps.
func (m *Model) Config() Config { return m.config }

// Log returns what the model learned from. Callers do not modify it.
func (m *Model) Log() *Log { return m.task.Log }

// Member returns one of auto's members on its own, as Fit would have made it.
func (m *Model) Member(name string) (*Model, error) {
	member := *m
	member.config.Learner = name
	if err := member.config.complete(); err != nil {
		return nil, err
	}
	member.cast()
	if err := cmp.Or(member.learnerErr, member.load(m.parameters())); err != nil {
		return nil, err
	}
	return &member, nil
}

// Tabular returns the learned world as a POMDP, for any solver or planner. Its
// actions are the log's. Its states are a map's stops and headings or, without a
// map, the hidden states that best explain the log. It returns [ErrNoGoal] if the
// log shows no way to act to be better than another.
func (m *Model) Tabular(ctx context.Context) (*tabular.Model, error) {
	if !m.task.Reward.Varies {
		return nil, cmp.Or(m.goalErr, ErrNoGoal)
	}
	table, err := m.world.Tabular(ctx)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return table, nil
}

func convertValues[From, To any](m map[string]From, convert func(From) To) map[string]To {
	converted := map[string]To{}
	for key, value := range m {
		converted[key] = convert(value)
	}
	return converted
}
