package scanlog

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/reckon/reckon/internal/mcap"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot/localise"
)

func ExampleRead() {
	for reading, err := range Read(context.Background(), "../../examples/bags/kitchen.mcap", Options{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d beams, heading %.3f\n", len(reading.Scan.Ranges), reading.Odometry.Theta)
		break
	}
	// Output: 90 beams, heading 2.025
}

func readAll(t *testing.T, path string, options Options) (all []Reading, notes string, err error) {
	options.Note = func(text string) { notes += text + "\n" }
	for r, err := range Read(t.Context(), path, options) {
		if err != nil {
			return all, notes, err
		}
		all = append(all, *r)
		all[len(all)-1].Scan.Ranges = slices.Clone(r.Scan.Ranges)
	}
	return all, notes, nil
}

func save(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(0, os.WriteFile(path, content, 0o600))
	return path
}

func TestBagsGiveTheOdometryAtEachScanAndTheMount(t *testing.T) {
	for _, name := range []string{"../../examples/bags/kitchen.mcap", "testdata/tf-lz4.mcap"} {
		all, notes, err := readAll(t, name, Options{})
		if err != nil || len(all) != 6 || notes != "" {
			t.Fatalf("%s: %d readings, %v, %s", name, len(all), err, notes)
		}
		for i, r := range all {
			seconds := 0.1 + 0.5*float64(i)
			turn := seconds / 4
			want := localise.Pose{X: 5, Y: -3, Theta: 2}.Compose(localise.Pose{X: 1 + 2*math.Sin(turn), Y: 3 - 2*math.Cos(turn), Theta: turn})
			testkit.Near(t, "the time", float64(r.Time.UnixMilli()-1700000000e3)/1000, seconds, 1e-9)
			testkit.Near(t, "the odometry's error", r.Odometry.Distance(want), 0, 0.001) // a chord for an arc
			testkit.Near(t, "the heading", r.Odometry.Theta, want.Theta, 1e-9)
			if got := fmt.Sprintf("%.6f %t", r.Scan.Mount.Pose, r.Scan.Mount.UpsideDown); got != "{0.200000 0.100000 1.000000} true" {
				t.Errorf("%s: the mount is %s", name, got)
			}
		}
	}
}

func TestChoosingTopics(t *testing.T) {
	scans := func(name string) mcap.Topic {
		return mcap.Topic{Channel: mcap.Channel{Topic: name, Schema: mcap.Schema{Type: ros.LaserScanType}}}
	}
	two := []mcap.Topic{scans("/front"), scans("/rear")}
	if got, err := choose(two, ros.LaserScanType, "rear", "--scan"); got != "/rear" {
		t.Error(got, err)
	}
	if _, err := choose(two, ros.LaserScanType, "", "--scan"); !strings.Contains(fmt.Sprint(err), "/front, /rear; choose one with --scan") {
		t.Error(err)
	}
	for want, options := range map[string]Options{
		"on /laser, but has some on /scan": {Scan: "/laser"},
		"it has no odometry":               {Odometry: "/tf"},
	} {
		if _, _, err := readAll(t, "../../examples/bags/kitchen.mcap", options); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: %v", options, err)
		}
	}
}

const carmenLog = `# a comment
PARAM robot_frontlaser_offset 0.0 nohost 0
FLASER 3 1.5 2 81.9 1 2 0.5 0.9 2 0.5 976052857.3 nohost 0.25
ODOM 1 2 0.5 0 0 0 976052857.4 nohost 0.3
FLASER 3 1.4 2 81.9 1.1 2 0.5 1 2 0.5 976052857.5 nohost 0.5
`

func TestCarmenLogsHoweverTheyAreSaved(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	testkit.Must(io.WriteString(z, carmenLog))
	testkit.Must(0, z.Close())
	const robotLaser = "ROBOTLASER1 0 -1.5707963 3.14 1.5707963 40 0.01 0 3 %g 2 81.9 1 7 %g 2 0.5 1 2 0.5 0 0 0 0 0 9.5 host %g\n"
	for name, text := range map[string]string{
		"plain":      carmenLog,
		"gzip":       zipped.String(),
		"windows":    "\ufeff" + strings.NewReplacer("\n", "\r\n\r\n", " ", "\t").Replace(strings.ToLower(carmenLog)),
		"utf-16":     testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(carmenLog)),
		"cut":        carmenLog + "FLASER 3 1.4 2 81.9 1.1 2",
		"robotlaser": fmt.Sprintf(robotLaser, 1.5, 1.0, 0.25) + carmenLog + fmt.Sprintf(robotLaser, 1.4, 1.1, 0.5),
	} {
		all, notes, err := readAll(t, save(t, "run.log", []byte(text)), Options{})
		if err != nil || len(all) != 2 || (notes != "") != (name == "cut") {
			t.Fatalf("%s: %d readings, %v, %s", name, len(all), err, notes)
		}
		r := all[1]
		got := fmt.Sprintf("%d %v %v %.3f %t", r.Time.UnixMilli(), r.Odometry, r.Scan.Ranges, r.Scan.Beam(2).Theta, r.Scan.Returned(2))
		if got != "500 {1.1 2 0.5} [1.4 2 81.9] 1.571 false" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestCarmenErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(carmenLog, "1.5", "1,5", 1):             `run.log: line 3: FLASER: word 3 is "1,5"`,
		strings.Replace(carmenLog, "3 1.5", "1e9 1.5", 1):       "line 3: FLASER: it promises 1e+09 readings",
		strings.Replace(carmenLog, "3 1.5", "2 1.5", 1):         "line 3: FLASER: it has 14 words",
		strings.Replace(carmenLog, "81.9 1 2", "81.9 nan 2", 1): "line 3: FLASER: its pose and time must be finite",
		strings.Repeat("x", MaxLine+1):                          "line 1 is over 1 MB",
		"action,left\n":                                         "neither a bag nor a CARMEN log",
	} {
		if _, _, err := readAll(t, save(t, "run.log", []byte(text)), Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(carmenLog))
	f.Add(testkit.Must(os.ReadFile("../../examples/bags/kitchen.mcap")))
	f.Add(testkit.Must(os.ReadFile("testdata/tf-lz4.mcap")))
	f.Fuzz(func(t *testing.T, content []byte) {
		all, _, _ := readAll(t, save(t, "run", content), Options{})
		for _, r := range all {
			if sum := r.Odometry.X + r.Odometry.Y + r.Odometry.Theta; math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Fatal(r.Odometry)
			}
		}
	})
}
