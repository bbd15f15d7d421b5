package scanlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reckon/reckon/internal/mcap"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/robot/localise"
)

const (
	// lookahead is how far odometry is read past a scan, as stamps may be out of order.
	lookahead = 5 * time.Second
	// longestLag is how much later than a scan its odometry may have been recorded.
	longestLag = 10 * time.Minute
	// tolerance is how long before the first odometry, or after the last, a scan still has its own.
	tolerance = time.Second
)

// bagReader reads a bag three times: once to learn its topics and frames, and then
// its scans and its odometry side by side. So the order of the topics does not matter.
type bagReader struct {
	Options
	*mcap.Bag
	tree ros.Tree
	// wheels is the odometry, if that has a topic. Otherwise it is in the tree, from odom to base.
	wheels     ros.Track
	odom, base string

	scanTopic, odometryTopic string
	next                     func() (*mcap.Message, error, bool) // of the odometry and the transforms
	stamp, recorded          int64                               // of the last odometry that was read

	// Messages are decoded into these.
	scan       ros.LaserScan
	odometry   ros.Odometry
	transforms ros.TFMessage
}

func is(c *mcap.Channel, typeName string) bool {
	return c.Type == typeName || c.Type == strings.Replace(typeName, "/msg/", "/", 1)
}

func isStatic(c *mcap.Channel) bool { return strings.HasSuffix(c.Topic, "tf_static") }

// stampOf returns a message's time, or when it was recorded if its maker left that out.
func stampOf(header *ros.Header, m *mcap.Message) int64 {
	if header.Stamp == (ros.Time{}) && m.Time > int64(longestLag) {
		header.Stamp = ros.Time{Sec: int32(m.Time / 1e9), Nanosec: uint32(m.Time % 1e9)}
	}
	return header.Stamp.Nanoseconds()
}

func decode(m *mcap.Message, to any) error {
	if m.Encoding != "cdr" {
		return fmt.Errorf("it is encoded as %q, but only ROS 2's cdr is read", m.Encoding)
	}
	return ros.Unmarshal(m.Data, to)
}

func readBag(ctx context.Context, path string, options Options, yield func(*Reading) bool) (err error) {
	b := &bagReader{Options: options}
	if b.Bag, err = mcap.Open(path); err != nil {
		return err
	}
	if err := b.survey(ctx); err != nil {
		return err
	}
	next, stop := iter.Pull2(b.Messages(ctx, b.tellsMotion))
	defer stop()
	b.next = next

	var reading Reading
	var scans, unmatched int
	var worst time.Duration
	for m, err := range b.Messages(ctx, func(c *mcap.Channel) bool { return c.Topic == b.scanTopic }) {
		if err != nil {
			return err
		}
		if m.Topic != b.scanTopic {
			continue
		}
		scans++
		gap, err := b.read(m, &reading)
		if err != nil {
			return fmt.Errorf("%s: scan %d on %s: %w", path, scans, m.Topic, err)
		}
		if gap > tolerance {
			unmatched++
			worst = max(worst, gap)
		}
		if !yield(&reading) {
			return nil
		}
	}
	if 2*unmatched > scans {
		return fmt.Errorf("%s: %d of the %d scans are stamped up to %.4g s from any odometry; "+
			"the lidar and the wheels must share a clock", path, unmatched, scans, worst.Seconds())
	}
	if unmatched > 0 {
		b.notef("%d scans have no odometry within %v, and take the nearest", unmatched, tolerance)
	}
	return nil
}

// survey chooses the topics, and the frames of the odometry.
func (b *bagReader) survey(ctx context.Context) error {
	frames := map[string]string{} // of each lidar, and of each odometry's base
	want := func(c *mcap.Channel) bool {
		_, seen := frames[c.Topic]
		return is(c, ros.TFMessageType) || !seen && (is(c, ros.LaserScanType) || is(c, ros.OdometryType))
	}
	topics, err := b.Survey(ctx, want, func(m *mcap.Message) (err error) {
		switch {
		case is(m.Channel, ros.LaserScanType):
			err = decode(m, &b.scan)
			frames[m.Topic] = ros.Frame(b.scan.Header.FrameID)
		case is(m.Channel, ros.OdometryType):
			err = decode(m, &b.odometry)
			frames[m.Topic] = ros.Frame(b.odometry.ChildFrameID)
		default:
			err = b.addTransforms(m)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, file := range b.Cut {
		b.notef("the file %s is cut off, and is read as far as it goes", filepath.Base(file))
	}
	b.tree.Rewind()
	if b.scanTopic, err = choose(topics, ros.LaserScanType, b.Scan, "--scan"); err != nil {
		return fmt.Errorf("%s: %w", b.Name, err)
	}
	if err := b.chooseOdometry(topics, frames); err != nil {
		return fmt.Errorf("%s: %w", b.Name, err)
	}
	if lidar := frames[b.scanTopic]; b.Mount == nil && !b.tree.Linked(b.base, lidar) {
		if b.DefaultMount == nil {
			b.notef("no transform leads from %q to the lidar's frame %q, so the lidar is taken to be at the base's centre, "+
				"facing ahead; if it is not, give --mount", b.base, lidar)
		}
		b.Mount = cmp.Or(b.DefaultMount, &localise.Mount{})
	}
	return nil
}

func (b *bagReader) chooseOdometry(topics []mcap.Topic, frames map[string]string) (err error) {
	odom, base, inTree := b.tree.OdometryFrames(frames[b.scanTopic])
	hasTopic := slices.ContainsFunc(topics, func(t mcap.Topic) bool { return is(&t.Channel, ros.OdometryType) })
	if asked := strings.HasSuffix("/"+b.Odometry, "/tf"); asked || b.Odometry == "" && !hasTopic {
		if !inTree {
			return fmt.Errorf("it has no odometry: that takes a topic of type %s, "+
				"or transforms from odom to the lidar's frame %q", ros.OdometryType, frames[b.scanTopic])
		}
		b.odom = odom
		b.base = base
		return nil
	}
	b.odometryTopic, err = choose(topics, ros.OdometryType, b.Odometry, "--odom")
	b.base = cmp.Or(frames[b.odometryTopic], base, "base_link")
	return err
}

// choose returns the topic of a type that was asked for, or else the only one.
func choose(topics []mcap.Topic, typeName, asked, flag string) (string, error) {
	var all, fitting []string
	for _, t := range topics {
		all = append(all, t.Topic)
		if !is(&t.Channel, typeName) {
			continue
		}
		if asked != "" && strings.TrimPrefix(t.Topic, "/") == strings.TrimPrefix(asked, "/") {
			return t.Topic, nil
		}
		fitting = append(fitting, t.Topic)
	}
	list := strings.Join(fitting, ", ")
	switch {
	case len(all) == 0:
		return "", errors.New("it has no messages")
	case len(fitting) == 0:
		return "", fmt.Errorf("it has no messages of type %s; its topics are %.500s", typeName, strings.Join(all, ", "))
	case asked != "":
		return "", fmt.Errorf("it has no messages of type %s on %s, but has some on %.500s", typeName, asked, list)
	case len(fitting) > 1:
		return "", fmt.Errorf("several topics are of type %s: %.500s; choose one with %s", typeName, list, flag)
	}
	return fitting[0], nil
}

func (b *bagReader) addTransforms(m *mcap.Message) error {
	if err := decode(m, &b.transforms); err != nil {
		return err
	}
	for i := range b.transforms.Transforms {
		stampOf(&b.transforms.Transforms[i].Header, m)
	}
	_ = b.tree.Add(&b.transforms, isStatic(m.Channel)) // a bad transform matters only if it is needed, and then is missed
	return nil
}

func (b *bagReader) tellsMotion(c *mcap.Channel) bool {
	return c.Topic == b.odometryTopic || is(c, ros.TFMessageType) && !isStatic(c)
}

// read pairs a scan with its odometry, and returns how far in time that is from it.
func (b *bagReader) read(m *mcap.Message, to *Reading) (gap time.Duration, err error) {
	if err := decode(m, &b.scan); err != nil {
		return 0, err
	}
	to.Scan = localise.Scan{
		AngleMin: float64(b.scan.AngleMin), AngleIncrement: float64(b.scan.AngleIncrement),
		RangeMin: float64(b.scan.RangeMin), RangeMax: float64(b.scan.RangeMax),
		Ranges: b.scan.AppendRanges(to.Scan.Ranges[:0]),
	}
	stamp := stampOf(&b.scan.Header, m)
	to.Time = time.Unix(0, stamp)
	if err := b.catchUp(stamp, m.Time); err != nil {
		return 0, err
	}
	pose, gap, err := b.wheels.At(stamp)
	if b.odometryTopic == "" {
		pose, gap, err = b.tree.Lookup(b.odom, b.base, stamp)
	}
	if err != nil {
		return 0, fmt.Errorf("it has no odometry: %w", err)
	}
	to.Odometry = localise.Pose(pose.Planar())
	if b.Mount != nil {
		to.Scan.Mount = *b.Mount
		return gap, nil
	}
	lidar, _, err := b.tree.Lookup(b.base, b.scan.Header.FrameID, stamp)
	if err == nil {
		to.Scan.Mount.Pose = localise.Pose(lidar.Planar())
		to.Scan.Mount.UpsideDown, err = lidar.UpsideDown()
	}
	return gap, err
}

// catchUp reads odometry and transforms until they are past a scan, by its stamp and by when it was recorded.
func (b *bagReader) catchUp(stamp, recorded int64) error {
	for b.recorded < recorded || b.stamp <= stamp+int64(lookahead) && b.recorded < recorded+int64(longestLag) {
		m, err, more := b.next()
		switch {
		case !more || err != nil:
			return err
		case !b.tellsMotion(m.Channel):
		case m.Topic == b.odometryTopic:
			err = b.addOdometry(m)
		default:
			err = b.addTransforms(m)
			for _, t := range b.transforms.Transforms {
				if b.odometryTopic == "" && ros.Frame(t.ChildFrameID) == b.base {
					b.stamp = t.Header.Stamp.Nanoseconds()
					b.recorded = m.Time
				}
			}
		}
		if err != nil {
			return fmt.Errorf("a message on %s: %w", m.Topic, err)
		}
	}
	return nil
}

func (b *bagReader) addOdometry(m *mcap.Message) error {
	if err := decode(m, &b.odometry); err != nil {
		return err
	}
	stamp := stampOf(&b.odometry.Header, m)
	// Drivers send an empty or NaN pose or two as they start, and the others bridge those.
	if b.wheels.Add(stamp, b.odometry.Pose.Pose.Transform()) == nil {
		b.stamp = stamp
		b.recorded = m.Time
	}
	return nil
}
