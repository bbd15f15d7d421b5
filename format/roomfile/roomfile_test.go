package roomfile_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/world/room"
)

const (
	walls = "walls: [[0, 0], [10, 0], [10, 6], [0, 6]]\n"
	clean = walls + "goals: [[[10, 1], [10, 3]]]\n"
)

func read(text string) (*room.Room, error) { return roomfile.Read("r.yaml", strings.NewReader(text)) }

const everyKey = walls + `goals: [{centre: [8, 5], radius: 0.5}, [[10, 1], [10, 3]]]
obstacles: [[[2, 2], [3, 2], [3, 3]]]
stairs: [[[0, 1], [0, 0], [1, 0]], {region: [[4, 4], [5, 4], [5, 5]]}]
robot: {radius: 0.2, max_speed: 1, max_turn_rate: 2}
sensor: lidar
lidar: {beams: 5, field_of_view: 3, noise: 0.02, max_range: 8}
dt: 0.25
rewards: {step: -1, bump: -2, goal: 30, stairs: -40}
discount: 0.9
noise: {speed: 0.1, turn_rate: 0.3, relative: 0.05}
start: {region: [[5, 1], [7, 1], [7, 4]], heading: 1.5}
grid: {x: [-1, 11], y: [-2, 7]}
`

func TestEveryKey(t *testing.T) {
	points := func(xy ...float64) (list []room.Point) {
		for i := 0; i < len(xy); i += 2 {
			list = append(list, room.Point{X: xy[i], Y: xy[i+1]})
		}
		return list
	}
	want := room.Spec{
		Walls: points(0, 0, 10, 0, 10, 6, 0, 6), Obstacles: [][]room.Point{points(2, 2, 3, 2, 3, 3)},
		Goals: [][]room.Point{points(10, 1, 10, 3)}, Stairs: [][]room.Point{points(0, 1, 0, 0, 1, 0)},
		Robot: room.Robot{Radius: 0.2, MaxSpeed: 1, MaxTurnRate: 2}, Sensor: room.LidarSensor, DT: 0.25,
		Rewards: room.Rewards{Step: -1, Bump: -2, Goal: 30, Stairs: -40}, Discount: 0.9, Noise: room.Action{V: 0.1, Omega: 0.3},
		Start: room.Start{Region: points(5, 1, 7, 1, 7, 4), Heading: [2]float64{1.5, 1.5}},
		Lidar: room.Beams{Count: 5, Field: 3, Noise: 0.02, MaxRange: 8}, Slip: 0.05,
		GoalZones: []room.Zone{{Centre: room.Point{X: 8, Y: 5}, Radius: 0.5}}, StairZones: []room.Zone{{Polygon: points(4, 4, 5, 4, 5, 5)}},
		Grid: room.Box{Min: room.Point{X: -1, Y: -2}, Max: room.Point{X: 11, Y: 7}},
	}
	if got := testkit.Must(read(everyKey)).Spec(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

// trace drives the robot about, to tell whether two rooms are the same.
func trace(rm *room.Room) (text string) {
	r := new(reckon.NewRand(1))
	for range 200 {
		s, _ := rm.Place(1+8*r.Float64(), 1+4*r.Float64(), 7*r.Float64())
		s, reward, _ := rm.Move(s, room.Action{V: 10, Omega: 1}, r)
		text += fmt.Sprintf("%.6f %.6f %v %v\n", s.X, s.Y, s.Contact, reward)
	}
	return text
}

func TestFilesAsPeopleTypeThem(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+clean)))
	want := trace(testkit.Must(read(clean)))
	for name, text := range map[string]string{
		"CRLF and a BOM":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"letter case":      strings.ToUpper(clean) + "Sensor: Bumper\nRobot: {Max-Speed: 10, max turn rate: 1}",
		"title and blanks": "# My room\n\n---\n" + clean + "\n\nstairs:\nobstacles: []\n---\n",
		"block lists":      "walls:\n  - [0, 0]\n  - [10, 0]\n  -\n  - [10, 6]\n  - [0, 6]\ngoals:\n  - - [10, 1]\n    - [10, 3]",
		"clockwise":        "walls: [[0, 6], [10, 6], [10, 0], [0, 0]]\ngoals: [[[10, 3], [10, 1]]]",
		"closed, repeated": "walls: [[0, 0], [10, 0], [10, 0], [10, 6], [0, 6], [0, 0]]\ngoals: [[[10, 1], [10, 3]]]",
		"a split wall":     "walls: [[0, 0], [10, 0], [10, 2], [10, 6], [0, 6]]\ngoals: [[[10, 1], [10, 3]]]",
		"one bare goal":    walls + "goals: [[10, 1], [10, 3]]",
		"a goal 5 mm off":  walls + "goals: [[[9.995, 1], [10.005, 3]]]",
		"number forms":     "walls: [[0., -0], [010, 0], [1e1, +6], ['0', 6.0]]\ngoals: [[[10, 1], [10, 3]]]",
		"JSON":             `{"walls": [[0,0],[10,0],[10,6],[0,6]], "goals": [[[10,1],[10,3]]]}`,
		"an alias":         "walls: [[0, 0], [&x 10, 0], [*x, 6], [0, 6]]\ngoals: [[[*x, 1], [*x, 3]]]",
	} {
		if rm, err := read(text); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if trace(rm) != want {
			t.Errorf("%s: it is another room", name)
		}
	}
}

func circle(corners int) string {
	var points []string
	for i := range corners {
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		points = append(points, fmt.Sprintf("[%.9f, %.9f]", 20*x, 20*y))
	}
	return fmt.Sprintf("walls: [%s]\ngoals: [[%s, %s]]\n", strings.Join(points, ", "), points[0], points[1])
}

func TestUnusualButSoundRooms(t *testing.T) {
	for name, text := range map[string]string{
		"an obstacle against a wall": clean + "obstacles: [[[0, 2], [3, 2], [3, 6], [0, 6]]]",
		"obstacles that overlap":     clean + "obstacles: [[[2, 2], [4, 2], [4, 4]], [[3, 1], [5, 1], [3, 3]]]",
		"a goal on an obstacle":      walls + "obstacles: [[[2, 2], [4, 2], [4, 4]]]\ngoals: [[[2, 2], [4, 2]]]",
		"a slanted goal, to the cm":  "walls: [[0, 0], [9, 0], [0, 7]]\ngoals: [[[3, 4.67], [6, 2.33]]]",
		"a corridor 1 cm too wide":   "walls: [[0, 0], [30, 0], [30, 1.01], [0, 1.01]]\ngoals: [[[30, 0], [30, 1.01]]]",
		"the most corners":           circle(geom.MaxPoints - 2),
	} {
		if _, err := read(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range [][2]string{
		{"", "r.yaml: the file is empty"},
		{"just words", "line 1: not a room file"},
		{walls + "goals: [[[10, 1], [10, 3]]", "not valid YAML"},
		{clean + "---\n" + clean, "line 4: a second room"},
		{walls, "goals: missing"},
		{"goals: [[[10, 1], [10, 3]]]", "walls: missing"},
		{clean + "stair: []", `r.yaml:3: unknown key "stair"; did you mean "stairs"?`},
		{clean + "robot:\n  speed: 3", `r.yaml:4: robot: unknown key "speed"; did you mean "max_speed"?`},
		{clean + "radius: 1", "it belongs under robot"},
		{clean + "robot: {radius: 0,5}", "write decimals with a point"},
		{clean + "robot: {radius:0.5}", "put a space after each colon"},
		{clean + "Walls: []", "r.yaml:3: walls: it was already given on line 1"},
		{clean + "dt: 0.5 s", `r.yaml:3: dt: expected a number such as -1.5, without a unit, but found "0.5 s"`},
		{clean + "dt: 0", "r.yaml:3: dt: is 0, but must be from 0.001"},
		{clean + "dt: NaN", "dt: is NaN"},
		{clean + "robot: 3", "robot: expected keys"},
		{clean + "robot: {radius: -1}", "r.yaml:3: robot.radius: is -1"},
		{clean + "sensor: sonar", `r.yaml:3: sensor: is "sonar", but must be bumper or lidar`},
		{clean + "start: {heading: 90}", "start.heading: is 90"},
		{clean + "grid: {x: [0, 5], y: [0, 6]}", "r.yaml:3: grid: it must span the walls"},
		{"walls: [[0, 0], [1,5, 0], [1, 1]]", "walls: expected a point [x, y] in square brackets, with a point for decimals, but found a list of 3"},
		{"walls: [(0, 0), (1, 0), (1, 1)]", "in square brackets"},
		{"walls: [[0, 0], [1e300, 0], [1, 1]]", "is not within 1e+08 m"},
		{"walls: [[0, 0], [1, 1], [0, 0]]", "at least 3 different points"},
		{"walls: [[0, 0], [10, 6], [10, 0], [0, 6]]", "r.yaml:1: walls: the sides [0, 0]–[10, 6] and [10, 0]–[0, 6] cross"},
		{"walls: [[0, 0], [5, 0], [9, 0]]", "cross or overlap"},
		{"walls: [[0, 0], [9, 0], [9, 9], [5, 0], [0, 9]]", "cross or overlap"},
		{walls + "goals:\n- [[10, 1], [10, 3]]\n- [[5, 1], [5, 3]]", "r.yaml:4: goals[2]: [5, 1]–[5, 3] is not on a wall"},
		{walls + "goals: [[[10, 1], [10, 7]]]", "is not on a wall"},
		{walls + "goals: [[[9, 0], [10, 1]]]", "is not on a wall"},
		{walls + "goals: [[[10, 1], [10, 1]]]", "needs 2 different points"},
		{"walls: [[0, 0], [9, 0], [9, 6], [6, 6], [6, 3], [3, 3], [3, 6], [0, 6]]\ngoals: [[[0, 6], [9, 6]]]", "is not on a wall"},
		{clean + "stairs: [[[10, 2], [10, 5]]]", "r.yaml:3: stairs[1]: [10, 2]–[10, 5] overlaps a goal"},
		{clean + "obstacles: [[[8, 4], [12, 4], [8, 5]]]", "obstacles[1]: its side"},
		{clean + "obstacles: [[[18, 4], [22, 4], [18, 5]]]", "lies outside the walls"},
		{clean + "obstacles: [[[9, 0.5], [10, 0.5], [10, 3.5], [9, 3.5]]]", "r.yaml:2: goals: a robot of radius 0.5 m cannot touch any goal"},
		{clean + "robot: {radius: 3.1}", "no space for a robot of radius 3.1 m"},
		{clean + "robot: {radius: 3}", "no space for a robot"},
		{clean + "obstacles: [[[0, 0], [10, 0], [10, 6], [0, 6]]]", "no space for a robot"},
		{clean + "start: {region: [[20, 0], [21, 0], [21, 1]]}", "r.yaml:3: start.region: there is no space"},
		{circle(geom.MaxPoints + 1), "limit of 10000 points"},
		{clean + "obstacles: [&a [" + strings.Repeat("[1, 1],", 1000) + "]" + strings.Repeat(", *a", 100) + "]", "limit of 10000 points"},
		{"walls: [&p [" + strings.Repeat("0", 900_000) + ", 1]" + strings.Repeat(", *p", 9000) + "]", "with its aliases written out"},
		{"walls: &a [*a]", "with its aliases written out"},
		{"walls: " + strings.Repeat("[", 500_000), "not valid YAML"},
		{strings.Repeat("#", yamlfile.MaxBytes+1), "at most 2 MB"},
	} {
		if _, err := read(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.100q:\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

// Whatever is accepted must be a room in which the robot can move.
func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add(everyKey)
	f.Fuzz(func(t *testing.T, text string) {
		rm, err := read(text)
		if err != nil {
			return
		}
		r := new(reckon.NewRand(1))
		s := rm.Initial(r)
		for range 20 {
			s, _, _ = rm.Move(s, rm.Actions()[r.IntN(len(rm.Actions()))], r)
			if _, fits := rm.Place(s.X, s.Y, s.Theta); !fits || math.IsNaN(float64(room.Lidar{Room: rm}.Sense(s, new(reckon.Rand)))+rm.UpperBound(s)) {
				t.Fatalf("the robot is at %+v", s)
			}
		}
	})
}
