package particle_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

func ExampleNew() {
	filter := particle.New(classic.Tiger(), particle.Config{})
	filter.Reset(reckon.NewRand(1))
	if _, err := filter.Update(classic.Listen, classic.TigerLeft); err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", share(filter.Distribution(), func(s int) bool { return s == classic.TigerLeft }))
	// Output: 0.85
}

// One belief, and what each reading would make of it.
func ExampleUpdater() {
	updater, r := particle.NewUpdater(classic.Tiger()), reckon.NewRand(1)
	belief := reckon.Distribution[int]{States: []int{classic.TigerLeft, classic.TigerRight}, Weights: []float64{3, 1}, Total: 4}
	var moved, posterior particle.Set[int]
	updater.Propagate(&moved, belief, classic.Listen, &r)
	for _, heard := range []int{classic.TigerLeft, classic.TigerRight} {
		logP := updater.Reweight(&posterior, moved.Distribution(), classic.Listen, heard)
		fmt.Printf("chance %.3f, left %.3f, ESS %.2f\n", math.Exp(logP), posterior.Distribution().P(0), posterior.ESS())
	}
	// Output:
	// chance 0.675, left 0.944, ESS 1.12
	// chance 0.325, left 0.346, ESS 1.83
}

func TestASetKeepsWeightsOfAnySize(t *testing.T) {
	var set, copied particle.Set[int]
	r := new(reckon.NewRand(1))
	set.AddLog(0, -1e6) // which the next outweighs
	set.Sample(r)
	set.AddLog(1, -5000)
	set.AddLog(2, -5000+math.Log(3))
	for _, useless := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		set.AddLog(3, useless)
	}
	testkit.Near(t, "the log of the total", set.LogTotal(), -5000+math.Log(4), 1e-9)
	testkit.Near(t, "the ESS", set.ESS(), 1.6, 1e-9)
	twos := 0.0
	for range 10_000 {
		twos += float64(set.Sample(r) - 1)
	}
	testkit.Near(t, "the share of draws", twos/10_000, 0.75, 0.02)

	copied.CopyFrom(set.Distribution())
	set.Resample(copied.Distribution(), 8, r)
	if got := fmt.Sprint(set.Distribution().States, copied.Distribution().States); got != "[1 1 2 2 2 2 2 2] [1 2]" {
		t.Errorf("the resampled set and the copy are %s", got)
	}
}

func TestAnUpdaterFollowsBayesRule(t *testing.T) {
	for seed := range uint64(10) {
		dense, r := testkit.RandomDense(seed), new(reckon.NewRand(seed))
		m := dense.Model()
		var start, moved, posterior particle.Set[int]
		start.Resample(tabular.NewBelief(m).Distribution(), 20_000, r)
		updater := particle.NewUpdater(m)
		updater.Propagate(&moved, start.Distribution(), 0, r)
		joint, chance := dense.Posterior(dense.Start, 0, 0)
		if chance < 0.05 {
			continue
		}
		logP := updater.Reweight(&posterior, moved.Distribution(), 0, 0)
		testkit.Near(t, "the chance of the observation", math.Exp(moved.LogTotal()+logP), chance, 0.02)
		for i, p := range joint {
			testkit.Near(t, "a state's chance", share(posterior.Distribution(), func(s int) bool { return s == i }), p/chance, 0.03)
		}
	}
}

// line is a robot that stands on a line, near 0 at first, and takes normal readings of
// where it is.
type line struct{ readings int }

func (line) Initial(r *reckon.Rand) float64 { return r.NormFloat64() }
func (line) Discount() float64              { return 1 }
func (m line) Step(s float64, _ struct{}, r *reckon.Rand) (float64, []float64, float64, bool) {
	o := make([]float64, m.readings)
	for i := range o {
		o[i] = s + 5*r.NormFloat64()
	}
	return s, o, 0, false
}

func (m line) Move(s float64, _ struct{}, _ *reckon.Rand) (float64, float64, bool) {
	return s, 0, false
}

func (line) LogLikelihood(_ struct{}, s float64, o []float64) (logP float64) {
	for _, x := range o {
		logP -= (x - s) * (x - s) / 50
	}
	return logP - float64(len(o))*math.Log(5*math.Sqrt(2*math.Pi))
}

func mean(d reckon.Distribution[float64]) (sum float64) {
	for i, s := range d.States {
		sum += d.P(i) * s
	}
	return sum
}

// Their likelihood is about exp(-1090), and the posterior is known in closed form.
func TestManyReadingsDoNotUnderflow(t *testing.T) {
	m := line{360}
	_, o, _, _ := m.Step(1, struct{}{}, new(reckon.NewRand(2)))
	f := newFilter(m, 5000)
	if testkit.Must(f.Update(struct{}{}, o)) {
		t.Error("it had to recover")
	}
	const precision = 360.0 / 25
	want := mean(reckon.Distribution[float64]{States: o}) * precision / (precision + 1)
	testkit.Near(t, "the mean", mean(f.Distribution()), want, 0.02)
}

// watchful is a line that knows its usual fit and its extent, and has no Jitter.
type watchful struct{ line }

func (watchful) Scatter(r *reckon.Rand) float64 { return 100*r.Float64() - 50 }
func (m watchful) Usual([]float64) float64      { return math.Exp(-4 * float64(m.readings)) }

func TestACalibratedModelNeedsNoJitterToRecover(t *testing.T) {
	m, r := watchful{line{10}}, new(reckon.NewRand(2))
	f := newFilter(m, 1000)
	for _, s := range []float64{0, 0, 0, 30, 30, 30, 30} {
		_, o, _, _ := m.Step(s, struct{}{}, r)
		testkit.Must(f.Update(struct{}{}, o))
	}
	testkit.Near(t, "the mean after a kidnapping", mean(f.Distribution()), 30, 2)
}
