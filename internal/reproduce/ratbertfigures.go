package reproduce

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/chart"
	"github.com/reckon/reckon/internal/table"
)

func (points Predicted) table() table.Table {
	t := table.Table{Columns: []table.Column{
		table.Col("experiment", "experiment", ""), table.Col("x", "training steps, k or aliasing", "%.3g"), table.Col("learner", "learner", ""), table.Col("walks", "walks", ""),
		table.Col("prediction_rate", "prediction rate", "%.1f%%"), table.Col("paper_prediction_rate", "paper", "about %.0f%%"),
		table.Col("bits_per_step", "bits a step", "%.2f"), table.Col("paper_cross_entropy", "cross-entropy, as in the paper", "%.2f"),
	}}
	cell := func(e *eval.Estimate) any {
		if e == nil {
			return nil
		}
		return *e
	}
	for _, p := range points {
		var paper any
		if p.experiment == "cubicle2" && p.x == 200 && p.contestant == paperNSMP.name {
			paper = 0.75 // the one figure in its text
		}
		t.Rows = append(t.Rows, []any{p.experiment, p.x, p.contestant, p.walks, p.rate, paper, cell(p.bits), cell(p.crossEntropy)})
	}
	return t
}

func (points Predicted) draw(dir string) error {
	for _, f := range []struct{ experiment, file, title, x string }{
		{"cubicle1", "figure3.png", "Figure 3: cubicle1, 50 test steps", "Training steps"},
		{"cubicle2", "figure4.png", "Figure 4: cubicle2, 100 test steps", "Training steps"},
		{"k", "k.png", "cubicle2, 200 training steps", "Neighbours that vote, k"},
		{"aliasing", "aliasing.png", "cubicle2 with longer corridors, 200 training steps", "States for each different observation"},
	} {
		rate := chart.Chart{Title: f.title + "\nwith 95% intervals", X: chart.Axis{Label: f.x, Min: 1, Max: 2}, Y: chart.Axis{Label: "Prediction rate (%)", Max: 100}}
		bits := chart.Chart{Title: "Cross-entropy\nbigram and NSMP by the paper's measure", X: rate.X, Y: chart.Axis{Label: "Bits a step"}}
		for _, p := range points {
			if p.experiment != f.experiment {
				continue
			}
			i := slices.IndexFunc(rate.Series, func(s chart.Series) bool { return s.Name == p.contestant })
			if i < 0 {
				i = len(rate.Series)
				rate.Series, bits.Series = append(rate.Series, chart.Series{Name: p.contestant}), append(bits.Series, chart.Series{})
			}
			x := eval.Estimate{Value: p.x, Low: p.x, High: p.x}
			rate.Series[i].Points = append(rate.Series[i].Points, chart.Point{X: x, Y: scale(p.rate, 100)})
			if y := cmp.Or(p.crossEntropy, p.bits); y != nil {
				bits.Series[i].Points = append(bits.Series[i].Points, chart.Point{X: x, Y: *y})
			}
		}
		if err := chart.Save(filepath.Join(dir, f.file), rate, bits); err != nil {
			return err
		}
	}
	return nil
}
