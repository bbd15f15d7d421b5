package eval_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/world/classic"
)

// idle always takes action 0.
type idle struct{ err error }

func (idle) Reset(reckon.Rand)                       {}
func (idle) Sense(int) error                         { return nil }
func (idle) Act(context.Context, []int) (int, error) { return 0, nil }
func (i idle) Observe(int, int, float64) error       { return i.err }

func newIdle() (reckon.Agent[int, int], error) { return idle{}, nil }

// lottery succeeds with probability p, and then pays 4 ± 2.
type lottery struct{ p float64 }

func (lottery) Initial(*reckon.Rand) bool { return false }
func (lottery) Discount() float64         { return 1 }
func (lottery) AtGoal(won bool) bool      { return won }
func (l lottery) Step(_ bool, _ int, r *reckon.Rand) (bool, int, float64, bool) {
	if r.Float64() < l.p {
		return true, 0, 4 + 2*r.NormFloat64(), true
	}
	return false, 0, -1, true
}

func TestReturns(t *testing.T) {
	s := testkit.Must(eval.Run(t.Context(), classic.Tiger(), newIdle, eval.Config{Episodes: 3, Steps: 2}))
	if s.Episodes != 3 || s.HasGoal || s.Steps.Value != 2 || s.Reward != (eval.Estimate{-2, -2, -2}) || s.Return.Value != -1.95 {
		t.Errorf("%+v", s)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const runs = 1000
	for _, p := range []float64{0.3, 0.7, 0.97} {
		covered := map[string]float64{}
		for seed := range uint64(runs) {
			s := testkit.Must(eval.Run(t.Context(), lottery{p}, newIdle, eval.Config{Episodes: 40, Seed: seed, Threads: 1}))
			for name, c := range map[string]struct {
				eval.Estimate
				truth float64
			}{"success": {s.Success, p}, "reward": {s.Reward, 5*p - 1}, "score": {s.Score, p * p * 4}} {
				if c.Low <= c.truth && c.truth <= c.High {
					covered[name]++
				}
			}
		}
		for _, name := range []string{"success", "reward", "score"} {
			testkit.Near(t, "the coverage of "+name, covered[name]/runs, 0.955, 0.03)
		}
	}
}

func TestOneSampleHasNoInterval(t *testing.T) {
	s := testkit.Must(eval.Run(t.Context(), lottery{1}, newIdle, eval.Config{Episodes: 1}))
	for _, e := range []eval.Estimate{s.Reward, s.Return, s.Steps, s.Score} {
		if e.Bounded() || !(e.Low < e.Value && e.Value < e.High) {
			t.Errorf("one episode gives %v", e)
		}
	}
	// Student's t is 12.706 for two samples.
	testkit.Near(t, "the upper end", eval.Mean([]float64{-1, 1}).High, 12.706, 1e-3)

	var once eval.Tally
	for _, e := range []eval.Episode{{Success: true}, {Reward: -1}, {Reward: -2}} {
		once.Add(e)
	}
	if score := once.Summary(true).Score; !score.Bounded() || score.Low >= 0 || score.High <= 0 {
		t.Errorf("one success in three scores %v", score)
	}
}

// With no successes in n, Wilson's interval ends at z²/(n+z²).
func TestNoSuccess(t *testing.T) {
	s := testkit.Must(eval.Run(t.Context(), lottery{0}, newIdle, eval.Config{Episodes: 20}))
	testkit.Near(t, "the upper end", s.Success.High, 3.8415/23.8415, 1e-5)
	if s.Success.Low != 0 || s.Score != (eval.Estimate{}) {
		t.Errorf("%+v", s)
	}
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	m := classic.Tiger()
	play := func(threads int) (s eval.Summary, episodes []eval.Episode) {
		s = testkit.Must(eval.Run(t.Context(), m, func() (reckon.Agent[int, int], error) {
			p, err := pomcp.New(m, pomcp.Config[int, int]{Depth: 4, Effort: reckon.Effort{Iterations: 50}})
			return reckon.NewAgent(particle.New(m, particle.Config{Particles: 50}), p), err
		}, eval.Config{Episodes: 60, Steps: 10, Seed: 7, Threads: threads, Each: func(e eval.Episode) { episodes = append(episodes, e) }}))
		return s, episodes
	}
	want, wantEpisodes := play(1)
	if want.Stats.Iterations != 60*10*50 || wantEpisodes[59].Index != 59 || want.Reward.Low == want.Reward.High {
		t.Fatalf("%+v", want)
	}
	for _, threads := range []int{2, 5} {
		if got, episodes := play(threads); got != want || !slices.Equal(episodes, wantEpisodes) {
			t.Errorf("%d threads give %+v, and one gives %+v", threads, got, want)
		}
	}
}

func TestInterruptionKeepsTheFirstEpisodes(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := eval.Run(ctx, lottery{0.5}, newIdle, eval.Config{Episodes: 1e9, Each: func(e eval.Episode) {
		if e.Index == 1000 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || got.Episodes <= 1000 {
		t.Fatalf("error %v after %d episodes", err, got.Episodes)
	}
	if want := testkit.Must(eval.Run(t.Context(), lottery{0.5}, newIdle, eval.Config{Episodes: got.Episodes})); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnAgentsErrorEndsTheRun(t *testing.T) {
	broken := errors.New("broken")
	_, err := eval.Run(t.Context(), classic.Tiger(), func() (reckon.Agent[int, int], error) { return idle{broken}, nil }, eval.Config{Threads: 1})
	if !errors.Is(err, broken) || !strings.Contains(err.Error(), "episode 0, step 1") {
		t.Errorf("got %v", err)
	}
}

func TestARunCanBePlayedInParts(t *testing.T) {
	play := func(first, n int) (list []eval.Episode) {
		testkit.Must(eval.Run(t.Context(), lottery{0.5}, newIdle, eval.Config{First: first, Episodes: n, Each: func(e eval.Episode) { list = append(list, e) }}))
		return list
	}
	if whole, parts := play(0, 10), slices.Concat(play(0, 3), play(3, 7)); len(whole) != 10 || !slices.Equal(whole, parts) {
		t.Errorf("the whole is %v, and the parts are %v", whole, parts)
	}
}

func TestWatchShowsEveryMomentAndChangesNothing(t *testing.T) {
	tiger := classic.Tiger()
	config := eval.Config{Episodes: 2, Steps: 3, Threads: 1}
	var seen []eval.Moment[int, int, int]
	seat := eval.Seat[int, int, int]{Agent: idle{}, Watch: func(m *eval.Moment[int, int, int]) error {
		seen = append(seen, *m)
		return nil
	}}
	watched := testkit.Must(eval.Watch(t.Context(), tiger, func() (eval.Seat[int, int, int], error) { return seat, nil }, config))
	if plain := testkit.Must(eval.Run(t.Context(), tiger, newIdle, config)); watched != plain || len(seen) != 8 {
		t.Fatalf("%d moments, and %+v in place of %+v", len(seen), watched, plain)
	}
	for i, m := range seen {
		if e := m.Episode; e.Index != i/4 || e.Steps != i%4 || e.Reward != -float64(i%4) || m.Last != (i%4 == 3) || m.Done {
			t.Errorf("moment %d is %+v", i, m)
		}
	}
}

func TestAWatcherCanPlaceAndSteer(t *testing.T) {
	tiger := classic.Tiger()
	for start := range 2 {
		const door = 1
		seat := eval.Seat[int, int, int]{Agent: idle{}, Start: &start, Watch: func(m *eval.Moment[int, int, int]) error {
			m.Next = door
			return nil
		}}
		s := testkit.Must(eval.Watch(t.Context(), tiger, func() (eval.Seat[int, int, int], error) { return seat, nil }, eval.Config{Steps: 1, Threads: 1}))
		if want := tiger.Reward(start, door); s.Reward != (eval.Estimate{want, want, want}) {
			t.Errorf("from state %d the door pays %v, want %v", start, s.Reward, want)
		}
	}
}

// treadmill pays 1 a step for ever, so its return is 1/(1-discount).
type treadmill float64

func (treadmill) Initial(*reckon.Rand) int                              { return 0 }
func (treadmill) Step(int, int, *reckon.Rand) (int, int, float64, bool) { return 0, 0, 1, false }
func (t treadmill) Discount() float64                                   { return float64(t) }

func TestTheDefaultLengthKeepsNearlyAllOfTheReturn(t *testing.T) {
	for _, discount := range []float64{0, 0.5, 0.95, 0.999, 0.9999} {
		s := testkit.Must(eval.Run(t.Context(), treadmill(discount), newIdle, eval.Config{Episodes: 2}))
		testkit.Near(t, "the share of the return", s.Return.Value*(1-discount), 1, 0.001)
		if s.Cut != 2 {
			t.Errorf("at discount %v, %d of 2 endless episodes count as cut", discount, s.Cut)
		}
	}
}

type panicking struct{ treadmill }

func (panicking) Initial(*reckon.Rand) int { panic("no start") }

func TestAPanicIsAnErrorThatNamesItsPlace(t *testing.T) {
	_, err := eval.Run(t.Context(), panicking{}, newIdle, eval.Config{Threads: 2})
	if err == nil || !strings.Contains(err.Error(), "no start") || !strings.Contains(err.Error(), "panicking.Initial") {
		t.Errorf("got %v", err)
	}
}
