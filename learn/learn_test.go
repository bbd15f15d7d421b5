package learn_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/classic"
)

func fit(tb testing.TB, log *learn.Log, c learn.Config) *learn.Model {
	return testkit.Must(learn.Fit(tb.Context(), log, c))
}

// family returns auto and each of its members.
func family(auto *learn.Model) []*learn.Model {
	models := []*learn.Model{auto}
	for _, member := range auto.Summary().Members {
		models = append(models, testkit.Must(auto.Member(member.Name)))
	}
	return models
}

func TestProbabilitiesSumToOne(t *testing.T) {
	train, test := walk(150, 1), walk(25, 2)
	test.Readings[20], test.Readings[43], test.Actions[15] = 1-test.Readings[20], 900, steps.NoAction
	tolerant := learn.Config{Tolerance: map[string]learn.Tolerance{"distance": {Relative: 0.24}}, NoGeometry: true}
	trees := []*learn.Model{fit(t, train, learn.Config{Learner: "usm"}), fit(t, train, learn.Config{Learner: "utree"})}
	for _, m := range slices.Concat(family(fit(t, train, learn.Config{})), family(fit(t, train, tolerant)), trees) {
		tracker := m.NewTracker()
		for step, action := range test.Actions {
			for a := steps.NoAction; a < 4; a++ {
				total, best := 0.0, 0.0
				for _, distance := range m.Summary().Levels[3] {
					for ways := range 8 {
						p := tracker.Probability(a, []float64{float64(ways >> 2), float64(ways >> 1 & 1), float64(ways & 1), distance})
						if total, best = total+p, max(best, p); p <= 0 {
							t.Fatalf("%s gives a chance of %v", m.Summary().Learner, p)
						}
					}
				}
				testkit.Near(t, m.Summary().Learner+": the sum", total, 1, 1e-4)
				if o, p := tracker.Predict(a); o != nil && p > best+1e-9 {
					t.Errorf("%s predicts with a chance of %v, but the best is %v", m.Summary().Learner, p, best)
				}
			}
			tracker.Observe(int(action), test.Reading(step))
		}
	}
}

func tiger(length int, seed uint64) (log *learn.Log, entropy float64) {
	m, r := classic.Tiger(), new(reckon.NewRand(seed))
	log = &learn.Log{Columns: []steps.Column{{Name: "heard", Kind: steps.Text, Labels: []string{"left", "right"}}}, ActionNames: []string{"listen", "left", "right"}}
	for s, left := m.Initial(r), 0.5; log.Len() < length; {
		a, o := max(0, r.IntN(10)-7), 0
		s, o, _, _ = m.Step(s, a, r)
		log.Actions, log.Readings = append(log.Actions, int16(a)), append(log.Readings, float64(o))
		if a != classic.Listen {
			left, entropy = 0.5, entropy+1
			continue
		}
		ifLeft := []float64{0.85, 0.15}[o]
		p := left*ifLeft + (1-left)*(1-ifLeft)
		left, entropy = left*ifLeft/p, entropy-math.Log2(p)
	}
	return log, entropy / float64(length)
}

// Tiger is no maze, and all its readings are noisy. Bayes' rule gives the least
// number of bits that any predictor can need.
func TestLearnsANoisyWorld(t *testing.T) {
	testkit.Statistical(t)
	train, _ := tiger(4000, 1)
	test, entropy := tiger(5000, 2)
	for _, m := range family(fit(t, train, learn.Config{})) {
		slack := map[string]float64{"auto": 0.02, "tree": 0.1, "hmm": 0.02, "nsmp": 1}[m.Summary().Learner]
		if bits := testkit.Must(m.Score(test)).Bits; bits < entropy-0.005 || slack > 0 && bits > entropy+slack {
			t.Errorf("%s needs %.3f bits a step, and Bayes' rule %.3f", m.Summary().Learner, bits, entropy)
		}
	}
}

func checkAutoKeepsUp(t *testing.T, train, test *learn.Log) learn.Score {
	t.Helper()
	models := family(fit(t, train, learn.Config{}))
	score := testkit.Must(models[0].Score(test))
	auto := score.Bits
	for _, m := range models[1:] {
		if bits := testkit.Must(m.Score(test)).Bits; !(auto <= bits+0.05) {
			t.Errorf("auto needs %.3f bits a step, and %s %.3f", auto, m.Summary().Learner, bits)
		}
	}
	return score
}

// drifting is the log of three sensors on one quantity, which wanders. The action push
// sends it across its range with some chance.
func drifting(length int, chance float64, r *reckon.Rand) *learn.Log {
	log := &learn.Log{Columns: []steps.Column{{Name: "a"}, {Name: "b"}, {Name: "c"}}, ActionNames: []string{"wait", "push"}}
	for x := 1.0; log.Len() < length; {
		action := r.IntN(2)
		x += 0.2 * (r.Float64() - 0.5)
		if action == 1 && r.Float64() < chance {
			x += math.Pi
		}
		log.Actions = append(log.Actions, int16(action))
		log.Readings = append(log.Readings, math.Sin(x), math.Sin(x+0.1), math.Cos(x))
	}
	return log
}

func TestAutoNeverLosesToRepeatingAndBeatsItWhereItCan(t *testing.T) {
	testkit.Statistical(t)
	testkit.Property(t, 2, func(t *testing.T, r *reckon.Rand) {
		for chance, lead := range map[float64]float64{0: 0, 0.8: 0.1} {
			r := new(r.Fork(0))
			m := reload(fit(t, drifting(1200, chance, r), learn.Config{}))
			if s := testkit.Must(m.Score(drifting(500, chance, r))); s.Accuracy < s.RepeatAccuracy+lead {
				t.Errorf("if a push works with the chance %v, it has %v against %v", chance, s.Accuracy, s.RepeatAccuracy)
			}
		}
	})
}

func TestAutoKeepsUpWithItsBestMember(t *testing.T) {
	testkit.Property(t, 12, func(t *testing.T, r *reckon.Rand) {
		train, test := walk(5+r.IntN(300), r.Uint64()), walk(100, r.Uint64())
		// Swapping two actions leaves a world that looks like a maze and is none.
		for _, log := range []*learn.Log{train, test}[r.IntN(3):] {
			for i, a := range log.Actions {
				log.Actions[i] = []int16{1, 0, 2, 3}[a]
			}
		}
		checkAutoKeepsUp(t, train, test)
	})
}

func TestARealRobotsSonar(t *testing.T) {
	testkit.Statistical(t)
	for _, name := range []string{"sensor_readings_4.data", "sensor_readings_24.data"} {
		f := testkit.Must(os.Open(testkit.Corpus(t, "logs/"+name)))
		defer f.Close()
		log, _, err := steplog.Read(name, f, learn.Layout{ActionAfter: true})
		if err != nil || log.Len() != 5456 {
			t.Fatal(err)
		}
		if s := checkAutoKeepsUp(t, log.Slice(0, 4092), log.Slice(4092, log.Len())); s.Accuracy < s.RepeatAccuracy {
			t.Errorf("%s: auto has %v, and repeating %v", name, s.Accuracy, s.RepeatAccuracy)
		}
	}
}

func TestMissingReadings(t *testing.T) {
	train, test, r := walk(1000, 1), walk(300, 2), reckon.NewRand(3)
	for _, log := range []*learn.Log{train, test} {
		for i := range log.Readings {
			if r.Float64() < 0.05 {
				log.Readings[i] = math.NaN()
			}
		}
	}
	for least, c := range map[float64]learn.Config{0.97: {}, 0.9: {NoGeometry: true}} {
		if score := testkit.Must(fit(t, train, c).Score(test)); score.Accuracy < least || !(score.Bits < 0.6) {
			t.Errorf("%+v: %+v", c, score)
		}
	}
}

func TestTinyAndEmptyLogs(t *testing.T) {
	test, blank := walk(20, 2), walk(10, 1)
	for i := range blank.Readings {
		blank.Readings[i] = math.NaN()
	}
	for _, train := range []*learn.Log{walk(0, 1), walk(1, 1), walk(2, 1), walk(4, 1), blank} {
		for _, m := range family(reload(fit(t, train, learn.Config{}))) {
			if score := testkit.Must(m.Score(test)); !(score.Bits >= 0 && score.Bits < 30) {
				t.Errorf("%s after %d steps: %+v", m.Summary().Learner, train.Len(), score)
			}
		}
	}
}

func save(m *learn.Model) []byte {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func reload(m *learn.Model) *learn.Model { return read(save(m)) }

func read(file []byte) *learn.Model {
	return testkit.Must(learn.Read(context.Background(), bytes.NewReader(file)))
}

// predictions returns all that a model says along a log.
func predictions(m *learn.Model, log *learn.Log) (all []float64) {
	tracker := m.NewTracker()
	for step, a := range log.Actions {
		o, p := tracker.Predict(int(a))
		all = append(append(all, p), o...)
		tracker.Observe(int(a), log.Reading(step))
	}
	return all
}

func TestAModelRepeatsAfterAReloadAndOnAnyThreads(t *testing.T) {
	train, test := walk(300, 1), walk(60, 2)
	for _, member := range family(fit(t, train, learn.Config{})) {
		threads := runtime.GOMAXPROCS(1)
		alone := fit(t, train, learn.Config{Learner: member.Summary().Learner})
		runtime.GOMAXPROCS(threads)
		if want := predictions(member, test); !slices.Equal(predictions(alone, test), want) || !slices.Equal(predictions(reload(alone), test), want) {
			t.Errorf("%s predicts differently", member.Summary().Learner)
		}
	}
}

func TestResetForgetsTheEpisode(t *testing.T) {
	m, test := fit(t, walk(40, 1), learn.Config{}), walk(100, 2)
	twice := test.Slice(0, 0)
	for range 2 {
		if err := twice.Append(test); err != nil {
			t.Fatal(err)
		}
	}
	testkit.Near(t, "the bits for two like episodes", testkit.Must(m.Score(twice)).Bits, testkit.Must(m.Score(test)).Bits, 1e-12)
}

func TestInterruptedTrainingStillGivesAModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if score := testkit.Must(testkit.Must(learn.Fit(ctx, walk(500, 1), learn.Config{})).Score(walk(100, 2))); score.Accuracy < 0.9 {
		t.Errorf("%+v", score)
	}
}

// The samples in testdata were saved by the release that brought each format in,
// and these are the bits that that release's predict printed for the sample's own log.
func TestEveryFormatStillOpens(t *testing.T) {
	m := sample("format2-maze")
	log, c := m.Log(), m.Config()
	if log.Len() != 61 || log.Layout.Header[4] != "distance" || log.Layout.Action != "action" || len(log.Episodes) == 0 {
		t.Errorf("it has %d steps, the episodes %v and the layout %+v", log.Len(), log.Episodes, log.Layout)
	}
	if c.K != 3 || c.Seed != 5 || c.Discount != 0.9 || c.Goal[0] != "left=true" || c.Tolerance["distance"].Relative != 0.24 {
		t.Errorf("its settings are %+v", c)
	}
	bits := map[string]float64{
		"auto": 0.27574, "bigram": 1.35680, "nsmp": 0.51049, "columns": 2.59712, "tree": 0.45568, "hmm": 0.50702, "map": 0.23321,
	}
	for _, member := range family(reload(m)) {
		name := member.Summary().Learner
		testkit.Near(t, name+": the bits a step", testkit.Must(member.Score(log)).Bits, bits[name], 1e-4)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	good := string(save(fit(t, walk(50, 1), learn.Config{})))
	for file, want := range map[string]string{
		"":                                   "not a learned model",
		"action,left\n":                      "not a learned model",
		learn.Magic + "9\n":                  "format 9",
		good[:len(good)/2]:                   "damaged or cut short",
		good[:len(good)-3]:                   "damaged or cut short",
		good[:500] + "\x00\x01" + good[502:]: "damaged or cut short",
	} {
		if _, err := learn.Read(t.Context(), strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", file, err, want)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, c := range map[string]learn.Config{
		`did you mean "nsmp"`:     {Learner: "nsmpp"},
		`did you mean "distance"`: {Bins: map[string][]float64{"dist": {1}}},
		"does not hold numbers":   {Bins: map[string][]float64{"left": {1}}},
		"finite bins":             {Bins: map[string][]float64{"distance": {math.NaN()}}},
		"100% or more":            {Tolerance: map[string]learn.Tolerance{"distance": {Relative: 1}}},
		"the map needs geometry":  {Learner: "map", NoGeometry: true},
	} {
		if _, err := learn.Fit(t.Context(), walk(50, 1), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever text is read as a log must be learned from, and predicted, without a NaN
// but for "no reading" in a column that seldom has one.
func FuzzLearn(f *testing.F) {
	f.Add("action,left,front,right,distance\nforward,1,0,1,64.1\nleft,0,0,0,30\nback,1,1,0,\nright,0,1,1,0\nleft,1,0,0,35\n")
	f.Add("title\n\nt;action;x;reward;episode\n1;a;0,5;1;1\n2;;b;0;2\n")
	f.Fuzz(func(t *testing.T, text string) {
		log, _, err := steplog.Read("log", strings.NewReader(text), learn.Layout{})
		if err != nil {
			return
		}
		m, err := learn.Fit(t.Context(), log, learn.Config{})
		if err != nil {
			t.Fatal(err)
		}
		for _, learner := range []string{"auto", "nsm", "utree"} {
			agent := testkit.Must(learn.NewAgent(log, learn.Config{Learner: learner}, learn.Conduct{}))
			if _, err := agent.Act(t.Context(), nil); err != nil && !errors.Is(err, learn.ErrNoGoal) {
				t.Fatal(err)
			}
		}
		for _, member := range family(reload(m)) {
			sparse := slices.ContainsFunc(m.Summary().Levels, func(levels []float64) bool { return slices.ContainsFunc(levels, math.IsNaN) })
			if score, err := member.Score(log); err == nil && !(score.Bits > -1e-4 && score.Bits < 2000) || slices.ContainsFunc(predictions(member, log), math.IsNaN) && !sparse {
				t.Fatalf("%s: %+v", member.Summary().Learner, score)
			}
		}
	})
}
