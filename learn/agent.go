package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/control"
	"github.com/reckon/reckon/learn/internal/learner"
)

// Conduct configures an Agent. The zero value seeks rewards, and learns nothing
// that outlasts an episode.
type Conduct struct {
	// KeepLearning adds each step to the agent's log, and learns from that.
	KeepLearning bool
	// Explore, if set, is one of Explorations. The agent then pays no heed to rewards.
	Explore string
	// Planner, if set, plans in the model's [Model.Tabular] in place of the
	// learner's own way. It cannot go with the other two.
	Planner reckon.Planner[int, int]
}

// Explorations lists the names that Conduct.Explore takes.
func Explorations() []string { return []string{learner.Random, learner.Counter, learner.Recency} }

func (c Conduct) check() error {
	if c.Explore != "" && !slices.Contains(Explorations(), c.Explore) {
		return suggest.Unknown("way to explore", c.Explore, Explorations())
	}
	if c.Planner != nil && (c.KeepLearning || c.Explore != "") {
		return errors.New("an agent that keeps learning, or explores, cannot be given a planner")
	}
	return nil
}

// Agent acts on what it has learned, from an unknown start. It is a
// [reckon.Agent] whose actions are their names. It is not safe for concurrent use.
//
// One that keeps learning must be told of an episode's last step too, and what it
// does depends on earlier episodes.
type Agent struct {
	conduct Conduct
	config  Config
	log     *Log
	blank   bool // whether it began with no log, and so takes any columns

	rand   reckon.Rand
	moves  int            // of this episode
	recent []control.Move // the latest of those, for whatever is built in mid-episode

	// Both are built when first needed, and anew when the log has outgrown them.
	controller *control.Controller
	tracker    *Tracker
	// model is what it began with, until it learns more.
	model *Model
}

// recentMoves is the fewest that an agent keeps of a long episode.
const recentMoves = 200

// NewAgent returns an agent that starts from the model, which it leaves as it is.
func (m *Model) NewAgent(c Conduct) (*Agent, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return &Agent{conduct: c, config: m.config, log: m.Log().Slice(0, m.Log().Len()), model: m}, nil
}

// NewAgent returns an agent that starts from a log, which it leaves as it is, and
// that need not show a goal yet. With nil it knows nothing, and keeps learning. It
// then learns of actions from those that are open to Act, and of columns from its
// observations.
func NewAgent(log *Log, config Config, c Conduct) (*Agent, error) {
	c.KeepLearning = c.KeepLearning || log == nil
	if err := errors.Join(config.complete(), c.check()); err != nil {
		return nil, err
	}
	if log == nil {
		return &Agent{conduct: c, config: config, log: &Log{}, blank: true}, nil
	}
	a := &Agent{conduct: c, config: config, log: log.Slice(0, log.Len())}
	if _, err := a.actingModel(); err != nil {
		return nil, err
	}
	return a, nil
}

// Reset implements [reckon.Agent].
func (a *Agent) Reset(r reckon.Rand) {
	a.rand = r
	a.moves = 0
	a.recent = a.recent[:0]
	if a.controller != nil {
		a.controller.Reset()
	}
	if a.tracker != nil {
		a.tracker.Reset()
	}
}

// Sense implements [reckon.Agent].
func (a *Agent) Sense(o Observation) error { return a.Observe("", o, 0) }

// Observe implements [reckon.Agent]. The empty action is a move that is not
// known, as is one that the log lacks unless the agent keeps learning.
func (a *Agent) Observe(action string, o Observation, reward float64) error {
	log := a.log
	if a.conduct.KeepLearning {
		log = log.Widened(o, a.blank)
	}
	readings, err := log.Row(o)
	if err != nil {
		return fmt.Errorf("observation: %w", err)
	}
	if !(math.Abs(reward) <= steps.MaxReading) {
		return fmt.Errorf("the reward must lie within ±%g", steps.MaxReading)
	}
	if a.conduct.KeepLearning {
		if err := a.record(log, action, readings, reward); err != nil {
			return err
		}
	}
	move := control.Move{Action: a.log.FindAction(action), Readings: readings, Reward: reward}
	if len(a.recent) == 2*recentMoves {
		a.recent = slices.Delete(a.recent, 0, recentMoves)
	}
	a.recent = append(a.recent, move)
	a.moves++
	if a.controller != nil {
		a.controller.Observe(move)
	}
	if a.tracker != nil {
		a.tracker.Observe(move.Action, readings)
	}
	return nil
}

// Act implements [reckon.Agent]. It keeps to the actions that the log shows to
// be possible after the last observation. It may take seconds when it has to
// solve its model: the first time, and now and then if it keeps learning.
func (a *Agent) Act(ctx context.Context, open []string) (string, error) {
	r := a.rand.Fork(uint64(a.log.Len() + a.moves))
	if a.conduct.KeepLearning {
		if err := a.admit(open...); err != nil {
			return "", err
		}
	}
	if len(open) == 0 && len(a.log.ActionNames) == 0 {
		return "", errors.New("it knows of no actions yet; list those that are open")
	}
	if err := a.prepareController(ctx); err != nil {
		return "", err
	}
	action := a.choose(ctx, open, &r)
	if ctx.Err() != nil { // what was solved in haste is not kept
		a.controller = nil
	}
	return action, nil
}

// choose picks at random while it has no controller, or knows none of the open actions.
func (a *Agent) choose(ctx context.Context, open []string, r *reckon.Rand) string {
	if len(open) == 0 {
		if a.controller == nil {
			return a.log.ActionNames[r.IntN(len(a.log.ActionNames))]
		}
		return a.log.ActionNames[a.controller.Act(ctx, nil, r)]
	}
	var known []int
	var names []string // as the caller spells them
	for _, name := range open {
		if action := a.log.FindAction(name); action != steps.NoAction {
			known = append(known, action)
			names = append(names, name)
		}
	}
	if a.controller == nil || len(known) == 0 {
		return open[r.IntN(len(open))]
	}
	return names[slices.Index(known, a.controller.Act(ctx, known, r))]
}

// prepareController brings it up to date, if there is anything to build one on.
func (a *Agent) prepareController(ctx context.Context) error {
	if !a.hasLog() || a.controller != nil && !a.controller.Outdated(a.log.Len()) {
		return nil
	}
	m, err := a.actingModel()
	if err != nil {
		if a.blank && a.log.Len() <= 1 {
			return nil // a reading before the first move may lack a column that the settings name
		}
		return err
	}
	actor := m.actor
	if a.conduct.Planner != nil {
		actor = m.world
	}
	controller, err := control.New(ctx, m.task, actor, learner.Options(a.conduct), a.recent)
	if err == nil {
		a.controller = controller
	}
	return err
}

// actingModel returns one of the agent's present log, which may be untrained.
func (a *Agent) actingModel() (m *Model, err error) {
	m = a.model
	if m == nil {
		m, err = newModel(a.snapshot(), a.config)
	}
	if err == nil && a.conduct.Explore == "" {
		err = m.goalErr
	}
	return m, err
}

// Predict returns the likeliest observation after an action, and the chance of readings
// in the same levels, which is 0 if it has no guess. Unless the agent has only its model's
// log it has to train: the first time, and whenever that log has grown by a tenth.
func (a *Agent) Predict(ctx context.Context, action string) (Observation, float64, error) {
	if !a.hasLog() {
		return nil, 0, nil
	}
	if a.tracker == nil || float64(a.log.Len()) > (1+learner.ShortPatience)*float64(a.tracker.data.Len()) {
		if err := a.prepareTracker(ctx); err != nil {
			return nil, 0, err
		}
	}
	readings, p := a.tracker.Predict(a.log.FindAction(action))
	return a.tracker.data.Log.Observation(readings), p, nil
}

func (a *Agent) prepareTracker(ctx context.Context) (err error) {
	m := a.model
	if m == nil {
		if m, err = newModel(a.snapshot(), a.config); err != nil {
			return err
		}
		m.learner.Train(ctx) // and not the hidden states, which are only for acting
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	a.tracker = m.NewTracker()
	for _, move := range a.recent {
		a.tracker.Observe(move.Action, move.Readings)
	}
	return nil
}
