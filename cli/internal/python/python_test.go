package python

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/draw"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/reckontest"
)

// counter counts up from 0. Tests add methods to it, which replace those of the same name.
const counter = `
import dataclasses, enum, os, random, sys, time, typing
class Model:
    discount = 0.9
    actions = [1]
    def initial(self, rng): return 0
    def step(self, s, a, rng): return s + a, s, 1, False
`

func write(tb testing.TB, path, source string) string {
	testkit.NeedPython(tb, "sys")
	testkit.Must(0, os.WriteFile(path, []byte(source), 0o600))
	return path
}

func load(tb testing.TB, source string, c Config) (*File, error) {
	return Open(write(tb, filepath.Join(tb.TempDir(), "model.py"), source), c)
}

func model(tb testing.TB, source string) *Model {
	return testkit.Must(load(tb, source, Config{})).Model()
}

// walk takes the first action so many times.
func walk(m reckon.Model[State, Value, Value], steps int) (s State, o Value) {
	r := reckon.NewRand(1)
	s = m.Initial(&r)
	for range steps {
		s, o, _, _ = m.Step(s, m.(*Model).Actions()[0], &r)
	}
	return s, o
}

func TestMistakesAreNamedAsTheModelLoads(t *testing.T) {
	for _, c := range [][2]string{
		{"    def step(self, s, a, rng): return 1 / 0", `model.py", line 8, in step`},
		{"    def step(self, s, a, rng) return", "SyntaxError"},
		{"    def step(self, s, a): pass", "step(self, s, a, rng)"},
		{"    def step(self, s, a, rng): pass", "must return next, observation, reward, done"},
		{"    def step(self, s, a, rng): return s, 0, 1, False, {}", "must return next, observation, reward, done"},
		{"    def step(self, s, a, rng): return s, 0, False, -1", "for done"},
		{"    def step(self, s, a, rng): return s, random.random(), 1, False", "take all randomness from rng"},
		{"    def initial(self, rng): return [0]\n    def step(self, s, a, rng): s[0] += 1; return s, 0, 1, False", "in place"},
		{"    discount = 2", "discount from 0 to 1"},
		{"    actions = 3", "actions, as in"},
		{"Tiger = Model; del Model", "Model = Tiger"},
		{"    def __init__(self, size): pass", "give its parameters defaults"},
		{"    def __init__(self): len(1)", "line 8, in __init__"},
		{"    def initial(self, rng): return rng.integers(3)", "rng is a random.Random"},
		{"import no_such_package", "name another Python with --python"},
		{"sys.exit(3)", "SystemExit: 3"},
		{"os._exit(3)", "exit status 3"},
	} {
		if _, err := load(t, counter+c[0], Config{}); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "<reckon") {
			t.Errorf("%s\ngives %v", c[0], err)
		}
	}
}

func TestALaterFailureStaysAndEndsEachEpisode(t *testing.T) {
	for late, want := range map[string]string{
		"[][0]":                         "IndexError",
		"None":                          "must return next",
		"(s, 0, 1)":                     "more or fewer than 4",
		"(s, 0, 'much', False)":         "a reward must be a number",
		"(s, 0, float('nan'), False)":   "the reward NaN",
		"(s, lambda: 0, 1, False)":      "pickle",
		"os._exit(0)":                   "ended in the middle",
		"os.close(2) or time.sleep(99)": "hangs",
	} {
		timeout := time.Minute
		if want == "hangs" {
			timeout = 3 * time.Second
		}
		source := counter + "    def step(self, s, a, rng): return (s + 1, 0, 1, False) if s < 20 else " + late
		m := testkit.Must(load(t, source, Config{Timeout: timeout})).Model()
		s, _ := walk(m, 21)
		if _, _, _, done := m.Step(s, m.Actions()[0], new(reckon.Rand)); !done || m.Err() == nil || !strings.Contains(m.Err().Error(), want) {
			t.Errorf("%s gives %v", late, m.Err())
		}
	}
}

func TestPrintingAndReadingLeaveTheExchangeAlone(t *testing.T) {
	m := model(t, "import os; os.dup2(os.open(os.devnull, os.O_WRONLY), 2)"+counter+`
    def step(self, s, a, rng):
        print("step"); sys.__stdout__.write(" "); sys.__stdout__.flush(); sys.stdin.read()
        return s + a, s, 1, False`)
	if s, _ := walk(m, 3); s.String() != "3" || m.Err() != nil {
		t.Errorf("it is in %v, with %v", s, m.Err())
	}
}

// Slurm, timeout and a closed terminal signal every process of a job.
func TestPythonOutlivesTheSignalsThatStopReckonCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no such signals")
	}
	m := model(t, counter+`
    def step(self, s, a, rng):
        import signal
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP: os.kill(os.getpid(), number)
        return s + a, s, 1, False`)
	if s, _ := walk(m, 3); s.String() != "3" || m.Err() != nil {
		t.Errorf("it is in %v, with %v", s, m.Err())
	}
}

// Each observation comes back to the likelihood as the type that it left as, from a step
// and from its JSON.
func TestValuesKeepTheirTypes(t *testing.T) {
	const types = `
@dataclasses.dataclass(frozen=True)
class Seen:
    range: float
    bump: bool
class Side(enum.Enum):
    LEFT = 1
class Pair(typing.NamedTuple):
    x: int
    y: str
`
	for expression, text := range map[string]string{
		"'é'": `"é"`, "7": "7", "0.25": "0.25", "True": "true", "None": "null", "float('inf')": `"Infinity"`,
		"(0.5, 1.5)": "[0.5,1.5]", "[0.5]": "[0.5]", "(1, 'a')": `[1,"a"]`, "{'k': 1}": `{"k":1}`,
		"Seen(0.5, True)": `{"range":0.5,"bump":true}`, "Side.LEFT": `"LEFT"`, "Pair(1, 'a')": `[1,"a"]`,
		"__import__('numpy').array([0.5, 2])": "[0.5,2]", "__import__('numpy').int64(4)": "4",
	} {
		t.Run(expression, func(t *testing.T) {
			if strings.Contains(expression, "numpy") {
				testkit.NeedPython(t, "numpy")
			}
			m := model(t, counter+fmt.Sprintf(`
    def step(self, s, a, rng): return s, %s, 1, False
    def likelihood(self, a, s, o): return float(repr(o) == repr(%[1]s))`, expression)+types)
			s, o := walk(m, 1)
			parsed := testkit.Must(NewCodec(m).DecodeObservation(json.RawMessage(text)))
			a := m.Actions()[0]
			if o.String() != text || parsed.Key() != o.Key() || m.LogLikelihood(a, s, o) != 0 || m.LogLikelihood(a, s, parsed) != 0 || m.Err() != nil {
				t.Errorf("it is %v, and parsed %v; %v", o, parsed, m.Err())
			}
		})
	}
}

func TestJSONTakesTheShapeOfTheModelsReadings(t *testing.T) {
	m := model(t, counter+`
    def step(self, s, a, rng): return s, Seen(rng.random(), (1, 2)), 1, False
    def likelihood(self, a, s, o): return o.range + o.cell[0] * (type(o.cell) is tuple)
@dataclasses.dataclass
class Seen:
    range: float
    cell: tuple`)
	s, _ := walk(m, 0)
	codec := NewCodec(m)
	weight := func(text string) float64 {
		return math.Exp(m.LogLikelihood(m.Actions()[0], s, testkit.Must(codec.DecodeObservation([]byte(text)))))
	}
	testkit.Near(t, "a new reading's likelihood", weight(`{"cell":[5,6],"range":3}`), 8, 1e-9)
	testkit.Near(t, "a missing reading's likelihood", weight("null"), 1, 0)
	for _, text := range []string{`{"range":3}`, `{"range":"far","cell":[5,6]}`, "3"} {
		if _, err := codec.DecodeObservation([]byte(text)); err == nil || m.Err() != nil {
			t.Errorf("%s gives %v, and leaves %v", text, err, m.Err())
		}
	}
	if _, err := codec.DecodeAction([]byte("2")); err == nil {
		t.Error("an action that is not listed was taken")
	}
}

func TestKeysTellStatesApartAlikeInEveryProcess(t *testing.T) {
	m := model(t, counter+`
    states = [-1, -2, "1", 1, (1, 2), (2, 1), [1, [2]], {"a": None}, frozenset("abc"), 2**70, 2**70 + 1, "True"]
    def initial(self, rng): return rng.choice(self.states)
    def step(self, s, a, rng): return s, 0, 1, False`)
	keys := func(m reckon.Model[State, Value, Value]) map[uint64]string {
		states, s := make([]State, 500), sim.New(m, nil)
		s.InitialBatch(states, new(reckon.Rand))
		names := map[uint64]string{}
		for _, state := range states {
			names[state.Key()] = state.String()
		}
		return names
	}
	first, second := m.Copy(), m.Copy()
	if a, b := keys(first), keys(second); len(a) != 12 || fmt.Sprint(a) != fmt.Sprint(b) || first.(*Model).host == second.(*Model).host {
		t.Errorf("%v\n%v", a, b)
	}
}

func TestStatesWithNoHashHaveTheSameKeysInAnyBatch(t *testing.T) {
	testkit.NeedPython(t, "numpy")
	const classes = `
import numpy
class Plain:
    def __init__(self, x): self.x = x
class Other(Plain): pass
class Listed(list): pass
`
	for _, state := range []string{
		"Plain(x)", "[x, 0]", "{'x': x}", "numpy.array([x, 0])", "Listed([x])", "Plain([x, lambda: 0])",
		"Plain(0) if x == 1 else Other(x)",
	} {
		m := model(t, classes+counter+`
    def initial(self, rng):
        x = rng.choice([0, 0.0, False, 1, 2.5])
        return `+state+`
    def step(self, s, a, rng): return s, 0, 1, False`)
		states, r := make([]State, 100), reckon.NewRand(1)
		m.InitialBatch(states, []reckon.Rand{r})
		for range 30 {
			states = append(states, m.Initial(&r))
		}
		keys := map[uint64]bool{}
		for _, s := range states {
			keys[s.Key()] = true
		}
		if len(keys) != 3 || m.Err() != nil {
			t.Errorf("%s has %d keys: %v", state, len(keys), m.Err())
		}
	}
}

func TestFeaturesAreTheNumbersInAState(t *testing.T) {
	const classes = `
import collections
Pair = collections.namedtuple("Pair", "x y")
class Plain:
    def __init__(self, x, y): self.x, self.y = x, y
`
	for state, want := range map[string]string{
		"1.5": "[1.5]", "True": "[1]", "(1.5, True)": "[1.5 1]", "[1.5, 2]": "[1.5 2]", "Pair(1.5, 2)": "[1.5 2]",
		"Plain(1.5, 2)": "[1.5 2]", "Plain(1.5, None)": "[1.5 0]", "((1.5,), [2, 3])": "[1.5 2 3]", "{'b': 2, 'a': 1.5}": "[1.5 2]",
	} {
		m := model(t, classes+counter+"    def initial(self, rng): return "+state+"\n    def step(self, s, a, rng): return s, 0, 1, False")
		if s, _ := walk(m, 1); fmt.Sprint(m.Features(nil, s)) != want || m.Err() != nil {
			t.Errorf("%s has the features %v: %v", state, m.Features(nil, s), m.Err())
		}
	}
}

func TestStatesAreFreed(t *testing.T) {
	m := model(t, counter+`
    def initial(self, rng): return State(0)
    def step(self, s, a, rng): return State(s.n + 1), 0, State.alive if s.n > 20 else 0, False
class State:
    alive = 0
    def __init__(self, n): self.n = n; State.alive += 1
    def __del__(self): State.alive -= 1`)
	m.host.slots.slack = 5000
	s, r := sim.New(m, nil), new(reckon.Rand)
	states := make([]State, 500)
	s.InitialBatch(states, r)
	var b sim.Batch[State, Value, Value]
	for range 200 {
		b.Load(states, m.Actions()[0], false)
		s.StepBatchFrom(&b, r)
		copy(states, b.Next)
	}
	if alive := slices.Max(b.Rewards); alive < 500 || alive > 10_000 || !strings.Contains(states[499].String(), "200") || m.Err() != nil {
		t.Errorf("after 100,000 steps %v states are alive, and the last is %v; %v", alive, states[499], m.Err())
	}
}

func TestAnEditToAnyOfTheUsersFilesChangesTheKey(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "model.py"), "import early"+counter+`
    def upper_bound(self, s):
        from parts import late
open(os.path.join(os.path.dirname(__file__), "table.txt")).close()`)
	testkit.Must(0, os.Mkdir(filepath.Join(dir, "parts"), 0o700))
	used := []string{"early.py", "parts/late.py", "table.txt"}
	for _, name := range append(used, "unused.py") {
		write(t, filepath.Join(dir, name), "# 1")
	}
	open := func() *File { return testkit.Must(Open(filepath.Join(dir, "model.py"), Config{})) }
	for _, name := range append(used, "unused.py") {
		before := open()
		write(t, filepath.Join(dir, name), "# 2")
		before.Model().Copy() // which takes the first process
		changed := open().digest != before.digest
		if noticed := reckon.Err(before.Model().Copy()) != nil; changed != slices.Contains(used, name) || noticed != changed {
			t.Errorf("an edit to %s: the key changed: %v; a new process noticed: %v", name, changed, noticed)
		}
	}
}

const everyMethod = `
class Model:
    discount = 0.5
    actions = [0, 1]
    episode_steps = 7
    def initial(self, rng): return rng.randrange(3)
    def move(self, s, a, rng): return s + a, -1, s + a == 3
    def step(self, s, a, rng): return s + a, (s + a) % 2 if rng.random() < 0.8 else 1 - (s + a) % 2, -1, s + a == 3
    def likelihood(self, a, s, o): return 0.8 if o == s % 2 else 0.2
    def legal(self, s, a): return a == 1 or s > 0
    def upper_bound(self, s): return [0, -0.5, -1][s]
    def value(self, s): return s - 3
    def rollout(self, s, rng): return 1
    def coarsen(self, o): return o
    def usual(self, o): return 0.1
    def sense(self, s, rng): return s % 2
    def sense_likelihood(self, s, o): return float(o == s % 2)
    def jitter(self, s, rng): return s
    def scatter(self, rng): return rng.randrange(3)
    def at_goal(self, s): return s == 3
    def features(self, s): return s, 2 * s
    def draw(self, canvas, s): canvas.disc("red", (s, 0), 0.5)
`

func TestEveryOptionalMethod(t *testing.T) {
	m := model(t, everyMethod+"    def initial(self, rng): return 1")
	testkit.Must(0, reckontest.CheckModel(m))
	s, _ := walk(m, 0)
	end, _, _, _ := m.Step(s, m.Actions()[1], new(reckon.Rand))
	end, _, _, done := m.Step(end, m.Actions()[1], new(reckon.Rand))
	var c draw.Canvas
	m.Draw(&c, s)
	got := fmt.Sprint(m.UpperBound(s), m.Value(s), m.Features(nil, s), m.AtGoal(s), m.AtGoal(end), done, m.EpisodeSteps(), c.Shapes)
	if want := "-0.5 -2 [1 2] false true true 7 [{disc red [[1 0]] 0.5 }]"; got != want || m.Lacks("Legal") || !m.Lacks("SampleAction") {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACheckFindsALikelihoodThatDisagrees(t *testing.T) {
	m := model(t, everyMethod+"    def likelihood(self, a, s, o): return 0.5")
	if err := reckontest.CheckModel(m); err == nil || !strings.Contains(err.Error(), "but Likelihood says") {
		t.Errorf("got %v", err)
	}
}

func TestAVectorisedStepTakesAnActionForEachState(t *testing.T) {
	testkit.NeedPython(t, "numpy")
	m := model(t, counter+`
    actions = [1, 10, 100]
    def initial(self, rng): return 0, 0
    def step(self, s, a, rng): return (s[0] + a, 0.5), s[0] + a, a, False
    def step_batch(self, states, a, rng): return states * [1, 0] + [a, 0.5], states[:, 0].astype(int) + a, a, False`)
	s := sim.New(m, nil)
	states := make([]State, 4)
	s.InitialBatch(states, new(reckon.Rand))
	var b sim.Batch[State, Value, Value]
	b.Load(states, Value{}, true)
	a := m.Actions()
	b.Actions = []Value{a[2], a[0], a[1], a[0]}
	s.StepBatchFrom(&b, new(reckon.Rand))
	const want = "[(100.0, 0.5) (1.0, 0.5) (10.0, 0.5) (1.0, 0.5)] [100 1 10 1] [100 1 10 1] true <nil>"
	if got := fmt.Sprint(b.Next, b.Observations, b.Rewards, b.Next[1].Key() == b.Next[3].Key(), m.Err()); got != want {
		t.Errorf("got %s", got)
	}
}

func TestProbabilitiesAreChecked(t *testing.T) {
	tiger := string(testkit.Must(os.ReadFile("../../../examples/python/tiger_table.py")))
	for method, want := range map[string]string{
		"    def start_probabilities(self): return {'left': 0.7}":      "sum to 0.7",
		"    def step(self, s, a, rng): return s, s, -1, False":        "but the probabilities say",
		"    def observation_probabilities(self, a, s): return [1, 0]": "must return a dict",
	} {
		if _, err := load(t, tiger+method, Config{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", method, err)
		}
	}
}

// FuzzReply holds that whatever comes through the pipe is a reply or an error.
func FuzzReply(f *testing.F) {
	f.Add(appendMessage(nil, [][]byte{{statusOK}, []byte("a part")}))
	f.Add(appendMessage(nil, [][]byte{{statusRefused}}))
	f.Fuzz(func(_ *testing.T, sent []byte) {
		p := process{replies: bufio.NewReader(bytes.NewReader(sent))}
		if reply, err := p.receive(); err == nil {
			_ = p.failure(reply)
		}
	})
}

// FuzzValues holds that no reply, however damaged, is a panic.
func FuzzValues(f *testing.F) {
	f.Add([]byte{0}, []byte{0, 0, 0, 0}, []byte(`{"a":[1,"NaN"]}`))
	f.Add([]byte{2}, make([]byte, 16), []byte(nil))
	f.Fuzz(func(t *testing.T, form, data, text []byte) {
		var v [1]Value
		if decodeValues(v[:], [][]byte{form, data, text, nil}) == nil && !json.Valid([]byte(v[0].String())) {
			t.Errorf("%v has the key %d, and no JSON", v[0], v[0].Key())
		}
	})
}
