package predict_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/predict"
	"github.com/reckon/reckon/learn/internal/symbols"
)

type pair struct{ action, observation int }

// logOf makes a log with one column of labels.
func logOf(pairs []pair, episodes ...int) *learn.Log {
	log := &learn.Log{Columns: []steps.Column{{Name: "o", Kind: steps.Text, Labels: make([]string, 30)}}, ActionNames: []string{"a", "b", "c"}, Episodes: episodes}
	for i := range log.Columns[0].Labels {
		log.Columns[0].Labels[i] = fmt.Sprint("o", i)
	}
	for _, s := range pairs {
		log.Actions, log.Readings = append(log.Actions, int16(s.action)), append(log.Readings, float64(s.observation))
	}
	return log
}

func symbolise(log *learn.Log) *symbols.Data {
	return symbols.New(log, testkit.Must(symbols.Quantize(log, symbols.Settings{})), predict.TreePredictor)
}

func trained(newLearner func(*learner.Task) learner.Learner, d *symbols.Data, k int) symbols.Predictor {
	l := newLearner(&learner.Task{Data: d, K: k})
	l.Train(context.Background())
	return l.NewPredictor()
}

func percept(d *symbols.Data, observation int) *symbols.Percept {
	var o symbols.Percept
	d.Encode(&o, []float64{float64(observation)})
	return &o
}

func observe(p symbols.Predictor, d *symbols.Data, s pair) {
	p.Expect(s.action)
	p.Observe(percept(d, s.observation))
}

// found is a neighbour: a step of the log, and its metric.
type found struct{ step, metric int }

// paperScan is the paper's definition, word for word.
func paperScan(memory []pair, episodes []int, history []pair, action, k int) (nearest []found) {
	for j := len(memory) - 1; j >= 0; j-- {
		metric := 0
		for memory[j].action == action && metric < min(j, len(history)) && !slices.Contains(episodes, j-metric) &&
			memory[j-1-metric] == history[len(history)-1-metric] {
			metric++
		}
		if metric > 0 && (len(nearest) < k || metric > nearest[k-1].metric) {
			nearest = append(nearest[:min(len(nearest), k-1)], found{j, metric})
			slices.SortStableFunc(nearest, func(a, b found) int { return cmp.Compare(b.metric, a.metric) })
		}
	}
	return nearest
}

// randomSteps repeats a period, with mutations at some rate.
func randomSteps(r *reckon.Rand, n, period, kinds int, mutations float64) (pairs []pair) {
	for i := range n {
		if i < period || r.Float64() < mutations {
			pairs = append(pairs, pair{r.IntN(min(kinds, 3)), r.IntN(kinds)})
		} else {
			pairs = append(pairs, pairs[i-period])
		}
	}
	return pairs
}

func TestIndexGivesTheNeighboursOfThePapersScan(t *testing.T) {
	testkit.Property(t, 300, func(t *testing.T, r *reckon.Rand) {
		n, k := 3+r.IntN(300), 1+r.IntN(8)
		all := randomSteps(r, n+50, 1+r.IntN(9), []int{1, 2, 3, 25}[r.IntN(4)], []float64{0, 0.1, 1}[r.IntN(3)])
		pairs, history, episodes := all[:n], all[n:], []int{1, n / 2, n - 1}[:r.IntN(4)]
		episodes = slices.Compact(episodes)
		d := symbolise(logOf(pairs, episodes...))
		// A step's action is two tokens on from the last, and one more for each episode begun.
		stepAt := map[int]int{}
		for step, at := 0, 0; step < n; step, at = step+1, at+2 {
			if d.Log.Begins(step) {
				at++
			}
			stepAt[at] = step
		}
		index, scan := trained(predict.NewNSMP, d, k), predict.Scanning(d, k)
		for i, s := range history {
			for action := range 3 {
				var byIndex, byScan []found
				index.Expect(action)
				for _, n := range predict.Neighbours(index) {
					byIndex = append(byIndex, found{stepAt[n[0]], n[1]})
				}
				scan.Expect(action)
				for _, n := range predict.Neighbours(scan) {
					byScan = append(byScan, found{n[0], n[1]})
				}
				if want := paperScan(pairs, episodes, history[:i], action, k); !slices.Equal(byIndex, want) || !slices.Equal(byScan, want) {
					t.Fatalf("step %d: the index finds %v and the scan %v, want %v", i, byIndex, byScan, want)
				}
			}
			observe(index, d, s)
			observe(scan, d, s)
		}
	})
}

// In section 2.1, one neighbour of metric 4 saw o1 and three of metric 1 saw o2.
// Their weights are 1 and 0.75, so o1 is predicted with probability 1/1.75.
func TestThePapersWorkedExample(t *testing.T) {
	const o1, o2 = 1, 2
	history := []pair{{1, 5}, {1, 6}, {1, 7}, {1, 8}}
	memory := slices.Concat(history, []pair{{0, o1}}, slices.Repeat([]pair{{1, 8}, {0, o2}}, 3))
	d := symbolise(logOf(memory))
	nsmp := trained(predict.NewNSMP, d, 4)
	for _, s := range history {
		observe(nsmp, d, s)
	}
	nsmp.Expect(0)
	if got := nsmp.Guess().Values; !slices.Equal(got, []float64{o1}) {
		t.Errorf("predicted %v", got)
	}
	for o, want := range map[int]float64{o1: 1 / 1.75, o2: 0.75 / 1.75, 5: 0} {
		testkit.Near(t, fmt.Sprint("the share of o", o), nsmp.(predict.Voter).Share(percept(d, o)), want, 1e-12)
	}

	// The bigram sees only the last step, which was followed by o2 three times in four.
	bigram := trained(predict.NewBigram, d, 0)
	observe(bigram, d, pair{1, 8})
	bigram.Expect(0)
	testkit.Near(t, "the bigram's share of o2", bigram.(predict.Voter).Share(percept(d, o2)), 0.75, 1e-12)
}

// The first step has no votes, the second is right and the third is wrong.
func TestThePapersMeasures(t *testing.T) {
	for _, name := range []string{"nsmp", "bigram"} {
		m := testkit.Must(learn.Fit(t.Context(), logOf([]pair{{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 1}, {0, 2}, {0, 3}, {0, 4}}), learn.Config{Learner: name}))
		score := testkit.Must(m.Score(logOf([]pair{{0, 1}, {0, 2}, {0, 4}})))
		testkit.Near(t, "the accuracy", score.Accuracy, 1.0/3, 1e-12)
		testkit.Near(t, "the rate, with credit for a guess among 4", score.Paper.Rate, (1+1.0/4)/3, 1e-12)
		testkit.Near(t, "the cross-entropy, with 1/8 for 0", score.Paper.CrossEntropy, (3+0+3)/3.0, 1e-12)
	}
}

// 30 and 45 are within 25% of one value, and so are 45 and 70, but not 30 and 70.
func TestToleranceIsNotTransitive(t *testing.T) {
	log := &learn.Log{Columns: []steps.Column{{Name: "d"}}, ActionNames: []string{"a", "b"}, Actions: []int16{0, 1, 0, 1}, Readings: []float64{30, 200, 70, 220}}
	m := testkit.Must(learn.Fit(t.Context(), log, learn.Config{Learner: "nsmp", Tolerance: map[string]learn.Tolerance{"d": {Relative: 0.25}}}))
	for reading, want := range map[float64]float64{30: 200, 45: 210, 70: 220} {
		tracker := m.NewTracker()
		tracker.Observe(0, []float64{reading})
		if got, _ := tracker.Predict(1); len(got) != 1 || math.Abs(got[0]-want) > 1e-9 {
			t.Errorf("after %v it predicts %v, want %v", reading, got, want)
		}
	}
}

// automaton is a random walk on a random machine of 500 states and 16 observations.
func automaton(n int, seed uint64) (pairs []pair) {
	machine, r, state := reckon.NewRand(0), reckon.NewRand(seed), 0
	for range n {
		action := r.IntN(3)
		state = new(machine.Fork(uint64(3*state + action))).IntN(500)
		pairs = append(pairs, pair{action, state % 16})
	}
	return pairs
}

const million = 1_000_000

// A prediction and an observation, with a million steps in memory.
func BenchmarkNSMP(b *testing.B) {
	memory, test := automaton(million, 1), automaton(100_000, 2)
	b.Run("index", func(b *testing.B) {
		tracker, i, reading := testkit.Must(learn.Fit(b.Context(), logOf(memory), learn.Config{Learner: "nsmp"})).NewTracker(), 0, make([]float64, 1)
		for ; b.Loop(); i++ {
			s := test[i%len(test)]
			tracker.Predict(s.action)
			reading[0] = float64(s.observation)
			tracker.Observe(s.action, reading)
		}
	})
	b.Run("scan", func(b *testing.B) {
		for i := 100; b.Loop(); i++ {
			paperScan(memory, nil, test[:i], test[i].action, 4)
		}
	})
}

func BenchmarkBuildNSMP(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, name := range []string{"random", "periodic", "constant"} {
		for _, n := range []int{million / 10, million} {
			b.Run(fmt.Sprint(name, "/steps=", n), func(b *testing.B) {
				pairs := map[string][]pair{"random": automaton(n, 1), "periodic": randomSteps(new(reckon.Rand), n, 7, 3, 0), "constant": make([]pair, n)}[name]
				var m *learn.Model
				before := heap()
				for b.Loop() {
					m = testkit.Must(learn.Fit(b.Context(), logOf(pairs), learn.Config{Learner: "nsmp"}))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/step")
				b.ReportMetric((heap()-before)/float64(m.Log().Len()), "bytes/step")
				runtime.KeepAlive(m)
				runtime.KeepAlive(pairs)
			})
		}
	}
}
