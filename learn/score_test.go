package learn_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
)

// generated reads a log that has a header and n rows.
func generated(t *testing.T, layout learn.Layout, header string, n int, row func(i int) string) *learn.Log {
	t.Helper()
	text := []string{header}
	for i := range n {
		text = append(text, row(i))
	}
	log, _, err := steplog.Read("log", strings.NewReader(strings.Join(text, "\n")), layout)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// cycle is a log whose one sensor goes round some readings.
func cycle(t *testing.T, n int, readings ...any) *learn.Log {
	t.Helper()
	return generated(t, learn.Layout{}, "action,x", n, func(i int) string { return fmt.Sprint("go,", readings[i%len(readings)]) })
}

func TestUnseenReadingsAreNeverRight(t *testing.T) {
	for name, c := range map[string]struct{ train, test []any }{
		"labels":          {[]any{"a", "b"}, []any{"c", "d"}},
		"larger units":    {[]any{0.4, 2.5, 2.5, 2.5}, []any{40, 250, 250, 250}},
		"smaller units":   {[]any{40, 40, 40, 250}, []any{0.4, 0.4, 0.4, 2.5}},
		"a constant":      {[]any{5}, []any{6}},
		"the next state":  {[]any{2, 3, 3, 3}, []any{4}},
		"a skipped state": {[]any{2, 4, 4, 4}, []any{3}},
		"infinity":        {[]any{2, 3, 3, 3}, []any{"inf"}},
	} {
		m := testkit.Must(learn.Fit(t.Context(), cycle(t, 40, c.train...), learn.Config{Learner: "tree"}))
		s := testkit.Must(m.Score(cycle(t, 20, c.test...)))
		if s.Accuracy != 0 || s.RepeatAccuracy != 0 || s.Unseen != 20 || s.Columns[0].Unseen != 20 || s.Bits < 5 {
			t.Errorf("%s: %+v", name, s)
		}
		if s := testkit.Must(m.Score(cycle(t, 20, c.train...))); s.Unseen != 0 {
			t.Errorf("%s, on what it learned from: %+v", name, s)
		}
	}
}

func TestNoiseIsNotUnseen(t *testing.T) {
	r := reckon.NewRand(1)
	noisy := func(i int) string { return fmt.Sprint("go,", float64(10+i%3*10)+r.Float64()+r.Float64()+r.Float64()) }
	m := testkit.Must(learn.Fit(t.Context(), generated(t, learn.Layout{}, "action,x", 60, noisy), learn.Config{Learner: "tree"}))
	if s := testkit.Must(m.Score(generated(t, learn.Layout{}, "action,x", 3000, noisy))); s.Unseen != 0 {
		t.Errorf("%+v", s)
	}
}

func TestRepeatingTheLastReading(t *testing.T) {
	m := testkit.Must(learn.Fit(t.Context(), cycle(t, 60, 2, 2, 8), learn.Config{Learner: "tree"}))
	// Of 2 2 8 2 2 8 2 2 8 2, three repeat the one before, and six of the nine pairs differ by 6.
	s := testkit.Must(m.Score(cycle(t, 10, 2, 2, 8)))
	if c := s.Columns[0]; s.RepeatAccuracy != 0.3 || c.RepeatError != 4 || math.Abs(c.Error-6*(1-s.Accuracy)) > 1e-9 {
		t.Errorf("%+v", s)
	}
}

func TestADriftingNumberIsPredictedNearItsLastReading(t *testing.T) {
	wave := func(i int) string { return fmt.Sprint("go,", math.Sin(float64(i)/17)) }
	log := generated(t, learn.Layout{}, "action,x", 600, wave)
	m := testkit.Must(learn.Fit(t.Context(), log.Slice(0, 300), learn.Config{}))
	if c := testkit.Must(m.Score(log.Slice(300, 600))).Columns[0]; c.Error > 1.2*c.RepeatError {
		t.Errorf("%+v", c)
	}
}

func TestInfinityIsALevel(t *testing.T) {
	for _, c := range []learn.Config{{Learner: "tree"}, {Learner: "nsmp", Tolerance: map[string]learn.Tolerance{"x": {Relative: 0.1}}}} {
		var file bytes.Buffer
		if err := testkit.Must(learn.Fit(t.Context(), cycle(t, 40, 0.4, "inf", 1.2, "-inf"), c)).Write(&file); err != nil {
			t.Fatal(err)
		}
		tracker := testkit.Must(learn.Read(t.Context(), &file)).NewTracker()
		for last, want := range map[float64]float64{0.4: math.Inf(1), 1.2: math.Inf(-1)} {
			tracker.Reset()
			tracker.Observe(0, []float64{last})
			if got, _ := tracker.Predict(0); len(got) != 1 || got[0] != want {
				t.Errorf("%s: after %v it predicts %v", c.Learner, last, got)
			}
		}
	}
}

func TestNumberedStatesKeepTheirLevels(t *testing.T) {
	r := reckon.NewRand(1)
	var x, y int
	grid := func(slip float64) func(int) string {
		return func(int) string {
			action := r.IntN(4)
			move := action
			if r.Float64() < slip {
				move = (action + 1 + 2*r.IntN(2)) % 4
			}
			x = min(max(x+[]int{-1, 0, 1, 0}[move], 0), 9)
			y = min(max(y+[]int{0, 1, 0, -1}[move], 0), 9)
			return fmt.Sprint(action, ",", 10*y+x)
		}
	}
	sonar := 100
	for name, c := range map[string]struct {
		row         func(int) string
		least, most int
	}{
		"a grid":          {grid(0), 100, 100},
		"a slippery grid": {grid(2.0 / 3), 100, 100},
		"noisy clusters":  {func(i int) string { return fmt.Sprint("go,", 50*(i%5)+r.IntN(3)) }, 5, 5},
		"a sonar in cm": {func(int) string {
			sonar = min(max(sonar+r.IntN(9)-4, 20), 200)
			return fmt.Sprint("go,", sonar)
		}, 2, 4},
	} {
		m := testkit.Must(learn.Fit(t.Context(), generated(t, learn.Layout{}, "action,x", 6000, c.row), learn.Config{Learner: "bigram"}))
		if n := m.Summary().Observations; n < c.least || n > c.most {
			t.Errorf("%s: %d levels", name, n)
		}
	}
	jumps := generated(t, learn.Layout{}, "action,next_state", 2000, func(int) string { return fmt.Sprint("go,", r.IntN(100)) })
	if n := testkit.Must(learn.Fit(t.Context(), jumps, learn.Config{Learner: "bigram"})).Summary().Observations; n != 100 {
		t.Errorf("states by their name: %d levels", n)
	}
}

// With actions after readings, an episode that ran out of time ends with no readings, as one that fell does.
func TestATimeLimitIsNoEnding(t *testing.T) {
	r := reckon.NewRand(1)
	log := generated(t, learn.Layout{ActionAfter: true}, "x,action,reward,episode", 400, func(i int) string {
		if i%40 == 39 {
			return fmt.Sprint("5,jump,10,", i/10)
		}
		return fmt.Sprint(2+r.IntN(3), ",walk,-1,", i/10)
	})
	m := testkit.Must(learn.Fit(t.Context(), log, learn.Config{Learner: "nsm"}))
	if ends := m.Summary().Goals; ends != 10 {
		t.Errorf("%d episodes end, not 10", ends)
	}
}

// format3.learned has an infinite range after any speed above 0.5, and 0.4 after any below.
func TestFormat3(t *testing.T) {
	m := testkit.Must(learn.Read(t.Context(), bytes.NewReader(testkit.Must(os.ReadFile("testdata/format3.learned")))))
	agent := testkit.Must(m.NewAgent(learn.Conduct{}))
	for speed, want := range map[string]any{"0.123": 0.4, "0.987": "inf"} {
		if o, _, _ := agent.Predict(t.Context(), speed); o["range"] != want {
			t.Errorf("after %s it predicts %v", speed, o)
		}
	}
}
