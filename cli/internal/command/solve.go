package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
	"github.com/reckon/reckon/world/room"
)

// solveJob is the flags of solve.
type solveJob struct {
	common
	study studyFlags
	solve.Options
	solver            string
	outputs           []string
	nodes             int
	effort            float64
	timeout, interval time.Duration
	megabytes         float64
	table             problem.Options
	asJSON            bool
}

const (
	defaultMegabytes, mostMegabytes = 4096, 1 << 40
	// Nearly all that a solver allocates stays alive, so a large reserve for garbage is wasted.
	solverGCPercent = 40
	redrawInterval  = 100 * time.Millisecond
)

func solveCommand() *cobra.Command {
	job := solveJob{megabytes: defaultMegabytes}
	cmd := &cobra.Command{
		Use:        "solve WORLD",
		SuggestFor: []string{"pomdpsol", "sarsop", "pomdp-solve"},
		Short:      "Compute a policy offline: alpha vectors with bounds, or a small controller",
		Long: `Compute a policy offline, with bounds on the optimal value at the start belief.
For a simulator, an output that ends in .fsc, .c or .dot, or --nodes, the policy is a
finite-state controller, which needs no belief and fits a microcontroller.
On a timeout, at the memory limit or on Ctrl-C, it saves the best policy so far.

WORLD is ` + aWorld() + ".",
		Example: `  reckon solve tiger
  reckon solve Hallway.pomdp --timeout 10 -o hallway.policy
  reckon solve Tiger.pomdp --solver exact --horizon 5 -o tiger.alpha
  reckon solve tiger -o tiger.fsc -o policy.c
  reckon run Hallway.pomdp --policy hallway.policy --episodes 1000`,
		Args: oneArgument(aWorld()),
		RunE: func(cmd *cobra.Command, args []string) error { return job.run(cmd, args[0]) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&job.solver, "solver", "",
		"the solver `S`: sarsop, qmdp, fib, pbvi or exact (default sarsop, or exact for a horizon or a .pg file)")
	f.VarP(number(1e-300, func(gap float64) { job.Precision = gap }), "precision", "p",
		"the gap between the bounds at which to stop (default a thousandth of the smallest reward, or five digits of the value)")
	f.Var(duration(&job.timeout), "timeout", "time after which to stop, not counting loading")
	f.VarP(number(1, func(mb float64) { job.megabytes = mb }), "memory", "m",
		"megabytes that the whole process keeps within (default 4096)")
	f.Var(count(&job.Horizon, 1e9), "horizon", "exact: steps to plan for (default endless)")
	f.Var(count(&job.Points, 1e9), "points", "pbvi: the most beliefs (default 1000)")
	f.Var(count(&job.nodes, controller.MaxNodes), "nodes", "make a controller, of at most so many nodes (default 1000)")
	f.Var(number(0.001, func(x float64) { job.effort = x }), "effort", "a controller's work, as a multiple of the usual")
	f.StringArrayVarP(&job.outputs, "output", "o", nil,
		"the policy's `FILE`: .policy, .alpha, or .pg with its .alpha; for a controller any of .fsc, .c, .dot and .pg; "+
			"\"\" for none (default out.policy, or out.fsc)")
	f.Var(duration(&job.interval), "policy-interval", "also save the policy this often")
	settingFlags(cmd, &job.table, "grid")
	job.study.register(cmd)
	f.BoolVar(&job.asJSON, "json", false, "print one JSON object")
	job.register(cmd)
	f.Lookup("seed").Usage = "decides the episodes that measure a controller; on one thread a solver always repeats itself"
	return cmd
}

// choose returns the solver, unless the flags disagree with it.
func (j *solveJob) choose(output string) (solve.Solver, error) {
	graph := files.IsGraph(output)
	if j.solver == "" && (j.Horizon > 0 || graph) {
		j.solver = "exact"
	}
	j.solver = strings.ToLower(cmp.Or(j.solver, "sarsop"))
	solver, err := solverNamed(j.solver)
	switch {
	case err != nil:
		return nil, err
	case j.Horizon > 0 && j.solver != "exact":
		err = errors.New("--horizon needs --solver exact")
	case j.Points > 0 && j.solver != "pbvi":
		err = errors.New("--points needs --solver pbvi")
	case graph && (j.solver != "exact" || j.Horizon > 0):
		err = errors.New("a .pg file needs --solver exact and no --horizon; write .alpha or .policy instead")
	default:
		return solver, nil
	}
	return nil, usage.Mark(err)
}

func (j *solveJob) run(cmd *cobra.Command, name string) error {
	j.Threads = j.limitThreads()
	memory.SetLimit(int64(min(j.megabytes, mostMegabytes)*memory.MB), "--memory")
	debug.SetGCPercent(solverGCPercent)
	if err := memory.Check("solving", memory.MB); err != nil {
		return err
	}
	began := time.Now()
	world, err := j.study.openWorld(cmd.Context(), name)
	if err := cmp.Or(err, files.CheckPolicyOutput(j.outputs...)); err != nil {
		return err
	}
	simulation, err := world.Simulation(cmd.Context())
	if err != nil {
		return err
	}
	wantsController := j.wantsController(simulation)
	if j.outputs == nil {
		j.outputs = []string{"out.policy"}
		if wantsController {
			j.outputs[0] = "out" + controller.Suffix
		}
		if err := files.CheckPolicyOutput(j.outputs...); err != nil {
			return err
		}
	}
	if wantsController {
		return j.distil(cmd, name, simulation)
	}
	return j.solveTable(cmd, name, simulation, began)
}

// wantsController reports whether the flags ask for one, or the world can have nothing else.
// A .pg file is the exact solver's, where that was not ruled out.
func (j *solveJob) wantsController(world worlds.Simulation) bool {
	if j.nodes > 0 || j.effort > 0 || slices.ContainsFunc(j.outputs, controller.IsNamed) {
		return true
	}
	graph := slices.ContainsFunc(j.outputs, files.IsGraph) && j.Horizon == 0
	inexact := j.solver != "" && !strings.EqualFold(j.solver, "exact")
	switch m := world.Model().(type) {
	case *tabular.Model:
		visible, _ := m.Visible()
		return graph && (inexact || visible.Len > 1)
	case *maze.Maze:
		return false
	case room.Bumper, room.Lidar, room.Scanner:
		return graph && j.solver == ""
	}
	return true
}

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

var errTimeout = errors.New("the timeout came before any result")

const timedOut solve.Stop = "timeout"

// limit returns a context that ends at the timeout or on Ctrl-C.
func (j *solveJob) limit(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancelCause(interruptible(cmd))
	if j.timeout > 0 {
		timer := time.AfterFunc(j.timeout, func() { stop(errTimeout) })
		context.AfterFunc(ctx, func() { timer.Stop() })
	}
	return ctx, func() { stop(nil) }
}

func whyCancelled(ctx context.Context) solve.Stop {
	if errors.Is(context.Cause(ctx), errTimeout) {
		return timedOut
	}
	return "interrupted"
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
