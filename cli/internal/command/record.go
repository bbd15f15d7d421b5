package command

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/picture"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
)

// recording has the paths of the files that a run is to leave, if any.
type recording struct{ trace, gif string }

// check refuses, before any work, what could not be written.
func (r recording) check(config eval.Config, o problem.Options) error {
	if r.trace != "" && config.Episodes > trace.MaxEpisodes {
		return usage.Errorf("--trace takes at most %d --episodes", trace.MaxEpisodes)
	}
	atomicfile.Protect(files.PolicyFiles(o.Settings["policy"])...)
	return cmp.Or(
		r.checkSteps(config.Steps),
		files.CheckOutputs(files.Output{Path: r.trace, Kind: files.Trace}, files.Output{Path: r.gif, Kind: files.GIF}),
	)
}

func (r recording) checkSteps(steps int) error {
	if r != (recording{}) && steps > trace.MaxSteps {
		return usage.Errorf("--trace and --gif take at most %d --steps, and these episodes have up to %d", trace.MaxSteps, steps)
	}
	return nil
}

// play runs episodes, and writes the files from those that were finished.
func (r recording) play(
	ctx context.Context, cmd *cobra.Command, player worlds.Player, header trace.Header, config eval.Config,
) (eval.Summary, error) {
	if r == (recording{}) {
		return player.Run(ctx, config)
	}
	if err := r.checkSteps(config.Steps); err != nil {
		return eval.Summary{}, err
	}
	var (
		film    = picture.NewFilm(header.Scene)
		summary eval.Summary
		playErr error
	)
	// watch fails only if it leaves nothing to write.
	watch := func(episodes int, save func(*trace.Frame) error) error {
		summary, playErr = player.Watch(ctx, config, worlds.Watcher{Episodes: episodes, Frame: func(f *trace.Frame) error {
			if r.gif != "" && f.Episode == 0 {
				film.Add(f)
			}
			return save(f)
		}})
		if ctx.Err() != nil && summary.Episodes > 0 {
			return nil
		}
		return playErr
	}
	writeTrace := func(file io.Writer) error {
		w := trace.NewWriter(file, header)
		each := config.Each
		config.Each = func(e eval.Episode) {
			w.Commit(e.Index)
			each(e)
		}
		if err := watch(config.Episodes, w.Add); err != nil {
			return err
		}
		kept, err := w.Close()
		if err == nil && kept < summary.Episodes {
			cmd.PrintErrf("reckon: %s holds the first %d episodes, which fill a trace's %d GB\n", r.trace, kept, trace.MaxBytes>>30)
		}
		return err
	}

	var err error
	if r.trace != "" {
		err = atomicfile.Write(r.trace, writeTrace)
	} else {
		err = watch(1, func(*trace.Frame) error { return nil })
	}
	if err == nil && r.gif != "" {
		err = atomicfile.Write(r.gif, film.WriteGIF)
	}
	if err != nil {
		return eval.Summary{}, cmp.Or(playErr, err) // the run's own error is no fault of the file
	}
	return summary, playErr
}
