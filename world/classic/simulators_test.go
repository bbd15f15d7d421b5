package classic

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/reckontest"
)

func TestSimulatorsKeepTheRules(t *testing.T) {
	for name, err := range map[string]error{
		"lightdark":    reckontest.CheckModel(LightDark()),
		"lightdark-10": reckontest.CheckModel(LightDark10()),
		"vdptag":       reckontest.CheckModel(VDPTag(), VDPAction{1, true}, VDPAction{3, false}, VDPAction{5, false}),
		"lasertag":     reckontest.CheckModel(newLaserTag(0)),
		"rocksample":   reckontest.CheckModel(testkit.Must(RockSimulator(15, 15, 0))),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// meanReturn plays a policy that sees the state, the step and the latest reading.
func meanReturn[S, A, O any](m reckon.Model[S, A, O], episodes int, policy func(s S, step int, o O) A) (mean float64) {
	r := reckon.NewRand(1)
	for range episodes {
		var o O
		var reward float64
		s, done := m.Initial(&r), false
		for step := 0; step < 100 && !done; step++ {
			s, o, reward, done = m.Step(s, policy(s, step, o), &r)
			mean += math.Pow(m.Discount(), float64(step)) * reward / float64(episodes)
		}
	}
	return mean
}

func TestLightDarkPaysTheDerivedValues(t *testing.T) {
	stop := meanReturn(LightDark(), 100_000, func(int, int, float64) int { return 0 })
	testkit.Near(t, "stopping at once", stop, (100-60*100)/61.0, 0.3)
	wander := meanReturn(LightDark(), 1, func(int, int, float64) int { return 10 })
	testkit.Near(t, "never stopping", wander, -20*(1-math.Pow(0.95, 100)), 1e-9)

	within := (math.Erf(1/math.Sqrt2) - math.Erf(1/(3*math.Sqrt2))) / 2 // P(|N(2, 3)| < 1)
	stop = meanReturn(LightDark10(), 100_000, func(float64, int, float64) int { return 0 })
	testkit.Near(t, "stopping at once in lightdark-10", stop, 200*within-100, 0.8)
}

func TestRockSimulatorAgreesWithTheTable(t *testing.T) {
	table, m := testkit.Must(RockSample(7, 8)), testkit.Must(RockSimulator(7, 8, 0)).(*rockModel)
	index := func(s RockState) int {
		i := m.cell(s)
		for rock := range 8 {
			i = 2*i + s.good(rock)
		}
		return i
	}
	r := reckon.NewRand(1)
	for range 20_000 {
		s, a := RockState{int16(r.IntN(7)), int16(r.IntN(7)), uint32(r.IntN(256))}, r.IntN(13)
		next, o, reward, done := m.Step(s, a, &r)
		want, _, wantReward, wantDone := table.Step(index(s), a, &r)
		if reward != wantReward || done != wantDone || !done && index(next) != want {
			t.Fatalf("action %d in %+v gave %+v, %v, %v", a, s, next, reward, done)
		}
		testkit.Near(t, "likelihood", m.Likelihood(a, next, o), table.Observation(a, index(next)).At(o), 1e-12)
	}
	east := meanReturn(testkit.Must(RockSimulator(15, 15, 3)), 1, func(RockState, int, int) int { return 1 })
	testkit.Near(t, "driving east", east, 4.88, 0.005)
}

func TestVDPTagGeometry(t *testing.T) {
	// The oscillator's period for μ = 2 is 7.63, so 61 steps of 0.5 are four turns, to within 0.02.
	p := point{1, 1}
	for range 100 {
		p = drift(p)
	}
	start := p
	for range 61 {
		p = drift(p)
	}
	testkit.Near(t, "distance after four periods", p.plus(-1, start).length(), 0, 0.06)

	r := reckon.NewRand(1)
	for s := (VDPState{}); s.Agent.length() < 100; {
		offset := point{r.NormFloat64(), r.NormFloat64()}
		bearing := math.Mod(math.Atan2(offset.Y, offset.X)+2*math.Pi, 2*math.Pi)
		if want := int(math.Ceil(bearing/(math.Pi/4))) - 1; offset.octant() != want {
			t.Fatalf("%v is in beam %d, not %d", offset, offset.octant(), want)
		}
		next, _, _ := vdpTag{}.Move(s, vdpTag{}.SampleAction(&r), &r)
		from, to := s.Agent, next.Agent
		if from.X*to.X < 0 && min(from.Y, to.Y) > barrierStart && max(from.Y, to.Y) < barrierEnd {
			t.Fatalf("the agent passed a barrier from %v to %v", from, to)
		}
		s = next
	}
	testkit.Near(t, "stop at a barrier", stopAtBarriers(point{1, 0.2}, point{0, -0.5}).Y, 0, 1e-9)
	testkit.Near(t, "through the gap", stopAtBarriers(point{0.1, 0.2}, point{0, -0.5}).Y, -0.3, 1e-9)
}

// Sunberg and Kochenderfer give -10.5 ± 0.2 for QMDP, over random layouts.
func TestLaserTagGivesQMDPsPublishedReturn(t *testing.T) {
	testkit.Statistical(t)
	const layouts, episodes = 12, 40
	mean := 0.0
	for layout := range uint64(layouts) {
		m := newLaserTag(layout)
		mean += meanReturn(m, episodes, laserQMDP(m)) / layouts
	}
	testkit.Near(t, "QMDP", mean, -10.5, 1)
}

func laserQMDP(m *laserModel) func(LaserState, int, [8]int8) int {
	const n = laserCells * laserCells
	state := func(i int) LaserState { return LaserState{uint8(i / laserCells), uint8(i % laserCells)} }
	var next [n][5][5]int32 // -1 is the end
	var rewards, q [n][5]float64
	for i := range n {
		for a := range 5 {
			to, reward, done := m.Move(state(i), a, new(reckon.Rand))
			rewards[i][a] = reward
			for throw := range 5 {
				next[i][a][throw] = int32(to.Robot)*laserCells + int32(m.flee(state(i), throw))
				if done {
					next[i][a][throw] = -1
				}
			}
		}
	}
	var values [n]float64
	for range 60 {
		for i := range n {
			for a := range 5 {
				q[i][a] = rewards[i][a]
				for _, j := range next[i][a] {
					if j >= 0 {
						q[i][a] += 0.95 * values[j] / 5
					}
				}
			}
			values[i] = slices.Max(q[i][:])
		}
	}
	var belief []float64
	var last int
	return func(_ LaserState, step int, o [8]int8) int {
		if step == 0 {
			belief = slices.Repeat([]float64{1}, n)
		} else {
			moved := make([]float64, n)
			for i, p := range belief {
				if p > 0 && next[i][last][0] >= 0 {
					for _, j := range next[i][last] {
						moved[j] += p * m.Likelihood(last, state(int(j)), o)
					}
				}
			}
			belief = moved
		}
		var scores [5]float64
		peak := slices.Max(belief)
		for i := range belief {
			if belief[i] /= peak; belief[i] < 1e-9 {
				belief[i] = 0
				continue
			}
			for a := range scores {
				scores[a] += belief[i] * q[i][a]
			}
		}
		last = slices.Index(scores[:], slices.Max(scores[:]))
		return last
	}
}
