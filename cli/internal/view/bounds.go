package view

import (
	"context"
	"math"
	"time"

	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// bounds is how SARSOP has closed in on a model's optimal value so far.
type bounds struct {
	World string `json:"world"`
	// Points are seconds, the lower bound and the upper.
	Points [][3]float64 `json:"points"`
	// Stopped says why it ended, once it has.
	Stopped string `json:"stopped,omitempty"`
}

// tableOf returns the model of a world that is a table, or else nil.
func tableOf(world worlds.Simulation) *tabular.Model {
	model, _ := world.Model().(*tabular.Model)
	return model
}

// sendBounds solves a world that is a table, on one thread and for a few
// seconds, whichever planner acts in it.
func (t *tab) sendBounds(ctx context.Context, name string, world worlds.Simulation) {
	model := tableOf(world)
	if model == nil {
		return
	}
	b := &bounds{World: name}
	began := time.Now()
	due := 0.0 // seconds
	send := func(now solve.Bounds) {
		if gap := now.Gap(); !math.IsInf(gap, 0) && !math.IsNaN(gap) {
			b.Points = append(b.Points, [3]float64{time.Since(began).Seconds(), now.Lower, now.Upper})
		}
		_ = t.send(message{Bounds: b}) // the tab's end stops the solver
	}
	options := solve.Options{Threads: 1, Work: 6e8, Progress: func(now solve.Bounds, _ func() *tabular.Policy) {
		// Points thin out, since the chart's time is logarithmic.
		if seconds := time.Since(began).Seconds(); seconds > due {
			due = seconds * 1.1
			send(now)
		}
	}}
	result, err := solve.SARSOP(ctx, model, options)
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		b.Stopped = "There are none: " + err.Error() + "."
		result.Upper = math.Inf(1)
	case result.Stopped == solve.Converged:
		b.Stopped = "They have met."
	default:
		b.Stopped = "To narrow them further, run reckon solve."
	}
	send(result.Bounds)
}
