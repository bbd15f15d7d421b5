package rosbridge

import (
	"time"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

const (
	// The map's transform is dated ahead, as AMCL's is, so that it holds until the next.
	transformTolerance = live.MaxAge
	// The belief and the status are repeated, and not latched: the server lets one
	// client latch a topic, and after a reconnection would log a warning for each message.
	repeatInterval = 500 * time.Millisecond
	// With less than sureShare at the likeliest place, the covariance is the whole belief's.
	sureShare = 0.95
)

// publisher is what a session has sent.
type publisher struct {
	commanding, moving bool
	commandedAt        time.Time
	poseStamp          int64
	status             string
	repeatedAt         time.Time
}

// text is std_msgs/String.
type text struct {
	Data string `json:"data"`
}

func header(stamp int64, frame string) ros.Header {
	return ros.Header{Stamp: ros.Time{Sec: int32(stamp / 1e9), Nanosec: uint32(stamp % 1e9)}, FrameID: frame}
}

func spatial(p robot.Pose) ros.Pose {
	t := fromPlanar(p)
	return ros.Pose{Position: t.Translation, Orientation: t.Rotation}
}

func (s *session) advertiseCommands() {
	s.advertise(commandTopic, s.commandType)
	s.commanding = true
}

func (s *session) command(a room.Action) {
	if !s.commanding {
		return // the link is held, so it is a stop, and the robot has never been driven
	}
	s.moving = a != room.Action{}
	s.commandedAt = time.Now()
	twist := ros.Twist{Linear: ros.Vector3{X: a.V}, Angular: ros.Vector3{Z: a.Omega}}
	if s.commandType == twistType {
		s.publish(commandTopic, twist)
		return
	}
	// A base refuses a command that is old by its own clock.
	var stamp int64
	if !s.offsetAt.IsZero() {
		stamp = time.Now().Add(-s.offset).UnixNano()
	}
	s.publish(commandTopic, ros.TwistStamped{Header: header(stamp, s.wheels.baseFrame), Twist: twist})
}

// flushCommand sends a command that is waiting, so that it does not queue behind a report.
func (s *session) flushCommand() {
	select {
	case action := <-s.link.Commands():
		s.command(action)
	default:
	}
}

func (s *session) publishReport(r *live.Report) {
	repeat := time.Since(s.repeatedAt) >= repeatInterval
	if repeat {
		s.repeatedAt = time.Now()
	}
	if repeat || r.Status != s.status {
		s.status = r.Status
		s.publish(statusTopic, text{r.Status})
	}
	// tf warns of a stamp that it has had before. Until odometry comes, the server's dialect is unknown.
	stamp := int64(r.Time)
	if len(r.Belief) == 0 || stamp == s.poseStamp || s.offsetAt.IsZero() {
		return
	}
	s.poseStamp = stamp
	s.publish(tfTopic, ros.TFMessage{Transforms: []ros.TransformStamped{{
		Header:       header(stamp+int64(transformTolerance), s.mapFrame),
		ChildFrameID: s.wheels.odomFrame,
		Transform:    fromPlanar(s.odomInMap(r.Estimate.Pose, stamp)),
	}}})
	s.publish(poseTopic, ros.PoseWithCovarianceStamped{
		Header: header(stamp, s.mapFrame),
		Pose:   ros.PoseWithCovariance{Pose: spatial(r.Estimate.Pose), Covariance: covariance(r)},
	})
	if repeat {
		cloud := ros.PoseArray{Header: header(stamp, s.mapFrame)}
		for _, p := range r.Belief {
			cloud.Poses = append(cloud.Poses, spatial(p))
		}
		s.publish(beliefTopic, cloud)
	}
}

// covariance returns that of x, y, z, roll, pitch and yaw. The message has no share
// for the place, so the covariance of a doubtful one takes in the other places.
func covariance(r *live.Report) (all [36]float64) {
	flat := r.Estimate.Covariance
	if r.Estimate.P < sureShare {
		for _, p := range r.Belief {
			d := [3]float64{p.X - r.Estimate.X, p.Y - r.Estimate.Y, r.Estimate.To(p).Theta}
			for i := range flat {
				flat[i] += d[i/3] * d[i%3] / float64(len(r.Belief))
			}
		}
	}
	axes := [3]int{0, 1, 5}
	for i, value := range flat {
		all[6*axes[i/3]+axes[i%3]] = value
	}
	return all
}
