package command

import (
	"context"
	"fmt"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/cli/internal/roomba"
	"github.com/reckon/reckon/cli/internal/rosbridge"
	"github.com/reckon/reckon/cli/internal/view"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/robot"
)

// connection is a run of reckon drive that speaks to a robot itself.
type connection struct {
	ros    rosbridge.Config
	port   roomba.Port
	start  *robot.Pose
	watch  bool
	listen string
}

// The flags that go with --ros, with --roomba, with either, and with any drive.
var (
	rosFlags    = []string{"ros", "remap", "namespace", "twist-stamped", "localise-only"}
	roombaFlags = []string{"roomba", "baud"}
	liveFlags   = []string{"start", "view", "listen"}
	commonFlags = []string{"seed", "threads"}
)

func (c *connection) register(cmd *cobra.Command) {
	c.port.Baud = roomba.Baud
	f := cmd.Flags()
	f.StringVar(&c.ros.URL, "ros", "", "localise and drive a ROS robot, through the rosbridge server at this `URL`")
	f.StringSliceVar(&c.ros.Remaps, "remap", nil, "with --ros, rename a topic: `USUAL=NEW`; with no NEW, turn it off")
	f.StringVar(&c.ros.Namespace, "namespace", "", "with --ros, the `NAME` that all the robot's topics are under")
	f.BoolVar(&c.ros.Stamped, "twist-stamped", false, "with --ros, send TwistStamped commands (default as the base listens)")
	f.BoolVar(&c.ros.LocaliseOnly, "localise-only", false, "with --ros, take no goals, and leave the driving to another navigator")
	f.StringVar(&c.port.Name, "roomba", "", "dock the Roomba at this serial `PORT`")
	f.Var(count(&c.port.Baud, roomba.Baud), "baud", "with --roomba, the port's rate")
	f.Var(poseFlag(&c.start), "start", "with --ros or --roomba, roughly where the robot is (default anywhere)")
	f.BoolVar(&c.watch, "view", false, "with --ros or --roomba, serve a page that shows the robot as it goes")
	f.StringVar(&c.listen, "listen", "127.0.0.1:0", "the loopback `ADDRESS` of that page; port 0 is any free one")
}

func connects(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("ros") || cmd.Flags().Changed("roomba")
}

// arguments checks drive's arguments, and that its flags go together. With no connection, otherwise does.
func (c *connection) arguments(otherwise cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) (err error) {
		chosen, allowed := "roomba", slices.Concat(roombaFlags, liveFlags, commonFlags)
		if cmd.Flags().Changed("ros") {
			chosen, allowed = "ros", slices.Concat(rosFlags, liveFlags, commonFlags)
		}
		needsConnection := slices.Concat(rosFlags, roombaFlags, liveFlags)
		cmd.Flags().Visit(func(f *pflag.Flag) {
			if connects(cmd) && !slices.Contains(allowed, f.Name) {
				err = usage.Errorf("--%s does not go with --%s", f.Name, chosen)
			} else if !connects(cmd) && slices.Contains(needsConnection, f.Name) {
				err = usage.Errorf("--%s needs a robot; give --ros URL or --roomba PORT", f.Name)
			}
		})
		switch {
		case err != nil:
			return err
		case !connects(cmd):
			return otherwise(cmd, args)
		case chosen == "ros" && len(args) == 0:
			return nil
		}
		return oneArgument("a room file or a ROS map")(cmd, args)
	}
}

func (c *connection) run(cmd *cobra.Command, args []string, seed uint64) error {
	var printing sync.Mutex
	config := live.Config{Start: c.start, Seed: seed, LocaliseOnly: c.ros.LocaliseOnly}
	config.Note = func(text string) {
		printing.Lock()
		defer printing.Unlock()
		cmd.PrintErrln("reckon:", text)
	}
	config.Arrived = func(e robot.Estimate) {
		printing.Lock()
		defer printing.Unlock()
		// If nobody reads this, the robot is still to be looked after.
		_, _ = fmt.Fprintf(cmd.OutOrStdout(), "arrived at %.2f, %.2f, facing %.2f\n", e.X, e.Y, e.Theta)
	}
	config.Name = "the robot's map"
	if len(args) > 0 {
		config.Name = args[0]
	}
	base, err := c.open(cmd, args, &config)
	if err != nil {
		return err
	}
	// Nothing that can be caught may end or suspend the process while the motors run.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(interruptible(cmd), haltingSignals...)
	defer stop()
	if c.watch || cmd.Flags().Changed("listen") {
		if config.Viewer, err = c.serveViewer(ctx, cmd, config.Name, config.Note); err != nil {
			return err
		}
	}
	return live.Run(ctx, base, config)
}

// open returns the base, and completes the config for it.
func (c *connection) open(cmd *cobra.Command, args []string, config *live.Config) (live.Base, error) {
	if len(args) > 0 {
		spec, err := openLiveRoom(cmd.Context(), args[0], config.Note)
		if err != nil {
			return nil, err
		}
		config.Spec = &spec
	}
	if cmd.Flags().Changed("ros") {
		c.ros.WantMap = config.Spec == nil
		bridge, err := rosbridge.New(c.ros)
		if err != nil {
			return nil, usage.Errorf("%w", err)
		}
		return bridge, nil
	}
	if len(config.Spec.Goals)+len(config.Spec.GoalZones) == 0 {
		return nil, fmt.Errorf("%s does not say where the dock is; name a room file with a goal there, "+
			"such as goals: [{centre: [4, 7], radius: 0.3}]", args[0])
	}
	config.Spec.Robot = roomba.Fit(config.Spec.Robot)
	config.UntilArrived = true
	return c.port, nil
}

// serveViewer serves the page until ctx ends.
func (c *connection) serveViewer(ctx context.Context, cmd *cobra.Command, name string, note func(string)) (*live.Viewer, error) {
	listener, err := listenOnLoopback(c.listen)
	if err != nil {
		return nil, err
	}
	page := view.NewLive(name)
	go func() {
		if err := page.Serve(ctx, listener); err != nil {
			note(fmt.Sprintf("the viewer has stopped: %v", err))
		}
	}()
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "http://%s/\n", listener.Addr())
	return &live.Viewer{Scene: sceneOf, Show: page.Show}, err
}
