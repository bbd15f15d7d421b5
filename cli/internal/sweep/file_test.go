package sweep_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/internal/testkit"
)

var files = map[string]string{
	"hall.yaml":   "walls: [[0, 0], [8, 0], [8, 3], [0, 3]]\ngoals: [[[8, 0], [8, 3]]]",
	"tiger.pg":    "0 0 0 0\n",
	"tiger.alpha": "0\n-20 -20\n",
	"unused.yaml": "",

	"flat/room.yaml":       "map: maps/floor.yaml\ngoals: [{centre: [2, 2], radius: 0.5}]",
	"flat/maps/floor.yaml": "{image: floor.pgm, resolution: 2, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}",
	"flat/maps/floor.pgm":  "P2 2 2 255 255 255 255 255\n",
}

func read(text string) (*sweep.Plan, error) {
	return sweep.Read(context.Background(), "s.yaml", strings.NewReader(text), func(path string) (io.ReadCloser, error) {
		path = filepath.ToSlash(path)
		if _, ok := files[path]; !ok {
			return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
		}
		return io.NopCloser(strings.NewReader(files[path])), nil
	})
}

func TestLabels(t *testing.T) {
	for planners, want := range map[string]string{
		"POMCP":                                "pomcp",
		"{iterations: 5}":                      "auto iterations=5",
		"{name: [pomcp, qmdp], paper: On}":     "pomcp paper; qmdp paper",
		"{name: qmdp, override: [no, yes]}":    "qmdp override=false; qmdp override",
		"{name: pomcp, Random Rollouts: true}": "pomcp random-rollouts",
		"{label: deep, name: pomcp, depth: 50, budget: [1, 2ms]}": "deep budget=1; deep budget=2ms",
	} {
		var labels []string
		for _, p := range testkit.Must(read("worlds: room1\nplanners: " + planners)).Planners {
			labels = append(labels, p.Label)
		}
		if got := strings.Join(labels, "; "); got != want {
			t.Errorf("%s gives %q, want %q", planners, got, want)
		}
	}
}

func TestAPlanHoldsJustTheFilesThatItOpens(t *testing.T) {
	p := testkit.Must(read("{worlds: [flat/room.yaml, tiger], planners: {policy: tiger.pg}}"))
	if got := slices.Sorted(maps.Keys(p.Files)); !slices.Equal(got, []string{"flat/maps/floor.pgm", "flat/maps/floor.yaml", "flat/room.yaml", "tiger.alpha", "tiger.pg"}) {
		t.Errorf("it has %v", got)
	}
	for name, sum := range p.Files {
		if string(p.Contents[sum]) != files[name] {
			t.Errorf("%s has %q", name, p.Contents[sum])
		}
	}
}

func upTo(n int) string {
	var list []string
	for i := range n {
		list = append(list, fmt.Sprint(i+1))
	}
	return "[" + strings.Join(list, ",") + "]"
}

var mistakes = map[string]string{
	"":                                    "the file is empty",
	"worlds: room1":                       "planners: a sweep needs some",
	"planners: auto\nworlds: []":          "s.yaml:2: worlds: a sweep needs some",
	"world: room1":                        `did you mean "worlds"`,
	"iterations: 5":                       "a setting goes with its planner",
	"worlds: [room1, room1]":              "worlds[2]: room1 is listed twice",
	"worlds: [[room1]]":                   "expected one word",
	"worlds: \"a\\nb\"":                   "expected one line",
	"episodes: 0":                         "a whole number from 1",
	"seed: [1, 2]":                        "one whole number",
	"planners: [auto, {name: Auto}]":      `"auto" is listed twice`,
	"planners: {iteration: 5}":            `did you mean "iterations"`,
	"planners: {paper: maybe}":            "true or false",
	"planners: {depth: []}":               "the list is empty",
	"planners:\n- depth:\n  - 1\n  - -1":  `s.yaml:4: planners[1].depth[2]: "-1": it must be a whole number`,
	"worlds: rom1\nplanners: auto":        `s.yaml:1: worlds: no such file, and unknown world "rom1"`,
	"worlds: unused.yaml\nplanners: auto": "unused.yaml: the file is empty",

	"worlds: [room1, tiger]\nplanners: baseline":          `s.yaml:2: planners: in tiger: unknown planner`,
	"worlds: tiger\nplanners: {name: random, depth: 2}":   "depth is not a setting of the planner random",
	"worlds: tiger\nplanners: {iterations: 1, budget: 1}": "--iterations or --budget, not both",
	"worlds: tiger\nplanners: {policy: none.policy}":      "none.policy",

	"worlds: [tiger, tag]\nplanners: auto\nepisodes: 600000000":               "past the limit of 1000000000",
	"planners: {depth: &a " + upTo(2000) + ", iterations: *a, scenarios: *a}": "limit of 10000 planners",
	"{worlds: " + upTo(200) + ", planners: {iterations: " + upTo(51) + "}}":   "past the limit of 10000",
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("worlds: [hall.yaml, tiger]\nplanners: [random, {name: pomcp, iterations: [1, 2], label: x}]\nepisodes: 2\nseed: 3")
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := read(text)
		if err != nil && !strings.HasPrefix(err.Error(), "s.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		}
		if err == nil && (p.Cells() < 1 || p.Cells() > sweep.MaxCells || p.Episodes < 1 || p.Steps < 0) {
			t.Errorf("it accepts %+v", p.Sweep)
		}
	})
}
