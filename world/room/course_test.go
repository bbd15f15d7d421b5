package room_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/world/room"
)

// The planner values legs by Run, but the robot is sent their actions one by one.
func TestALegIsItsActions(t *testing.T) {
	testkit.Property(t, 10, func(t *testing.T, r *reckon.Rand) {
		spec := testkit.Must(roomfile.Builtin("room2")).Spec()
		spec.Robot.MaxSpeed, spec.Robot.MaxTurnRate = 2+8*r.Float64(), 0.3+2*r.Float64()
		rm := testkit.Must(room.New(spec))
		c := room.NewCourses(rm)
		course := c.Openings()[r.IntN(6)]
		for range 300 {
			s := rm.Scatter(r)
			course = append(c.Vary(nil, course, s, r), c.Onward())
			want, _, event, _ := c.Run(s, course[0], nil)
			for leg, more := course[0], true; more && s != want; {
				var a room.Action
				if a, leg, more = c.Split(leg); !(a.V >= 0 && a.V <= spec.Robot.MaxSpeed && math.Abs(a.Omega) <= spec.Robot.MaxTurnRate+1e-9) {
					t.Fatalf("%+v is past the robot's limits", a)
				}
				s, _, _ = rm.Move(s, a, nil)
			}
			if s != want || event && s.Contact != room.Wall {
				t.Fatalf("%+v ends at %+v, but its actions at %+v", course[0], want, s)
			}
		}
	})
}

func TestSitesCoverEveryBump(t *testing.T) {
	rm, r := testkit.Must(roomfile.Builtin("room1")), new(reckon.NewRand(1))
	c := room.NewCourses(rm)
	for range 5000 {
		s, _, event, _ := c.Run(rm.Initial(r), c.Onward(), nil)
		if !event {
			continue
		}
		// 130 m of wall have 120 places, each with 25 angles. At the inner corner
		// the robot can meet the wall at a right angle to the wall's places.
		if site := c.Site(c.Nearest(s)); math.Hypot(site.X-s.X, site.Y-s.Y) > 1.2 || math.Cos(site.Theta-s.Theta) < 0.99 && math.Hypot(s.X+15, s.Y+5) > 0.6 {
			t.Fatalf("%+v has the site %+v", s, site)
		}
		_, shares := c.Around(s)
		testkit.Near(t, "the sum of the shares", float64(shares[0]+shares[1]+shares[2]+shares[3]), 1, 1e-6)
	}
}

func TestPilotFindsItsWayThroughADoor(t *testing.T) {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 8, Y: 0}, {X: 7, Y: 4}, {X: 0, Y: 5}}
	spec.Obstacles = [][]room.Point{{{X: 3, Y: 0}, {X: 3.2, Y: 0}, {X: 3.2, Y: 3.9}, {X: 3, Y: 3.9}}}
	spec.GoalZones = []room.Zone{{Centre: room.Point{X: 1, Y: 1}, Radius: 0.3}}
	spec.Robot, spec.Slip = room.Robot{Radius: 0.1, MaxSpeed: 1, MaxTurnRate: 1.5}, 0.05
	spec.Sensor, spec.Lidar.Count = room.LidarSensor, 16
	m := room.Scanner{Room: testkit.Must(room.New(spec))}
	summary := testkit.Must(eval.Run(t.Context(), m, func() (reckon.Agent[room.Action, room.Scan], error) {
		return reckon.NewAgent(particle.New(m, particle.Config{Particles: 1000}), room.NewPilot(m.Room)), nil
	}, eval.Config{Episodes: 8, Steps: 40})) // the longest way takes 22 steps at full speed
	if summary.Success.Value < 1 {
		t.Errorf("%+v", summary)
	}
}
