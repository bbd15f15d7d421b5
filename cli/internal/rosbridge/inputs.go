package rosbridge

import (
	"cmp"
	"fmt"
	"time"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// These are nav2's defaults: a goal's tolerance in metres, and the percentages at which a cell is free or occupied.
const (
	goalRadius                   = 0.25
	freePercent, occupiedPercent = 25, 65
)

func (s *session) takeScan(m *ros.LaserScan) error {
	s.link.Expect(live.Lidar)
	s.lidarFrame = m.Header.FrameID
	if s.firstScanAt.IsZero() {
		s.firstScanAt = s.now
	}
	if s.now.Sub(s.freshAt) > live.MaxAge {
		return nil // it is the odometry that is at fault
	}
	stamp := m.Header.Stamp.Nanoseconds()
	if stamp != 0 && stamp <= s.scanStamp && stamp > s.scanStamp-int64(clockRestart) {
		return nil // a driver that has hung may repeat itself
	}
	stamp = cmp.Or(stamp, s.wheels.newest)
	behind := time.Duration(s.wheels.newest - stamp)
	if behind.Abs() > live.MaxAge {
		return fmt.Errorf("it is stamped %.3g s from the odometry; if all are, give the lidar and the base one clock",
			behind.Abs().Seconds())
	}
	if s.lag >= live.MaxAge {
		return nil
	}
	scan := &robot.Scan{
		AngleMin: float64(m.AngleMin), AngleIncrement: float64(m.AngleIncrement),
		RangeMin: float64(m.RangeMin), RangeMax: float64(m.RangeMax),
		Ranges: m.AppendRanges(nil),
	}
	lidar, _, err := s.tree.Lookup(s.wheels.baseFrame, cmp.Or(s.lidarFrame, s.wheels.baseFrame), stamp)
	switch {
	case err == nil:
		scan.Mount.Pose = fromAbove(lidar)
		if scan.Mount.UpsideDown, err = lidar.UpsideDown(); err != nil {
			return err
		}
	case s.now.Sub(s.firstScanAt) < answerTime:
		return nil // the static transforms may yet come
	default:
		s.link.Notef("%.200v, so the lidar is taken to be at the room file's lidar.mount, or else at the centre", err)
	}
	if err := scan.Validate(); err != nil {
		return err
	}
	s.scanStamp = stamp
	// A scan is stamped with its first beam, and is as old as its last.
	sweep := time.Duration(geom.Clamp(float64(m.ScanTime), 0, live.MaxAge.Seconds()) * float64(time.Second))
	readAt := s.readAt().Add(-max(0, behind-sweep))
	s.link.Sense(live.Sample{Time: time.Duration(stamp), Pose: s.wheels.at(stamp), Scan: scan}, readAt)
	return nil
}

// takeMap takes the first map, and no other.
func (s *session) takeMap(m *ros.OccupancyGrid) error {
	if cells := uint64(m.Info.Width) * uint64(m.Info.Height); cells == 0 || cells != uint64(len(m.Data)) {
		return fmt.Errorf("it has %d cells, for a map of %d×%d", len(m.Data), m.Info.Width, m.Info.Height)
	}
	origin, err := planar(upright(m.Info.Origin))
	if err != nil {
		return err
	}
	grid := &room.Map{
		Columns:    int(m.Info.Width),
		Rows:       int(m.Info.Height),
		Resolution: float64(m.Info.Resolution),
		Origin:     room.Point{X: origin.X, Y: origin.Y},
		Yaw:        origin.Theta,
		Cells:      make([]room.Occupancy, len(m.Data)),
	}
	for i, percent := range m.Data {
		switch {
		case percent < 0:
			grid.Cells[i] = room.Unknown
		case percent >= occupiedPercent:
			grid.Cells[i] = room.Occupied
		case percent > freePercent:
			grid.Cells[i] = geom.Partial
		}
	}
	s.mapFrame = cmp.Or(ros.Frame(m.Header.FrameID), s.mapFrame)
	s.sendOn(mapTopic, request{Op: "unsubscribe"})
	delete(s.names, mapTopic)
	s.link.UseMap(grid)
	return nil
}

// upright returns a pose whose orientation, if it was never set, is none.
func upright(p ros.Pose) ros.Transform {
	p.Orientation = cmp.Or(p.Orientation, ros.Identity.Rotation)
	return p.Transform()
}

// onMap returns a pose that the user has given.
func (s *session) onMap(header ros.Header, p ros.Pose) (robot.Pose, error) {
	if frame := ros.Frame(header.FrameID); frame != "" && frame != s.mapFrame {
		return robot.Pose{}, fmt.Errorf("it is in the frame %.64q; give it in %.64q, which should be RViz's fixed frame",
			frame, s.mapFrame)
	}
	return planar(upright(p))
}

func (s *session) takeStart(message []byte) error {
	var m ros.PoseWithCovarianceStamped
	m.Pose.Pose = unknownPose
	if err := decode(message, &m); err != nil {
		return err
	}
	pose, err := s.onMap(m.Header, m.Pose.Pose)
	if err == nil {
		s.link.StartAt(pose)
	}
	return err
}

func (s *session) takeGoal(message []byte) error {
	m := ros.PoseStamped{Pose: unknownPose}
	if err := decode(message, &m); err != nil {
		return err
	}
	pose, err := s.onMap(m.Header, m.Pose)
	if err != nil {
		return err
	}
	goal := robot.Goal{Zone: room.Zone{Centre: room.Point{X: pose.X, Y: pose.Y}, Radius: goalRadius}}
	if m.Pose.Orientation != (ros.Quaternion{}) {
		goal.Heading = &pose.Theta
	}
	s.link.GoTo(goal)
	return nil
}

// hazards is what is read of a Create 3's irobot_create_msgs/HazardDetectionVector. It lists all that there are.
type hazards struct {
	Detections []struct {
		Type uint8 `json:"type"`
	} `json:"detections"`
}

// Types of hazard.
const hazardBump, hazardCliff, hazardWheelDrop = 1, 2, 4

func (s *session) takeHazards(m *hazards) error {
	present := map[uint8]bool{}
	for _, d := range m.Detections {
		present[d.Type] = true
	}
	s.link.Lift(present[hazardWheelDrop])
	s.link.Feel(live.Bumper, present[hazardBump], s.readAt())
	s.link.Feel(live.Cliff, present[hazardCliff], s.readAt())
	return nil
}

// dockStatus is what is read of a Create 3's irobot_create_msgs/DockStatus.
type dockStatus struct {
	Docked bool `json:"is_docked"`
}

func (s *session) takeDock(m *dockStatus) error {
	s.link.Feel(live.Dock, m.Docked, s.readAt())
	return nil
}

// bumper is what is read of create_robot's create_msgs/Bumper.
type bumper struct {
	Left  bool `json:"is_left_pressed"`
	Right bool `json:"is_right_pressed"`
}

func (s *session) takeBumper(m *bumper) error {
	s.link.Feel(live.Bumper, m.Left || m.Right, s.readAt())
	return nil
}

// cliff is what is read of create_robot's create_msgs/Cliff.
type cliff struct {
	Left       bool `json:"is_cliff_left"`
	FrontLeft  bool `json:"is_cliff_front_left"`
	FrontRight bool `json:"is_cliff_front_right"`
	Right      bool `json:"is_cliff_right"`
}

func (s *session) takeCliff(m *cliff) error {
	s.link.Feel(live.Cliff, *m != cliff{}, s.readAt())
	return nil
}

// takeWheelDrop takes create_robot's message, which it repeats for as long as a wheel is dropped.
func (s *session) takeWheelDrop(*struct{}) error {
	s.link.Lift(true)
	s.link.Lift(false)
	return nil
}
