package command

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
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
