package room_test

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/macrostep"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/world/room"
)

// variedRoom returns a room of any kind: with few walls or many, square or slanted, far
// from the origin, with zones, or on a map. A square room's moves often graze and tie.
func variedRoom(t *testing.T, r *reckon.Rand) (rm *room.Room, square bool) {
	if r.IntN(8) == 0 {
		return randomMapRoom(r), false
	}
	rm, square = randomRoom(t, r)
	spec := rm.Spec()
	spec.Grid = room.Box{}
	switch {
	case square:
		spec.Robot.MaxTurnRate = 2 * math.Pi
	case r.IntN(3) == 0:
		spec.GoalZones = []room.Zone{{Centre: rm.Initial(r).Position(), Radius: spec.Robot.Radius}}
		spec.StairZones = []room.Zone{{Centre: rm.Initial(r).Position(), Radius: spec.Robot.Radius}}
	case r.IntN(2) == 0:
		moved := func(points []room.Point) (far []room.Point) {
			for _, p := range points {
				far = append(far, p.Add(room.Point{X: 5e5, Y: 4e6}))
			}
			return far
		}
		spec.Walls, spec.Obstacles = moved(spec.Walls), nil
		third := spec.Walls[0].Add(spec.Walls[1].Sub(spec.Walls[0]).Scale(1.0 / 3))
		spec.Goals = [][]room.Point{{third, spec.Walls[1], spec.Walls[2]}}
		spec.Stairs = [][]room.Point{spec.Walls[len(spec.Walls)-2:]}
	}
	rm, err := room.New(spec)
	if err != nil {
		t.Skip("the change has cut off the goal: ", err)
	}
	return rm, square
}

func sameState(a, b room.State) bool {
	return a.Contact == b.Contact && a.Theta == b.Theta && a.Position().Distance(b.Position()) < 1e-7+1e-12*math.Abs(a.Y)
}

func TestABlockMovesAsEachOfItsStatesWould(t *testing.T) {
	testkit.Property(t, 60, func(t *testing.T, r *reckon.Rand) {
		rm, square := variedRoom(t, r)
		spec := rm.Spec()
		if !square {
			spec.Noise = []room.Action{{}, {V: spec.Robot.MaxSpeed / 4, Omega: 0.3}}[r.IntN(2)]
			spec.Slip = []float64{0, 0.4}[r.IntN(2)]
			rm = testkit.Must(room.New(spec))
		}
		var states []room.State
		for range 30 {
			for len(states) < 64 {
				s := rm.Scatter(r)
				if at, fits := rm.Place(math.Round(2*s.X)/2, math.Round(2*s.Y)/2, 0); square && fits && at.Contact <= room.Wall {
					s = at
				}
				states = append(states, s)
			}
			states = states[:1+r.IntN(len(states))]
			a := room.Action{V: spec.Robot.MaxSpeed * (1.4*r.Float64() - 0.2), Omega: spec.Robot.MaxTurnRate * (2.4*r.Float64() - 1.2)}
			if square {
				a = room.Action{V: float64(r.IntN(8)), Omega: float64(r.IntN(8)-3) * math.Pi / 2}
			}
			twin := *r
			next := rm.MoveBlock(states, a, r)
			for i, s := range states {
				if want, _, _ := rm.Move(s, a, &twin); !sameState(next[i], want) {
					t.Fatalf("%+v, %+v gives %+v, but Move %+v", s, a, next[i], want)
				}
			}
			states = slices.DeleteFunc(next, func(s room.State) bool { return s.Contact > room.Wall })
		}
	})
}

// checkFilter compares the filter of a model with that of a type that embeds it,
// which takes its particles one by one.
func checkFilter[O any](t *testing.T, m, embedded reckon.Model[room.State, room.Action, O], actions []room.Action, r *reckon.Rand) {
	config := particle.Config{Particles: 100 + r.IntN(200), NoJitter: true}
	fast, slow := particle.New(m, config), particle.New(embedded, config)
	fast.Reset(*r)
	slow.Reset(*r)
	for range 5 {
		a := actions[r.IntN(len(actions))]
		_, o, _, done := m.Step(fast.Distribution().States[0], a, r)
		if done {
			return
		}
		testkit.Must(fast.Update(a, o))
		testkit.Must(slow.Update(a, o))
		if !slices.EqualFunc(fast.Distribution().States, slow.Distribution().States, sameState) {
			t.Fatalf("%T: the particles differ after %+v and %v", m, a, o)
		}
		copy(slow.Distribution().States, fast.Distribution().States)
	}
}

func TestTheFilterAgreesWithOneThatStepsEachParticle(t *testing.T) {
	testkit.Property(t, 15, func(t *testing.T, r *reckon.Rand) {
		rm, _ := variedRoom(t, r)
		spec := rm.Spec()
		spec.Noise = room.Action{V: spec.Robot.MaxSpeed / 50, Omega: 0.02}
		spec.Lidar = room.Beams{Count: 1 + r.IntN(9), Field: 4, Noise: 0.2, MaxRange: 20 * spec.Robot.Radius * float64(r.IntN(2))}
		rm = testkit.Must(room.New(spec))
		checkFilter(t, room.Bumper{Room: rm}, struct{ room.Bumper }{room.Bumper{Room: rm}}, rm.Actions(), r)
		checkFilter(t, room.Lidar{Room: rm}, struct{ room.Lidar }{room.Lidar{Room: rm}}, rm.Actions(), r)
		checkFilter(t, room.Scanner{Room: rm}, struct{ room.Scanner }{room.Scanner{Room: rm}}, rm.Actions(), r)
	})
}

// eastern is a user's model, whose bumper is released only in the east.
type eastern struct{ room.Bumper }

func (eastern) Likelihood(_ room.Action, next room.State, _ room.Bump) float64 { return max(0, next.X) }

func TestTheFilterHeedsTheMethodsOfAModelThatEmbedsARoom(t *testing.T) {
	f := particle.New(eastern{room.Bumper{Room: testkit.Must(roomfile.Builtin("room1"))}}, particle.Config{Particles: 200, NoJitter: true})
	f.Reset(reckon.NewRand(1))
	testkit.Must(f.Update(room.Action{V: 1}, room.Released))
	if slices.ContainsFunc(f.Distribution().States, func(s room.State) bool { return s.X <= 0 }) {
		t.Error("a particle in the west survived")
	}
}

func TestARunnerFollowsALegAsRunDoes(t *testing.T) {
	testkit.Property(t, 15, func(t *testing.T, r *reckon.Rand) {
		rm, _ := variedRoom(t, r)
		c := room.NewCourses(rm)
		run, course := c.NewRunner(), c.Seeds()[r.IntN(6)]
		for range 10 {
			states := make([]room.State, r.IntN(150))
			for i := range states {
				states[i] = rm.Scatter(r)
			}
			leg := course[0]
			leg.Steps = min(leg.Steps, 30)
			var got macrostep.Results[room.State]
			got.Reset(len(states), true)
			run(&got, states, leg, nil)
			total := 0.0
			for i, s := range states {
				want, reward, event, done := c.Run(s, leg, nil)
				total += reward
				moving, stopped := slices.Index(got.Moving.Origins, int32(i)), slices.Index(got.Stopped.Origins, int32(i))
				if got.Rewards[i] != reward || stopped >= 0 != event || moving >= 0 != (!event && !done) ||
					moving >= 0 && !sameState(got.Moving.States[moving], want) ||
					event && (!sameState(got.Stopped.States[stopped], want) || int(got.Points[stopped]) != c.Nearest(got.Stopped.States[stopped])) {
					t.Fatalf("%+v from %+v gives %+v, %v, %v, %v, which is not state %d of %+v", leg, s, want, reward, event, done, i, got)
				}
			}
			testkit.Near(t, "the sum of the rewards", got.Total, total, 1e-6)
			course = append(c.Mutate(nil, course, rm.Scatter(r), r), c.DefaultMacro())
		}
	})
}
