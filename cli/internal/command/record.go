package command

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/picture"
	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/atomicfile"
)

// recording has the paths of the files that a run is to leave, if any.
type recording struct{ trace, gif string }

// check refuses, before any work, what could not be written.
func (r recording) check(config eval.Config, policy string) error {
	if config.Steps > trace.MaxSteps {
		return registry.Usage(fmt.Errorf("--trace and --gif take at most %d --steps", trace.MaxSteps))
	}
	if r.trace != "" && config.Episodes > trace.MaxEpisodes {
		return registry.Usage(fmt.Errorf("--trace takes at most %d --episodes", trace.MaxEpisodes))
	}
	atomicfile.Protect(registry.PolicyFiles(policy)...)
	return atomicfile.Check(r.trace, r.gif)
}

// play runs episodes, and writes the files from those that were finished.
func (r recording) play(ctx context.Context, cmd *cobra.Command, name string, options registry.Options, config eval.Config) (summary eval.Summary, err error) {
	world, err := registry.Open(name)
	if err != nil {
		return summary, err
	}
	if r == (recording{}) {
		return play(ctx, world, options, config, nil)
	}
	if err := r.check(config, options.Policy); err != nil {
		return summary, err
	}
	world, scene, err := registry.Staged(world)
	if err != nil {
		return summary, fmt.Errorf("%s: %w", name, err)
	}
	film := picture.NewFilm(scene)
	// run fails only if it has nothing to write.
	run := func(episodes int, save func(*trace.Frame) error) error {
		summary, err = play(ctx, world, options, config, &registry.Watcher{Episodes: episodes, Frame: func(f *trace.Frame) error {
			if r.gif != "" && f.Episode == 0 {
				film.Add(f)
			}
			return save(f)
		}})
		if ctx.Err() != nil && summary.Episodes > 0 {
			return nil
		}
		return err
	}
	var failure error
	if r.trace == "" {
		failure = run(1, func(*trace.Frame) error { return nil })
	} else {
		failure = atomicfile.Write(r.trace, func(file io.Writer) error {
			w := trace.NewWriter(file, trace.Header{World: name, Planner: plannerTitle(options), Seed: config.Seed, Scene: scene})
			config.Each = func(e eval.Episode) { w.Commit(e.Index) }
			if err := run(config.Episodes, w.Add); err != nil {
				return err
			}
			kept, err := w.Close()
			if err == nil && kept < summary.Episodes {
				cmd.PrintErrf("reckon: %s holds the first %d episodes, which fill a trace's %d GB\n", r.trace, kept, trace.MaxBytes>>30)
			}
			return err
		})
	}
	if failure == nil && r.gif != "" {
		failure = atomicfile.Write(r.gif, film.WriteGIF)
	}
	if failure != nil {
		return eval.Summary{}, cmp.Or(err, failure) // the run's own error is no fault of the file
	}
	return summary, err
}
