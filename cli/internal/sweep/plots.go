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

// measure is what planners are ranked by.
type measure struct {
	name string
	mean func(CellResult) eval.Estimate
	gain func(difference) eval.RunningStats
}

// ranked returns the results of one world that have episodes, best first, and what they are ranked by.
func ranked(results []CellResult) ([]CellResult, measure) {
	results = slices.DeleteFunc(slices.Clone(results), func(r CellResult) bool { return r.Episodes == 0 })
	// Where episodes have no goal to end at, a plain sum only says where they were cut.
	by := measure{
		name: "discounted return",
		mean: func(r CellResult) eval.Estimate { return r.Return },
		gain: func(d difference) eval.RunningStats { return d.discounted },
	}
	if len(results) > 0 && results[0].HasGoal {
		by = measure{
			name: "reward",
			mean: func(r CellResult) eval.Estimate { return r.Reward },
			gain: func(d difference) eval.RunningStats { return d.reward },
		}
	}
	slices.SortStableFunc(results, func(a, b CellResult) int { return cmp.Compare(by.mean(b).Value, by.mean(a).Value) })
	return results, by
}

// Leader is the planner with the best mean in a world.
type Leader struct {
	World   string `json:"world"`
	Planner string `json:"planner"`
	Measure string `json:"measure"`
	// Close has the planners that it is not ahead of at 95% confidence.
	Close []string `json:"close,omitempty"`
}

// Leaders has one for each world in which two planners have played.
func (s Summary) Leaders() (leaders []Leader) {
	for world := range slices.Chunk(s.Results, len(s.Planners)) {
		results, by := ranked(world)
		if len(results) < 2 {
			continue
		}
		leader := Leader{World: results[0].World, Planner: results[0].Label, Measure: "mean " + by.name}
		for _, other := range results[1:] {
			if !s.apart(results[0], other, by) {
				leader.Close = append(leader.Close, other.Label)
			}
		}
		leaders = append(leaders, leader)
	}
	return leaders
}

// apart reports whether best is surely ahead of other: by their paired difference or, if
// that was not kept, by their own intervals.
func (s Summary) apart(best, other CellResult, by measure) bool {
	index := func(r CellResult) int {
		return slices.IndexFunc(s.Planners[:min(len(s.Planners), references)], func(p Planner) bool { return p.Label == r.Label })
	}
	if i := index(other); i >= 0 && i < len(best.versus) {
		return best.versus[i].episodes > 1 && by.gain(best.versus[i]).Estimate().Low > 0
	}
	if i := index(best); i >= 0 && i < len(other.versus) {
		return other.versus[i].episodes > 1 && by.gain(other.versus[i]).Estimate().High < 0
	}
	return by.mean(best).Low > by.mean(other).High
}

// charts has a row for each planner in one world, with the best at the top.
func (s Summary) charts(results []CellResult) []chart.Chart {
	results, by := ranked(results)
	if len(results) == 0 {
		return nil
	}
	results = results[:min(len(results), maxPlotted)]
	means := chart.Chart{
		Title: chart.Short(results[0].World) + ", with 95% intervals",
		X:     chart.Axis{Label: "Mean " + by.name},
	}
	paired := chart.Chart{Title: "Minus " + chart.Short(s.Planners[0].Label), X: chart.Axis{Label: "Paired difference"}}
	success := chart.Chart{Title: "Success", X: chart.Axis{Label: "Share of the episodes", Max: 1}}
	for _, r := range results {
		var ahead *eval.Estimate
		if len(r.versus) > 0 && r.versus[0].episodes > 0 {
			ahead = new(by.gain(r.versus[0]).Estimate())
		}
		means.AddRow(r.Label, new(by.mean(r)))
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
