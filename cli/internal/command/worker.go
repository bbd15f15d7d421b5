package command

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/sweep/cluster"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/usage"
)

func workerCommand() *cobra.Command {
	var (
		flags             common
		link              link
		asJSON, allowCode bool
	)
	cmd := &cobra.Command{
		Use:   "worker URL",
		Short: "Play episodes for a sweep that is served",
		Long: `Play episodes for a sweep that was started with --serve, until it is finished.

A worker may come and go at any time. It needs no files, but the sweep's version
of reckon and its token, from --token-file or RECKON_TOKEN.`,
		Example: `  reckon worker nats://127.0.0.1:4222 --token-file token
  reckon worker tls://head:4222 --token-file token --tls-ca cert.pem`,
		Args: oneArgument("the URL that reckon sweep --serve prints"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" { // or else it would offer the token to a default address
				return usage.Mark(errors.New("the URL is empty"))
			}
			config, err := link.config(cmd, args[0])
			if err != nil {
				return err
			}
			var counts sweep.Counts
			worker := cluster.Worker{Config: config, Threads: flags.limitThreads(), Counts: &counts, AllowCode: allowCode}
			if err := worker.Work(interruptible(cmd)); err != nil && !errors.Is(err, context.Canceled) {
				return err
			}
			return printFacts(cmd, "this worker is done", []worlds.Fact{
				{Name: "episodes", Value: counts.Episodes.Load()},
				{Name: "jobs", Value: counts.Jobs.Load()},
				{Name: "planners_prepared", Value: counts.Prepared.Load()},
			}, asJSON)
		},
	}
	flags.registerThreads(cmd)
	link.register(cmd)
	cmd.Flags().BoolVar(&allowCode, "allow-code", false,
		"run the Python models that the sweep sends, which can do all that you can")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// link has the flags that a sweep and its workers share.
type link struct {
	tokenFile, ca string
	wait          time.Duration
}

func (l *link) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.tokenFile, "token-file", "", "the `FILE` with the token, in place of RECKON_TOKEN")
	cmd.Flags().StringVar(&l.ca, "tls-ca", "", "connect with TLS, and trust the certificate or authority in `FILE`")
	cmd.Flags().Var(duration(&l.wait), "wait",
		"give up when the server, or a worker's sweep, has been away for so long (default 5m)")
}

func (l *link) config(cmd *cobra.Command, url string) (cluster.Config, error) {
	c := cluster.Config{
		URL: url, Token: os.Getenv("RECKON_TOKEN"), CA: l.ca, Wait: cmp.Or(l.wait, 5*time.Minute),
		Logf: func(format string, args ...any) { cmd.PrintErrf("reckon: "+format+"\n", args...) },
	}
	if strings.Contains(url, "@") {
		return c, usage.Mark(errors.New("every user of this machine can read a token in a URL; " +
			"put it in RECKON_TOKEN or a --token-file"))
	}
	if l.tokenFile != "" {
		data, err := os.ReadFile(l.tokenFile)
		if err != nil {
			return c, err
		}
		c.Token = string(data)
	}
	c.Token = strings.TrimSpace(c.Token)
	if c.Token == "" {
		return c, usage.Mark(errors.New("a sweep and its workers need one secret token, " +
			"in RECKON_TOKEN or a --token-file; make one with: (umask 077; openssl rand -hex 16 >token)"))
	}
	return c, nil
}
