package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/controller/distil"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// This file is solve for a finite-state controller.

// checkForController refuses the flags that a controller for this world would ignore.
func (j *solveJob) checkForController(cmd *cobra.Command, world worlds.Simulation) error {
	for _, path := range j.outputs {
		if path != "" && !files.HoldsController(path) {
			return usage.Errorf("%s cannot hold a controller, which is what a simulator or --nodes gives: use .fsc, .c, .dot or .pg", path)
		}
	}
	ignored := []string{"horizon", "policy-interval", "grid"}
	if _, isTable := world.Model().(*tabular.Model); !isTable {
		ignored = append(ignored, "solver", "precision", "points")
	}
	for _, name := range ignored {
		if cmd.Flags().Changed(name) {
			return usage.Errorf("--%s does not apply to a controller for this world; --timeout, --effort and --nodes do", name)
		}
	}
	return nil
}

// distil makes a controller, saves it and reports what it earns.
func (j *solveJob) distil(cmd *cobra.Command, name string, world worlds.Simulation) error {
	if err := j.checkForController(cmd, world); err != nil {
		return err
	}
	j.solver = cmp.Or(j.solver, "sarsop")
	solver, err := j.choose("")
	if err != nil {
		return err
	}
	ctx, stop := j.limit(cmd)
	defer stop()
	options, done := reporting(cmd, j.table)
	began := time.Now()
	result, err := world.Distil(ctx, options, distil.Config{
		Nodes: cmp.Or(j.nodes, distil.DefaultNodes), Effort: cmp.Or(j.effort, 1),
		Seed: j.seed, Threads: j.Threads, Timeout: j.timeout, Solver: solver, Options: j.Options,
	})
	done()
	stopped := solve.Finished
	if ctx.Err() != nil {
		stopped = whyCancelled(ctx)
	}
	switch {
	case errors.Is(err, solve.ErrEndless):
		return fmt.Errorf("%s: %w; lower the discount", name, err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled) && stopped == timedOut:
		return fmt.Errorf("%s: %w", name, errTimeout)
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	}
	result.Controller.World = name
	if err := files.SaveController(j.outputs, result.Controller, result.Vectors); err != nil {
		return err
	}
	r := newControllerReport(result)
	r.Stopped = stopped
	r.Solve = time.Since(began).Seconds()
	r.Policy = strings.Join(j.outputs, ", ")
	if j.asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(r)
	}
	return r.print(cmd.OutOrStdout(), name)
}

type controllerReport struct {
	Nodes    int     `json:"nodes"`
	Readings int     `json:"readings"`
	Value    float64 `json:"value"`
	Values   string  `json:"values"`
	Exact    bool    `json:"exact"`
	// These are for a table.
	Lower *float64 `json:"lower,omitempty"`
	Upper *float64 `json:"upper,omitempty"`
	// These are for a simulator.
	Interval []float64 `json:"value_interval,omitempty"`
	Episodes int       `json:"episodes,omitempty"`
	Success  *float64  `json:"success_rate,omitempty"`
	Score    *float64  `json:"score,omitempty"`

	Solve   float64    `json:"solve_seconds"`
	Stopped solve.Stop `json:"stopped"`
	Policy  string     `json:"policy"`
}

func newControllerReport(result distil.Result) controllerReport {
	c := result.Controller
	r := controllerReport{Nodes: len(c.Nodes), Readings: len(c.Readings.Names), Value: result.Value.Value, Values: "reward"}
	if result.Optimal == nil {
		r.Interval = []float64{result.Value.Low, result.Value.High}
		r.Episodes = result.Episodes.Episodes
		if result.Episodes.HasGoal {
			r.Success = &result.Episodes.Success.Value
			r.Score = &result.Episodes.Score.Value
		}
		return r
	}
	var b solve.Bounds
	b, r.Values = shown(result.Costs, *result.Optimal)
	r.Exact = true
	r.Lower = &b.Lower
	r.Upper = &b.Upper
	if result.Costs {
		r.Value = 0 - r.Value
	}
	return r
}

func (r controllerReport) print(w io.Writer, name string) error {
	text := fmt.Sprintf("%s, a finite-state controller\n\nnodes           %d, with an edge for each of %d readings\n",
		name, r.Nodes, r.Readings)
	if r.Exact {
		text += fmt.Sprintf("its %-6s      %.7g, exactly\noptimal %-6[1]s  %[3]s to %[4]s\n",
			r.Values, r.Value, outward(*r.Lower, math.Floor), outward(*r.Upper, math.Ceil))
	} else {
		text += fmt.Sprintf("its return      %.4g ± %.2g, discounted (95%% interval, from %d fresh episodes)\n",
			r.Value, r.Interval[1]-r.Value, r.Episodes)
	}
	if r.Success != nil {
		text += fmt.Sprintf("success         %.1f%%, with a score of %.3g\n", 100**r.Success, *r.Score)
	}
	_, err := fmt.Fprintf(w, "%sstopped         %s\ntime            %.3f s\npolicy          %s\n",
		text, r.Stopped, r.Solve, cmp.Or(r.Policy, "not saved"))
	return err
}
