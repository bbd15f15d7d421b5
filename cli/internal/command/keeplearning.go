package command

import (
	"cmp"
	"errors"
	"io/fs"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/autosave"
	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/problem"
)

// learnerJob is drive for an agent that keeps learning, or explores.
type learnerJob struct {
	study   studyFlags
	conduct learn.Conduct
	output  string
}

func (j *learnerJob) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVar(&j.conduct.KeepLearning, "keep-learning", false,
		"learn from each step, and save that to LEARNED, which need not exist yet")
	f.Var(oneOf(&j.conduct.Explore, "WAY", "way to explore", learn.Explorations()), "explore",
		"pay no heed to rewards, and explore: random, counter or recency")
	f.StringVarP(&j.output, "output", "o", "", "with --keep-learning: save to this `FILE`, and leave LEARNED as it is")
	j.study.register(cmd)
}

func (j *learnerJob) run(cmd *cobra.Command, name string, options problem.Options, seed uint64) error {
	switch {
	case j.output != "" && !j.conduct.KeepLearning:
		return usage.Errorf("--output needs --keep-learning")
	case slices.Contains(worlds.Names(), name):
		return usage.Errorf("--keep-learning and --explore need the file of a learned model, and %s is a built-in world", name)
	case !worlds.IsDefault(options):
		return usage.Errorf("--keep-learning and --explore do not go with a planner's flags; choose a --learner")
	case j.conduct.KeepLearning:
		return j.keepLearning(cmd, name, seed)
	}
	agent, err := j.agent(name, seed)
	if err != nil {
		return err
	}
	return worlds.Serve(cmd.Context(), agent, seed, cmd.InOrStdin(), cmd.OutOrStdout())
}

func (j *learnerJob) agent(name string, seed uint64) (*learn.Agent, error) {
	log, config, err := files.OpenLearnedLog(name)
	if errors.Is(err, fs.ErrNotExist) && j.conduct.KeepLearning && j.output == "" {
		config = learn.Config{Seed: seed}
	} else if err != nil {
		return nil, err
	}
	return learn.NewAgent(log, j.study.apply(config), j.conduct)
}

func (j *learnerJob) keepLearning(cmd *cobra.Command, name string, seed uint64) error {
	path := cmp.Or(j.output, name)
	if j.output != "" {
		atomicfile.Protect(name)
	}
	if err := files.CheckOutputs(files.Output{Path: path, Kind: files.Learned}); err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // when the other side goes away, the model is still to be saved
	ctx := interruptible(cmd)

	// The lock comes before reading, or the last steps of an earlier writer could be missed.
	unlock, err := autosave.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	agent, err := j.agent(name, seed)
	if err != nil {
		return err
	}
	saving := autosave.New(agent, path, func(err error) { cmd.PrintErrf("reckon: %v\n", err) })

	// A read from the input cannot be interrupted, so serving has a goroutine of its own.
	served := make(chan error, 1)
	go func() { served <- worlds.Serve(ctx, saving, seed, cmd.InOrStdin(), cmd.OutOrStdout()) }()
	select {
	case <-ctx.Done():
	case err = <-served:
	}
	return errors.Join(saving.Close(ctx), err)
}
