package sweep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/reckon/reckon/cli/internal/chart"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/parallel"
)

// The first so many worlds get a plot, of so many of their best planners.
const maxPlots, maxPlotted = 100, 40

var notInFileName = regexp.MustCompile(`[^\w-]+`)

func (s Sweep) plotFile(world int) string {
	return fmt.Sprintf("%d-%.40s.png", world+1, notInFileName.ReplaceAllString(filepath.Base(s.Worlds[world]), "-"))
}

func (s Summary) draw(dir string) error {
	errs := make([]error, min(len(s.Worlds), maxPlots))
	parallel.For(0, len(errs), func(_, i int) {
		if charts := s.charts(s.Results[i*len(s.Planners):][:len(s.Planners)]); charts != nil {
			errs[i] = chart.Save(filepath.Join(dir, s.plotFile(i)), charts...)
		}
	})
	return cmp.Or(errs...)
}

// charts has a row for each planner in one world, with the best at the top.
func (s Summary) charts(results []CellResult) []chart.Chart {
	results = slices.DeleteFunc(slices.Clone(results), func(r CellResult) bool { return r.Episodes == 0 })
	if len(results) == 0 {
		return nil
	}
	// Where episodes have no goal to end at, a plain sum only says where they were cut.
	measure := "discounted return"
	mean, gain := func(r CellResult) eval.Estimate { return r.Return }, func(d difference) eval.RunningStats { return d.discounted }
	if results[0].HasGoal {
		measure = "reward"
		mean, gain = func(r CellResult) eval.Estimate { return r.Reward }, func(d difference) eval.RunningStats { return d.reward }
	}
	slices.SortStableFunc(results, func(a, b CellResult) int { return cmp.Compare(mean(b).Value, mean(a).Value) })
	results = results[:min(len(results), maxPlotted)]
	means := chart.Chart{Title: chart.Short(results[0].World) + ", with 95% intervals", X: chart.Axis{Label: "Mean " + measure}}
	paired := chart.Chart{Title: "Minus " + chart.Short(s.Planners[0].Label), X: chart.Axis{Label: "Paired difference"}}
	success := chart.Chart{Title: "Success", X: chart.Axis{Label: "Share of the episodes", Max: 1}}
	for _, r := range results {
		var ahead *eval.Estimate
		if len(r.versus) > 0 && r.versus[0].episodes > 0 {
			ahead = new(gain(r.versus[0]).Estimate())
		}
		means.AddRow(r.Label, new(mean(r)))
		paired.AddRow("", ahead)
		success.AddRow("", &r.Success)
	}
	charts := []chart.Chart{means}
	if len(s.Planners) > 1 {
		charts = append(charts, paired)
	}
	if results[0].HasGoal {
		charts = append(charts, success)
	}
	return charts
}
