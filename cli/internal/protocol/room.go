package protocol

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// beliefDraws is how many poses stand for a belief that passes between a room's agent and a real robot.
const beliefDraws = 2000

// RoomModel is a room's model with its own planner, whatever its sensor.
type RoomModel interface {
	// Prepare does the planner's offline work now, and not at the first request that needs it.
	Prepare() error

	reset(reckon.Rand)
	// takes reports whether an observe has nothing that only a real robot sends.
	takes(request, observation jsonobject.Object) bool
	answer(ctx context.Context, op string, request jsonobject.Object) (any, error)
	// poses returns draws from its agent's belief.
	poses() []robot.Pose
	// predict answers from a real robot's belief.
	predict(request jsonobject.Object, r *robot.Robot) (any, error)
}

type roomAgent[O any] = reckon.BeliefAgent[room.State, room.Action, O]

// NewRoomModel returns the RoomModel of a [room.Bumper], a [room.Lidar] or a [room.Scanner].
func NewRoomModel[O comparable](
	m reckon.Model[room.State, room.Action, O], codec Codec[room.Action, O], prepare func() (*roomAgent[O], error),
) RoomModel {
	return &roomModel[O]{model: m, prepare: prepare, session: session[room.Action, O]{codec: codec}}
}

type roomModel[O comparable] struct {
	model   reckon.Model[room.State, room.Action, O]
	prepare func() (*roomAgent[O], error)
	agent   *roomAgent[O]
	session session[room.Action, O]
	// episode is the one that the agent has yet to be reset for, if any.
	episode *reckon.Rand
}

func (m *roomModel[O]) Prepare() (err error) {
	if m.agent == nil {
		m.agent, err = m.prepare()
		m.session.agent = m.agent
	}
	return err
}

func (m *roomModel[O]) reset(r reckon.Rand) { m.episode = &r }

func (m *roomModel[O]) takes(request, observation jsonobject.Object) bool {
	_, feels := any(m.model).(room.Bumper)
	return !request.Has("odometry") && observation["scan"] == nil && observation["cliff"] == nil &&
		observation["at_goal"] == nil && (feels || observation["bump"] == nil)
}

func (m *roomModel[O]) answer(ctx context.Context, op string, request jsonobject.Object) (any, error) {
	if err := m.Prepare(); err != nil {
		return nil, err
	}
	if m.episode != nil {
		m.session.reset(*m.episode)
		m.episode = nil
	}
	return m.session.answer(ctx, op, request)
}

func (m *roomModel[O]) poses() []robot.Pose {
	states := make([]room.State, beliefDraws)
	m.agent.Belief().Draw(states, new(reckon.Rand))
	poses := make([]robot.Pose, len(states))
	for i, s := range states {
		poses[i] = robot.Pose{X: s.X, Y: s.Y, Theta: s.Theta}
	}
	return poses
}

func (m *roomModel[O]) predict(request jsonobject.Object, r *robot.Robot) (any, error) {
	a, err := m.session.action(request)
	if err != nil {
		return nil, err
	}
	placer := m.model.(interface {
		Place(x, y, theta float64) (room.State, bool)
	})
	coarsener, coarsens := reckon.Optional[reckon.Coarsener[O]](m.model)
	rand := new(reckon.Rand)
	counts := map[O]float64{}
	var likeliest O
	total := 0.0
	for range beliefDraws {
		pose := r.Sample(rand)
		s, fits := placer.Place(pose.X, pose.Y, pose.Theta)
		if !fits {
			continue
		}
		if s.Contact > room.Wall {
			s.Contact = room.Clear // a real robot's episode goes on in a goal
		}
		_, o, _, _ := m.model.Step(s, a, rand)
		if coarsens {
			o = coarsener.Coarsen(o)
		}
		total++
		counts[o]++
		if counts[o] > counts[likeliest] {
			likeliest = o
		}
	}
	return m.session.prediction(likeliest, counts[likeliest]/max(total, 1)), nil
}
