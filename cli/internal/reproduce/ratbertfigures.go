package reproduce

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"github.com/reckon/reckon/cli/internal/chart"
	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/eval"
)

func (points Predicted) table() table.Table {
	t := table.Table{Columns: []table.Column{
		table.Col("experiment", "experiment", ""),
		table.Col("x", "training steps, k or aliasing", "%.5g"),
		table.Col("learner", "learner", ""),
		table.Col("walks", "walks", ""),
		table.Col("prediction_rate", "prediction rate", "%.1f%%"),
		table.Col("paper_prediction_rate", "paper", "about %.0f%%"),
		table.Col("bits_per_step", "bits a step", "%.2f"),
		table.Col("paper_cross_entropy", "cross-entropy, as in the paper", "%.2f"),
		table.Col("success_rate", "reached the goal", "%.1f%%"),
		table.Col("steps_over_shortest", "steps, over the fewest", "%.2f"),
	}}
	for _, p := range points {
		cell := func(m measure) any {
			if e, ok := p.estimates[m]; ok {
				return e
			}
			return nil
		}
		var paper any
		if p.place == (place{"cubicle2", paperNSMP.name, 200}) {
			paper = 0.75 // the one figure in its text
		}
		t.Rows = append(t.Rows, []any{
			p.experiment, p.x, p.contestant, p.walks,
			cell(rate), paper, cell(bits), cell(crossEntropy), cell(success), cell(detour),
		})
	}
	return t
}

// curves adds a series to a chart for each contestant in an experiment, of the
// first of some measures that it has, times a factor.
func (points Predicted) curves(
	c chart.Chart, experiment string, x func(float64) float64, factor float64, measures ...measure,
) chart.Chart {
	for _, p := range points {
		if p.experiment != experiment {
			continue
		}
		i := slices.IndexFunc(c.Series, func(s chart.Series) bool { return s.Name == p.contestant })
		if i < 0 {
			i = len(c.Series)
			c.Series = append(c.Series, chart.Series{Name: p.contestant})
		}
		for _, m := range measures {
			if y, ok := p.estimates[m]; ok {
				at := eval.Estimate{Value: x(p.x), Low: x(p.x), High: x(p.x)}
				c.Series[i].Points = append(c.Series[i].Points, chart.Point{X: at, Y: scale(y, factor)})
				break
			}
		}
	}
	return c
}

func (points Predicted) draw(dir string) (err error) {
	save := func(file string, charts ...chart.Chart) {
		err = cmp.Or(err, chart.Save(filepath.Join(dir, file), charts...))
	}
	const intervals = "\nwith 95% intervals"
	linear := func(x float64) float64 { return x }
	percent := chart.Axis{Label: "Prediction rate (%)", Max: 100}
	for _, f := range []struct{ experiment, file, title, x string }{
		{"cubicle1", "figure3.png", "Figure 3: cubicle1, 50 test steps", "Training steps"},
		{"cubicle2", "figure4.png", "Figure 4: cubicle2, 100 test steps", "Training steps"},
		{"k", "k.png", "cubicle2, 200 training steps", "Neighbours that vote, k"},
		{"aliasing", "aliasing.png", "cubicle2 with longer corridors, 200 training steps", "States for each different observation"},
	} {
		x := chart.Axis{Label: f.x, Min: 1, Max: 2}
		entropy := chart.Chart{
			Title: "Cross-entropy\nbigram and NSMP by the paper's measure",
			X:     x,
			Y:     chart.Axis{Label: "Bits a step"},
		}
		save(f.file, points.curves(chart.Chart{Title: f.title + intervals, X: x, Y: percent}, f.experiment, linear, 100, rate),
			points.curves(entropy, f.experiment, linear, 1, crossEntropy, bits))
	}
	var explored []chart.Chart
	for _, l := range explorers {
		c := chart.Chart{
			Title: "Random 8×8 mazes, learned by " + l.name + intervals,
			X:     chart.Axis{Label: "Training steps", Max: 1},
			Y:     percent,
		}
		explored = append(explored, points.curves(c, l.experiment, linear, 100, rate))
	}
	save("exploration.png", explored...)
	var sought []chart.Chart
	for _, e := range [...][2]string{{afterWalk, "After a random walk"}, {whileActing, "After learning as it acts"}} {
		c := chart.Chart{
			Title: e[1] + ", in random 8×8 mazes" + intervals,
			X:     chart.Axis{Label: "Steps of experience, as a power of 10", Min: 2, Max: 4},
			Y:     chart.Axis{Label: "Steps to the goal, over the fewest", Max: 2},
		}
		sought = append(sought, points.curves(c, e[0], math.Log10, 1, detour))
	}
	save("goal.png", sought...)
	return err
}
