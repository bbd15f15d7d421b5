package command

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/world/room"
)

// value is a flag that checks itself as it is parsed.
type value struct {
	kind, text string
	set        func(string) error
}

func (v *value) Type() string   { return v.kind }
func (v *value) String() string { return v.text }
func (v *value) Set(s string) error {
	v.text = s
	return v.set(s)
}

// count is a whole number from 1 to most. Help shows *to as its default, unless 0.
func count(to *int, most int) *value {
	return &value{"N", strings.TrimPrefix(strconv.Itoa(*to), "0"), func(s string) (err error) {
		if *to, err = strconv.Atoi(s); err != nil || *to < 1 || *to > most {
			return fmt.Errorf("it must be a whole number from 1 to %d", most)
		}
		return nil
	}}
}

// number is a number from least to 1e9.
func number(least float64, set func(float64)) *value {
	return &value{kind: "X", set: func(s string) error {
		x, err := strconv.ParseFloat(s, 64)
		if err != nil || !(x >= least && x <= 1e9) {
			return fmt.Errorf("it must be a number from %g to 1e9", least)
		}
		set(x)
		return nil
	}}
}

// duration is a Go duration or a bare number of seconds.
func duration(to *time.Duration) *value {
	return &value{kind: "T", set: func(s string) (err error) {
		if seconds, err := strconv.ParseFloat(s, 64); err == nil {
			s = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
		}
		if *to, err = time.ParseDuration(s); err != nil || *to <= 0 {
			return errors.New("it must be a positive time, such as 50ms, or a number of seconds")
		}
		return nil
	}}
}

func gridSize(to *[3]int) *value {
	return &value{kind: "XxYxH", set: func(s string) error {
		parts, points := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("xX×,", r) }), 1.0
		for i := range min(len(parts), len(to)) {
			to[i], _ = strconv.Atoi(parts[i]) // what is no number is 0, and refused below
			points *= float64(to[i])
		}
		if len(parts) != len(to) || min(to[0], to[1], to[2]) < 2 || points > room.MaxGridPoints {
			return fmt.Errorf("it must be like 100x100x20, with at least 2 points each way and at most %d in all", room.MaxGridPoints)
		}
		return nil
	}}
}

func mazeFlags(cmd *cobra.Command, o *registry.Options) {
	cmd.Flags().Var(number(0, func(cm float64) { o.OdometryError = &cm }), "odometry-error", "maze: the most that a cell of 33 cm is misread by, in cm (default 8)")
	cmd.Flags().Var(number(0, func(share float64) { o.WallErrors = &share }), "wall-errors", "maze: the share of steps in which one wall is misread, such as 0.02")
}

func gridFlag(cmd *cobra.Command, to *[3]int) {
	cmd.Flags().Var(gridSize(to), "grid", "points in x, y and heading of a room's grid, such as 100x100x20")
}

// common are the flags of every command that simulates or plans.
type common struct {
	seed    uint64
	threads int
}

func (c *common) register(cmd *cobra.Command) {
	cmd.Flags().Uint64Var(&c.seed, "seed", 1, "the seed `N`, which decides every result unless there is a --budget")
	c.registerThreads(cmd)
}

func (c *common) registerThreads(cmd *cobra.Command) {
	cmd.Flags().Var(count(&c.threads, 4096), "threads", "threads to use (default all cores)")
}

// limitThreads applies --threads to the whole process, and returns their number.
func (c *common) limitThreads() int {
	runtime.GOMAXPROCS(c.threads) // 0 changes nothing
	return runtime.GOMAXPROCS(0)
}

// output is where the results of a long job go.
type output struct {
	dir    string
	asJSON bool
}

func (o *output) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&o.dir, "output", "o", "", "the folder `DIR` to write to")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print one JSON object")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
}

func effortFlags(cmd *cobra.Command, e *reckon.Effort) {
	cmd.Flags().Var(count(&e.Iterations, 1e9), "iterations", "search effort a step: POMCP's simulations, DESPOT's trials, macro's courses")
	cmd.Flags().Var(duration(&e.Budget), "budget", "search time a step, such as 50ms, in place of --iterations")
	cmd.MarkFlagsMutuallyExclusive("iterations", "budget")
}

func preparationFlag(cmd *cobra.Command, to *float64) {
	cmd.Flags().Var(number(1e-3, func(x float64) { *to = x }), "preparation", "macro: its work before the first step, as a multiple of the default")
}

// Settings is the [sweep.Flags] of this command line.
func Settings(o *registry.Options) *cobra.Command {
	cmd := new(cobra.Command)
	plannerFlags(cmd, o)
	return cmd
}

func plannerFlags(cmd *cobra.Command, o *registry.Options) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.Planner, "planner", "auto", "the planner `P`: auto, "+strings.Join(registry.CommonPlanners(), ", ")+"; in a room also macro, pilot or baseline")
	f.StringVar(&o.Policy, "policy", "", "act by the policy in `FILE`, or give forward its leaves' values")
	f.BoolVar(&o.Paper, "paper", false, "use the room paper's settings and wall override")
	effortFlags(cmd, &o.Effort)
	f.Var(count(&o.Particles, 1e7), "particles", "particles in the belief")
	f.BoolFunc("override", "turn right while touching a wall, whatever the planner says (--override=false to stop it)", func(s string) error {
		on, err := strconv.ParseBool(s)
		o.Override = &on
		return err
	})
	gridFlag(cmd, &o.Grid)
	mazeFlags(cmd, o)
	preparationFlag(cmd, &o.Preparation)
	f.Var(count(&o.Depth, 10_000), "depth", "forward, pomcp, despot: steps to look ahead")
	f.Var(number(1e-9, func(c float64) { o.Exploration = c }), "exploration", "pomcp: the constant c of UCB1")
	f.BoolVar(&o.Discrete, "discrete", false, "pomcp: search the room's grid, not the continuous room")
	f.BoolVar(&o.RandomRollouts, "random-rollouts", false, "pomcp: roll out with any action, not by the model's policy")
	f.Var(count(&o.Scenarios, 100_000), "scenarios", "despot: the number of scenarios, K")
	f.Var(number(0, func(lambda float64) { o.Lambda = &lambda }), "lambda", "despot: the cost of a policy node")
	f.StringVar(&o.Lower, "lower", "", "despot: the lower bound `B`: mdp, mode, blind, rollout or a number")
	f.StringVar(&o.Upper, "upper", "", "despot: the upper bound `B`: mdp, model or a number")
}
