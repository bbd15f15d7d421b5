package learn_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/build"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/classic"
	"github.com/reckon/reckon/world/maze"
)

var update = flag.Bool("update", false, "record the golden episodes anew")

// A seed decides all that a learner predicts and does. testdata/golden.txt has a
// digest of each case, which a change that is meant to keep behaviour keeps.
func TestGoldenEpisodes(t *testing.T) {
	const recordedOn, path = "amd64+fma+avx2+avx512", "testdata/golden.txt"
	testkit.Statistical(t)
	if here := testkit.Must(build.Here()); here.CPU != recordedOn || runtime.GOOS != "linux" {
		t.Skipf("they were recorded with the kernels for %s, and others round differently", recordedOn)
	}
	var lines []string
	record := func(name string, result any) {
		digest := sha256.Sum256(fmt.Append(nil, result))
		lines = append(lines, fmt.Sprintf("%x %s\n", digest[:6], name))
	}
	goldenMaze(t, record)
	goldenTiger(t, record)
	if *update {
		testkit.Must(0, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
	}
	want := string(testkit.Must(os.ReadFile(path)))
	for _, line := range lines {
		if !strings.Contains(want, line) {
			t.Errorf("it has changed: %s", line)
		}
	}
}

var goldenConducts = []learn.Conduct{{}, {KeepLearning: true}, {Explore: "counter"}, {Explore: "recency", KeepLearning: true}}

func goldenMaze(t *testing.T, record func(string, any)) {
	m := testkit.Must(testkit.Must(maze.New(maze.Random(8, 1, reckon.NewRand(1)))).WithNoise(maze.Noise{Odometry: 8, Walls: 0.03}))
	train := roam(m, nil, 250, reckon.NewRand(3))
	test := roam(m, nil, 80, reckon.NewRand(4))
	for i, c := range []learn.Config{
		{}, {Learner: "nsm"}, {Learner: "usm"}, {Learner: "utree", NoGeometry: true},
		{Learner: "nsmp", NoGeometry: true, Tolerance: odometer}, {Learner: "map", Goal: []string{"left=0", "right=0"}},
	} {
		model := fit(t, train, c)
		name := fmt.Sprintf("maze %d %s", i, model.Summary().Learner)
		record(name+" predicts", predictions(model, test))
		for _, conduct := range goldenConducts {
			agent := testkit.Must(model.NewAgent(conduct))
			lived := roam(m, agent, 120, reckon.NewRand(5))
			record(fmt.Sprint(name, " acts ", conduct.KeepLearning, conduct.Explore), lived.Actions)
		}
	}
	large := testkit.Must(maze.New(maze.Random(24, 1, reckon.NewRand(6))))
	agent := testkit.Must(learn.NewAgent(nil, learn.Config{}, learn.Conduct{}))
	record("maze from nothing", roam(large, agent, 700, reckon.NewRand(7)).Actions)
}

func goldenTiger(t *testing.T, record func(string, any)) {
	train := play(t, classic.Tiger(), nil, 400, reckon.NewRand(1))
	for _, learner := range []string{"tree", "nsm", "usm", "utree"} {
		model := fit(t, train, learn.Config{Learner: learner})
		record("tiger "+learner+" predicts", predictions(model, train))
		for _, conduct := range goldenConducts {
			lived := play(t, classic.Tiger(), testkit.Must(model.NewAgent(conduct)), 100, reckon.NewRand(2))
			record(fmt.Sprint("tiger ", learner, " acts ", conduct.KeepLearning, conduct.Explore), lived.Actions)
		}
	}
}
