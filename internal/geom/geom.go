// Package geom is the plane geometry of a disc-shaped robot among walls.
//
// A [Plan] describes a floor, by polygons or by an occupancy [Map]. [NewLayout]
// checks it and builds what answers questions about it:
//
//   - a [Floor], the spatial index that finds walls, sweeps a disc and casts a ray;
//   - a [Collider], the fast path for the robot's own sweeps;
//   - a [Space], to sample the positions in which the robot fits;
//   - a [Field], the length and direction of the way to a goal.
//
// All of them are immutable once built. Lengths are in metres, and angles are
// anticlockwise radians.
package geom

import (
	"fmt"
	"strings"
)

// Limits on a Plan.
const (
	// MaxSize bounds the width and height of a floor, and every length.
	MaxSize = 2e5
	// MaxCoordinate bounds every coordinate. It admits the Earth's map
	// projections, such as UTM, and still resolves a micrometre.
	MaxCoordinate = 1e8
	// MinLength is the least radius.
	MinLength = 1e-3
	// MaxPoints is the most points in all its polygons and stretches together.
	MaxPoints = 10_000
	// MaxZones is the most goal and stair zones together.
	MaxZones = 100
	// MaxMapCorners is the most corners that the floor of a [Map] may have.
	MaxMapCorners = 1_000_000
)

// Tolerances.
const (
	// epsilon is the distance within which two things touch, near the origin.
	epsilon = 1e-9
	// relativeEpsilon takes over far from the origin, as a share of the largest
	// coordinate. It is at least 45 times that coordinate's rounding error.
	relativeEpsilon = 1e-14
	// samePoint is the distance within which a polygon's corner repeats the last.
	samePoint = 1e-6
	// typingError is how far a point may be from the wall that it is meant to lie
	// on, as one on a slanted wall is when typed to the centimetre.
	typingError = 0.01
)

// Sizes of the indexes. They trade memory and building time for speed.
const (
	cellsPerWall   = 128
	maxCells       = 1 << 18
	meanListLength = 8       // of a cell's nearby walls; the floor's reach is chosen for it
	maxListEntries = 4 << 20 // in all cells
	// Among more than fewWalls, as on a map, a collider's three lines settle little,
	// and there are too many pairs to compare.
	fewWalls = 200
	// A space is split into at least minSquares, so that most are whole.
	minSquares, maxSquares = 2048, 1 << 18
	maxFieldPoints         = 1 << 20
	// The search for cut-off floor resolves a 32nd of the robot's radius, so it sees
	// that a door is 5% too narrow. Long walls stop it sooner, at a cost in time of
	// four points for each square.
	finestPerRadius, maxMixedSquares = 32, 1 << 15
)

// The cost of a way. It keeps a robot that is unsure of its place off the walls.
const (
	// comfortRadii is the distance from a wall, in radii, within which a way is tight.
	comfortRadii = 3
	// tightCost is what a metre that grazes a wall counts for, on top of its length.
	tightCost = 6
)

// Contact is what the robot touches, or the zone that it has entered.
type Contact uint8

// All but Clear and Wall end an episode. Of two walls at once, the later in this
// list counts.
const (
	Clear Contact = iota
	Wall
	Goal
	Stairs
	InGoal
	InStairs
)

// Fault says what is wrong with the description of a room.
type Fault struct {
	// Key is the part at fault as a room file names it, such as "robot.radius"
	// or "goals[2]", counting from 1.
	Key    string
	Reason string
	// Where has the points and the sides that the Reason names, as lines of one and two points.
	Where [][]Point
}

func (e *Fault) Error() string { return strings.TrimPrefix(e.Key+": "+e.Reason, ": ") }

// Faultf returns a *[Fault].
func Faultf(key, format string, args ...any) error {
	fault := &Fault{Key: key, Reason: fmt.Sprintf(format, args...)}
	for _, arg := range args {
		switch part := arg.(type) {
		case Point:
			fault.Where = append(fault.Where, []Point{part})
		case interface{ ends() []Point }:
			fault.Where = append(fault.Where, part.ends())
		}
	}
	return fault
}

func nth(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i+1) }
