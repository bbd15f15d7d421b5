package reproduce

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/reckon/reckon/cli/internal/chart"
	"github.com/reckon/reckon/eval"
)

// mark is a planner's place in a figure: ours, and the paper's if it gives one.
type mark struct {
	planner        string
	success, score eval.Estimate
	paper          *reported
}

// plotted are the paper's four planners, and then our default.
var plotted = []string{"Baseline", "QMDP", "POMCP", "ARDESPOT", "auto"}

// marks returns a room's results. As in the paper, a score is a share of the
// best of its four planners, so ours can be compared with its own.
func (e Escaped) marks(room string) (list []mark) {
	var best, paperBest float64
	for _, planner := range plotted[:4] {
		r, _ := e.result(room, planner)
		best = max(best, r.Score.Value)
		if paperResults[planner] != nil {
			paperBest = max(paperBest, paperResults[planner][room].score)
		}
	}
	if best == 0 {
		best = 1 // no score is positive, so there is none to divide by
	}
	for _, planner := range plotted {
		r, ok := e.result(room, planner)
		if !ok {
			break // so that a planner has the same place in every room
		}
		m := mark{planner: planner, success: scale(r.Success, 100), score: scale(r.Score, 1/best)}
		if paper := paperResults[planner][room]; paper != nil {
			m.paper = &reported{100 * paper.success, paper.score / paperBest}
		}
		list = append(list, m)
	}
	return list
}

func scale(e eval.Estimate, k float64) eval.Estimate {
	return eval.Estimate{Value: k * e.Value, Low: k * e.Low, High: k * e.High}
}

// sum adds independent estimates, whose errors add in squares.
func sum(a, b eval.Estimate) eval.Estimate {
	v := a.Value + b.Value
	return eval.Estimate{Value: v, Low: v - math.Hypot(a.Value-a.Low, b.Value-b.Low), High: v + math.Hypot(a.High-a.Value, b.High-b.Value)}
}

// average returns the mean marks of the planners that have run in every room.
func average(byRoom [][]mark) (list []mark) {
	k := 1 / float64(len(byRoom))
	for i, first := range slices.MinFunc(byRoom, func(a, b []mark) int { return len(a) - len(b) }) {
		mean := mark{planner: first.planner}
		if first.paper != nil {
			mean.paper = &reported{}
		}
		for _, room := range byRoom {
			m := room[i]
			mean.success = sum(mean.success, scale(m.success, k))
			mean.score = sum(mean.score, scale(m.score, k))
			if m.paper != nil {
				*mean.paper = reported{mean.paper.success + k*m.paper.success, mean.paper.score + k*m.paper.score}
			}
		}
		list = append(list, mean)
	}
	return list
}

func (e Escaped) draw(dir string) error {
	var byRoom [][]mark
	for _, room := range e.Worlds {
		byRoom = append(byRoom, e.marks(room))
	}
	titles := append(slices.Clone(e.Worlds), "mean of the three rooms")
	for i, list := range append(byRoom, average(byRoom)) {
		c := chart.Chart{
			Title: fmt.Sprintf("Figure %d: %s\nreckon, with 95%% intervals; hollow marks are the paper's", i+4, titles[i]),
			X:     chart.Axis{Label: "Success (%)", Min: 0, Max: 100},
			Y:     chart.Axis{Label: "Score, over the best of the paper's planners", Min: 0, Max: 1.1},
		}
		for _, m := range list {
			s := chart.Series{Name: m.planner, Points: []chart.Point{{X: m.success, Y: m.score}}}
			if m.paper != nil {
				s.Hollow = [][2]float64{{m.paper.success, m.paper.score}}
			}
			c.Series = append(c.Series, s)
		}
		if err := chart.Save(filepath.Join(dir, fmt.Sprintf("figure%d.png", i+4)), c); err != nil {
			return err
		}
	}
	return nil
}
