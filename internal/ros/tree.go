package ros

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Limits on what is kept.
const (
	maxFrames    = 1000
	maxFrameName = 256
	// history is how far back a Track goes, unless it would have over maxSamples.
	history    = 30 * time.Second
	maxSamples = 30_000
)

// Track is the recent history of a transform. The zero Track is empty.
type Track struct{ samples []sample }

type sample struct {
	time int64
	Transform
}

func (t *Track) find(stamp int64) (int, bool) {
	return slices.BinarySearchFunc(t.samples, stamp, func(s sample, stamp int64) int { return cmp.Compare(s.time, stamp) })
}

// Add takes the transform at a time, in nanoseconds. Times may come out of
// order. One from before all that is kept means that the clock has started afresh.
func (t *Track) Add(stamp int64, transform Transform) error {
	transform, err := transform.normalised()
	if err != nil {
		return err
	}
	if n := len(t.samples); n > 0 && stamp < min(t.samples[0].time, t.samples[n-1].time-int64(history)) {
		t.samples = t.samples[:0]
	}
	if i, found := t.find(stamp); found {
		t.samples[i].Transform = transform
	} else {
		t.samples = slices.Insert(t.samples, i, sample{stamp, transform})
	}
	// The history ends at the last sample but one, so that a long pause does not wipe it out.
	for n := len(t.samples); n > maxSamples || n > 2 && t.samples[1].time < t.samples[n-2].time-int64(history); n-- {
		t.samples = t.samples[1:]
	}
	return nil
}

// At interpolates the transform at a time. Before the first sample or after the
// last it returns that one, and how far away it is. An empty Track gives ErrNoTransform.
func (t *Track) At(stamp int64) (_ Transform, gap time.Duration, _ error) {
	switch i, found := t.find(stamp); {
	case len(t.samples) == 0:
		return Identity, 0, ErrNoTransform
	case found:
		return t.samples[i].Transform, 0, nil
	case i == 0:
		return t.samples[0].Transform, time.Duration(t.samples[0].time - stamp), nil
	case i == len(t.samples):
		return t.samples[i-1].Transform, time.Duration(stamp - t.samples[i-1].time), nil
	default:
		before, after := t.samples[i-1], t.samples[i]
		return before.towards(after.Transform, float64(stamp-before.time)/float64(after.time-before.time)), 0, nil
	}
}

// ErrNoTransform says that nothing links two frames, as yet.
var ErrNoTransform = errors.New("no transform is known")

// Tree holds the transforms between frames, as tf2 does. The zero Tree is empty.
type Tree struct{ links map[string]*link }

// link joins a frame to its parent.
type link struct {
	parent string
	Track
	// moves says whether it has ever changed. Until it does, it holds at all times.
	moves bool
}

// Frame returns a frame's name without the slash that ROS 1 put first.
func Frame(name string) string { return strings.TrimPrefix(name, "/") }

// Add takes the transforms of a message from /tf or, if they are static, from
// /tf_static. It passes over those that are invalid, as tf2 does, and returns the first's error.
func (t *Tree) Add(m *TFMessage, static bool) (err error) {
	for _, s := range m.Transforms {
		if e := t.add(s, static); e != nil && err == nil {
			err = fmt.Errorf("the transform from %.64q to %.64q: %w", s.Header.FrameID, s.ChildFrameID, e)
		}
	}
	return err
}

func (t *Tree) add(s TransformStamped, static bool) error {
	parent, child := Frame(s.Header.FrameID), Frame(s.ChildFrameID)
	transform, err := s.Transform.normalised()
	l := t.links[child]
	switch {
	case err != nil:
		return err
	case parent == child || parent == "" || child == "" || max(len(parent), len(child)) > maxFrameName:
		return fmt.Errorf("it needs two different frames, with names of 1 to %d bytes", maxFrameName)
	case l == nil && len(t.links) == maxFrames:
		return fmt.Errorf("there are over %d frames", maxFrames)
	case l == nil || l.parent != parent || static:
		if t.links == nil {
			t.links = map[string]*link{}
		}
		l = &link{parent: parent}
		t.links[child] = l
	}
	if n := len(l.samples); n > 0 && l.samples[n-1].Transform != transform {
		l.moves = true
	}
	return l.Add(s.Header.Stamp.Nanoseconds(), s.Transform)
}

// Rewind forgets the history of all that moves, and keeps the tree's shape, so
// that a recording can be played into it again.
func (t *Tree) Rewind() {
	for _, l := range t.links {
		if l.moves {
			l.samples = nil
		}
	}
}

// chain returns a frame and its ancestors.
func (t *Tree) chain(frame string) []string {
	frames := append(make([]string, 0, 8), Frame(frame))
	for l := t.links[frames[0]]; l != nil && !slices.Contains(frames, l.parent); l = t.links[l.parent] {
		frames = append(frames, l.parent)
	}
	return frames
}

// Linked reports whether transforms join two frames.
func (t *Tree) Linked(a, b string) bool {
	above := t.chain(b)
	return slices.ContainsFunc(t.chain(a), func(frame string) bool { return slices.Contains(above, frame) })
}

// Lookup returns the pose of a frame in a reference frame, at a time in
// nanoseconds. gap is the furthest that this lies outside the history of a link that moves.
func (t *Tree) Lookup(reference, frame string, stamp int64) (_ Transform, gap time.Duration, _ error) {
	chains := [2][]string{t.chain(reference), t.chain(frame)}
	meeting := slices.IndexFunc(chains[0], func(name string) bool { return slices.Contains(chains[1], name) })
	if meeting < 0 {
		return Identity, 0, fmt.Errorf("%w from %s to %s", ErrNoTransform, reference, frame)
	}
	poses := [2]Transform{Identity, Identity} // in the frame where the chains meet
	for k, chain := range chains {
		for _, name := range chain[:slices.Index(chain, chains[0][meeting])] {
			l := t.links[name]
			step, outside, err := l.At(stamp)
			if err != nil {
				return Identity, 0, fmt.Errorf("%w from %s to %s", err, l.parent, name)
			}
			if l.moves {
				gap = max(gap, outside)
			}
			poses[k] = step.Compose(poses[k])
		}
	}
	return poses[0].Inverse().Compose(poses[1]), gap, nil
}

// OdometryFrames returns the frames between which a robot's odometry is
// published, given that of its lidar. By REP 105 the first is named odom, or
// ends so. Failing that, they are those of the lowest link that moves.
func (t *Tree) OdometryFrames(lidar string) (odom, base string, ok bool) {
	chain := t.chain(lidar)
	for i, frame := range chain[1:] {
		if strings.Contains(strings.ToLower(frame), "odom") {
			return frame, chain[i], true
		}
	}
	for i, frame := range chain[1:] {
		if t.links[chain[i]].moves {
			return frame, chain[i], true
		}
	}
	return "", "", false
}
