package room

import (
	"fmt"
	"slices"

	"github.com/reckon/reckon/internal/geom"
)

// Real gives a simulated robot the sensors and faults of a real one. Package
// robot/simulate has its model; this package's models ignore it.
type Real struct {
	Sensors []Sensor
	// Delay is the seconds before a command takes effect, and Inertia the time
	// constant with which the wheels then follow it.
	Delay, Inertia float64
	// WheelBias is the share by which the left and the right wheel go farther than they reckon.
	WheelBias [2]float64
	// Jitter is the most by which a step is longer or shorter than DT, as a share of it.
	Jitter float64
	// Dropouts is the share of a lidar's beams that give no reading.
	Dropouts float64
	// Unmapped are obstacles that the robot's plan lacks.
	Unmapped []Zone
}

// The sensors that only a [Real] robot has.
const (
	CliffSensor Sensor = "cliff"
	DockSensor  Sensor = "dock"
)

// maxRealBeams is the most beams of a [Real] robot's lidar.
const maxRealBeams = 4096

func (r *Real) numbers() []number {
	const mostSeconds = 10
	return []number{
		{"real.delay", r.Delay, 0, mostSeconds},
		{"real.inertia", r.Inertia, 0, mostSeconds},
		{"real.wheel_bias", r.WheelBias[0], -0.5, 0.5},
		{"real.wheel_bias", r.WheelBias[1], -0.5, 0.5},
		{"real.jitter", r.Jitter, 0, 0.9},
		{"real.dropouts", r.Dropouts, 0, 1},
	}
}

func (r *Real) check() error {
	for _, sensor := range r.Sensors {
		if !slices.Contains([]Sensor{LidarSensor, BumperSensor, CliffSensor, DockSensor}, sensor) {
			return geom.Faultf("real.sensors", "has %q, but a sensor is lidar, bumper, cliff or dock", sensor)
		}
	}
	if !slices.Contains(r.Sensors, LidarSensor) && !slices.Contains(r.Sensors, BumperSensor) {
		return geom.Faultf("real.sensors", "needs a lidar or a bumper, or the robot would not move")
	}
	if len(r.Unmapped) > geom.MaxZones {
		return geom.Faultf("real.unmapped", "may have at most %d obstacles", geom.MaxZones)
	}
	for k, zone := range r.Unmapped {
		if _, err := geom.NewRegion(fmt.Sprintf("real.unmapped[%d]", k+1), zone); err != nil {
			return err
		}
	}
	return nil
}
