package rosbridge

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/robot"
)

const (
	// No base moves further between two readings than jumpSlack metres, and jumpSpeed metres a second.
	jumpSlack, jumpSpeed = 0.3, 3
	// A pose that comes to within originSlack of the origin from over originJump away has been reset.
	originSlack, originJump = 1e-3, 0.1
	// Stamps that go back by more than clockRestart are from a clock that has started afresh.
	clockRestart = 5 * time.Second
	// clockDrift is the most, as a share, by which the robot's clock may run slow.
	clockDrift = 0.01
	// Stamps before wallClock, in 2001, are a simulator's.
	wallClock = 1e9 * time.Second
)

// wheels is the recent odometry, with no jump where its driver restarts or its source changes.
type wheels struct {
	odomFrame, baseFrame string
	// source is the usual name of the topic that it last came on, or empty if none has.
	source string
	track  ros.Track
	// raw is the pose that the robot gave at the stamp newest. shift leads from its frame to the track's.
	raw, shift robot.Pose
	newest     int64
}

// add takes a pose, and reports whether it is the newest.
func (w *wheels) add(source string, stamp int64, raw robot.Pose) bool {
	elapsed := time.Duration(stamp - w.newest)
	if w.source != "" && elapsed <= 0 && elapsed > -clockRestart {
		return false
	}
	if elapsed < 0 {
		w.track = ros.Track{}
	}
	size := func(p robot.Pose) float64 { return math.Hypot(p.X, p.Y) + math.Abs(p.Theta) }
	jumped := w.raw.Distance(raw) > jumpSlack+jumpSpeed*max(elapsed.Seconds(), 0)
	reset := size(raw) < originSlack && size(w.raw) > originJump
	if w.source != "" && (source != w.source || jumped || reset) {
		w.shift = w.shift.Compose(w.raw).Compose(raw.Inverse())
	}
	w.source = source
	w.raw = raw
	w.newest = stamp
	return w.track.Add(stamp, fromPlanar(w.shift.Compose(raw))) == nil
}

// at returns the pose at a stamp. Past the newest, the base is taken to go on as it went,
// since to wait for its next reading would hold up the command.
func (w *wheels) at(stamp int64) robot.Pose {
	known := func(stamp int64) robot.Pose {
		t, _, _ := w.track.At(stamp) // an empty track gives the origin
		return fromAbove(t)
	}
	if stamp <= w.newest {
		return known(stamp)
	}
	last := known(w.newest)
	return last.Compose(known(w.newest - (stamp - w.newest)).To(last))
}

// delay tells how long odometry took to come, though the robot's clock may be set
// differently: the quickest message so far is taken to have come at once.
type delay struct {
	// offset is the least time from a stamp to its message's coming, as of offsetAt.
	offset   time.Duration
	offsetAt time.Time
	// lag is the last message's, and freshAt is when one last came in time.
	lag     time.Duration
	freshAt time.Time
}

// measure takes a message's stamp. A simulator's clock runs at any pace, so it tells nothing.
func (d *delay) measure(stamp int64, now time.Time, simulated bool) {
	offset := now.Sub(time.Unix(0, stamp))
	if d.offsetAt.IsZero() || simulated {
		d.offset = offset
	} else {
		d.offset = min(offset, d.offset+time.Duration(clockDrift*float64(now.Sub(d.offsetAt))))
	}
	d.offsetAt = now
	d.lag = offset - d.offset
	if d.lag < live.MaxAge {
		d.freshAt = now
	}
}

// readAt is when the message in hand was sent, by this machine's clock.
func (s *session) readAt() time.Time { return s.now.Add(-s.lag) }

// unknownPose is a pose to decode into, so that a position that is null or missing is not taken for the origin.
var unknownPose = ros.Pose{Position: ros.Vector3{X: math.NaN(), Y: math.NaN()}}

var errPose = errors.New("its position must be finite, and its orientation a quaternion that is not zero")

// planar returns a pose as seen from above.
func planar(t ros.Transform) (robot.Pose, error) {
	q := t.Rotation
	length := math.Sqrt(q.X*q.X + q.Y*q.Y + q.Z*q.Z + q.W*q.W)
	if !(length > 1e-6 && length+math.Hypot(t.Translation.X, t.Translation.Y) < 1e8) {
		return robot.Pose{}, errPose
	}
	t.Rotation = ros.Quaternion{X: q.X / length, Y: q.Y / length, Z: q.Z / length, W: q.W / length}
	return fromAbove(t), nil
}

func (s *session) takeOdometry(message []byte) error {
	var m ros.Odometry
	m.Pose.Pose = unknownPose
	if err := decode(message, &m); err != nil {
		return err
	}
	return s.addOdometry(odometryTopic, m.Header, m.ChildFrameID, m.Pose.Pose.Transform())
}

func (s *session) addOdometry(source string, header ros.Header, base string, t ros.Transform) error {
	pose, err := planar(t)
	if err != nil {
		return err
	}
	stamp := cmp.Or(header.Stamp.Nanoseconds(), s.now.UnixNano())
	s.meetBase()
	if !s.wheels.add(source, stamp, pose) {
		return nil
	}
	s.wheels.odomFrame = cmp.Or(ros.Frame(header.FrameID), "odom")
	s.wheels.baseFrame = cmp.Or(ros.Frame(base), "base_link")
	s.measure(stamp, s.now, s.listing["/clock"] != "" || time.Duration(stamp) < wallClock)
	s.link.Sense(live.Sample{Time: time.Duration(stamp), Pose: s.wheels.at(stamp)}, s.readAt())
	return nil
}

func (s *session) takeStaticTransforms(m *ros.TFMessage) error { return s.tree.Add(m, true) }

// takeTransforms also takes the odometry from them, if that has no topic of its own.
func (s *session) takeTransforms(m *ros.TFMessage) error {
	// The server sends back the transform that it is sent.
	m.Transforms = slices.DeleteFunc(m.Transforms, func(t ros.TransformStamped) bool {
		return ros.Frame(t.Header.FrameID) == s.mapFrame
	})
	err := s.tree.Add(m, false)
	if s.heard[odometryTopic] {
		return err
	}
	for _, part := range []string{s.lidarFrame, "base_link", "base_footprint"} {
		_, base, ok := s.tree.OdometryFrames(part)
		i := slices.IndexFunc(m.Transforms, func(t ros.TransformStamped) bool { return ros.Frame(t.ChildFrameID) == base })
		if ok && i >= 0 {
			return s.addOdometry(tfTopic, m.Transforms[i].Header, base, m.Transforms[i].Transform)
		}
	}
	return err
}

// odomInMap returns the transform that puts the base at a pose on the map at a stamp.
func (b *Bridge) odomInMap(pose robot.Pose, stamp int64) robot.Pose {
	w := &b.wheels
	origin := w.shift // of the odom frame, in the track's
	// A filter may publish the base's transform, which then differs from the wheels' odometry.
	if base, gap, err := b.tree.Lookup(w.odomFrame, w.baseFrame, stamp); err == nil && gap < live.MaxAge {
		origin = w.at(stamp - int64(gap)).Compose(fromAbove(base).Inverse())
	}
	return pose.Compose(w.at(stamp).To(origin))
}

func fromAbove(t ros.Transform) robot.Pose  { return robot.Pose(t.Planar()) }
func fromPlanar(p robot.Pose) ros.Transform { return ros.FromPlanar(ros.Pose2D(p)) }
