package roomfile_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

const everySetting = `walls: [[0, 0], [6, 0], [6, 4.5], [0, 4]]
obstacles:
  - [[2, 1.8], [3, 1.8], [3, 2.4]]
goals:
  - [[6, 1], [6, 3]]
  - {centre: [1, 3], radius: 0.4}
stairs:
  - [[2, 0], [3, 0]]
  - {region: [[0, 0], [1, 0], [1, 1]]}
robot: {radius: 0.2, max_speed: 2, max_turn_rate: 1.5}
sensor: lidar
lidar: {beams: 3, field_of_view: 1, noise: 0.05, max_range: 8, mount: [0.1, 0, 3]}
dt: 0.25
rewards: {step: -1e-05, bump: -2, goal: 5, stairs: -6}
discount: 0.9
noise: {speed: 0.1, turn_rate: 0.2, relative: 0.3}
start:
  region: [[4, 1], [5, 1], [5, 2]]
  heading: [0, 1]
grid: {x: [-1, 7], y: [-2, 8]}
real:
  sensors: [lidar, cliff]
  delay: 0.1
  inertia: 0.2
  wheel_bias: [0.04, -0.01]
  jitter: 0.3
  dropouts: 0.05
  unmapped:
  - {centre: [4, 3], radius: 0.2}
`

func TestWriteGivesBackWhatWasRead(t *testing.T) {
	for _, text := range []string{everySetting, "walls: [[0, 0], [6, 0], [6, 4]]\ngoals:\n  - [[6, 1], [6, 3]]\n"} {
		var again strings.Builder
		if err := roomfile.Write(&again, testkit.Must(roomfile.Read("room", strings.NewReader(text))).Spec(), ""); err != nil || again.String() != text {
			t.Errorf("%v, and it wrote\n%s", err, &again)
		}
	}
}

// A setting that is added to a Spec must be added to everySetting, and so to Write.
func TestEverySettingIsCovered(t *testing.T) {
	var compare func(path string, got, usual reflect.Value)
	compare = func(path string, got, usual reflect.Value) {
		if got.Kind() == reflect.Struct {
			for i := range got.NumField() {
				compare(path+"."+got.Type().Field(i).Name, got.Field(i), usual.Field(i))
			}
		} else if path != "Spec.Map" && reflect.DeepEqual(got.Interface(), usual.Interface()) {
			t.Errorf("%s has its default", path)
		}
	}
	compare("Spec", reflect.ValueOf(testkit.Must(roomfile.Read("room", strings.NewReader(everySetting))).Spec()), reflect.ValueOf(room.DefaultSpec()))
}

func TestWriteNamesAMap(t *testing.T) {
	spec := room.DefaultSpec()
	spec.Map, spec.GoalZones = &room.Map{}, []room.Zone{{Radius: 1}}
	var text strings.Builder
	if err := roomfile.Write(&text, spec, "a: b.yaml"); err != nil || text.String() != "map: \"a: b.yaml\"\ngoals:\n  - {centre: [0, 0], radius: 1}\n" {
		t.Errorf("%v, and it wrote\n%s", err, &text)
	}
	if roomfile.Write(&text, spec, "") == nil {
		t.Error("it wrote a map without a path")
	}
}
