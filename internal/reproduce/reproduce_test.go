package reproduce

import (
	"errors"
	"strings"
	"testing"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/registry"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/maze"
)

var errStop = errors.New("stop")

// fake gives QMDP a score of 1 ± 0.3 and all others 2, until it stops.
func fake(cells int) Play {
	return func(_ string, o registry.Options, _ string) (eval.Summary, error) {
		if cells--; cells < 0 {
			return eval.Summary{}, errStop
		}
		score := eval.Estimate{Value: 2, Low: 2, High: 2}
		if o.Planner == "qmdp" {
			score = eval.Estimate{Value: 1, Low: 0.7, High: 1.3}
		}
		return eval.Summary{Episodes: 10, Success: eval.Estimate{Value: 0.5, Low: 0.25, High: 0.75}, Score: score}, nil
	}
}

// The paper reads its figure 7 as about 85% success for QMDP, and a normalised
// score of 0.8 for POMCP.
func TestFigure7(t *testing.T) {
	results := testkit.Must(Escape(fake(100)))
	means := average([][]mark{marks(results, "room1"), marks(results, "room2"), marks(results, "room3")})
	qmdp, pomcp := means[1], means[2]
	testkit.Near(t, "the paper's success for QMDP", qmdp.paper.success, 85, 1)
	testkit.Near(t, "the paper's score for POMCP", pomcp.paper.score, 0.8, 0.005)
	testkit.Near(t, "our score for QMDP", qmdp.score.Value, 0.5, 1e-12)
	testkit.Near(t, "its upper end", qmdp.score.High, 0.5+0.15/1.7320508, 1e-6)
}

func TestAnInterruptedRunStillReports(t *testing.T) {
	results, err := Escape(fake(8))
	var csv strings.Builder
	if !errors.Is(err, errStop) || len(results) != 8 || errors.Join(Write(t.TempDir(), results), results.table().CSV(&csv)) != nil {
		t.Fatalf("%d results, and %v", len(results), err)
	}
	if want := "\nQMDP,room2,10,0.5,0.25,0.75,0.84,1,0.7,1.3,0.674,0,0,0\n"; !strings.HasSuffix(csv.String(), want) {
		t.Errorf("got %s", &csv)
	}
}

func TestStretchingKeepsTheStopsAndLowersAliasing(t *testing.T) {
	plan := testkit.Must(mazefile.Builtin("cubicle2"))
	before, after := testkit.Must(maze.New(plan)), testkit.Must(maze.New(stretch(plan, 3)))
	_, _, states := before.Size()
	if _, _, same := after.Size(); same != states || after.Aliasing() >= before.Aliasing() || len(testkit.Must(settings())) != RatbertPoints {
		t.Errorf("%d states with aliasing %v become %d with %v", states, before.Aliasing(), same, after.Aliasing())
	}
}
