package reproduce

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/maze"
)

// fake gives QMDP a score of 1 ± 0.3, auto 8 and all others 2, in its first cells.
func fake(cells int) Escaped {
	var e Escaped
	e.Worlds = []string{"room1", "room2", "room3"}
	for _, label := range plotted {
		e.Planners = append(e.Planners, sweep.Planner{Label: label})
	}
	for i := range cells {
		r := sweep.CellResult{World: e.Worlds[i/len(plotted)], Planner: e.Planners[i%len(plotted)]}
		scores := map[string]eval.Estimate{"QMDP": {Value: 1, Low: 0.7, High: 1.3}, "auto": {Value: 8, Low: 8, High: 8}}
		r.Episodes, r.Success = 10, eval.Estimate{Value: 0.5, Low: 0.25, High: 0.75}
		r.Score = cmp.Or(scores[r.Label], eval.Estimate{Value: 2, Low: 2, High: 2})
		e.Results = append(e.Results, r)
	}
	return e
}

// The paper reads its figure 7 as about 85% success for QMDP, and a normalised
// score of 0.8 for POMCP.
func TestFigure7(t *testing.T) {
	e := fake(15)
	means := average([][]mark{e.marks("room1"), e.marks("room2"), e.marks("room3")})
	qmdp, pomcp, auto := means[1], means[2], means[4]
	testkit.Near(t, "the paper's success for QMDP", qmdp.paper.success, 85, 1)
	testkit.Near(t, "the paper's score for POMCP", pomcp.paper.score, 0.8, 0.005)
	testkit.Near(t, "our score for QMDP", qmdp.score.Value, 0.5, 1e-12)
	testkit.Near(t, "its upper end", qmdp.score.High, 0.5+0.15/1.7320508, 1e-6)
	testkit.Near(t, "our score for auto", auto.score.Value, 4, 1e-12)
}

func TestAnInterruptedRunStillReports(t *testing.T) {
	var csv strings.Builder
	if err := errors.Join(Write(t.TempDir(), fake(7)), fake(7).table().CSV(&csv)); err != nil {
		t.Fatal(err)
	}
	if want := "\nQMDP,room2,10,0.5,0.25,0.75,0.84,1,0.7,1.3,0.674,0,0,0\nPOMCP,room1,"; !strings.Contains(csv.String(), want) {
		t.Errorf("got %s", &csv)
	}
}

func TestStretchingKeepsTheStopsAndLowersAliasing(t *testing.T) {
	plan := testkit.Must(mazefile.Builtin("cubicle2"))
	before, after := testkit.Must(maze.New(plan)), testkit.Must(maze.New(stretch(plan, 3)))
	_, _, states := before.Size()
	if _, _, same := after.Size(); same != states || after.Aliasing() >= before.Aliasing() {
		t.Errorf("%d states with aliasing %v become %d with %v", states, before.Aliasing(), same, after.Aliasing())
	}
}

func TestOnlyARatesIntervalIsHeldWithinZeroAndOne(t *testing.T) {
	samples := []float64{0, 1, 1}
	if e := success.mean(samples); e.Low != 0 || e.High != 1 {
		t.Errorf("a rate's is %+v", e)
	}
	if e := bits.mean(samples); e.High <= 1 {
		t.Errorf("that of bits is %+v", e)
	}
}
