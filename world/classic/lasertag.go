package classic

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// LaserTag returns the problem of Somani, Ye, Hsu and Lee, "DESPOT: Online POMDP
// Planning with Regularization" (2013), as LaserTag.jl defines it. It is [Tag]
// on 11×7 cells with eight obstacles, for a robot that does not know where it
// is. Both it and the target start anywhere, on an obstacle too.
//
// Actions 0 to 4 are north, east, south, west and tag. A reading has the ranges
// to the north, east, south and west, and then to the north-east and on
// clockwise. Each is the distance to a wall, an obstacle or the target, less
// the size of a normal with deviation 2.5, rounded down to at least 0. In the
// target's own cell all eight are -1. The layout is a seed that places the obstacles.
func LaserTag(layout uint64) reckon.Model[LaserState, int, [8]int8] { return newLaserTag(layout) }

type laserModel struct {
	obstacles []cell
	// steps has the cell that each move leads to from each cell.
	steps [laserCells][4]uint8
	// gap has the free cells along each beam, by the robot's cell and the target's.
	gap [laserCells][laserCells][8]uint8
	// chance has the probability of a range, along an axis or a diagonal, by the free cells.
	chance [2][laserColumns][laserColumns + 1]float64
}

// LaserState is a state of [LaserTag]. The cell in column x and row y is 7x + y.
type LaserState struct{ Robot, Target uint8 }

const (
	laserColumns = 11
	laserRows    = 7
	laserCells   = laserColumns * laserRows
	laserNoise   = 2.5
	laserTag     = 4 // the action
)

var (
	laserBeams = append(slices.Clone(compass), cell{1, 1}, cell{1, -1}, cell{-1, -1}, cell{-1, 1})
	together   = [8]int8{-1, -1, -1, -1, -1, -1, -1, -1}
)

func newLaserTag(layout uint64) *laserModel {
	m := &laserModel{obstacles: scatter(8, laserColumns, laserRows, reckon.NewRand(layout))}
	for robot := range uint8(laserCells) {
		from := laserCell(robot)
		for move, by := range compass {
			m.steps[robot][move] = robot
			if to := from.plus(by); m.free(to) {
				m.steps[robot][move] = uint8(to.x*laserRows + to.y)
			}
		}
		for target := range uint8(laserCells) {
			for beam, by := range laserBeams {
				for at := from.plus(by); m.free(at) && at != laserCell(target); at = at.plus(by) {
					m.gap[robot][target][beam]++
				}
			}
		}
	}
	for diagonal := range m.chance {
		for gap := range uint8(laserColumns) {
			chances := &m.chance[diagonal][gap]
			// below is the probability of a range under each value in turn.
			below := 0.0
			for reading := range chances {
				shortfall := max(0, beamLength(4*diagonal, gap)-float64(reading+1))
				chances[reading] = math.Erfc(shortfall/(laserNoise*math.Sqrt2)) - below
				below += chances[reading]
			}
		}
	}
	return m
}

func laserCell(i uint8) cell { return cell{int(i) / laserRows, int(i) % laserRows} }

func (m *laserModel) free(c cell) bool {
	return c.x >= 0 && c.x < laserColumns && c.y >= 0 && c.y < laserRows && !slices.Contains(m.obstacles, c)
}

func beamLength(beam int, gap uint8) float64 {
	if beam < len(compass) {
		return float64(gap + 1)
	}
	return float64(gap+1) * math.Sqrt2
}

// Initial implements [reckon.Model].
func (m *laserModel) Initial(r *reckon.Rand) LaserState {
	return LaserState{uint8(r.IntN(laserCells)), uint8(r.IntN(laserCells))}
}

// Move implements [reckon.Mover].
func (m *laserModel) Move(s LaserState, a int, r *reckon.Rand) (next LaserState, reward float64, done bool) {
	if a == laserTag && s.Robot == s.Target {
		return s, 10, true
	}
	next.Target = m.flee(s, r.IntN(5))
	if a == laserTag {
		next.Robot = s.Robot
		return next, -10, false
	}
	next.Robot = m.steps[s.Robot][a]
	return next, -1, false
}

// flee returns the target's next cell for one of five equally likely draws:
// two for each axis, along which it moves away if it can, and one to stay.
func (m *laserModel) flee(s LaserState, draw int) uint8 {
	if draw == len(compass) {
		return s.Target
	}
	robot, target, by := laserCell(s.Robot), laserCell(s.Target), compass[draw]
	if lead := by.x*(target.x-robot.x) + by.y*(target.y-robot.y); lead < 0 {
		draw = (draw + 2) % len(compass)
	}
	return m.steps[s.Target][draw]
}

// Step implements [reckon.Model].
func (m *laserModel) Step(s LaserState, a int, r *reckon.Rand) (next LaserState, o [8]int8, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	if next.Robot == next.Target {
		return next, together, reward, done
	}
	for beam, gap := range m.gap[next.Robot][next.Target] {
		o[beam] = int8(max(0, beamLength(beam, gap)-math.Abs(laserNoise*r.NormFloat64())))
	}
	return next, o, reward, done
}

// Discount implements [reckon.Model].
func (m *laserModel) Discount() float64 { return 0.95 }

// Actions implements [reckon.ActionSpace].
func (m *laserModel) Actions() []int { return []int{0, 1, 2, 3, laserTag} }

// Likelihood implements [reckon.Observer].
func (m *laserModel) Likelihood(_ int, next LaserState, o [8]int8) float64 {
	if next.Robot == next.Target {
		if o == together {
			return 1
		}
		return 0
	}
	p := 1.0
	for beam, gap := range &m.gap[next.Robot][next.Target] {
		if o[beam] < 0 || o[beam] > laserColumns {
			return 0
		}
		p *= m.chance[beam/len(compass)][gap][o[beam]]
	}
	return p
}
