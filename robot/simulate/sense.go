package simulate

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

func (m *Model) has(sensor room.Sensor) bool { return slices.Contains(m.real.Sensors, sensor) }

// Sense implements [reckon.Sensor].
func (m *Model) Sense(s State, r *reckon.Rand) robot.Reading {
	reading := robot.Reading{Time: s.Time, Odometry: &s.Odometry}
	if m.has(room.LidarSensor) {
		reading.Scan = m.scan(s.Pose, r)
	}
	if m.has(room.BumperSensor) {
		reading.Bump = new(m.bump(s.Pose))
	}
	if m.has(room.CliffSensor) {
		reading.Cliff = new(m.cliff(s.Pose))
	}
	if m.has(room.DockSensor) {
		reading.AtGoal = new(m.docked(s.Pose))
	}
	return reading
}

// SenseLikelihood implements [reckon.Sensor]. It is 1, since an [Agent] has models of its own.
func (*Model) SenseLikelihood(State, robot.Reading) float64 { return 1 }

// bump reports whether the robot touches something that driving on would press.
func (m *Model) bump(p robot.Pose) bool {
	slack := pressed * m.spec.Robot.Radius
	gap := m.gap(position(p))
	return gap < slack && m.gap(position(p.Compose(robot.Pose{X: slack}))) < gap
}

func (m *Model) cliff(p robot.Pose) bool {
	return m.overStairs(position(p.Compose(robot.Pose{X: m.spec.Robot.Radius})))
}

func (m *Model) docked(p robot.Pose) bool {
	at := position(p)
	return m.layout.Ending(at, at, geom.Clear) == geom.InGoal || near(m.goals, at, (1+pressed)*m.spec.Robot.Radius)
}

func (m *Model) scan(p robot.Pose, r *reckon.Rand) *robot.Scan {
	lidar := m.spec.Lidar
	scan := &robot.Scan{RangeMax: lidar.MaxRange, Ranges: make([]float64, lidar.Count)}
	scan.AngleMin, scan.AngleIncrement = lidar.Angles()
	scan.Mount = localise.Mount{Pose: robot.Pose{X: lidar.Mount[0], Y: lidar.Mount[1], Theta: lidar.Mount[2]}}
	from := p.Compose(scan.Mount.Pose)
	for k := range scan.Ranges {
		metres := m.cast(position(from), geom.Direction(from.Theta+scan.AngleMin+float64(k)*scan.AngleIncrement))
		metres *= max(0, 1+lidar.Noise*r.NormFloat64())
		if r.Float64() < m.real.Dropouts {
			metres = 0
		} else if lidar.MaxRange > 0 && metres > lidar.MaxRange {
			metres = math.Inf(1)
		}
		scan.Ranges[k] = metres
	}
	return scan
}

// cast returns how far a beam goes. It finds the unmapped obstacles by sphere tracing.
func (m *Model) cast(from, direction geom.Point) float64 {
	const mostSteps = 40
	length, _ := m.layout.Floor.Sweep(from, direction, m.layout.Floor.Box.Diagonal(), 0)
	for _, region := range m.unmapped {
		gone := 0.0
		for step := 0; step < mostSteps && gone < length; step++ {
			distance := -region.Depth(from.Add(direction.Scale(gone)))
			if distance < geom.MinLength {
				length = gone
			}
			gone += max(distance, 0)
		}
	}
	return length
}
