package sweep_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

const small = "{worlds: [hall.yaml, tiger], planners: [{name: random, particles: 50}, {name: pomcp, iterations: 8, particles: 50}], episodes: 30, steps: 12, seed: 5}"

func open(t *testing.T, p *sweep.Plan, dir string) *sweep.Folder {
	f := testkit.Must(sweep.Open(dir, p.Sweep, sweep.Whole))
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func episodesOf(f *sweep.Folder) string {
	testkit.Must(f.Summarise())
	return string(testkit.Must(os.ReadFile(f.Dir + "/episodes.csv")))
}

func played(t *testing.T, p *sweep.Plan) *sweep.Folder {
	f := open(t, p, t.TempDir())
	if err := sweep.Local(t.Context(), p, f, 3); err != nil {
		t.Fatal(err)
	}
	return f
}

// results returns all that a thread hands in for some jobs.
func results(t *testing.T, p *sweep.Plan, jobs ...sweep.Job) (list []sweep.Result) {
	if err := sweep.Run(t.Context(), p, 1, new(sweep.Counts), func(ctx context.Context, thread *sweep.Thread) (err error) {
		for _, j := range jobs {
			err = errors.Join(err, thread.Play(ctx, j, func(r sweep.Result) error {
				list = append(list, r)
				return nil
			}))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return list
}

func TestACellIsARunWithTheSameSeed(t *testing.T) {
	summary := testkit.Must(played(t, testkit.Must(read(small))).Summarise())
	player := testkit.Must(testkit.Must(worlds.Named("tiger")).Prepare(t.Context(), problem.Options{Planner: "pomcp", Settings: map[string]string{"particles": "50", "iterations": "8"}}))
	if want := testkit.Must(player.Run(t.Context(), eval.Config{Episodes: 30, Steps: 12, Seed: 5})); summary.Results[3].Summary != want {
		t.Errorf("got %+v, want %+v", summary.Results[3].Summary, want)
	}
}

func TestDifferencesArePaired(t *testing.T) {
	f := played(t, testkit.Must(read(small)))
	rows := testkit.Must(csv.NewReader(strings.NewReader(episodesOf(f))).ReadAll())[1:]
	number := func(s string) float64 { return testkit.Must(strconv.ParseFloat(s, 64)) }
	var gains []float64
	for i := range 30 {
		gains = append(gains, number(rows[30+i][4])-number(rows[i][4]))
	}
	if err := testkit.Must(f.Summarise()).WriteDifferences(f.Dir); err != nil {
		t.Fatal(err)
	}
	rows = testkit.Must(csv.NewReader(bytes.NewReader(testkit.Must(os.ReadFile(f.Dir + "/differences.csv")))).ReadAll())
	want, column := eval.Mean(gains), slices.Index(rows[0], "mean_reward")
	for i, x := range []float64{want.Value, want.Low, want.High} {
		testkit.Near(t, rows[0][column+i], number(rows[1][column+i]), x, 1e-4)
	}
}

// Results come in any order, overlap and repeat, and the folder is closed and
// damaged in between.
func TestEachEpisodeCountsOnce(t *testing.T) {
	p := testkit.Must(read(small))
	want := episodesOf(played(t, p))
	testkit.Property(t, 10, func(t *testing.T, r *reckon.Rand) {
		dir := t.TempDir()
		f := open(t, p, dir)
		for range 12 {
			first := r.IntN(30)
			for _, result := range results(t, p, sweep.Job{Cell: r.IntN(4), First: first, End: first + 1 + r.IntN(30-first)}) {
				if err := errors.Join(f.Record(result), f.Record(result)); err != nil {
					t.Fatal(err)
				}
			}
		}
		left, path := f.Left(), filepath.Join(dir, "episodes.bin")
		if rows := strings.Count(episodesOf(f), "\n") - 1; rows != 120-left {
			t.Errorf("%d rows, and %d episodes left", rows, left)
		}
		records := testkit.Must(os.ReadFile(path))
		records[r.IntN(len(records))] ^= 1 << r.IntN(8)
		if err := errors.Join(f.Close(), os.WriteFile(path, records[:len(records)-r.IntN(64)], 0o666)); err != nil {
			t.Fatal(err)
		}
		if f = open(t, p, dir); f.Left() < left || f.Left() > left+2 {
			t.Errorf("%d episodes were left, and now %d", left, f.Left())
		}
		if err := sweep.Local(t.Context(), p, f, 2); err != nil || f.Left() != 0 || episodesOf(f) != want {
			t.Errorf("it ends with %v and other episodes", err)
		}
	})
}

func TestAResultFromOutsideTheSweepIsDropped(t *testing.T) {
	p := testkit.Must(read(small))
	f, good := open(t, p, t.TempDir()), results(t, p, sweep.Job{End: 3})[0]
	for _, j := range []sweep.Job{{-1, 0, 3}, {4, 0, 3}, {1, 0, 3}, {0, 1, 4}, {0, -9, 3}, {0, 40, 43}, {0, 3, 0}, {0, -1 << 62, 1 << 62}} {
		bad := good
		if bad.Job = j; f.Record(bad) != nil || f.Left() != 120 {
			t.Errorf("%v leaves %d episodes", j, f.Left())
		}
	}
}

// Each episode takes at least 100 ms, so six are more than half a second.
func TestALongJobIsHandedInAsItGoes(t *testing.T) {
	p := testkit.Must(read("{worlds: tiger, planners: {name: pomcp, budget: 100ms}, steps: 1}"))
	next := 0
	for _, r := range results(t, p, sweep.Job{End: 9}) {
		if r.First != next || r.Len() > 6 || r.Cause != "" {
			t.Errorf("after %d episodes comes %v %s", next, r.Job, r.Cause)
		}
		next = r.End
	}
	if next != 9 {
		t.Errorf("%d episodes were handed in", next)
	}
}

// testdata/format1 is two shards of the sweep beside them. They must always open.
func TestFormat1(t *testing.T) {
	dir := t.TempDir()
	if err := testkit.Must(sweep.Merge(dir, []string{"testdata/format1/1", "testdata/format1/2"})).Close(); err != nil {
		t.Fatal(err)
	}
	p := testkit.Must(read(string(testkit.Must(os.ReadFile("testdata/format1/sweep.yaml")))))
	if f := open(t, p, dir); f.Left() != 0 || episodesOf(f) != string(testkit.Must(os.ReadFile("testdata/format1/episodes.csv"))) {
		t.Errorf("%d episodes are left, and it has\n%s", f.Left(), episodesOf(f))
	}
}

func TestFormat2(t *testing.T) {
	f := testkit.Must(sweep.Merge(t.TempDir(), []string{"testdata/format2"}))
	s := testkit.Must(f.Summarise())
	testkit.Must(0, f.Close())
	if s.Steps != 0 || s.Missing != 0 || s.Results[0].Cut != 3 || s.Results[0].Steps.Value != 135 || s.Results[1].Cut != 2 {
		t.Errorf("%+v", s)
	}
}

func TestAFolderOfFormat1KeepsItsStepsAndCountsItsCuts(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(0, os.CopyFS(dir, os.DirFS("testdata/format1-default")))
	f := open(t, testkit.Must(read("{worlds: tiger, planners: random, episodes: 3}")), dir)
	if s := testkit.Must(f.Summarise()); s.Steps != 100 || s.Results[0].Cut != 3 {
		t.Errorf("%+v", s)
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	err := os.WriteFile(dir+"/manifest.json", []byte(`{"format": 3, "worlds": 7}`), 0o666)
	if _, refusal := sweep.Open(dir, testkit.Must(read(small)).Sweep, sweep.Whole); refusal == nil || !strings.Contains(refusal.Error(), "has format 3") {
		t.Error(cmp.Or(err, refusal))
	}
}

func FuzzFolder(f *testing.F) {
	f.Add(testkit.Must(os.ReadFile("testdata/format1/2/manifest.json")), testkit.Must(os.ReadFile("testdata/format1/2/episodes.bin")))
	f.Fuzz(func(t *testing.T, manifest, records []byte) {
		dir := t.TempDir()
		if err := errors.Join(os.WriteFile(dir+"/manifest.json", manifest, 0o666), os.WriteFile(dir+"/episodes.bin", records, 0o666)); err != nil {
			t.Fatal(err)
		}
		merged, err := sweep.Merge(t.TempDir(), []string{dir})
		if err != nil {
			return
		}
		s := testkit.Must(merged.Summarise())
		if err := merged.Close(); err != nil || s.Cells()*s.Episodes-s.Missing > len(records)/64 {
			t.Errorf("%v, and %d bytes leave %d episodes missing", err, len(records), s.Missing)
		}
	})
}

func TestAManifestSavedOnWindowsOpens(t *testing.T) {
	dir, s := t.TempDir(), sweep.Sweep{Worlds: []string{"tiger"}, Planners: []sweep.Planner{{Label: "a"}}, Episodes: 3}
	testkit.Must(0, testkit.Must(sweep.Open(dir, s, sweep.Whole)).Close())
	path := filepath.Join(dir, "manifest.json")
	text := "\ufeff" + strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\n", "\r\n")
	testkit.Must(0, os.WriteFile(path, []byte(text), 0o666))
	if left := open(t, &sweep.Plan{Sweep: s}, dir).Left(); left != 3 {
		t.Errorf("%d episodes are left", left)
	}
}
