package command

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/locate"
	"github.com/reckon/reckon/cli/internal/picture"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/scanlog"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/mcap"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// locating is a run of reckon locate.
type locating struct {
	common
	mapName, recording     string
	start, mount           *localise.Pose
	upsideDown, asJSON     bool
	options                scanlog.Options
	output, picture, trace string

	spec    room.Spec
	floor   *localise.Map
	scene   trace.Scene
	path    *picture.Path
	summary locate.Summary
	// fault is that of the recording, which must not pass for one in writing the outputs.
	fault error
}

func locateCommand() *cobra.Command {
	var l locating
	cmd := &cobra.Command{
		Use:        "locate MAP BAG",
		SuggestFor: []string{"localise", "localize", "amcl"},
		Short:      "Find a robot's path through a ROS 2 bag or a CARMEN log",
		Long: `Find a robot's path through a ROS 2 bag or a CARMEN log, from no start pose.

MAP is a ROS map's YAML file, or a room file. BAG is a bag's folder or its .mcap file.
The result has a line for each scan, of the robot's base in the map, as evo reads it:

  time x y 0 0 0 qz qw`,
		Example: `  reckon locate examples/rooms/kitchen.yaml examples/bags/kitchen.mcap -o poses.tum --picture path.png
  reckon locate examples/rooms/kitchen.yaml examples/bags/kitchen.mcap --start 1,1,0 -o poses.tum --trace drive.trace`,
		Args: needs(2, 2, "a map and a bag, as in: reckon locate map.yaml my_bag -o poses.tum"),
		RunE: func(cmd *cobra.Command, args []string) error {
			l.mapName = args[0]
			l.recording = args[1]
			return l.run(interruptible(cmd), cmd)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&l.output, "output", "o", "", "the TUM `FILE` to write (default standard output)")
	f.StringVar(&l.picture, "picture", "", "draw the path in this PNG `FILE`")
	f.StringVar(&l.trace, "trace", "", "write a trace `FILE`, for reckon view")
	f.Var(poseFlag(&l.start), "start", "roughly where the robot starts (default anywhere)")
	f.StringVar(&l.options.Scan, "scan", "", "the `TOPIC` of the scans, if several fit")
	f.StringVar(&l.options.Odometry, "odom", "", "the `TOPIC` of the odometry, if several fit; it may be /tf")
	f.Var(poseFlag(&l.mount), "mount", "where the lidar sits on the base, in place of the bag's transforms")
	f.BoolVar(&l.upsideDown, "upside-down", false, "the lidar at --mount is rolled over")
	f.BoolVar(&l.asJSON, "json", false, "print the summary as one JSON object; needs -o")
	l.register(cmd)
	return cmd
}

func (l *locating) run(ctx context.Context, cmd *cobra.Command) error {
	l.limitThreads()
	if err := l.prepare(ctx); err != nil {
		return err
	}
	l.options.Note = func(text string) { cmd.PrintErrf("reckon: %s: %s\n", l.recording, text) }
	// The files are written as the robot goes, one within the other, and appear only if all goes well.
	err := writeIfNamed(l.output, cmd.OutOrStdout(), func(poses io.Writer) error {
		return writeIfNamed(l.trace, nil, func(frames io.Writer) error { return l.follow(ctx, poses, frames) })
	})
	if err == nil && l.picture != "" {
		err = atomicfile.Write(l.picture, l.path.WritePNG)
	}
	if err != nil {
		return cmp.Or(l.fault, err)
	}
	s := l.summary
	if 2*s.Sure < s.Scans {
		l.options.Note(fmt.Sprintf("only %d of the %d poses are sure, and the rest are the likeliest of several places; "+
			"check that %s is the right map, or give --start", s.Sure, s.Scans, l.mapName))
	}
	if l.output == "" {
		return nil
	}
	return printFacts(cmd, "wrote "+l.output, []worlds.Fact{
		{Name: "scans", Value: s.Scans},
		{Name: "seconds", Value: s.Seconds},
		{Name: "metres", Value: s.Metres},
		{Name: "sure_poses", Value: s.Sure},
	}, l.asJSON)
}

// prepare opens the map, and refuses what could not be done, before any long work.
func (l *locating) prepare(ctx context.Context) error {
	switch {
	case l.asJSON && l.output == "":
		return usage.Errorf("--json needs -o, as the poses would go to standard output too")
	case l.picture != "" && !strings.EqualFold(filepath.Ext(l.picture), ".png"):
		return usage.Errorf("--picture writes a PNG file, so name it as one, unlike %s", l.picture)
	case files.IsBag(l.mapName) || files.KindOf(l.mapName) == files.Carmen:
		return usage.Errorf("%s is no map; name the map first, and then the bag", l.mapName)
	}
	document, err := files.Open(ctx, files.Disk, l.mapName)
	spec, ok := robotSpec(document, err)
	if !ok {
		return cmp.Or(err, fmt.Errorf("%s is neither a ROS map's YAML file nor a room", l.mapName))
	}
	l.spec = spec
	atomicfile.Protect(l.recording)
	if files.IsBag(l.recording) {
		if _, err := mcap.Open(l.recording); err != nil { // which protects all its files
			return err
		}
	}
	err = files.CheckOutputs(
		files.Output{Path: l.output, Kind: files.Poses},
		files.Output{Path: l.picture, Kind: files.Image},
		files.Output{Path: l.trace, Kind: files.Trace},
	)
	if err != nil {
		return err
	}
	if l.mount != nil || l.upsideDown {
		l.options.Mount = &localise.Mount{Pose: *cmp.Or(l.mount, &localise.Pose{}), UpsideDown: l.upsideDown}
	}
	if mount := l.spec.Lidar.Mount; mount != [3]float64{} {
		l.options.DefaultMount = &localise.Mount{Pose: localise.Pose{X: mount[0], Y: mount[1], Theta: mount[2]}}
	}
	l.floor, err = localise.NewMap(l.spec)
	if err == nil && l.picture+l.trace != "" {
		l.scene, err = sceneOf(l.spec)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", l.mapName, err)
	}
	if l.picture != "" {
		l.path = picture.NewPath(l.scene)
	}
	return nil
}

// writeIfNamed is [atomicfile.Write], or with no path writes to otherwise.
func writeIfNamed(path string, otherwise io.Writer, write func(io.Writer) error) error {
	if path == "" {
		return write(otherwise)
	}
	return atomicfile.Write(path, write)
}

func (l *locating) follow(ctx context.Context, poses, frames io.Writer) (err error) {
	lines := bufio.NewWriter(poses)
	var tracer *locate.Tracer
	if frames != nil {
		tracer = locate.NewTracer(frames, trace.Header{World: l.mapName, Planner: "recorded", Seed: l.seed, Scene: l.scene})
	}
	bar := newProgress("locating", -1)
	defer bar.end()
	var writeErr error
	l.summary, err = locate.Follow(l.floor, l.start, scanlog.Read(ctx, l.recording, l.options), func(s locate.Step) error {
		bar.step()
		if l.path != nil {
			l.path.Add(trace.Pose{s.Estimate.X, s.Estimate.Y, s.Estimate.Theta}, s.Estimate.P > locate.SureShare)
		}
		writeErr = locate.WriteTUM(lines, s)
		if writeErr == nil && tracer != nil {
			writeErr = tracer.Add(s)
		}
		return writeErr
	})
	if writeErr == nil {
		l.fault = l.explain(err)
	}
	if err != nil || tracer == nil {
		return cmp.Or(err, lines.Flush())
	}
	whole, err := tracer.Close()
	if err == nil && !whole {
		l.options.Note(fmt.Sprintf("%s holds only the first part, which fills a trace's %d GB", l.trace, trace.MaxBytes>>30))
	}
	return cmp.Or(err, lines.Flush())
}

// explain adds the recording's name, and a remedy, to the errors that lack them.
func (l *locating) explain(err error) error {
	if wrong, ok := errors.AsType[*localise.MountError](err); ok {
		flags := fmt.Sprintf("--mount=%.3g,%.3g,%.3g", wrong.Likely.X, wrong.Likely.Y, wrong.Likely.Theta)
		if wrong.Likely.UpsideDown {
			flags += " --upside-down"
		}
		return fmt.Errorf("%s: %w; try %s", l.recording, wrong, flags)
	}
	if _, ok := errors.AsType[*locate.ScanError](err); ok {
		return fmt.Errorf("%s: %w", l.recording, err)
	}
	return err
}
