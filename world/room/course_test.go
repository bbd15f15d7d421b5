package room_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

// The planner values legs by Run, but the robot is sent their actions one by one.
func TestALegIsItsActions(t *testing.T) {
	testkit.Property(t, 10, func(t *testing.T, r *reckon.Rand) {
		spec := testkit.Must(roomfile.Builtin("room2")).Spec()
		spec.Robot.MaxSpeed, spec.Robot.MaxTurnRate = 2+8*r.Float64(), 0.3+2*r.Float64()
		rm := testkit.Must(room.New(spec))
		c := room.NewCourses(rm)
		course := c.Seeds()[r.IntN(6)]
		for range 300 {
			s := rm.Scatter(r)
			course = append(c.Mutate(nil, course, s, r), c.DefaultMacro())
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

func TestTheLatticeCoversEveryBump(t *testing.T) {
	rm, r := testkit.Must(roomfile.Builtin("room1")), new(reckon.NewRand(1))
	c := room.NewCourses(rm)
	for range 5000 {
		s, _, event, _ := c.Run(rm.Initial(r), c.DefaultMacro(), nil)
		if !event {
			continue
		}
		// 130 m of wall have 120 places, each with 25 angles. At the inner corner
		// the robot can meet the wall at a right angle to the wall's places.
		if point := c.GridPoint(c.Nearest(s)); math.Hypot(point.X-s.X, point.Y-s.Y) > 1.2 || math.Cos(point.Theta-s.Theta) < 0.99 && math.Hypot(s.X+15, s.Y+5) > 0.6 {
			t.Fatalf("%+v has the point %+v", s, point)
		}
		_, shares := c.Interpolate(s)
		testkit.Near(t, "the sum of the shares", float64(shares[0]+shares[1]+shares[2]+shares[3]), 1, 1e-6)
	}
}
