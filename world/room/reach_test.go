package room_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

func read(text string) (*room.Room, error) { return roomfile.Read("r.yaml", strings.NewReader(text)) }

const (
	box      = "walls: [[0,0],[6,0],[6,4],[0,4]]\nrobot: {radius: 0.2, max_speed: 0.8, max_turn_rate: 1.5}\n"
	eastGoal = "goals: [[[6,1],[6,3]]]\n"
	west     = "start: {region: [[0.5,0.5],[2,0.5],[2,2],[0.5,2]]}\n"
)

// partition is a wall across the box at x, with a door at its top.
func partition(x, door float64) string {
	return fmt.Sprintf("obstacles: [[[%g,0],[%g,0],[%[2]g,%g],[%[1]g,%[3]g]]]\n", x, x+0.01, 4-door)
}

func TestRefusesARoomThatCannotBeWon(t *testing.T) {
	const walledOff = "of the start is walled off from the goals"
	for text, want := range map[string]string{
		box + eastGoal + west + partition(3, 0):                                               "start.region: 100% " + walledOff,
		box + eastGoal + west + partition(3, 0.37):                                            walledOff,
		box + eastGoal + partition(5, 0):                                                      "goals: 89% " + walledOff,
		box + eastGoal + west + "stairs: [{region: [[3,0.1],[4,0.1],[4,3.9],[3,3.9]]}]":       walledOff,
		box + "goals: [{centre: [5,2], radius: 0.3}]\nstairs: [{centre: [5,2], radius: 0.5}]": "cannot touch any goal",
		box + eastGoal + "stairs: [{region: [[5.5,0],[6,0],[6,4],[5.5,4]]}]":                  "cannot touch any goal",
		box + eastGoal + "lidar: {max_range: 0.2}":                                            "no beam leaves",
		"walls: [[0,0],[3e5,0],[0,9]]\ngoals: [[0,0],[0,9]]":                                  "spans 300000 m",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestAcceptsEveryDoorThatTheRobotFits(t *testing.T) {
	testkit.Property(t, 20, func(t *testing.T, r *reckon.Rand) {
		door := 0.4 + 0.01*r.Float64()
		rm, err := read(box + eastGoal + west + partition(2.5+2*r.Float64(), door))
		if err != nil || rm.Layout().CutOff > 0 {
			t.Errorf("a door of %v m: %v", door, err)
		}
	})
}

func TestStartsOnlyWhereThereIsAWay(t *testing.T) {
	rm, r := testkit.Must(read(box+eastGoal+partition(1, 0.3))), new(reckon.NewRand(1))
	testkit.Near(t, "the area that is cut off", rm.Layout().CutOff, 0.6*3.6, 0.1)
	for range 2000 {
		if s := rm.Initial(r); s.X < 1 {
			t.Fatalf("it starts at %+v", s)
		}
	}
}

// Far from the origin a coordinate is rounded to several nanometres. Each move
// there must still end as it does in the same room at the origin.
func TestARoomMayLieAnywhereOnEarth(t *testing.T) {
	testkit.Property(t, 6, func(t *testing.T, r *reckon.Rand) {
		build := func(at room.Point, r reckon.Rand) *room.Room {
			spec := room.DefaultSpec()
			spec.Walls = star(&r, at, 5+r.IntN([]int{4, 300}[r.IntN(2)]), 9.9, 10)
			spec.Goals = [][]room.Point{spec.Walls[:len(spec.Walls)/2]}
			return testkit.Must(room.New(spec))
		}
		at := room.Point{X: 450_000, Y: []float64{5_400_000, -9e7}[r.IntN(2)]}
		near, far := build(room.Point{}, *r), build(at, *r)
		s, twin := room.State{}, room.State{X: at.X, Y: at.Y}
		for range 2000 {
			a := room.Action{V: 10 * r.Float64(), Omega: 2*r.Float64() - 1}
			var done bool
			s, _, done = near.Move(s, a, nil)
			twin, _, _ = far.Move(twin, a, nil)
			if twin.Contact != s.Contact || math.Hypot(twin.X-at.X-s.X, twin.Y-at.Y-s.Y) > 1e-3 {
				t.Fatalf("it is at %+v, and not at %+v plus %v", twin, s, at)
			}
			if done {
				s = near.Initial(r)
			}
			twin = room.State{X: s.X + at.X, Y: s.Y + at.Y, Theta: s.Theta, Contact: s.Contact}
		}
	})
}

func TestEpisodesAndDiscountFollowTheFloor(t *testing.T) {
	for _, name := range roomfile.Names {
		for _, sensor := range []room.Sensor{room.BumperSensor, room.LidarSensor} {
			spec := builtin(name).Spec()
			spec.Sensor = sensor
			for range 2 {
				if rm := testkit.Must(room.New(spec)); rm.EpisodeSteps() != 100 || rm.Discount() != 0.95 {
					t.Errorf("%s, %s: %d steps at %v", name, sensor, rm.EpisodeSteps(), rm.Discount())
				}
				spec.Grid = room.Box{}
				spec.Walls, spec.Goals, spec.Stairs = mirrored(spec.Walls)[0], mirrored(spec.Goals...), mirrored(spec.Stairs...)
			}
		}
	}
	// The longest way takes 200 steps at full speed.
	const hall = "walls: [[0,0],[100,0],[100,40],[0,40]]\ngoals: [[[100,18],[100,21]]]\nrobot: {max_speed: 1}\n"
	bumper, lidar := testkit.Must(read(hall)), testkit.Must(read(hall+"lidar: {beams: 8}\ndiscount: 0.9"))
	if lidar.EpisodeSteps() < 1000 || bumper.EpisodeSteps() < 2*lidar.EpisodeSteps() {
		t.Errorf("%d steps with a lidar, and %d with a bumper", lidar.EpisodeSteps(), bumper.EpisodeSteps())
	}
	if math.Pow(bumper.Discount(), 200) < 0.5 || lidar.Discount() != 0.9 {
		t.Errorf("the discounts are %v by default and %v as given", bumper.Discount(), lidar.Discount())
	}
}

func mirrored(lines ...[]room.Point) [][]room.Point {
	images := make([][]room.Point, len(lines))
	for i, line := range lines {
		for _, p := range line {
			images[i] = append(images[i], room.Point{X: -p.X, Y: p.Y})
		}
	}
	return images
}

func TestPlannedRewardsFollowTheirScale(t *testing.T) {
	planned := func(r room.Rewards, k float64) room.Rewards {
		spec := builtin("room1").Spec()
		spec.Rewards = room.Rewards{Step: k * r.Step, Bump: k * r.Bump, Goal: k * r.Goal, Stairs: k * r.Stairs}
		r = testkit.Must(room.New(spec)).Undiscounted().Spec().Rewards
		return room.Rewards{Step: r.Step / k, Bump: r.Bump / k, Goal: r.Goal / k, Stairs: r.Stairs / k}
	}
	for _, r := range []room.Rewards{{Goal: 1}, {Step: -1}, {Stairs: -1}, room.DefaultSpec().Rewards} {
		want := planned(r, 1)
		if small, large := planned(r, 0x1p-40), planned(r, 0x1p40); small != want || large != want || want.Step >= 0 {
			t.Errorf("%+v is planned as %+v, %+v and %+v", r, small, want, large)
		}
	}
}
