package room

import (
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// State is the robot's pose, with Theta in (-π, π], and what it touches:
//
//	struct {
//		X, Y, Theta float64
//		Contact     Contact
//	}
type State = robot.State

// Contact is what the robot touches, or the zone that it has entered.
type Contact = geom.Contact

// The contacts with which an episode goes on. Any other is a goal or the stairs,
// and [Room.AtGoal] tells which.
const (
	Clear = geom.Clear
	Wall  = geom.Wall
)

// Action is struct{ V, Omega float64 }: a speed and an anticlockwise turn rate.
// The robot turns by Omega·dt, then moves straight by V·dt or until it touches a
// wall. Both are clamped to the robot's limits, and V to at least 0. Its JSON is
// {"v":5,"omega":-0.5}.
type Action = robot.Action

// Bump is a bumper's reading. Its JSON is {"bump":true}.
type Bump = robot.Bump

// The bumper is Pressed while the robot touches anything.
const (
	Released    = robot.Released
	Pressed     = robot.Pressed
	MissingBump = robot.MissingBump
)

// Range is a beam's reading in metres, as a float64. One that is not positive
// and finite is no return (REP 117), and is no evidence. Its JSON is {"range":3.2}.
type Range = robot.Range

// Scan is [64]Range: a reading for each beam, and then zeros. Its JSON is
// {"ranges":[3.2,null,0.8]}.
type Scan = robot.Scan

// Point is struct{ X, Y float64 }, in metres.
type Point = geom.Point

// Box is struct{ Min, Max Point }: a rectangle along the axes.
type Box = geom.Box

// Zone is a region of floor, which is a simple Polygon or, without one, a disc:
//
//	struct {
//		Polygon []Point
//		Centre  Point
//		Radius  float64
//	}
type Zone = geom.Zone

// Map is a floor plan as an occupancy grid, as package rosmap reads it. Every
// cell that is not free is a solid square, and so is all that lies off the grid.
type Map = geom.Map

// Occupancy is what a Map says of a cell.
type Occupancy = geom.Occupancy

// A Map that was read may have other values too, and all but Free are solid.
const (
	Free     = geom.Free
	Occupied = geom.Occupied
	Unknown  = geom.Unknown
)
