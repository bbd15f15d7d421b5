// Package scanlog reads a robot's recorded scans, each with its odometry, from
// CARMEN logs. It streams, in flat memory.
package scanlog

import (
	"time"

	"github.com/reckon/reckon/robot/localise"
)

// Reading is a scan, and where the wheels reckoned the robot's base to be when it was taken.
type Reading struct {
	Time     time.Time
	Odometry localise.Pose
	Scan     localise.Scan
}
