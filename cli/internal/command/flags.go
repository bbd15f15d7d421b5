package command

import (
	"errors"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/robot/localise"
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
		*to, err = param.Whole(s, 1, most)
		return err
	}}
}

// number is a number from least to 1e9.
func number(least float64, set func(float64)) *value {
	return &value{kind: "X", set: func(s string) error {
		x, err := param.Number(s, least, 1e9)
		set(x)
		return err
	}}
}

// duration is a Go duration or a bare number of seconds.
func duration(to *time.Duration) *value {
	return &value{kind: "T", set: func(s string) (err error) {
		*to, err = param.Duration(s)
		return err
	}}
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

// pythonFlags are those of every command that can be given a Python model.
func pythonFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&files.Python.Interpreter, "python", "",
		"the `PROGRAM` that runs a Python model (default the active environment's)")
	f.Var(duration(&files.Python.Timeout), "python-timeout",
		"the time in which a Python model's method has to return (default 20s)")
}

func poseFlag(to **localise.Pose) *value {
	return &value{kind: "X,Y,THETA", set: func(text string) error {
		var numbers []float64
		for word := range strings.SplitSeq(strings.Trim(text, "[]() "), ",") {
			x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
			if err != nil || !(math.Abs(x) <= geom.MaxCoordinate) {
				numbers = nil
				break
			}
			numbers = append(numbers, x)
		}
		if len(numbers) != 3 || math.Abs(numbers[2]) > 2*math.Pi+0.01 {
			return errors.New("it must be like 1.5,-2,3.14, in metres and radians")
		}
		*to = &localise.Pose{X: numbers[0], Y: numbers[1], Theta: numbers[2]}
		return nil
	}}
}
