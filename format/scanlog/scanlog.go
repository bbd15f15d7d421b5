// Package scanlog reads a robot's recorded scans, each with its odometry, from
// ROS 2 bags in the MCAP format and from CARMEN logs. It streams, in flat memory.
//
// docs/localisation.md says what it takes from each.
package scanlog

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/mcap"
	"github.com/reckon/reckon/robot/localise"
)

// Reading is a scan, and where the wheels reckoned the robot's base to be when it was taken.
type Reading struct {
	Time     time.Time
	Odometry localise.Pose
	Scan     localise.Scan
}

// Options settle what a recording leaves open. The zero Options suit most.
type Options struct {
	// Scan and Odometry name a bag's topics, if several fit. Odometry may be /tf.
	Scan, Odometry string
	// Mount replaces what the recording says of its lidar, and DefaultMount is for one that does not say.
	Mount, DefaultMount *localise.Mount
	// Note, if set, is told what was assumed or left out.
	Note func(text string)
}

func (o *Options) notef(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// Read yields the readings of a bag, given by its folder or its .mcap file, or of
// a CARMEN log. Each is valid until the next. An error ends them.
func Read(ctx context.Context, path string, options Options) iter.Seq2[*Reading, error] {
	return func(yield func(*Reading, error) bool) {
		if err := read(ctx, path, options, func(r *Reading) bool { return yield(r, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func read(ctx context.Context, path string, options Options, yield func(*Reading) bool) error {
	f, err := atomicfile.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	r := bufio.NewReader(f)
	if start, _ := r.Peek(64); info.IsDir() || mcap.Detect(path, start) {
		return readBag(ctx, path, options, yield)
	}
	if options.Scan != "" || options.Odometry != "" {
		return fmt.Errorf("%s is not a bag, so it has no topics to choose from", path)
	}
	err = readCarmen(r, options, func(reading *Reading) bool { return ctx.Err() == nil && yield(reading) })
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return ctx.Err()
}
