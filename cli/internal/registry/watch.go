package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon"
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
	// Start, if set, places the robot in a room.
	Start *trace.Pose
	// Steer, if set, is asked after each frame for the action to take in place
	// of the planner's.
	Steer func() (json.RawMessage, error)
}

var errNoScene = errors.New("only a room, a maze or a model has episodes to draw")

// Planners names those that can be watched in a world.
func Planners(w World) []string {
	if w, ok := w.(interface{ plannerNames() []string }); ok {
		return w.plannerNames()
	}
	return nil
}

// Watch is [Player.Run] under the eyes of w. It also plays where there is no goal to score.
func Watch(ctx context.Context, p Player, c eval.Config, w Watcher) (eval.Summary, error) {
	switch p := p.(type) {
	case unscored:
		summary, err := Watch(ctx, p.Player, c, w)
		summary.HasGoal = false
		return summary, err
	case interface {
		watch(context.Context, eval.Config, Watcher) (eval.Summary, error)
	}:
		return p.watch(ctx, c, w)
	}
	return eval.Summary{}, errNoScene
}

func (p *player[S, A, O]) watch(ctx context.Context, c eval.Config, w Watcher) (eval.Summary, error) {
	model := p.setup.model
	var start *S
	if w.Start != nil {
		placer, ok := stageOf[S](model).(interface{ place(trace.Pose) (S, error) })
		if !ok {
			return eval.Summary{}, errors.New("the robot can be placed only in a room")
		}
		s, err := placer.place(*w.Start)
		if err != nil {
			return eval.Summary{}, err
		}
		start = &s
	}
	return eval.Watch(ctx, model, func() (eval.Seat[S, A, O], error) {
		agent, err := p.newAgent()
		cam := &camera[S, A, O]{player: p, Watcher: w, stage: stageOf[S](model), agent: agent}
		return eval.Seat[S, A, O]{Agent: agent, Start: start, Watch: cam.watch}, err
	}, c)
}

// camera turns the moments of one thread into frames.
type camera[S, A any, O comparable] struct {
	*player[S, A, O]
	Watcher
	stage stage[S]
	agent *reckon.BeliefAgent[S, A, O]
}

func (c *camera[S, A, O]) watch(m *eval.Moment[S, A, O]) error {
	if c.Episodes > 0 && m.Episode.Index >= c.Episodes {
		return nil
	}
	f, err := c.frame(m)
	if err == nil {
		err = c.Frame(f)
	}
	if err != nil || c.Steer == nil || m.Last {
		return err
	}
	action, err := c.Steer()
	if err == nil {
		m.Next, err = c.codec.DecodeAction(action)
	}
	return err
}

func (c *camera[S, A, O]) frame(m *eval.Moment[S, A, O]) (_ *trace.Frame, err error) {
	text := make([]byte, 0, 128) // one allocation for most frames
	encode := func(v any) json.RawMessage {
		from := len(text)
		longer, fault := trace.AppendJSON(text, v)
		text, err = longer, cmp.Or(err, fault)
		return slices.Clip(text[from:])
	}
	e := &m.Episode
	f := &trace.Frame{Episode: e.Index, Step: e.Steps, Reward: m.Reward, Total: e.Reward, Recoveries: e.Stats.Recoveries}
	if e.Steps > 0 {
		f.Action = encode(c.codec.EncodeAction(m.Action))
	}
	if own, ok := c.stage.(interface{ reading(O) any }); !ok {
		f.Observation = encode(c.codec.EncodeObservation(m.Observation))
	} else if o := own.reading(m.Observation); o != nil {
		f.Observation = encode(o)
	}
	if c.stage.truth(f, m.State); !m.Done {
		f.Belief = c.stage.belief(c.agent.Belief())
	}
	switch _, hasGoal := c.setup.model.(reckon.Goal[S]); {
	case !m.Last:
		f.Choice = encode(c.codec.EncodeAction(m.Next))
		values := best(c.agent.Choice().Values)
		f.Values = slices.Grow(f.Values, len(values))
		for _, v := range values {
			f.Values = append(f.Values, trace.Value{Action: encode(c.codec.EncodeAction(v.Action)), Value: v.Value, Visits: v.Visits})
		}
	case e.Success:
		f.End = trace.Succeeded
	case !m.Done:
		f.End = trace.OutOfSteps
	case hasGoal:
		f.End = trace.Failed
	default:
		f.End = trace.Ended
	}
	return f, err
}

// best returns the values that are worth showing, in the planner's order if that is all of them.
func best[A any](values []reckon.ActionValue[A]) []reckon.ActionValue[A] {
	const most = 64
	void := func(v reckon.ActionValue[A]) bool { return math.IsNaN(v.Value) || math.IsInf(v.Value, 0) }
	if len(values) > most || slices.ContainsFunc(values, void) {
		values = slices.DeleteFunc(slices.Clone(values), void)
	}
	if len(values) > most {
		slices.SortStableFunc(values, func(a, b reckon.ActionValue[A]) int { return cmp.Compare(b.Value, a.Value) })
	}
	return values[:min(len(values), most)]
}
