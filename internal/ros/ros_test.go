package ros

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/testkit"
)

func add(tree *Tree, parent, child string, seconds int32, pose Pose2D) {
	m := TFMessage{[]TransformStamped{{Header{Time{Sec: seconds}, parent}, child, FromPlanar(pose)}}}
	testkit.Must(0, tree.Add(&m, seconds < 0))
}

func TestTreeInterpolatesAcrossBranches(t *testing.T) {
	var tree Tree
	add(&tree, "map", "/odom", 1, Pose2D{X: 9})
	add(&tree, "odom", "base", 3, Pose2D{X: 2, Theta: -3})
	add(&tree, "odom", "base", 1, Pose2D{Theta: 3})
	add(&tree, "base", "laser", -1, Pose2D{X: 0.5})
	add(&tree, "base", "camera", 1, Pose2D{Y: 1, Theta: math.Pi / 2})
	for _, c := range []struct {
		reference, frame string
		seconds          int64
		want             Pose2D
		gap              time.Duration
	}{
		{"odom", "laser", 2, Pose2D{X: 0.5, Theta: math.Pi}, 0}, // by the short way round
		{"camera", "/laser", 99, Pose2D{X: -1, Y: -0.5, Theta: -math.Pi / 2}, 0},
		{"map", "base", 5, Pose2D{X: 11, Theta: -3}, 2 * time.Second},
	} {
		got, gap, err := tree.Lookup(c.reference, c.frame, c.seconds*1e9)
		off := got.Inverse().Compose(FromPlanar(c.want)).Planar()
		if err != nil || gap != c.gap || math.Hypot(off.X, off.Y)+math.Abs(off.Theta) > 1e-9 {
			t.Errorf("%v: got %v, %v, %v", c, got.Planar(), gap, err)
		}
	}
	if odom, base, _ := tree.OdometryFrames("laser"); odom != "odom" || base != "base" {
		t.Error(odom, base)
	}
	add(&tree, "laser", "map", 1, Pose2D{}) // a loop must not hang
	if _, _, err := tree.Lookup("base", "moon", 0); !errors.Is(err, ErrNoTransform) {
		t.Error(err)
	}
	if err := tree.Add(&TFMessage{[]TransformStamped{{Header: Header{FrameID: "a"}, ChildFrameID: "b"}}}, false); err == nil {
		t.Error("a zero quaternion was taken")
	}
}

func TestTrackIsBoundedAndSurvivesPausesAndRestarts(t *testing.T) {
	var track Track
	put := func(seconds float64) {
		testkit.Must(0, track.Add(int64(seconds*1e9), FromPlanar(Pose2D{X: seconds})))
	}
	at := func(seconds float64) float64 {
		got, _, _ := track.At(int64(seconds * 1e9))
		return got.Translation.X
	}
	for i := range 1000 {
		put(float64(i))
	}
	put(5000)
	if len(track.samples) > 40 || at(990.5) != 990.5 {
		t.Error(len(track.samples), at(990.5))
	}
	put(1)
	if at(2) != 1 {
		t.Error(at(2))
	}
}

func TestMount(t *testing.T) {
	for rotation, want := range map[Quaternion]string{
		{X: 1}:           "{0 0 0} true <nil>",
		{Y: 1}:           "{0 0 3.141592653589793} true <nil>",
		{Y: 0.6, W: 0.8}: "tilted by 74°",
	} {
		lidar := Transform{Rotation: rotation}
		upsideDown, err := lidar.UpsideDown()
		if got := fmt.Sprint(lidar.Planar(), upsideDown, err); !strings.Contains(got, want) {
			t.Errorf("%v: %s", rotation, got)
		}
	}
}

func TestScansFromRosbridge(t *testing.T) {
	for _, stamp := range []string{`{"sec":3,"nanosec":4}`, `{"secs":3,"nsecs":4}`} {
		var m LaserScan
		testkit.Must(0, json.Unmarshal([]byte(`{"header":{"stamp":`+stamp+`},"range_max":8,"ranges":[1.5,null]}`), &m))
		if m.Header.Stamp.Nanoseconds() != 3e9+4 || !slices.Equal(m.AppendRanges(nil), []float64{1.5, 0}) {
			t.Error(m)
		}
	}
}

const hazards = `std_msgs/Header header # when
uint8 BUMP = 1
int8 level -3
Hazard[<=4] hazards
string<=10 note "a=b"
float64[2] pair
================================================================================
MSG: std_msgs/Header
builtin_interfaces/Time stamp
string frame_id
================================================================================
MSG: demo/Hazard
bool front
int16 kind
`

// hazardsMessage is laid out by hand, with its padding.
var hazardsMessage = slices.Concat(
	[]byte{0, 1, 0, 0},
	[]byte{1, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 'f', 0}, // the header
	[]byte{0xfd, 0},
	[]byte{1, 0, 0, 0, 1, 0, 0xfe, 0xff},
	[]byte{3, 0, 0, 0, 'h', 'i', 0, 0},
	testkit.Must(binary.Append(nil, binary.LittleEndian, []float64{0.5, math.Inf(1)})),
)

func TestDefinitionTurnsAMessageIntoCells(t *testing.T) {
	d := testkit.Must(ParseDefinition("demo/msg/Hazards", hazards))
	got := fmt.Sprint(d.Columns(), testkit.Must(d.Cells(hazardsMessage)))
	if got != "[level hazards note pair] [-3 (true -2) hi [0.5,+Inf]]" {
		t.Error(got)
	}
	for n := range hazardsMessage {
		if _, err := d.Cells(hazardsMessage[:n]); err == nil {
			t.Errorf("%d bytes gave no error", n)
		}
	}
	for _, text := range []string{"Loop next", "Missing x", "what?", "int8[0] none"} {
		if _, err := ParseDefinition("demo/msg/Loop", text); err == nil {
			t.Errorf("%q gave no error", text)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(hazards, hazardsMessage)
	f.Fuzz(func(t *testing.T, text string, message []byte) {
		for _, to := range []any{&LaserScan{}, &Odometry{}, &TFMessage{}} {
			_ = Unmarshal(message, to)
		}
		if d, err := ParseDefinition("demo/msg/Hazards", text); err == nil {
			if cells, err := d.Cells(message); err == nil && len(cells) != len(d.Columns()) {
				t.Fatal(cells, d.Columns())
			}
		}
	})
}
