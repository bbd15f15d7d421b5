// Package locate follows a robot through a recording, and writes its path as a
// TUM file, a trace and a picture.
package locate

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/reckon/reckon/format/scanlog"
	"github.com/reckon/reckon/robot/localise"
)

// SureShare is the belief's share above which a pose counts as found.
const SureShare = 0.95

// mostHeldRanges bounds the scans that wait for the robot to be found, each counting as 50 more ranges.
const mostHeldRanges = 4 << 20

// mountPatience is the metres for which the mount must seem wrong before that is an error.
const mountPatience = 5

// Step is a scan, and where the robot was when it took it.
type Step struct {
	*scanlog.Reading
	Estimate localise.Hypothesis
	// Filter is the one that gave the estimate, unless that came by hindsight.
	Filter *localise.Filter
}

// Summary is how a recording went.
type Summary struct {
	Scans, Sure int
	// Seconds and Metres are those of the whole recording.
	Seconds, Metres float64
}

// follower runs a filter, and holds the first steps back until it has found the robot.
type follower struct {
	floor   *localise.Map
	filter  *localise.Filter
	each    func(Step) error
	held    []Step
	room    int // for the ranges of more of them
	summary Summary
	// mountedAt is how far the robot had come when the mount last seemed right.
	mountedAt float64
}

// Follow calls each for every reading, in order. start may be nil. The poses
// from before the robot was found come from driving back from there.
func Follow(
	floor *localise.Map, start *localise.Pose, readings iter.Seq2[*scanlog.Reading, error], each func(Step) error,
) (Summary, error) {
	f := &follower{floor: floor, filter: localise.New(floor, localise.Config{}), each: each, room: mostHeldRanges}
	if start != nil {
		if err := f.filter.ResetNear(*start); err != nil {
			return Summary{}, err
		}
	}
	var first, last scanlog.Reading
	for reading, err := range readings {
		if err != nil {
			return Summary{}, err
		}
		if f.summary.Scans == 0 {
			first, last = *reading, *reading
		}
		f.summary.Scans++
		f.summary.Metres += last.Odometry.Distance(reading.Odometry)
		f.summary.Seconds = max(f.summary.Seconds, reading.Time.Sub(first.Time).Seconds())
		last = *reading
		if err := f.take(reading); err != nil {
			return Summary{}, err
		}
	}
	if err := f.filter.CheckMount(); err != nil && f.summary.Metres < 2*mountPatience {
		return Summary{}, err
	}
	err := f.release()
	return f.summary, err
}

// ScanError is a fault of the recording, whose name Follow does not know.
type ScanError struct {
	Scan int
	Err  error
}

func (e *ScanError) Error() string { return fmt.Sprintf("scan %d: %v", e.Scan, e.Err) }

func observe(filter *localise.Filter, reading *scanlog.Reading) (localise.Hypothesis, error) {
	if err := filter.Odometry(reading.Odometry); err != nil {
		return localise.Hypothesis{}, err
	}
	err := filter.Observe(&reading.Scan)
	for more := err == nil; more; {
		more = filter.Search() // no robot is waiting
	}
	return filter.Estimate(), err
}

func (f *follower) take(reading *scanlog.Reading) error {
	estimate, err := observe(f.filter, reading)
	if err != nil {
		return &ScanError{f.summary.Scans, err}
	}
	if err := f.filter.CheckMount(); err == nil {
		f.mountedAt = f.summary.Metres
	} else if f.summary.Metres > f.mountedAt+mountPatience {
		return err
	}
	if f.room > 0 && estimate.P > SureShare {
		f.lookBack(Step{reading, estimate, nil})
		f.room = 0
	}
	if f.room > 0 {
		kept := *reading
		kept.Scan.Ranges = slices.Clone(kept.Scan.Ranges)
		f.held = append(f.held, Step{&kept, estimate, nil})
		f.room -= len(kept.Scan.Ranges) + 50
		return nil
	}
	if err := f.release(); err != nil {
		return err
	}
	return f.emit(Step{reading, estimate, f.filter})
}

// lookBack estimates the held steps anew, by a filter that runs backwards from where the robot was found.
func (f *follower) lookBack(found Step) {
	back := localise.New(f.floor, localise.Config{})
	// None of these can fail, as the forward filter took the same values.
	_ = back.ResetNear(found.Estimate.Pose)
	_, _ = observe(back, found.Reading)
	for i := range slices.Backward(f.held) {
		f.held[i].Estimate, _ = observe(back, f.held[i].Reading)
	}
}

func (f *follower) release() error {
	for _, step := range f.held {
		if err := f.emit(step); err != nil {
			return err
		}
	}
	f.held = nil
	return nil
}

func (f *follower) emit(step Step) error {
	if step.Estimate.P > SureShare {
		f.summary.Sure++
	}
	return f.each(step)
}

// WriteTUM writes a step's line of a TUM trajectory: time x y z qx qy qz qw.
func WriteTUM(w io.Writer, s Step) error {
	sign, nanoseconds := "", s.Time.UnixNano()
	if nanoseconds < 0 {
		sign, nanoseconds = "-", -nanoseconds
	}
	qz, qw := math.Sincos(s.Estimate.Theta / 2)
	_, err := fmt.Fprintf(w, "%s%d.%09d %.4f %.4f 0 0 0 %.8f %.8f\n",
		sign, nanoseconds/1e9, nanoseconds%1e9, s.Estimate.X, s.Estimate.Y, qz, qw)
	return err
}
