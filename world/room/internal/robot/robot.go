// Package robot has the values that the room's model and its planners share: a
// robot's state, actions and readings, and their JSON in the line protocol.
// Package room gives them their public names.
package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
)

// State is the robot's pose, with Theta in (-π, π], and what it touches.
type State struct {
	X, Y, Theta float64
	Contact     geom.Contact
}

// Position returns where the robot's centre is.
func (s State) Position() geom.Point { return geom.Point{X: s.X, Y: s.Y} }

// Action is a speed and an anticlockwise turn rate.
type Action struct {
	V     float64 `json:"v"`
	Omega float64 `json:"omega"`
}

// Closest returns the index of the action that is most like want, as shares of a
// robot's limits.
func Closest(want Action, actions []Action, maxSpeed, maxTurnRate float64) (best int) {
	share := func(a Action) geom.Point {
		return geom.Point{X: geom.Clamp(a.V/maxSpeed, 0, 1), Y: geom.Clamp(a.Omega/maxTurnRate, -1, 1)}
	}
	for i, a := range actions {
		if share(a).Distance(share(want)) < share(actions[best]).Distance(share(want)) {
			best = i
		}
	}
	return best
}

// Bump is a bumper's reading.
type Bump uint8

// The bumper is Pressed while the robot touches anything.
const (
	Released Bump = iota
	Pressed
	MissingBump
)

// Range is a beam's reading, in metres.
type Range float64

// MissingRange stands for no reading.
const MissingRange Range = -1

// Returned reports whether the beam came back with a distance. Lidars send 0,
// an infinity or NaN when it did not (REP 117).
func (o Range) Returned() bool { return o > 0 && o <= math.MaxFloat64 }

// MaxBeams is the most beams that a lidar can have.
const MaxBeams = 64

// Scan has a reading for each beam, and then zeros.
type Scan [MaxBeams]Range
