package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/room"
)

func driveCommand() *cobra.Command {
	var (
		flags   common
		options problem.Options
		job     learnerJob
		link    connection
	)
	cmd := &cobra.Command{
		Use:   "drive WORLD|LEARNED|MAP",
		Short: "Act for a real or simulated robot, over standard input and output",
		Long: `Act for a real or simulated robot: one JSON request a line on standard input,
one reply a line on standard output.

  {"op":"reset","seed":7}                       {"ok":true}
  {"op":"act"}                                  {"action":A}
  {"op":"observe","action":A,"observation":O}   {"ok":true}
  {"op":"predict","action":A}                   {"observation":O,"p":0.93}
  anything wrong                                {"error":"..."}

A real robot, in a room or on a ROS map, sends its odometry and has more requests:

  {"op":"observe","time":12.4,"odometry":P,"observation":O}   O has scan, bump, cliff, at_goal
  {"op":"reset","pose":P}                                     P is {"x":1,"y":2,"theta":0}
  {"op":"pose"}                                               P, with "covariance" and "p"
  {"op":"goal","goals":[{"centre":[4,7],"radius":0.3}]}       act then adds "arrived":true

With --ros or --roomba, reckon speaks to the robot itself, and there are no requests:

  reckon drive [ROOM|MAP] --ros ws://HOST:9090   stands in for AMCL and the navigator
  reckon drive ROOM --roomba /dev/ttyUSB0        docks a Roomba

In a room, A is {"v":5,"omega":-0.5}, and O is {"bump":true} or {"range":3.2}.
In a maze, A is "left" and O is {"left":true,"front":false,"right":true,"distance":64.1}.
A LEARNED model speaks in its log's actions and columns, and acts if the log has
rewards or there is a --goal. With --keep-learning its file need not exist yet: then
send the open "actions" with each act, and the "reward" with each observe.
WORLD is ` + aWorld() + ".",
		Example: `  echo '{"op":"act"}' | reckon drive room1
  reckon drive kitchen.yaml --budget 50ms
  reckon drive maze.learned
  reckon drive new.learned --keep-learning`,
		Args: link.arguments(oneArgument(aWorld())),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Threads = flags.limitThreads()
			if connects(cmd) {
				return link.run(cmd, args, flags.seed)
			}
			if job.conduct.KeepLearning || job.conduct.Explore != "" || job.output != "" {
				return job.run(cmd, args[0], options, flags.seed)
			}
			document, err := job.study.open(cmd.Context(), args[0])
			if spec, ok := robotSpec(document, err); ok {
				return driveRobot(cmd, args[0], spec, document, options, flags.seed)
			}
			if err != nil {
				return err
			}
			world, err := files.AsWorld(args[0], document)
			if err != nil {
				return err
			}
			options, done := reporting(cmd, options)
			driver, err := world.Driver(cmd.Context(), options)
			done()
			if err != nil {
				return err
			}
			return driver.Drive(cmd.Context(), flags.seed, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	flags.register(cmd)
	link.register(cmd)
	job.register(cmd)
	plannerFlags(cmd, &options)
	return cmd
}

// driveRobot serves the line protocol with a real robot's requests.
func driveRobot(cmd *cobra.Command, name string, spec room.Spec, document files.Document, o problem.Options, seed uint64) error {
	session := protocol.RobotSession{Spec: spec, Seed: seed, Warn: func(warning string) { cmd.PrintErrln("reckon:", warning) }}
	chosen := len(o.Settings) > 0 || cmd.Flags().Changed("planner")
	if world, ok := document.(worlds.Simulation); ok {
		session.Model = worlds.RoomModel(cmd.Context(), world, func() (problem.Options, func()) { return reporting(cmd, o) })
	}
	if chosen && session.Model == nil {
		return usage.Errorf("a planner and its settings need a room file with a goal and no key real, which %s is not", name)
	}
	// A planner that was asked for is wanted, and what is wrong with it should end the command.
	if chosen {
		if err := session.Model.Prepare(); err != nil {
			return err
		}
	}
	if err := session.Prepare(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return session.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
}
