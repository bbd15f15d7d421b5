package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/sweep/cluster"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/usage"
)

func sweepCommand() *cobra.Command {
	var (
		flags  common
		out    output
		link   link
		shard  = sweep.Whole
		server = cluster.Server{AckWait: 10 * time.Second}
	)
	cmd := &cobra.Command{
		Use:   "sweep FILE -o DIR",
		Short: "Compare planners over a grid of worlds and settings, on one machine or many",
		Long: `Play every planner of a sweep file in every world, from the same starts, and
write episodes.csv, tables and plots. The same command resumes where it stopped.

  worlds: [room1, kitchen.yaml]
  planners: [baseline, {name: pomcp, iterations: [1000, 10000]}]
  episodes: 200
  seed: 1

A planner's settings are the flags of reckon run, and a list of values makes a
grid. With --serve, workers play the episodes: see reckon worker --help.`,
		Example: `  reckon sweep planners.yaml -o results
  reckon sweep planners.yaml -o shards/3 --shard 3/16
  reckon sweep planners.yaml -o results --serve 4222 --token-file token`,
		Args: oneArgument("a sweep file"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx, threads := interruptible(cmd), flags.limitThreads()
			play := local(threads)
			if cmd.Flags().Changed("serve") {
				if server.Config, err = link.config(cmd, server.URL); err != nil {
					return err
				}
				play = server.Serve
			}
			if err := checkServeFlags(cmd, server.URL != ""); err != nil {
				return err
			}
			plan, err := sweep.ReadFile(ctx, args[0])
			if err != nil {
				return err
			}
			atomicfile.Protect(link.tokenFile, link.ca, server.Listen.Cert, server.Listen.Key)
			folder, err := sweep.Open(out.dir, plan.Sweep, shard)
			if err != nil {
				return err
			}
			return finish(ctx, cmd, plan, folder, play, out.report(cmd))
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	out.register(cmd)
	flags.registerThreads(cmd)
	f.Var(shardValue(&shard), "shard", "play only part I of N, from 1/N to N/N; reckon merge joins the parts")
	f.Var(serveValue(&server), "serve",
		"leave the episodes to workers, who join at this PORT on loopback, at HOST:PORT, or through the NATS server at this URL")
	f.StringVar(&server.Listen.Cert, "tls-cert", "", "serve with TLS, and the certificate in `FILE`")
	f.StringVar(&server.Listen.Key, "tls-key", "", "the `FILE` of that certificate's key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	f.Var(duration(&server.AckWait), "ack-wait", "give a worker's jobs to others when it has been silent for so long (default 10s)")
	link.register(cmd)
	return cmd
}

// checkServeFlags refuses a flag that would be ignored.
func checkServeFlags(cmd *cobra.Command, existing bool) error {
	given := cmd.Flags().Changed
	for _, name := range []string{"tls-cert", "ack-wait", "token-file", "tls-ca", "wait"} {
		if given(name) && !given("serve") {
			return usage.Errorf("--%s needs --serve", name)
		}
	}
	if given("tls-cert") && existing || given("tls-ca") && !existing {
		return usage.Errorf("--tls-cert and --tls-key are for --serve with a port, and --tls-ca is for --serve with a URL")
	}
	return nil
}

func shardValue(to *sweep.Shard) *value {
	return &value{kind: "I/N", set: func(s string) error {
		i, n, _ := strings.Cut(s, "/")
		if count(&to.N, sweep.MaxEpisodes).Set(n) != nil || count(&to.I, to.N).Set(i) != nil {
			return errors.New("it must be like 3/16, and shards count from 1")
		}
		return nil
	}}
}

func serveValue(to *cluster.Server) *value {
	return &value{kind: "ADDRESS", set: func(s string) error {
		if strings.Contains(s, "://") {
			to.URL = s
			return nil
		}
		host, port, err := net.SplitHostPort(s)
		if err != nil {
			port = s
		}
		n, err := strconv.ParseUint(port, 10, 16)
		to.Listen.Host = host
		to.Listen.Port = int(n)
		if err != nil {
			return errors.New("it must be like 4222, 0.0.0.0:4222 or nats://host:4222")
		}
		return nil
	}}
}

// engine plays what a folder lacks.
type engine func(context.Context, *sweep.Plan, *sweep.Folder) error

func local(threads int) engine {
	return func(ctx context.Context, p *sweep.Plan, f *sweep.Folder) error {
		return sweep.Local(ctx, p, f, threads)
	}
}

// finish plays the rest of a sweep, reports on it, and closes its folder.
func finish(
	ctx context.Context, cmd *cobra.Command, plan *sweep.Plan, folder *sweep.Folder,
	play engine, report func(sweep.Summary) error,
) (err error) {
	defer func() { err = cmp.Or(err, folder.Close()) }()
	plan.Steps = folder.Steps // which an older folder may have fixed
	if left := folder.Left(); left > 0 {
		bar := newProgress("episodes", left)
		folder.Progress = bar.add
		err := play(ctx, plan, folder)
		bar.end()
		if err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
	}
	summary, err := summarise(cmd, folder, report)
	switch {
	case err != nil:
		return err
	case folder.Left() > 0:
		cmd.PrintErrf("reckon: interrupted with %d episodes to go; the same command resumes\n", summary.Missing)
	case summary.Missing > 0:
		return fmt.Errorf("%d of the episodes failed, and the rest are in %s; the same command tries them again",
			summary.Missing, folder.Dir)
	}
	return nil
}

func summarise(cmd *cobra.Command, folder *sweep.Folder, report func(sweep.Summary) error) (sweep.Summary, error) {
	summary, err := folder.Summarise()
	if err != nil {
		return summary, err
	}
	err = report(summary)
	for _, warning := range summary.Warnings() {
		cmd.PrintErrln("reckon:", warning)
	}
	return summary, err
}

// report writes a sweep's tables and plots, and prints its summary.
func (o *output) report(cmd *cobra.Command) func(sweep.Summary) error {
	return func(s sweep.Summary) error {
		show := s.Markdown
		if o.asJSON {
			show = s.JSON
		}
		return cmp.Or(s.Write(o.dir), show(cmd.OutOrStdout()))
	}
}
