package reckon_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// diarist is a belief and a planner that notes what it is told as a planner.
type diarist struct {
	reckon.Belief[int, int, int]
	told []string
	err  error
}

func (d *diarist) Restart()             { d.told = append(d.told, "restart") }
func (d *diarist) Observe(a int, o any) { d.told = append(d.told, fmt.Sprint(a, o)) }
func (d *diarist) Err() error           { return d.err }
func (d *diarist) Plan(context.Context, reckon.Decision[int, int]) reckon.Choice[int] {
	return reckon.Choice[int]{}
}

// opaque is the identity abstraction, which Lift does not recognise.
type opaque struct{ tabular.Abstraction[int, int] }

func TestAStatefulPlannerIsToldOfEachStepOnce(t *testing.T) {
	m := classic.Tiger()
	type agent = reckon.BeliefAgent[int, int, int]
	for name, join := range map[string]func(*diarist) *agent{
		"apart":   func(d *diarist) *agent { return reckon.NewAgent(tabular.NewBelief(m), d) },
		"as both": func(d *diarist) *agent { return reckon.NewAgent(d, d) },
		"lifted":  func(d *diarist) *agent { return reckon.NewAgent(d, tabular.Lift(d, opaque{tabular.Identity(m)})) },
	} {
		d := &diarist{Belief: tabular.NewBelief(m)}
		g := join(d)
		testkit.Must(0, g.Observe(classic.Listen, 1, 0))
		if g.Observe(classic.Listen, 7, 0) == nil {
			t.Errorf("%s: it took an impossible observation", name)
		}
		testkit.Near(t, name+": the belief after one reading", g.Belief().P(1), 0.85, 1e-9)
		g.Reset(reckon.Rand{})
		if want := []string{"restart", fmt.Sprint(classic.Listen, 1), "restart"}; !slices.Equal(d.told, want) {
			t.Errorf("%s: it was told %q", name, d.told)
		}
	}
}

func TestActReturnsTheFailureOfItsBeliefOrPlanner(t *testing.T) {
	failure := errors.New("the simulator has exited")
	sound := &diarist{Belief: tabular.NewBelief(classic.Tiger())}
	failed := &diarist{Belief: sound.Belief, err: failure}
	for _, g := range []reckon.Agent[int, int]{reckon.NewAgent(sound, failed), reckon.NewAgent(failed, sound)} {
		if _, err := g.Act(t.Context(), nil); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
}

// process is an Exclusive and Dynamic model that counts its open copies.
type process struct {
	*tabular.Model
	open *int
}

func (p process) Lacks(method string) bool { return method == "SenseLikelihood" }
func (p process) Close() error             { *p.open--; return nil }
func (p process) Copy() reckon.Model[int, int, int] {
	*p.open++
	return p
}

func TestAForeignModel(t *testing.T) {
	m := process{classic.Tiger(), new(0)}
	_, senses := reckon.Optional[reckon.Sensor[int, int]](m)
	_, scatters := reckon.Optional[reckon.Scatterer[int]](m)
	if senses || !scatters {
		t.Errorf("it is a Sensor: %v, and a Scatterer: %v", senses, scatters)
	}
	_, release := reckon.ForThread(m)
	during := *m.open
	release()
	if during != 1 || *m.open != 0 {
		t.Errorf("%d copies were open, and %d are left", during, *m.open)
	}
}
