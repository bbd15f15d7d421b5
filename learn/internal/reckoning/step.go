// Package reckoning maps a world of straight corridors and right-angle turns
// by dead reckoning, and predicts from that map.
//
// Turns are exact but distances are not, so a position on the grid is only a
// hint. The map is therefore a graph of stops. It starts as the tree of all
// that a walk saw, in which a place is new unless the robot has just come from
// it (graph.go). Stops are then merged wherever their surroundings (evidence.go)
// and their positions (match.go) make it likely that they are one (merge.go).
// Wall readings are votes, so some may be wrong. A [Tracker] localises a robot
// on the resulting [Map].
package reckoning

// Step is one move and what was read after it.
type Step struct {
	// Turn is in quarter turns to the left, or NoTurn.
	Turn int
	// Ways are to the left, ahead and to the right: each Open, Shut or Unread.
	Ways [3]int8
	// Cells is the distance run, or NaN.
	Cells float64
	// Goal is whether it arrived at a goal, which tells that stop from most others.
	Goal bool
}

// The values of [Step.Turn]. NoTurn marks a reading that follows no known move,
// and so begins a new walk.
const (
	NoTurn = iota - 1
	Forward
	Left
	Back
	Right
)

// The readings of a way.
const (
	Shut   = -1
	Unread = 0
	Open   = 1
)

// WayTurns has the turn into each of [Step.Ways].
var WayTurns = [3]int{Left, Forward, Right}

// Way returns the reading of the way that a turn other than Back leads into.
func (s Step) Way(turn int) int8 { return s.Ways[[...]int{Left: 0, Forward: 1, Right: 2}[turn]] }

// DeadEnd reports whether every way was read as shut.
func (s Step) DeadEnd() bool { return s.Ways == [3]int8{Shut, Shut, Shut} }

// Blocked reports whether the move went nowhere.
func (s Step) Blocked() bool { return s.Cells < 0.5 }

// Directions is the number of compass directions. They count anticlockwise from the x axis.
const Directions = 4

// compass reduces a number of quarter turns, of either sign, to a direction.
func compass(quarters int) int { return int(uint(quarters) % Directions) }

func opposite(direction int) int { return compass(direction + Back) }

// axis returns 0 for a direction along x, and 1 for one along y.
func axis(direction int) int { return direction % 2 }

// wayDirection returns the compass direction of the i'th of [Step.Ways], for a heading.
func wayDirection(heading, i int) int { return compass(heading + WayTurns[i]) }

// Pose is a stop of a [Map] and a compass direction. Poses are numbered from 0,
// four to a stop. One also names the [Side] of the stop that it faces.
type Pose int32

// NoPose stands for a pose that is not known, or is off the map.
const NoPose Pose = -1

// PoseAt returns the pose at a stop, facing a direction.
func PoseAt(stop int32, direction int) Pose { return Pose(Directions*stop) + Pose(compass(direction)) }

// Stop returns the index of the pose's stop.
func (p Pose) Stop() int32 { return int32(p / Directions) }

// Heading returns the pose's compass direction.
func (p Pose) Heading() int { return compass(int(p)) }

// Turned returns the pose after so many quarter turns to the left.
func (p Pose) Turned(quarters int) Pose { return PoseAt(p.Stop(), p.Heading()+quarters) }

// place is a cell. Parts of a map that were never tied together have different frames.
type place struct{ frame, x, y int32 }

func (p place) moved(direction, cells int) place {
	p.x += int32(cells * [Directions]int{1, 0, -1, 0}[compass(direction)])
	p.y += int32(cells * [Directions]int{0, 1, 0, -1}[compass(direction)])
	return p
}
