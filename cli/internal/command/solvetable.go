package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// This file is solve for alpha vectors.

const redrawInterval = 100 * time.Millisecond

// solveTable solves the world's table for alpha vectors.
func (j *solveJob) solveTable(cmd *cobra.Command, name string, world worlds.Simulation, began time.Time) error {
	output := j.outputs[len(j.outputs)-1]
	solver, err := j.choose(output)
	if err != nil {
		return err
	}
	options, done := reporting(cmd, j.table)
	m, err := world.Table(cmd.Context(), options)
	done()
	if err != nil {
		return err
	}
	if err := files.CheckPolicyFormat(output, m); err != nil {
		return err
	}
	loaded := time.Now()
	result, err := j.solve(cmd, solver, name, output, m)
	if errors.Is(err, solve.ErrEndless) {
		return fmt.Errorf("%s: %w; add --horizon N, or lower the discount", name, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	b, values := shown(m.Costs(), result.Bounds)
	r := solveReport{
		Lower:   b.Lower,
		Upper:   b.Upper,
		Values:  values,
		Load:    loaded.Sub(began).Seconds(),
		Solve:   time.Since(loaded).Seconds(),
		Stopped: result.Stopped,
		Solver:  j.solver,
		Vectors: len(result.Policy.Vectors()),
		Policy:  output,
	}
	if output != "" {
		err = files.SavePolicy(output, result.Policy, name)
	}
	switch {
	case err != nil:
		return err
	case j.asJSON:
		return json.NewEncoder(cmd.OutOrStdout()).Encode(r)
	}
	return r.print(cmd.OutOrStdout(), name)
}

// solve runs the solver within the limits, and shows its bounds as it goes.
func (j *solveJob) solve(cmd *cobra.Command, solver solve.Solver, name, output string, m *tabular.Model) (solve.Result, error) {
	ctx, stop := j.limit(cmd)
	defer stop()
	bar := newProgress("solving", -1)
	defer bar.end()
	var drawn time.Time
	saved := time.Now()
	j.Progress = func(b solve.Bounds, policy func() *tabular.Policy) {
		if time.Since(drawn) > redrawInterval {
			b, values := shown(m.Costs(), b)
			bar.describe(fmt.Sprintf("%s from %s to %s, gap %.3g",
				values, outward(b.Lower, math.Floor), outward(b.Upper, math.Ceil), b.Gap()))
			drawn = time.Now()
		}
		if j.interval > 0 && output != "" && time.Since(saved) >= j.interval {
			if err := files.SavePolicy(output, policy(), name); err != nil {
				cmd.PrintErrln("reckon:", err)
			}
			saved = time.Now()
		}
	}
	result, err := solver(ctx, m, j.Options)
	if errors.Is(err, context.Canceled) && whyCancelled(ctx) == timedOut {
		err = errTimeout
	}
	if result.Stopped == solve.Cancelled {
		result.Stopped = whyCancelled(ctx)
	}
	return result, err
}

// shown returns bounds in the model's own terms, which are reward or cost.
func shown(costs bool, b solve.Bounds) (_ solve.Bounds, values string) {
	if costs {
		return solve.Bounds{Lower: 0 - b.Upper, Upper: 0 - b.Lower}, "cost"
	}
	return b, "reward"
}

// outward rounds a bound to seven digits, so that it is still a bound.
func outward(x float64, round func(float64) float64) string {
	if math.Abs(x) > 1e-290 && !math.IsInf(x, 0) {
		scale := math.Pow(10, 6-math.Floor(math.Log10(math.Abs(x))))
		x = round(x*scale) / scale
	}
	return strconv.FormatFloat(x, 'g', 7, 64)
}

type solveReport struct {
	Lower   float64    `json:"lower"`
	Upper   float64    `json:"upper"`
	Values  string     `json:"values"`
	Load    float64    `json:"load_seconds"`
	Solve   float64    `json:"solve_seconds"`
	Stopped solve.Stop `json:"stopped"`
	Solver  string     `json:"solver"`
	Vectors int        `json:"vectors"`
	Policy  string     `json:"policy"`
}

func (r solveReport) print(w io.Writer, name string) error {
	_, err := fmt.Fprintf(w, `%s, solver %s

optimal %-6s  %s to %s
gap             %.3g
stopped         %s
time            %.3f s, after %.3f s to load
vectors         %d
policy          %s
`, name, r.Solver, r.Values, outward(r.Lower, math.Floor), outward(r.Upper, math.Ceil), r.Upper-r.Lower,
		r.Stopped, r.Solve, r.Load, r.Vectors, cmp.Or(r.Policy, "not saved"))
	return err
}
