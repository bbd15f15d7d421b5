package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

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
	f.BoolVar(&j.conduct.KeepLearning, "keep-learning", false, "learn from each step, and save that to LEARNED, which need not exist yet")
	f.Var(oneOf(&j.conduct.Explore, "WAY", "way to explore", learn.Explorations()), "explore", "pay no heed to rewards, and explore: random, counter or recency")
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
	}
	if j.conduct.KeepLearning {
		if j.output != "" {
			atomicfile.Protect(name)
		}
		if err := files.CheckOutputs(files.Output{Path: cmp.Or(j.output, name), Kind: files.Learned}); err != nil {
			return err
		}
	}
	agent, err := j.agent(cmd.Context(), name, seed)
	if err != nil {
		return err
	}
	if !j.conduct.KeepLearning {
		return worlds.Serve(cmd.Context(), agent, seed, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	k := &keeper{agent: agent, path: cmp.Or(j.output, name)}
	if j.output != "" {
		if _, err := files.OpenLearned(cmd.Context(), j.output); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("it will not write over %w", err)
		}
	}
	return k.serve(cmd, seed)
}

func (j *learnerJob) agent(ctx context.Context, name string, seed uint64) (*learn.Agent, error) {
	model, err := files.OpenLearned(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && j.conduct.KeepLearning && j.output == "":
		return learn.NewAgent(nil, j.study.apply(learn.Config{Seed: seed}), j.conduct)
	case err != nil:
		return nil, err
	}
	return learn.NewAgent(model.Log(), j.study.apply(model.Config()), j.conduct)
}

// keeper saves what an agent learns: a quick draft about once a second, so that
// little is lost however the process ends, and the trained model at the end.
type keeper struct {
	path string
	// The lock is held by whoever uses the agent. The protocol has it except while
	// it waits for the other side.
	sync.Mutex
	agent *learn.Agent
	in    io.Reader
	out   io.Writer
	saved int // steps
}

func (k *keeper) Read(p []byte) (int, error) {
	k.Unlock()
	defer k.Lock()
	return k.in.Read(p)
}

func (k *keeper) Write(p []byte) (int, error) {
	k.Unlock()
	defer k.Lock()
	return k.out.Write(p)
}

// save writes a draft, if there are new steps to be in it.
func (k *keeper) save() (learn.Draft, error) {
	k.Lock()
	draft, ok := k.agent.Draft()
	k.Unlock()
	if !ok || draft.Len() == k.saved {
		return draft, nil
	}
	err := atomicfile.Update(k.path, draft.Write)
	if err == nil {
		k.saved = draft.Len()
	}
	return draft, err
}

func (k *keeper) serve(cmd *cobra.Command, seed uint64) error {
	first, _ := k.agent.Draft()
	k.in, k.out, k.saved = cmd.InOrStdin(), cmd.OutOrStdout(), first.Len()
	// When the other side goes away, that is one more reason to save.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(interruptible(cmd), syscall.SIGHUP)
	defer stop()
	ended := make(chan error, 1)
	go func() {
		k.Lock()
		defer k.Unlock()
		ended <- worlds.Serve(ctx, k.agent, seed, k, k)
	}()
	for pause, warned := 10*time.Millisecond, false; ; {
		select {
		case <-ctx.Done():
			_, err := k.save()
			return err
		case err := <-ended:
			return errors.Join(k.finish(ctx, first.Len()), err)
		case <-time.After(pause):
			began := time.Now()
			if _, err := k.save(); err != nil && !warned {
				cmd.PrintErrf("reckon: %v; it will keep trying\n", err)
				warned = true
			}
			// A simulator can do much in the first second, and a long log is slow to write.
			pause = max(min(2*pause, time.Second), min(10*time.Since(began), time.Minute))
		}
	}
}

// finish saves the trained model, unless the log still has only its first steps.
func (k *keeper) finish(ctx context.Context, first int) error {
	draft, err := k.save()
	if err != nil || k.saved == first {
		return err
	}
	model, err := draft.Fit(ctx)
	if err != nil || ctx.Err() != nil { // the draft is better than half-trained parameters
		return err
	}
	return atomicfile.Update(k.path, model.Write)
}
