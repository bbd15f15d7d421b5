package problem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/macro"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room"
	"github.com/reckon/reckon/world/room/roomplan"
)

type (
	roomPlanner        = reckon.Planner[room.State, room.Action]
	roomModel[O any]   = reckon.Model[room.State, room.Action, O]
	roomSetup[O any]   = Setup[room.State, room.Action, O]
	roomFactory[O any] = Factory[room.State, room.Action, O]
	roomFamily[O any]  = family[room.State, room.Action, O]
)

// The default size of a room's belief. More beams cost more, and leave fewer places to
// keep track of, so a lidar divides it by their number.
const (
	roomParticles      = 20_000
	leastRoomParticles = 2000
)

// suitsMatching reports whether the pilot should match scans as a real robot does. That
// needs some beams and a fine map, and pays where a particle filter has much floor to cover.
func suitsMatching(rm *room.Room) bool {
	const leastBeams, coarsestCell, leastArea = 4, 0.1, 100
	spec := rm.Spec()
	return spec.Map != nil && spec.Map.Resolution <= coarsestCell && spec.Lidar.Count >= leastBeams &&
		rm.Layout().Anywhere.Area >= leastArea
}

type roomSettings struct {
	filterSettings
	Paper    bool     `flag:"paper" help:"rooms: use the room paper's settings and wall override"`
	Override *bool    `flag:"override" help:"rooms: turn right while touching a wall, whatever the planner says (--override=false to stop it)"`
	Grid     gridSize "flag:\"grid\" help:\"rooms: the grid's points in x, y and heading, as `XxYxH`, such as 100x100x20\""
}

// gridSize counts a grid's points in x, y and heading.
type gridSize [3]int

func (g *gridSize) UnmarshalText(text []byte) error {
	invalid := fmt.Errorf("it must be like 100x100x20, with at least 2 points each way and at most %d in all", room.MaxGridPoints)
	parts := strings.FieldsFunc(string(text), func(r rune) bool { return strings.ContainsRune("xX×,", r) })
	if len(parts) != len(g) {
		return invalid
	}
	points := 1.0
	for i, part := range parts {
		n, err := strconv.Atoi(part)
		points *= float64(n)
		if err != nil || n < 2 || points > room.MaxGridPoints {
			return invalid
		}
		g[i] = n
	}
	return nil
}

// bumperRooms is the family of rooms whose robot feels only bumps.
func bumperRooms(rm *room.Room) roomFamily[room.Bump] {
	withBumper := func(rm *room.Room) roomModel[room.Bump] { return room.Bumper{Room: rm} }
	prepare := func(ctx context.Context, s *roomSetup[room.Bump], c macro.Config) (roomFactory[room.Bump], error) {
		c.Progress = s.Progress
		policy, err := macro.Solve(ctx, room.NewCourses(rm), c)
		return func(m roomModel[room.Bump]) (roomPlanner, error) {
			return macro.NewPlanner(policy, s.newBelief(m), s.Effort)
		}, err
	}
	return rooms(rm, withBumper, NewPlanner("macro", prepare))
}

// lidarRooms is the family of rooms whose robot has a lidar.
func lidarRooms[O any](rm *room.Room, withLidar func(*room.Room) roomModel[O]) roomFamily[O] {
	prepare := func(_ context.Context, s *roomSetup[O], _ struct{}) (roomFactory[O], error) {
		pilot := func(roomModel[O]) (roomPlanner, error) { return roomplan.Pilot(rm), nil }
		scanning, ok := any(s).(*roomSetup[room.Scan])
		if !ok || !suitsMatching(rm) || s.Settings["particles"] != "" {
			return pilot, nil
		}
		newBelief, err := simulate.ScannerBeliefs(rm)
		scanning.newBelief = func(roomModel[room.Scan]) reckon.Belief[room.State, room.Action, room.Scan] { return newBelief() }
		return pilot, err
	}
	return rooms(rm, withLidar, NewPlanner("pilot", prepare))
}

// rooms returns a family of rooms with one sensor, whose default planner is best.
func rooms[O any](
	rm *room.Room, withSensor func(*room.Room) roomModel[O], best Planner[room.State, room.Action, O],
) roomFamily[O] {
	baseline := online("baseline", func(s *roomSetup[O], _ roomModel[O]) (roomPlanner, error) {
		if s.paper {
			return roomplan.Baseline(rm, paperSpeed), nil
		}
		return roomplan.Baseline(rm, rm.Spec().Robot.MaxSpeed/2), nil
	})
	return roomFamily[O]{
		params:   param.Of[roomSettings](),
		planners: []Planner[room.State, room.Action, O]{best, best.asDefault(), baseline},
		configure: func(s *roomSetup[O]) error {
			given, err := param.Decode[roomSettings](s.Settings)
			switch gridless := slices.Contains([]string{auto, best.name}, s.Planner); {
			case err != nil:
				return err
			case gridless && given.Paper:
				return errors.New("--paper needs one of the paper's planners: add --planner baseline, qmdp, pomcp or despot")
			case gridless && given.Grid != gridSize{}:
				return fmt.Errorf("--grid is not a setting of the planner %s; choose another with --planner", s.Planner)
			case given.Paper:
				presetPaper(s)
			}
			return configureRoom(s, rm, withSensor)
		},
	}
}

func configureRoom[O any](s *roomSetup[O], rm *room.Room, withSensor func(*room.Room) roomModel[O]) error {
	settings, err := param.Decode[roomSettings](s.Settings)
	believed := rm
	escape := rm.Rollout(room.State{Contact: room.Wall}, nil)
	if s.paper {
		believed = rm.WithNoise(paperNoise)
		escape = paperEscape
	}
	// QMDP expects to know its pose after one more step, so on its own it waits for
	// that at the first wall.
	if *cmp.Or(settings.Override, new(s.Planner == "qmdp")) {
		s.wrap = func(p roomPlanner) roomPlanner { return roomplan.Override(rm, p, escape) }
	}
	filter := particle.Config{Particles: cmp.Or(settings.Particles, defaultParticles(rm.Spec())), NoJitter: s.paper}
	s.newBelief = func(roomModel[O]) reckon.Belief[room.State, room.Action, O] {
		return particle.New(withSensor(believed), filter)
	}
	s.abstract = func(context.Context) (tabular.Abstraction[room.State, room.Action], error) {
		size := settings.Grid
		return room.NewGrid(rm, room.GridSpec{X: size[0], Y: size[1], Theta: size[2], Actions: s.actions, Nearest: s.paper})
	}
	return err
}

func defaultParticles(spec room.Spec) int {
	if spec.Sensor == room.LidarSensor {
		return max(leastRoomParticles, roomParticles/spec.Lidar.Count)
	}
	return roomParticles
}
