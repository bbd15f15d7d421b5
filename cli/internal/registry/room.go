package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/format/rosmap"
	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/macro"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room"
)

type (
	roomPlanner             = reckon.Planner[room.State, room.Action]
	roomFactory             = factory[room.State, room.Action]
	roomModel[O comparable] = reckon.Model[room.State, room.Action, O]
	roomSetup[O comparable] = setup[room.State, room.Action, O]
)

var rooms = kind{
	names: roomfile.Names,
	builtin: func(name string) (World, error) {
		if !slices.Contains(roomfile.Names, name) {
			return nil, nil
		}
		return roomWorld(roomfile.Builtin(name))
	},
	read: func(name string, r io.Reader, files Files) (World, error) {
		var text bytes.Buffer
		f, err := yamlfile.Parse(name, io.TeeReader(r, &text), "room", "")
		if r = io.MultiReader(&text, r); err == nil && yamlfile.Holds(f.Top, "image") {
			m, err := rosmap.Read(name, r, files)
			return mapFile{name, m}, err
		}
		return roomWorld(roomfile.ReadFrom(name, r, files))
	},
}

func roomWorld(rm *room.Room, err error) (World, error) {
	if err != nil {
		return nil, err
	}
	if beams := rm.Spec().Lidar.Count; rm.Spec().Sensor == room.LidarSensor && beams > 1 {
		return sensedRoom(rm, func(rm *room.Room) roomModel[room.Scan] { return room.Scanner{Room: rm} }, scanCodec{beams: beams}), nil
	}
	if rm.Spec().Sensor == room.LidarSensor {
		return sensedRoom(rm, func(rm *room.Room) roomModel[room.Range] { return room.Lidar{Room: rm} }, lidarCodec{}), nil
	}
	return sensedRoom(rm, func(rm *room.Room) roomModel[room.Bump] { return room.Bumper{Room: rm} }, bumperCodec{}), nil
}

func sensedRoom[O comparable](rm *room.Room, withSensor func(*room.Room) roomModel[O], codec protocol.Codec[room.Action, O]) World {
	particles := 20_000
	if spec := rm.Spec(); spec.Sensor == room.LidarSensor {
		// More beams cost more, and leave fewer places to keep track of.
		particles = max(2000, particles/spec.Lidar.Count)
	}
	return &world[room.State, room.Action, O]{
		model: withSensor(rm),
		codec: codec,
		facts: roomFacts(rm),
		own:   roomPlanners[O](rm),
		configure: func(s *roomSetup[O]) error {
			believed, escape := rm, rm.Rollout(room.State{Contact: room.Wall}, nil)
			if s.Paper {
				if slices.Contains([]string{"auto", "macro", "pilot"}, s.Planner) {
					return Usage(errors.New("--paper needs one of the paper's planners: add --planner baseline, qmdp, pomcp or despot"))
				}
				believed, escape = rm.WithNoise(paperNoise), room.Action{V: paperSpeed, Omega: -math.Pi}
				usePaper(s)
			}
			// QMDP expects to know its pose after one more step, so on its own it
			// waits for that at the first wall.
			if *cmp.Or(s.Override, new(s.Planner == "qmdp")) {
				s.wrap = func(p roomPlanner) roomPlanner { return room.Override{Room: rm, Planner: p, Action: escape} }
			}
			s.belief = func() reckon.Belief[room.State, room.Action, O] {
				return particle.New(withSensor(believed), particle.Config{Particles: cmp.Or(s.Particles, particles), NoJitter: s.Paper})
			}
			s.abstract = func() (tabular.Abstraction[room.State, room.Action], error) {
				return room.NewGrid(rm, room.GridSpec{X: s.Grid[0], Y: s.Grid[1], Theta: s.Grid[2], Actions: s.actions, Nearest: s.Paper})
			}
			return nil
		},
	}
}

// roomPlanners returns those that only a room has.
func roomPlanners[O comparable](rm *room.Room) map[string]planner[room.State, room.Action, O] {
	own := map[string]planner[room.State, room.Action, O]{"baseline": online(func(s *roomSetup[O]) (roomPlanner, error) {
		p := room.Baseline{Room: rm, Speed: rm.Spec().Robot.MaxSpeed / 2}
		if s.Paper {
			p.Speed = paperSpeed
		}
		return p, nil
	})}
	if rm.Spec().Sensor == room.LidarSensor {
		own["pilot"] = online(func(*roomSetup[O]) (roomPlanner, error) { return room.NewPilot(rm), nil })
		own["auto"] = own["pilot"]
		return own
	}
	own["macro"] = planner[room.State, room.Action, O]{takes: []string{"preparation"}, build: func(ctx context.Context, s *roomSetup[O]) (roomFactory, error) {
		policy, err := macro.Solve(ctx, room.NewCourses(rm), macro.Config{Work: s.Preparation, Progress: s.Progress})
		return func() (roomPlanner, error) { return macro.NewPlanner(policy, s.belief(), s.Effort) }, err
	}}
	own["auto"] = own["macro"]
	return own
}

const paperSpeed = 5

var paperNoise = room.Action{V: 1, Omega: 0.25}

// usePaper fills in the settings of the paper or, where it gives none, the
// defaults of the solvers that it used. The user's own settings stand.
func usePaper[O comparable](s *roomSetup[O]) {
	turns := func(v float64, omegas ...float64) (actions []room.Action) {
		for _, omega := range omegas {
			actions = append(actions, room.Action{V: v, Omega: omega})
		}
		return actions
	}
	limited := s.Iterations > 0 || s.Budget > 0
	s.Particles, s.Grid, s.sweeps = cmp.Or(s.Particles, 2000), cmp.Or(s.Grid, [3]int{100, 100, 20}), 100
	s.actions = turns(paperSpeed, -0.5, 0, 0.5)
	switch s.Planner {
	case "baseline":
		return
	case "qmdp":
		s.actions = turns(3, -0.5, -0.25, 0, 0.25, 0.5)
	case "pomcp", "pomcpow":
		s.Depth, s.Exploration = cmp.Or(s.Depth, 20), cmp.Or(s.Exploration, 1)
		if !limited {
			s.Iterations = 1000
		}
	case "despot":
		s.Scenarios, s.Depth, s.Lambda = cmp.Or(s.Scenarios, 500), cmp.Or(s.Depth, 90), cmp.Or(s.Lambda, new(0.01))
		s.Lower, s.Upper = cmp.Or(s.Lower, "-9"), cmp.Or(s.Upper, "1")
		if !limited {
			s.steps = 2_900_000 // what ARDESPOT.jl does in its default second
		}
	}
	s.Override = cmp.Or(s.Override, new(true))
}
