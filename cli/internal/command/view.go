package command

import (
	"errors"
	"fmt"
	"net"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/view"
	"github.com/reckon/reckon/internal/usage"
)

func viewCommand() *cobra.Command {
	var (
		flags   common
		study   studyFlags
		config  view.Config
		address string
	)
	cmd := &cobra.Command{
		Use:   "view [WORLD|TRACE|DIR]",
		Short: "Watch what the robot believes, in your browser",
		Long: `Serve a page that shows an episode step by step: the belief, the planner's
reasons and the reward. Ctrl-C stops it.

WORLD is ` + aWorld() + `.
TRACE is a file from reckon run --trace, and DIR a folder of results.`,
		Example: `  reckon view
  reckon view kitchen.yaml --planner pomcp --particles 100000
  reckon view room1.trace --listen 127.0.0.1:8080`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			listener, err := listenOnLoopback(address)
			if err != nil {
				return err
			}
			defer func() { _ = listener.Close() }() // Serve has closed it, unless an error came first
			if len(args) > 0 {
				config.Name = args[0]
			}
			if config.Name != "" && !reflect.ValueOf(study).IsZero() {
				if config.Opened, err = study.open(cmd.Context(), config.Name); err != nil {
					return err
				}
			}
			config.PlannerTitle = plannerTitle(config.Options)
			config.Seed = flags.seed
			config.Options.Threads = flags.limitThreads()
			config.Options.Open = files.Disk
			viewer, err := view.New(cmd.Context(), config)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, viewer.Close()) }()
			warnIfCut(cmd, viewer.Given())
			ctx := interruptible(cmd)
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "http://%s/\n", listener.Addr()); err != nil {
				return err
			}
			cmd.PrintErrln("Open that address in a browser. Ctrl-C stops the viewer.")
			return viewer.Serve(ctx, listener)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:0", "the loopback `ADDRESS` to serve on; port 0 is any free one")
	cmd.Flags().Var(count(&config.Steps, trace.MaxSteps), "steps", stepsHelp)
	flags.register(cmd)
	study.register(cmd)
	plannerFlags(cmd, &config.Options)
	return cmd
}

func listenOnLoopback(address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil || !view.Loopback(address) {
		return nil, usage.Errorf("--listen takes a loopback address and a port, such as 127.0.0.1:8080; " +
			"reach it from another machine with ssh -L")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --listen, or 0 for any", err)
	}
	return listener, nil
}
