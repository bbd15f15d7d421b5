// Package ros has the ROS 2 messages that a lidar robot's localiser needs, their
// decoding from CDR, and a tree of transforms. Bags and live robots share them.
//
// A message's fields are in the order of its definition, which is CDR's, and have
// the JSON names that rosbridge gives them.
package ros

import "encoding/json"

// The messages' types, as ROS 2 names them.
const (
	LaserScanType = "sensor_msgs/msg/LaserScan"
	OdometryType  = "nav_msgs/msg/Odometry"
	TFMessageType = "tf2_msgs/msg/TFMessage"
)

// Time is builtin_interfaces/Time.
type Time struct {
	Sec     int32  `json:"sec"`
	Nanosec uint32 `json:"nanosec"`
}

// Nanoseconds returns t as one number, as a [Track] takes it.
func (t Time) Nanoseconds() int64 { return int64(t.Sec)*1e9 + int64(t.Nanosec) }

// UnmarshalJSON also takes ROS 1's names, secs and nsecs.
func (t *Time) UnmarshalJSON(text []byte) error {
	var both struct {
		Sec, Secs      int32
		Nanosec, Nsecs uint32
	}
	err := json.Unmarshal(text, &both)
	*t = Time{both.Sec + both.Secs, both.Nanosec + both.Nsecs}
	return err
}

// Header is std_msgs/Header.
type Header struct {
	Stamp   Time   `json:"stamp"`
	FrameID string `json:"frame_id"`
}

// Vector3 is geometry_msgs/Vector3, and geometry_msgs/Point too.
type Vector3 struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
}

// Quaternion is geometry_msgs/Quaternion.
type Quaternion struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
	W float64 `json:"w"`
}

// Pose is geometry_msgs/Pose.
type Pose struct {
	Position    Vector3    `json:"position"`
	Orientation Quaternion `json:"orientation"`
}

// Transform returns the transform that leads to p.
func (p Pose) Transform() Transform { return Transform{p.Position, p.Orientation} }

// Pose2D is geometry_msgs/Pose2D.
type Pose2D struct{ X, Y, Theta float64 }

// PoseWithCovariance is geometry_msgs/PoseWithCovariance.
type PoseWithCovariance struct {
	Pose       Pose        `json:"pose"`
	Covariance [36]float64 `json:"covariance"`
}

// Twist is geometry_msgs/Twist.
type Twist struct {
	Linear  Vector3 `json:"linear"`
	Angular Vector3 `json:"angular"`
}

// TwistWithCovariance is geometry_msgs/TwistWithCovariance.
type TwistWithCovariance struct {
	Twist      Twist       `json:"twist"`
	Covariance [36]float64 `json:"covariance"`
}

// Odometry is nav_msgs/Odometry.
type Odometry struct {
	Header       Header              `json:"header"`
	ChildFrameID string              `json:"child_frame_id"`
	Pose         PoseWithCovariance  `json:"pose"`
	Twist        TwistWithCovariance `json:"twist"`
}

// Transform is geometry_msgs/Transform: the pose of a child frame in its parent.
type Transform struct {
	Translation Vector3    `json:"translation"`
	Rotation    Quaternion `json:"rotation"`
}

// TransformStamped is geometry_msgs/TransformStamped. Its header names the parent frame.
type TransformStamped struct {
	Header       Header    `json:"header"`
	ChildFrameID string    `json:"child_frame_id"`
	Transform    Transform `json:"transform"`
}

// TFMessage is tf2_msgs/TFMessage.
type TFMessage struct {
	Transforms []TransformStamped `json:"transforms"`
}

// LaserScan is sensor_msgs/LaserScan. A range that rosbridge sends as null is
// left as it was, so decode JSON into a new LaserScan: 0 is no reading.
type LaserScan struct {
	Header         Header    `json:"header"`
	AngleMin       float32   `json:"angle_min"`
	AngleMax       float32   `json:"angle_max"`
	AngleIncrement float32   `json:"angle_increment"`
	TimeIncrement  float32   `json:"time_increment"`
	ScanTime       float32   `json:"scan_time"`
	RangeMin       float32   `json:"range_min"`
	RangeMax       float32   `json:"range_max"`
	Ranges         []float32 `json:"ranges"`
	Intensities    []float32 `json:"intensities"`
}

// AppendRanges appends the scan's ranges to dst.
func (s *LaserScan) AppendRanges(dst []float64) []float64 {
	for _, r := range s.Ranges {
		dst = append(dst, float64(r))
	}
	return dst
}
