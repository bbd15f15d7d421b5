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
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// solveJob is the flags of solve.
type solveJob struct {
	common
	study studyFlags
	solve.Options
	solver, output    string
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
		Use:        "solve MODEL",
		SuggestFor: []string{"pomdpsol", "sarsop", "pomdp-solve"},
		Short:      "Compute a policy offline, with bounds on the optimal value",
		Long: `Compute a policy offline, with bounds on the optimal value at the start belief.
On a timeout, at the memory limit or on Ctrl-C, it saves the best policy so far.

MODEL is ` + aWorld() + ".",
		Example: `  reckon solve tiger
  reckon solve Hallway.pomdp --timeout 10 -o hallway.policy
  reckon solve Tiger.pomdp --solver exact --horizon 5 -o tiger.alpha
  reckon run Hallway.pomdp --policy hallway.policy --episodes 1000`,
		Args: oneArgument(aWorld()),
		RunE: func(cmd *cobra.Command, args []string) error { return job.run(cmd, args[0]) },
	}
	cmd.SetFlagErrorFunc(translateFlag)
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
	f.StringVarP(&job.output, "output", "o", "out.policy",
		"the policy's `FILE`: .policy, .alpha, or .pg with its .alpha; \"\" for none")
	f.Var(duration(&job.interval), "policy-interval", "also save the policy this often")
	settingFlags(cmd, &job.table, "grid")
	job.study.register(cmd)
	f.BoolVar(&job.asJSON, "json", false, "print one JSON object")
	job.register(cmd)
	f.Lookup("seed").Usage = "accepted as by other commands; on one thread a solver always repeats itself"
	return cmd
}

// choose returns the solver, unless the flags disagree with it.
func (j *solveJob) choose() (solve.Solver, error) {
	graph := files.IsGraph(j.output)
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
	solver, err := j.choose()
	if err != nil {
		return err
	}
	j.Threads = j.limitThreads()
	memory.SetLimit(int64(min(j.megabytes, mostMegabytes)*memory.MB), "--memory")
	debug.SetGCPercent(solverGCPercent)
	if err := memory.Check("solving", memory.MB); err != nil {
		return err
	}
	began := time.Now()
	m, err := j.load(cmd, name)
	if err != nil {
		return err
	}
	if err := files.CheckPolicyFormat(j.output, m); err != nil {
		return err
	}
	loaded := time.Now()
	result, err := j.solve(cmd, solver, name, m)
	if errors.Is(err, solve.ErrEndless) {
		return fmt.Errorf("%s: %w; add --horizon N, or lower the discount", name, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	b, values := shown(m, result.Bounds)
	r := solveReport{
		Lower:   b.Lower,
		Upper:   b.Upper,
		Values:  values,
		Load:    loaded.Sub(began).Seconds(),
		Solve:   time.Since(loaded).Seconds(),
		Stopped: result.Stopped,
		Solver:  j.solver,
		Vectors: len(result.Policy.Vectors()),
		Policy:  j.output,
	}
	if j.output != "" {
		err = files.SavePolicy(j.output, result.Policy, name)
	}
	switch {
	case err != nil:
		return err
	case j.asJSON:
		return json.NewEncoder(cmd.OutOrStdout()).Encode(r)
	}
	return r.print(cmd.OutOrStdout(), name)
}

// load returns the table to solve, once the output is known to be writable.
func (j *solveJob) load(cmd *cobra.Command, name string) (*tabular.Model, error) {
	ctx := cmd.Context()
	world, err := j.study.openWorld(ctx, name)
	if err := cmp.Or(err, files.CheckPolicyOutput(j.output)); err != nil {
		return nil, err
	}
	simulation, err := world.Simulation(ctx)
	if err != nil {
		return nil, err
	}
	options, done := reporting(cmd, j.table)
	defer done()
	return simulation.Table(ctx, options)
}

var errTimeout = errors.New("the timeout came before any result")

// solve runs the solver within the limits, and shows its bounds as it goes.
func (j *solveJob) solve(cmd *cobra.Command, solver solve.Solver, name string, m *tabular.Model) (solve.Result, error) {
	ctx, stop := context.WithCancelCause(interruptible(cmd))
	defer stop(nil)
	if j.timeout > 0 {
		defer time.AfterFunc(j.timeout, func() { stop(errTimeout) }).Stop()
	}
	bar := newProgress("solving", -1)
	defer bar.end()
	var drawn time.Time
	saved := time.Now()
	j.Progress = func(b solve.Bounds, policy func() *tabular.Policy) {
		if time.Since(drawn) > redrawInterval {
			b, values := shown(m, b)
			bar.describe(fmt.Sprintf("%s from %s to %s, gap %.3g",
				values, outward(b.Lower, math.Floor), outward(b.Upper, math.Ceil), b.Gap()))
			drawn = time.Now()
		}
		if j.interval > 0 && j.output != "" && time.Since(saved) >= j.interval {
			if err := files.SavePolicy(j.output, policy(), name); err != nil {
				cmd.PrintErrln("reckon:", err)
			}
			saved = time.Now()
		}
	}
	result, err := solver(ctx, m, j.Options)
	timedOut := errors.Is(context.Cause(ctx), errTimeout)
	switch {
	case timedOut && errors.Is(err, context.Canceled):
		err = errTimeout
	case timedOut && result.Stopped == solve.Cancelled:
		result.Stopped = "timeout"
	case result.Stopped == solve.Cancelled:
		result.Stopped = "interrupted"
	}
	return result, err
}

// shown returns bounds in the model's own terms, which are reward or cost.
func shown(m *tabular.Model, b solve.Bounds) (_ solve.Bounds, values string) {
	if m.Costs() {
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
