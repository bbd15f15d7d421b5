package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/steps"
)

// Conduct says how an Agent behaves. The zero value seeks rewards, and learns
// nothing that outlasts an episode.
type Conduct struct {
	// KeepLearning adds each step to the agent's log, and learns from that.
	KeepLearning bool
	// Explore, if set, is one of Explorations. The agent then pays no heed to rewards.
	Explore string
	// Planner, if set, plans in the model's [Model.Tabular] in place of the
	// learner's own way. It cannot go with the other two.
	Planner reckon.Planner[int, int]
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
	steps  int    // of this episode
	recent []move // the latest of those, for whatever is built in mid-episode

	// Both are built when first needed, and anew when the log has outgrown them.
	pilot     *pilot
	predictor *Tracker
	// model is what it began with, until it learns more.
	model *Model
}

// move is a step of the present episode.
type move struct {
	action   int
	readings []float64
	reward   float64
}

// ErrNoGoal is the error for acting or planning on a log without rewards.
var ErrNoGoal = errors.New("the learned model's log shows nothing to plan for")

// NewAgent returns an agent that starts from the model, which it leaves as it is.
func (m *Model) NewAgent(c Conduct) (*Agent, error) {
	return &Agent{conduct: c, config: m.config, log: m.Log().Slice(0, m.Log().Len()), model: m}, c.check()
}

// NewAgent returns an agent that starts from a log, which it leaves as it is, and
// that need not show a goal yet. With nil it knows nothing, and keeps learning. It
// then learns of actions from those that are open to Act, and of columns from its
// observations.
func NewAgent(log *Log, config Config, c Conduct) (*Agent, error) {
	if log == nil {
		c.KeepLearning = true
		err := errors.Join(config.check(), c.check())
		return &Agent{conduct: c, config: config, log: &Log{}, blank: true}, err
	}
	_, err := untrained(log, config)
	return &Agent{conduct: c, config: config, log: log.Slice(0, log.Len())}, errors.Join(err, c.check())
}

func (c Conduct) check() error {
	if c.Explore != "" && !slices.Contains(Explorations(), c.Explore) {
		return suggest.Unknown("way to explore", c.Explore, Explorations())
	}
	if c.Planner != nil && (c.KeepLearning || c.Explore != "") {
		return errors.New("an agent that keeps learning, or explores, cannot be given a planner")
	}
	return nil
}

// Reset implements [reckon.Agent].
func (a *Agent) Reset(r reckon.Rand) {
	if a.rand, a.steps, a.recent = r, 0, a.recent[:0]; a.pilot != nil {
		a.pilot.reset()
	}
	if a.predictor != nil {
		a.predictor.Reset()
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
	if !(math.Abs(reward) <= maxReward) {
		return fmt.Errorf("the reward must lie within ±%g", maxReward)
	}
	if a.conduct.KeepLearning {
		if err := a.record(log, action, readings, reward); err != nil {
			return err
		}
	}
	const remembered = 200
	if len(a.recent) == 2*remembered {
		a.recent = append(a.recent[:0], a.recent[remembered:]...)
	}
	m := move{a.log.FindAction(action), readings, reward}
	if a.steps, a.recent = a.steps+1, append(a.recent, m); a.pilot != nil {
		a.pilot.observe(m)
	}
	if a.predictor != nil {
		a.predictor.Observe(m.action, readings)
	}
	return nil
}

// record adds a step to a log that has room for its readings, and takes that for its own.
func (a *Agent) record(log *Log, action string, readings []float64, reward float64) error {
	for i, x := range readings {
		if c := &log.Columns[i]; c.Kind == Text && x >= float64(len(c.Labels)) {
			return fmt.Errorf("the column %s has more than %d labels", c.Name, MaxLevels)
		}
	}
	if !log.Holds(log.Len() + 1) {
		return fmt.Errorf("%w; go on without learning", steps.ErrFull)
	}
	if err := a.admit(action); err != nil {
		return err
	}
	if log.ActionNames = a.log.ActionNames; len(log.Columns) > len(a.log.Columns) {
		a.pilot, a.predictor = nil, nil
		for i := range a.recent {
			a.recent[i].readings = log.Reading(log.Len() - len(a.recent) + i)
		}
	}
	if a.log, a.model = log, nil; a.steps == 0 && log.Len() > 0 {
		log.Episodes = append(log.Episodes, log.Len())
	}
	if log.Rewards == nil && reward != 0 {
		log.Rewards = make([]float64, log.Len(), log.Len()+1)
	}
	if log.Rewards != nil {
		log.Rewards = append(log.Rewards, reward)
	}
	log.Actions, log.Readings = append(log.Actions, int16(log.FindAction(action))), append(log.Readings, readings...)
	return nil
}

// admit adds the actions that are new to the log.
func (a *Agent) admit(actions ...string) error {
	names := a.log.ActionNames
	for _, name := range actions {
		if a.log.FindAction(name) >= 0 {
			continue
		}
		name = a.log.ActionName(name)
		if name != "" && Find(names, name) < 0 {
			names = append(slices.Clip(names), name)
		}
	}
	if len(names) > MaxActions {
		return fmt.Errorf("there are more than %d different actions", MaxActions)
	}
	if len(names) > len(a.log.ActionNames) {
		a.log.ActionNames, a.model, a.pilot = names, nil, nil
	}
	return nil
}

// Draft returns all that the agent has lived through, with the log that it began
// with. Later steps do not change it. ok is false while there is nothing to learn from.
func (a *Agent) Draft() (_ Draft, ok bool) {
	return Draft{a.log.Slice(0, a.log.Len()), a.config}, len(a.log.Columns) > 0 && len(a.log.ActionNames) > 0
}

// outgrown reports whether the log is longer, by more than a share, than one that was learned from.
func (a *Agent) outgrown(d *data, share float64) bool {
	return float64(a.log.Len()) > (1+share)*float64(d.log.Len())
}

// Act implements [reckon.Agent]. It keeps to the actions that the log shows to
// be possible after the last observation. It may take seconds when it has to
// solve its model: the first time, and now and then if it keeps learning.
func (a *Agent) Act(ctx context.Context, open []string) (string, error) {
	r := a.rand.Fork(uint64(a.log.Len() + a.steps))
	if a.conduct.KeepLearning {
		if err := a.admit(open...); err != nil {
			return "", err
		}
	}
	if err := a.prepare(ctx); err != nil {
		return "", err
	}
	defer func() {
		if ctx.Err() != nil { // what was solved in haste is not kept
			a.pilot = nil
		}
	}()
	offered := make([]int, len(open))
	for i, name := range open {
		offered[i] = a.log.FindAction(name)
	}
	known := slices.DeleteFunc(slices.Clone(offered), func(action int) bool { return action < 0 })
	switch {
	case len(open) == 0 && len(a.log.ActionNames) == 0:
		return "", errors.New("it knows of no actions yet; list those that are open")
	case len(open) == 0 && a.pilot == nil:
		return a.log.ActionNames[r.IntN(len(a.log.ActionNames))], nil
	case len(open) == 0:
		return a.log.ActionNames[a.pilot.act(ctx, nil, &r)], nil
	case len(known) == 0 || a.pilot == nil:
		return open[r.IntN(len(open))], nil
	}
	return open[slices.Index(offered, a.pilot.act(ctx, known, &r))], nil
}

// prepare brings the pilot up to date, if there is anything to build one on.
func (a *Agent) prepare(ctx context.Context) (err error) {
	if a.pilot != nil && !a.outgrown(a.pilot.data, a.pilot.patience) {
		return nil
	}
	m := a.model
	if draft, ok := a.Draft(); !ok {
		return nil
	} else if m == nil {
		if m, err = untrained(draft.log, a.config); err != nil && a.log.Len() <= 1 {
			return nil //nolint:nilerr // a reading before the first move may lack a column that the settings name
		} else if err != nil {
			return err
		}
	}
	p, err := newPilot(ctx, m, a.conduct, a.recent)
	if err == nil {
		a.pilot = p
	}
	return err
}

// Predict returns the likeliest observation after an action, and the chance of
// readings in the same levels, which is 0 if it has no guess.
func (a *Agent) Predict(action string) (Observation, float64) {
	if a.predictor == nil || a.outgrown(a.predictor.data, 0.1) {
		m := a.model
		if draft, ok := a.Draft(); m == nil && ok {
			m, _ = draft.Fit(context.Background()) // Act reports what is wrong
		}
		if m == nil {
			return nil, 0
		}
		a.predictor = m.NewTracker()
		for _, step := range a.recent {
			a.predictor.Observe(step.action, step.readings)
		}
	}
	readings, p := a.predictor.Predict(a.log.FindAction(action))
	return a.predictor.data.log.Observation(readings), p
}

// Stats implements [reckon.Reporter]. It counts nothing.
func (*Agent) Stats() reckon.Stats { return reckon.Stats{} }
