// Package trace describes episodes for those who watch them, and keeps them in
// files. A trace has all that is needed to draw it, so it opens without its
// world.
//
// A file is JSON lines: a [Header], a [Frame] for each episode's start and for each
// step, and {"complete":true}.
package trace

import (
	"encoding/binary"
	"math"

	"github.com/reckon/reckon/draw"
)

// Header says what was played.
type Header struct {
	// Version is set by the Writer. It comes first, so that files begin with Magic.
	Version int    `json:"reckon_trace"`
	World   string `json:"world"`
	Planner string `json:"planner"`
	Seed    uint64 `json:"seed"`
	Scene   Scene  `json:"scene"`
}

// Kind is a sort of world.
type Kind string

// A Room is in metres and a Maze in cells. A Model has only named states, and a
// Drawing is a model that draws itself.
const (
	Room    Kind = "room"
	Maze    Kind = "maze"
	Model   Kind = "model"
	Drawing Kind = "drawing"
)

// HasFloor reports whether its scenes have a floor plan, and its states are poses.
func (k Kind) HasFloor() bool { return k == Room || k == Maze }

// Point is x, to the right, and y, upwards.
type Point = draw.Point

// Pose is x, y and an anticlockwise heading in radians.
type Pose [3]float64

// Scene is what does not change.
type Scene struct {
	Kind Kind `json:"kind"`
	// Discount is the model's, and Costs is whether its rewards are negated costs.
	Discount float64 `json:"discount,omitempty"`
	Costs    bool    `json:"costs,omitempty"`
	// The rest is for a Kind that has a floor. Box is the least and the greatest corner of the Floor.
	Box [2]Point `json:"box,omitzero"`
	// Radius is the robot's.
	Radius float64 `json:"radius,omitempty"`
	Plan
}

// Plan is a floor plan.
type Plan struct {
	// Floor and Obstacles are polygons, and Partitions are thin walls.
	Floor      []Point    `json:"floor,omitempty"`
	Obstacles  [][]Point  `json:"obstacles,omitempty"`
	Partitions [][2]Point `json:"partitions,omitempty"`
	Goals      Marks      `json:"goals,omitzero"`
	Stairs     Marks      `json:"stairs,omitzero"`
}

// Marks are parts of a floor, such as its goals.
type Marks struct {
	// Stretches run along walls. Polygons and Discs lie on the floor.
	Stretches [][]Point `json:"stretches,omitempty"`
	Polygons  [][]Point `json:"polygons,omitempty"`
	Discs     []Disc    `json:"discs,omitempty"`
}

// Disc is a round part of the floor.
type Disc struct {
	Centre Point   `json:"centre"`
	Radius float64 `json:"radius"`
}

// PoseBytes is the size of a packed pose.
const PoseBytes = 5

// A packed heading counts in these parts of a turn.
const headings = 256

// AppendPose packs a pose: x and y as little-endian 65,535ths of the Box, and
// the heading as 256ths of a turn.
func (s *Scene) AppendPose(dst []byte, p Pose) []byte {
	for axis, low := range s.Box[0] {
		share := (p[axis] - low) / (s.Box[1][axis] - low)
		dst = binary.LittleEndian.AppendUint16(dst, uint16(min(max(share, 0), 1)*math.MaxUint16+0.5))
	}
	// A whole turn is added so that the conversion rounds, and the byte drops it.
	heading := int(p[2]*(headings/(2*math.Pi)) + headings + 0.5)
	return append(dst, byte(heading))
}

// Pose unpacks the pose at the start of packed.
func (s *Scene) Pose(packed []byte) (p Pose) {
	for axis, low := range s.Box[0] {
		share := float64(binary.LittleEndian.Uint16(packed[2*axis:])) / math.MaxUint16
		p[axis] = low + (s.Box[1][axis]-low)*share
	}
	p[2] = float64(int8(packed[4])) * 2 * math.Pi / headings
	return p
}
