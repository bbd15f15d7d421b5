package reckontest_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/reckontest"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// coin pays 1 a step, and shows its state right 80% of the time.
type coin struct{}

func (coin) Initial(r *reckon.Rand) int { return r.IntN(2) }
func (coin) Discount() float64          { return 0.5 }
func (coin) Actions() []int             { return []int{0, 1} }
func (coin) Step(s, _ int, r *reckon.Rand) (int, int, float64, bool) {
	if r.Float64() < 0.8 {
		return s, s, 1, false
	}
	return s, 1 - s, 1, false
}

type (
	globalDice     struct{ coin }
	globalStart    struct{ coin }
	nanReward      struct{ coin }
	panicky        struct{ coin }
	badDiscount    struct{ coin }
	wrongOdds      struct{ coin }
	zeroOdds       struct{ coin }
	lowBound       struct{ coin }
	tightBound     struct{ coin }
	otherMove      struct{ coin }
	deadEnd        struct{ coin }
	illegalRollout struct{ coin }
	wrongSignature struct{ coin }
	wrongReceiver  struct{ coin }
	driftingClass  struct{ coin }
	neverUsual     struct{ coin }
	wrongLog       struct{ coin }
	twoLikelihoods struct{ tightBound }
	nanValue       struct{ coin }
	globalAction   struct{ coin }
	failing        struct{ nanReward }
	otherCopy      struct{ coin }
	trueCopy       struct{ coin }
	richCoin       struct{ coin }
)

func (globalDice) Step(s, _ int, _ *reckon.Rand) (int, int, float64, bool) {
	return s, rand.IntN(2), 0, false
}
func (globalStart) Initial(*reckon.Rand) int { return rand.IntN(2) }
func (nanReward) Step(s, _ int, _ *reckon.Rand) (int, int, float64, bool) {
	return s, s, math.NaN(), false
}
func (panicky) Step(int, int, *reckon.Rand) (int, int, float64, bool) { panic("oops") }
func (badDiscount) Discount() float64                                 { return 1.5 }
func (wrongOdds) Likelihood(_, s, o int) float64                      { return [2]float64{0.65, 0.35}[s^o] }
func (zeroOdds) Likelihood(_, s, o int) float64                       { return [2]float64{0.8, 0}[s^o] }
func (lowBound) UpperBound(int) float64                               { return 1.5 }
func (tightBound) UpperBound(int) float64                             { return 2 }
func (tightBound) Likelihood(_, s, o int) float64                     { return [2]float64{0.8, 0.2}[s^o] }
func (otherMove) Move(s, _ int, _ *reckon.Rand) (int, float64, bool)  { return s, 2, false }
func (deadEnd) Legal(s, _ int) bool                                   { return s == 0 }
func (illegalRollout) Legal(_, a int) bool                            { return a == 0 }
func (illegalRollout) Rollout(int, *reckon.Rand) int                  { return 1 }
func (wrongSignature) UpperBound() float64                            { return 2 }
func (*wrongReceiver) UpperBound(int) float64                         { return 2 }
func (neverUsual) Usual(int) float64                                  { return 0 }
func (driftingClass) Coarsen(o int) int                               { return o + 1 }

func (wrongLog) LogLikelihood(_, _, _ int) float64                       { return math.Log(0.5) }
func (twoLikelihoods) LogLikelihood(_, s, o int) float64                 { return [2]float64{0.8, 0.2}[s^o] }
func (nanValue) Value(int) float64                                       { return math.NaN() }
func (globalAction) Actions() []int                                      { return nil }
func (globalAction) SampleAction(*reckon.Rand) int                       { return rand.Int() }
func (failing) Err() error                                               { return errors.New("the process has exited") }
func (otherCopy) Copy() reckon.Model[int, int, int]                      { return richCoin{} }
func (trueCopy) Copy() reckon.Model[int, int, int]                       { return trueCopy{} }
func (richCoin) Step(s, _ int, _ *reckon.Rand) (int, int, float64, bool) { return s, s, 2, false }

func TestCheckModel(t *testing.T) {
	for _, m := range []reckon.Model[int, int, int]{coin{}, tightBound{}, trueCopy{}, classic.Tiger()} {
		if err := reckontest.CheckModel(m); err != nil {
			t.Errorf("%T is sound, but: %v", m, err)
		}
	}
	for _, c := range []struct {
		model reckon.Model[int, int, int]
		want  string
	}{
		{globalDice{}, "two results for one seed"},
		{globalStart{}, "Initial gave two states"},
		{nanReward{}, "reward NaN"},
		{panicky{}, "panicked: oops"},
		{panicky{}, "reckontest_test.go:"},
		{badDiscount{}, "discount"},
		{wrongOdds{}, "but Likelihood says"},
		{zeroOdds{}, "its Likelihood is 0"},
		{lowBound{}, "a simple policy earns"},
		{otherMove{}, "differs from Step"},
		{deadEnd{}, "no action is legal"},
		{illegalRollout{}, "Rollout chose 1"},
		{wrongSignature{}, "UpperBound is ignored"},
		{wrongReceiver{}, "UpperBound is ignored"},
		{wrongLog{}, "but Likelihood says"},
		{twoLikelihoods{}, "not its logarithm"},
		{nanValue{}, "is NaN"},
		{globalAction{}, "SampleAction gave two"},
		{failing{}, "has exited"},
		{otherCopy{}, "Copy differ"},
		{neverUsual{}, "must be positive"},
		{driftingClass{}, "Coarsen changes again"},
	} {
		if err := reckontest.CheckModel(c.model); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: got %v, want %q", c.model, err, c.want)
		}
	}
}

// changed is the tiger with another Step, and the tiger's own steps in batches.
type changed struct {
	*tabular.Model
	change func(next, o *int, reward *float64, done *bool)
}

func (m changed) Step(s, a int, r *reckon.Rand) (next, o int, reward float64, done bool) {
	next, o, reward, done = m.Model.Step(s, a, r)
	m.change(&next, &o, &reward, &done)
	return next, o, reward, done
}

func (m changed) InitialBatch(dst []int, rands []reckon.Rand) {
	for i := range dst {
		dst[i] = m.Initial(&rands[i])
	}
}

func (m changed) StepBatch(b *reckon.Batch[int, int, int]) {
	for i, s := range b.States {
		b.Next[i], b.Observations[i], b.Rewards[i], b.Done[i] = m.Model.Step(s, b.Action(i), &b.Rands[i])
	}
}

type otherStart struct{ changed }

func (otherStart) InitialBatch(dst []int, _ []reckon.Rand) { clear(dst) }

func TestBatchesAreComparedWithSingleSteps(t *testing.T) {
	unchanged := changed{classic.Tiger(), func(_, _ *int, _ *float64, _ *bool) {}}
	if err := reckontest.CheckModel(unchanged); err != nil {
		t.Error(err)
	}
	if err := reckontest.CheckModel(otherStart{unchanged}); err == nil || !strings.Contains(err.Error(), "InitialBatch gives") {
		t.Errorf("got %v", err)
	}
	for want, change := range map[string]func(next, o *int, reward *float64, done *bool){
		"gives the mean reward": func(_, _ *int, reward *float64, _ *bool) { *reward -= 0.01 },
		"gives an end":          func(_, o *int, _ *float64, done *bool) { *done = *o == 1 },
		"gives {Next:":          func(next, o *int, _ *float64, _ *bool) { *next, *o = 1-*next, 1-*o },
	} {
		if err := reckontest.CheckModel(changed{classic.Tiger(), change}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// gauge reads a number with noise. Stopping ends the episode, and reads nothing.
type gauge struct{}

func (gauge) Initial(r *reckon.Rand) float64 { return r.Float64() }
func (gauge) Discount() float64              { return 0.9 }
func (gauge) Step(s float64, stop bool, r *reckon.Rand) (float64, float64, float64, bool) {
	if stop {
		return s, 0, 1, true
	}
	return s, s + r.NormFloat64(), 0, false
}

func (gauge) Likelihood(_ bool, s, o float64) float64 {
	return math.Exp(-(o-s)*(o-s)/2) / math.Sqrt(2*math.Pi)
}

func TestTheLastObservationNeedsNoLikelihood(t *testing.T) {
	if err := reckontest.CheckModel(gauge{}, false, true); err != nil {
		t.Error(err)
	}
}

func TestContinuousObservationsNeedALikelihood(t *testing.T) {
	var bare reckon.Model[float64, bool, float64] = struct {
		reckon.Model[float64, bool, float64]
	}{gauge{}}
	if err := reckontest.CheckModel(bare, false, true); !strings.Contains(fmt.Sprint(err), "needs the method Likelihood") {
		t.Errorf("got %v", err)
	}
}

func TestABriefCheckFindsTheCommonMistakes(t *testing.T) {
	if err := reckontest.CheckBriefly(coin{}); err != nil {
		t.Error(err)
	}
	for _, m := range []reckon.Model[int, int, int]{globalDice{}, wrongSignature{}, wrongReceiver{}} {
		if reckontest.CheckBriefly(m) == nil {
			t.Errorf("%T passes", m)
		}
	}
}

func ExampleCheckModel() {
	fmt.Println(reckontest.CheckModel(inPlace{}, 1))
	// Output: Step changed its argument []int{0}: copy a state's slices and maps before writing to them
}

type inPlace struct{}

func (inPlace) Initial(*reckon.Rand) []int { return []int{0} }
func (inPlace) Discount() float64          { return 1 }
func (inPlace) Step(s []int, a int, _ *reckon.Rand) ([]int, bool, float64, bool) {
	s[0] += a
	return s, false, 0, false
}

func TestStateChangedInPlace(t *testing.T) {
	if err := reckontest.CheckModel(inPlace{}, 1); err == nil || !strings.Contains(err.Error(), "changed its argument") {
		t.Errorf("got %v", err)
	}
	if err := reckontest.CheckModel(inPlace{}); err == nil || !strings.Contains(err.Error(), "Actions() []int") {
		t.Errorf("without actions: got %v", err)
	}
}
