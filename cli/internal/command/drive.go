package command

import (
	"github.com/spf13/cobra"

	"github.com/reckon/reckon/problem"
)

func driveCommand() *cobra.Command {
	var (
		flags   common
		options problem.Options
		job     learnerJob
	)
	cmd := &cobra.Command{
		Use:   "drive WORLD|LEARNED",
		Short: "Act for a real or simulated robot, over standard input and output",
		Long: `Act for a real or simulated robot: one JSON request a line on standard input,
one reply a line on standard output.

  {"op":"reset","seed":7}                       {"ok":true}
  {"op":"act"}                                  {"action":A}
  {"op":"observe","action":A,"observation":O}   {"ok":true}
  {"op":"predict","action":A}                   {"observation":O,"p":0.93}
  anything wrong                                {"error":"..."}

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
		Args: oneArgument(aWorld()),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Threads = flags.limitThreads()
			if job.conduct.KeepLearning || job.conduct.Explore != "" || job.output != "" {
				return job.run(cmd, args[0], options, flags.seed)
			}
			world, err := job.study.openWorld(cmd.Context(), args[0])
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
	job.register(cmd)
	plannerFlags(cmd, &options)
	return cmd
}
