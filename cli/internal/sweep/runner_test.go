package sweep

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
)

func testThread(planners int) *Thread {
	random := Planner{Settings: map[string]string{plannerSetting: "random"}}
	plan := &Plan{Sweep: Sweep{Worlds: []string{"tiger"}, Planners: slices.Repeat([]Planner{random}, planners), Episodes: 6}}
	return &Thread{runner: &runner{Counts: new(Counts), plan: plan}}
}

func TestPlannersArePreparedOnceAndDoNotPileUp(t *testing.T) {
	a := testThread(5)
	b := &Thread{runner: a.runner}
	for cell := range 5 {
		for _, thread := range []*Thread{a, b, a} {
			if err := thread.Play(t.Context(), Job{cell, 0, 1}, func(Result) error { return nil }); err != nil {
				t.Fatal(err)
			}
			runtime.GC()
		}
	}
	kept := 0
	for _, p := range a.runner.players.byKey {
		kept += bit(p.Value() != nil)
	}
	if prepared := b.runner.Prepared.Load(); prepared != 5 || kept != 1 {
		t.Errorf("%d planners were prepared, and %d are kept", prepared, kept)
	}
	runtime.KeepAlive(a)
}

// faulty fails in episode 1, and panics in episode 4.
type faulty struct{ worlds.Player }

func (faulty) Run(_ context.Context, c eval.Config) (eval.Summary, error) {
	for i := c.First; i < c.First+c.Episodes; i++ {
		switch i {
		case 1:
			return eval.Summary{}, errors.New("lost")
		case 4:
			panic("oops")
		}
		c.Each(eval.Episode{Index: i})
	}
	return eval.Summary{}, nil
}

func TestOnlyTheEpisodesAtFaultFail(t *testing.T) {
	thread := testThread(1)
	thread.player = thread.runner.players.hold(0)
	_, _ = thread.player.get(func() (worlds.Player, error) { return faulty{}, nil })
	for job, want := range map[Job]string{
		{0, 0, 3}: "[0 1 ][1 2 lost][2 3 ]",
		{0, 2, 6}: "[2 3 ][3 4 ][4 5 reckon itself is at fault: oops][5 6 ]",
	} {
		got := ""
		if err := thread.Play(t.Context(), job, func(r Result) error {
			got += fmt.Sprint([]any{r.First, r.End, r.Cause})
			return nil
		}); err != nil || got != want {
			t.Errorf("%v gives %s and %v", job, got, err)
		}
	}
}
