package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// robotKeys lists what each op may carry in a room or on a map.
var robotKeys = map[string][]string{
	"reset":   {"op", "seed", "pose"},
	"act":     keys["act"],
	"observe": {"op", "action", "observation", "reward", "time", "odometry"},
	"predict": keys["predict"],
	"pose":    {"op"},
	"goal":    {"op", "goals"},
}

// RobotSession serves a room or a map. The room's own planner answers for as long as
// an episode's requests keep to the room's model. From the first that only a real robot
// would send, a [robot.Robot] takes over its belief.
type RobotSession struct {
	Spec room.Spec
	// Model is nil if there is no room, but only a floor plan.
	Model RoomModel
	// Seed decides the episodes whose reset gives none.
	Seed uint64
	// Warn is told once of each warning.
	Warn func(string)

	robot *robot.Robot
	// unfit says why there is no robot, in a room that only its own planner can take.
	unfit error
	seeds seeds
	rand  reckon.Rand // of this episode
	// real says that the robot answers. settled says that it does for the rest of the
	// episode, and goalSet for the rest of the session.
	real, settled, goalSet bool
	// modelObserved says that the model's agent knows more than the robot.
	modelObserved bool
	warning       string
	ranges        []float64 // scratch
}

// Prepare does the work that a real robot needs before its first request.
func (s *RobotSession) Prepare() error {
	s.robot, s.unfit = robot.New(s.Spec)
	if s.Model == nil {
		return s.unfit
	}
	return nil
}

// Serve answers requests until in ends. Prepare comes first.
func (s *RobotSession) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s.seeds = seeds{first: reckon.NewRand(s.Seed)}
	s.real = s.Model == nil
	s.begin(s.seeds.first)
	return serve(in, out, func(line []byte) (any, error) { return s.answer(ctx, line) })
}

func (s *RobotSession) begin(r reckon.Rand) {
	s.rand = r
	s.settled = s.Model == nil || s.goalSet
	s.modelObserved = false
	if s.Model != nil {
		s.Model.reset(r)
	}
	if s.robot != nil {
		s.robot.Reset(r)
	}
}

func (s *RobotSession) answer(ctx context.Context, line []byte) (any, error) {
	rest, ranges := cutRanges(line)
	op, request, err := parse(rest, robotKeys)
	if err != nil {
		_, _, ofWhole := parse(line, robotKeys) // whose positions are the sender's
		return nil, cmp.Or(ofWhole, err)
	}
	var observation jsonobject.Object
	if request.Has("observation") {
		observation, _ = jsonobject.Parse(request["observation"], "") // whoever answers reports that
	}
	switch {
	case op == "reset":
		return s.reset(request)
	case op == "observe" && !s.settled && s.Model.takes(request, observation):
		reply, err := s.Model.answer(ctx, op, request)
		s.modelObserved = s.modelObserved || err == nil
		s.real = s.real && err != nil
		return reply, err
	case (op == "act" || op == "predict") && !s.real:
		return s.Model.answer(ctx, op, request)
	case s.unfit != nil:
		return nil, s.unfit
	}
	if s.modelObserved {
		s.robot.ResetAmong(s.Model.poses(), s.rand)
		s.modelObserved = false
	}
	switch op {
	case "observe":
		return s.observe(request, observation, ranges)
	case "pose":
		return poseReply{s.robot.Pose(), s.warning}, nil
	case "goal":
		return s.goal(request)
	case "act":
		return s.act(request)
	}
	if s.Model == nil {
		return nil, errors.New("predict needs a room file with a goal, for its model of the sensor")
	}
	return s.Model.predict(request, s.robot)
}

type poseReply struct {
	robot.Estimate
	Warning string `json:"warning,omitempty"`
}

func (s *RobotSession) takeOver() {
	s.real = true
	s.settled = true
}

func (s *RobotSession) reset(request jsonobject.Object) (any, error) {
	pose, err := readPose(request, "pose")
	if pose != nil {
		err = s.unfit
	}
	if err != nil {
		return nil, err
	}
	r, err := s.seeds.next(request)
	if err != nil {
		return nil, err
	}
	s.begin(r)
	s.warning = ""
	if pose != nil {
		s.takeOver()
		err = s.robot.ResetNear(*pose, r)
	}
	return acknowledgement{OK: true}, err
}

func (s *RobotSession) observe(request, observation jsonobject.Object, ranges []byte) (any, error) {
	reading, err := s.reading(request, observation, ranges)
	if err != nil {
		return nil, err
	}
	if err := s.robot.Observe(reading); err != nil {
		return nil, err
	}
	s.takeOver()
	warned := s.warning != ""
	s.warning = ""
	if err := s.robot.CheckMount(); err != nil {
		s.warning = err.Error()
	}
	if s.warning != "" && !warned {
		s.Warn(s.warning)
	}
	return acknowledgement{OK: true, Warning: s.warning}, nil
}

func (s *RobotSession) goal(request jsonobject.Object) (any, error) {
	goals, err := readGoals(request)
	if err != nil {
		return nil, err
	}
	if err := s.robot.SetGoals(goals...); err != nil {
		return nil, err
	}
	s.takeOver()
	s.goalSet = true
	return acknowledgement{OK: true}, nil
}

func (s *RobotSession) act(request jsonobject.Object) (any, error) {
	open, err := openActions(request, readAction)
	if err != nil {
		return nil, err
	}
	command := s.robot.Act()
	wanted, least := command.Action, math.Inf(1)
	for _, a := range open {
		if off := math.Hypot((a.V-wanted.V)/s.Spec.Robot.MaxSpeed, (a.Omega-wanted.Omega)/s.Spec.Robot.MaxTurnRate); off < least {
			command.Action = a
			least = off
		}
	}
	return command, nil
}

func readAction(raw json.RawMessage) (a room.Action, err error) {
	err = a.UnmarshalJSON(raw)
	return a, err
}
