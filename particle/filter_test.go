package particle_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
	"github.com/reckon/reckon/world/room"
)

// bare hides a model's optional interfaces.
type bare struct{ reckon.Model[int, int, int] }

func newFilter[S, A, O any](m reckon.Model[S, A, O], particles int) *particle.Filter[S, A, O] {
	f := particle.New(m, particle.Config{Particles: particles})
	f.Reset(reckon.NewRand(1))
	return f
}

func share[S any](d reckon.Distribution[S], is func(S) bool) (p float64) {
	for i, s := range d.States {
		if is(s) {
			p += d.P(i)
		}
	}
	return p
}

// distance returns the mean total variation between a filter and the exact
// belief, over walks in random models with terminal states.
func distance(particles int, wrap func(*tabular.Model) reckon.Model[int, int, int]) float64 {
	var sum, n float64
	for seed := range uint64(20) {
		dense, r := testkit.RandomDense(seed), new(reckon.NewRand(seed))
		m := dense.Model()
		exact, f, s := tabular.NewBelief(m), newFilter(wrap(m), particles), m.Initial(r)
		for range 8 {
			a := r.IntN(len(dense.T))
			next, o, _, done := m.Step(s, a, r)
			if done {
				break
			}
			testkit.Must(exact.Update(a, o))
			testkit.Must(f.Update(a, o))
			for i := range dense.Start {
				sum += math.Abs(exact.P(i)-share(f.Distribution(), func(s int) bool { return s == i })) / 2
			}
			s, n = next, n+1
		}
	}
	return sum / n
}

func TestConvergesToTheExactBelief(t *testing.T) {
	for name, wrap := range map[string]func(*tabular.Model) reckon.Model[int, int, int]{
		"by likelihood": func(m *tabular.Model) reckon.Model[int, int, int] { return m },
		"by rejection":  func(m *tabular.Model) reckon.Model[int, int, int] { return bare{m} },
	} {
		// The error should fall with the root of the number of particles.
		if few, many := distance(300, wrap), distance(30_000, wrap); many > 0.006 || many > few/5 {
			t.Errorf("%s: the error is %.4f with 300 particles and %.4f with 30,000", name, few, many)
		}
	}
}

func TestTiger(t *testing.T) {
	f := newFilter(classic.Tiger(), 10_000)
	for range 2 {
		testkit.Must(f.Update(classic.Listen, classic.TigerLeft))
	}
	want := 0.85 * 0.85 / (0.85*0.85 + 0.15*0.15)
	testkit.Near(t, "P(left)", share(f.Distribution(), func(s int) bool { return s == classic.TigerLeft }), want, 0.003)
	o, p := f.Predict(classic.Listen)
	if testkit.Near(t, "P(hear left)", p, 0.85*want+0.15*(1-want), 0.015); o != classic.TigerLeft {
		t.Errorf("predicted %d", o)
	}
}

func TestRecoversARareState(t *testing.T) {
	m := testkit.RareObservation.Model()
	for _, model := range []reckon.Model[int, int, int]{m, bare{m}} {
		f := newFilter(model, 100)
		recovered, err := f.Update(0, 1)
		if !recovered || err != nil || f.Recoveries() != 1 || slices.Contains(f.Distribution().States, 0) {
			t.Errorf("%T: recovered %v, error %v, belief %v", model, recovered, err, f.Distribution().States)
		}
	}
}

func TestImpossibleObservationChangesNothing(t *testing.T) {
	m := testkit.PerfectSensor.Model()
	f, twin := newFilter(m, 100), newFilter(m, 100)
	if _, err := f.Update(0, 3); !errors.Is(err, reckon.ErrImpossible) || f.Recoveries() != 0 {
		t.Errorf("error %v, %d recoveries", err, f.Recoveries())
	}
	f.Predict(0)
	for _, step := range [][2]int{{0, tabular.Missing}, {0, 0}, {0, 1}, {1, 2}} { // the last is only seen at the end
		testkit.Must(f.Update(step[0], step[1]))
		testkit.Must(twin.Update(step[0], step[1]))
		if !slices.Equal(f.Distribution().States, twin.Distribution().States) {
			t.Fatalf("after %v the filter differs from one that met no error", step)
		}
	}
}

func TestAContinuousReadingNeedsALikelihood(t *testing.T) {
	m := struct {
		reckon.Model[room.State, room.Action, room.Range]
	}{room.Lidar{Room: room1()}}
	if _, err := newFilter(m, 100).Update(room.Action{}, 3.2); !errors.Is(err, reckon.ErrImpossible) || !strings.Contains(err.Error(), "needs the method Likelihood") {
		t.Errorf("got %v", err)
	}
}

func room1() *room.Room { return testkit.Must(roomfile.Builtin("room1")) }

func TestGoingOnRulesOutTerminalParticles(t *testing.T) {
	f := newFilter(room.Bumper{Room: room1()}, 2000)
	testkit.Must(f.Update(room.Action{V: 10}, room.Pressed))
	if p := share(f.Distribution(), func(s room.State) bool { return s.Contact != room.Wall }); p > 0 {
		t.Errorf("%v of the belief is not at a plain wall", p)
	}
}

// Whatever a bumper reports, even nonsense, the belief must come to agree.
func TestNeverGivesUpInARoom(t *testing.T) {
	rm, r := room1(), reckon.NewRand(3)
	f := newFilter(room.Bumper{Room: rm}, 50)
	for step := range 100 {
		a, o := room.Action{V: float64(r.IntN(3) * 5), Omega: r.Float64()}, room.Bump(r.IntN(2))
		testkit.Must(f.Update(a, o))
		for _, s := range f.Distribution().States {
			if _, fits := rm.Place(s.X, s.Y, s.Theta); !fits || s.Contact != room.Contact(o) {
				t.Fatalf("step %d: %+v does not explain %v", step, s, o)
			}
		}
	}
	if f.Recoveries() < 10 {
		t.Errorf("only %d recoveries, so this tested little", f.Recoveries())
	}
}

// A rebuilt belief should still use the history: only the long corridor has
// room for 32.5 m without a bump.
func TestRecoveryKeepsTheHistory(t *testing.T) {
	rm := room1()
	for seed := range uint64(10) {
		f := particle.New(room.Bumper{Room: rm}, particle.Config{Particles: 3000, NoJitter: true})
		f.Reset(reckon.NewRand(seed))
		for range 13 {
			testkit.Must(f.Update(room.Action{V: 5}, room.Released))
		}
		states := f.Distribution().States
		for i := range states {
			states[i], _ = rm.Place(-20, -10, 0) // all on a wrong guess, far from any wall
		}
		if !testkit.Must(f.Update(room.Action{V: 5}, room.Pressed)) {
			t.Fatal("no recovery was reported")
		}
		if p := share(f.Distribution(), func(s room.State) bool { return s.X > 5 || s.X < -15 && math.Abs(s.Theta) > 2 }); p < 0.999 {
			t.Errorf("seed %d: only %v of the belief is at the end of a long run", seed, p)
		}
	}
}

func TestLidarLocalises(t *testing.T) {
	m, found := room.Lidar{Room: room1()}, 0
	for seed := range uint64(10) {
		r, f := new(reckon.NewRand(seed)), newFilter(m, 10_000)
		s := m.Initial(r)
		testkit.Must(f.Sense(m.Sense(s, r)))
		for range 26 { // two turns on the spot
			var o room.Range
			s, o, _, _ = m.Step(s, room.Action{Omega: 1}, r)
			testkit.Must(f.Update(room.Action{Omega: 1}, o))
		}
		if share(f.Distribution(), func(p room.State) bool { return math.Hypot(p.X-s.X, p.Y-s.Y) < 2 }) > 0.5 {
			found++
		}
	}
	if found < 7 {
		t.Errorf("it found the robot %d times in 10", found)
	}
}

// A lidar's likelihood is never 0, so the filter must notice from the poor fit.
func TestScannerFindsARobotThatWasMoved(t *testing.T) {
	spec := room1().Spec()
	spec.Sensor, spec.Lidar.Count, spec.Slip = room.LidarSensor, 16, 0.05
	m := room.Scanner{Room: testkit.Must(room.New(spec))}
	testkit.Property(t, 3, func(t *testing.T, r *reckon.Rand) {
		f := newFilter(m, 2000)
		for i, s := range []room.State{{X: -20, Y: -2, Theta: 1}, {X: -18, Y: -14, Theta: 3}} {
			for range 8 {
				var o room.Scan
				s, o, _, _ = m.Step(s, room.Action{V: 1, Omega: 1}, r)
				testkit.Must(f.Update(room.Action{V: 1, Omega: 1}, o))
			}
			if p := share(f.Distribution(), func(p room.State) bool { return math.Hypot(p.X-s.X, p.Y-s.Y) < 1 }); p < 0.9 || f.Recoveries() < i {
				t.Errorf("place %d: %v of the belief is at the robot, after %d recoveries", i, p, f.Recoveries())
			}
		}
	})
}

// With exact motion, resampling alone would leave copies of a few wrong poses.
func TestBumperKeepsParticlesAtTheTruth(t *testing.T) {
	m := room.Bumper{Room: room1()}
	testkit.Property(t, 10, func(t *testing.T, r *reckon.Rand) {
		f, s := newFilter(m, 20_000), m.Initial(r)
		for step := range 60 {
			a := room.Action{V: 5, Omega: float64(s.Contact) * (0.3 + 0.7*r.Float64())}
			next, o, _, done := m.Step(s, a, r)
			if s = next; done {
				return
			}
			testkit.Must(f.Update(a, o))
			if share(f.Distribution(), func(p room.State) bool { return math.Hypot(p.X-s.X, p.Y-s.Y) < 2 && math.Cos(p.Theta-s.Theta) > 0.95 }) == 0 {
				t.Fatalf("step %d: no particle is near %+v", step, s)
			}
		}
	})
}

func TestUpdateAllocatesNothing(t *testing.T) {
	f := newFilter(room.Bumper{Room: room1()}, 1000)
	if n := testing.AllocsPerRun(10, func() {
		f.Reset(reckon.NewRand(1))
		testkit.Must(f.Update(room.Action{V: 5}, room.Released))
		testkit.Must(f.Update(room.Action{V: 5}, room.Pressed))
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
