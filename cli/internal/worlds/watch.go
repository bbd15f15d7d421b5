package worlds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/eval"
)

// Watcher follows episodes as the frames of a trace.
type Watcher struct {
	// Frame is given the frames of each episode in order, but those of different
	// episodes at once. A frame's Belief lasts only for the call.
	Frame func(*trace.Frame) error
	// Episodes, if set, is how many of the first episodes to follow.
	Episodes int
	// Carry puts the robot of a room at a pose after so many steps. The agent is not told.
	Carry map[int]trace.Pose
	// Past has the first actions of a single episode that is taken up again. They are
	// played without planning, and have no frames.
	Past []json.RawMessage
	// Steer, if set, is asked after each frame for the action to take in place
	// of the planner's.
	Steer func() (json.RawMessage, error)
}

func (p *player[S, A, O]) Watch(ctx context.Context, c eval.Config, w Watcher) (eval.Summary, error) {
	if err := p.CheckCarry(w.Carry); err != nil {
		return eval.Summary{}, err
	}
	past, err := p.decoded(w.Past)
	if err != nil {
		return eval.Summary{}, err
	}
	model := p.Prepared.Model()
	_, hasGoal := reckon.Optional[reckon.Goal[S]](model)
	c.Steps = cmp.Or(c.Steps, p.EpisodeSteps())
	summary, err := eval.Watch(ctx, model, func() (eval.Seat[S, A, O], error) {
		seat, agent, err := p.NewSeat()
		if err != nil {
			return seat, err
		}
		r := &recorder[S, A, O]{p.presentation, w, p.newRenderer(seat.Model), agent, hasGoal}
		seat.Watch = r.watch
		seat.Agent = &resumed[S, A, O]{agent, past}
		if pose, ok := w.Carry[0]; ok {
			seat.Start = new(S)
			*seat.Start, err = p.place(*seat.Start, pose)
		}
		return seat, err
	}, c)
	summary.HasGoal = summary.HasGoal && p.unscored == nil
	return summary, err
}

// CheckCarry implements [Simulation].
func (p presentation[S, A, O]) CheckCarry(poses map[int]trace.Pose) error {
	for _, pose := range poses {
		if p.place == nil {
			return errors.New("the robot can be placed only in a room")
		}
		var anywhere S
		if _, err := p.place(anywhere, pose); err != nil {
			return err
		}
	}
	return nil
}

// decoded returns no actions if their JSON does not tell them apart. The planner then chooses them again.
func (p *player[S, A, O]) decoded(past []json.RawMessage) (actions []A, err error) {
	if p.lossyJSON != nil {
		past = nil
	}
	for _, raw := range past {
		a, err := p.codec.DecodeAction(raw)
		if err != nil {
			return nil, err
		}
		actions = append(actions, a)
	}
	return actions, nil
}

// resumed is an agent whose first actions are given.
type resumed[S, A, O any] struct {
	*reckon.BeliefAgent[S, A, O]
	past []A
}

func (r *resumed[S, A, O]) Act(ctx context.Context, open []A) (A, error) {
	if len(r.past) == 0 {
		return r.BeliefAgent.Act(ctx, open)
	}
	a := r.past[0]
	r.past = r.past[1:]
	return a, nil
}

// recorder turns the moments of one thread into frames.
type recorder[S, A, O any] struct {
	presentation[S, A, O]
	Watcher
	renderer render.Renderer[S]
	agent    *reckon.BeliefAgent[S, A, O]
	hasGoal  bool
}

func (r *recorder[S, A, O]) watch(m *eval.Moment[S, A, O]) error {
	pose, carried := r.Carry[m.Episode.Steps]
	carried = carried && !m.Last && m.Episode.Steps > 0 // the start is the seat's
	if carried {
		m.State, _ = r.place(m.State, pose) // CheckCarry has passed it
	}
	if r.Episodes > 0 && m.Episode.Index >= r.Episodes || m.Episode.Steps < len(r.Past) {
		return nil
	}
	f, err := r.frame(m, carried)
	if err != nil {
		return err
	}
	if err := r.Frame(f); err != nil || r.Steer == nil || m.Last {
		return err
	}
	action, err := r.Steer()
	if err == nil {
		m.Next, err = r.codec.DecodeAction(action)
	}
	return err
}

func (r *recorder[S, A, O]) frame(m *eval.Moment[S, A, O], carried bool) (*trace.Frame, error) {
	e := &m.Episode
	f := &trace.Frame{
		Episode: e.Index, Step: e.Steps, Reward: m.Reward, Total: e.Reward, Recoveries: e.Stats.Recoveries, Carried: carried,
	}
	if e.Steps > 0 {
		f.Action = r.action(m.Action)
	}
	if e.Steps > 0 || m.Sensed {
		f.Observation = r.observation(m.Observation)
		if r.annotate != nil && !carried {
			r.annotate(f, m.State, m.Observation)
		}
	}
	if err := r.renderer.Render(f, m.State, r.agent.Belief()); err != nil {
		return nil, err
	}
	if m.Done {
		f.Belief = trace.Belief{}
	}
	switch {
	case !m.Last:
		f.Choice = r.action(m.Next)
		if r.explain != nil {
			r.explain(f, r.agent.Planner())
		}
		r.addReasons(f, r.agent.Choice())
	case e.Success:
		f.End = trace.Succeeded
	case e.Cut:
		f.End = trace.OutOfSteps
	case r.hasGoal:
		f.End = trace.Failed
	default:
		f.End = trace.Ended
	}
	return f, nil
}

func (r *recorder[S, A, O]) action(a A) json.RawMessage { return r.encode(r.codec.EncodeAction(a)) }

func (r *recorder[S, A, O]) observation(o O) json.RawMessage {
	if r.reading == nil {
		return r.encode(r.codec.EncodeObservation(o))
	}
	if reading := r.reading(o); reading != nil {
		return r.encode(reading)
	}
	return nil
}

// encode returns a value's JSON or, if it has none that is whole, that of its printed form.
func (r *recorder[S, A, O]) encode(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil || r.lossyJSON != nil {
		text, _ = json.Marshal(fmt.Sprintf("%+v", value)) // a string has no error
	}
	return text
}
