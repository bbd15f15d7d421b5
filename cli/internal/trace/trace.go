// Package trace describes episodes for those who watch them, and keeps them in
// files. A trace has all that is needed to draw it, so it opens without its
// world. docs/viewer.md describes the format.
package trace

import (
	"encoding/binary"
	"encoding/json"
	"math"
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

// A Room is in metres and a Maze in cells. A Model has only named states.
const (
	Room  Kind = "room"
	Maze  Kind = "maze"
	Model Kind = "model"
)

// Point is x, to the right, and y, upwards.
type Point [2]float64

// Pose is x, y and an anticlockwise heading in radians.
type Pose [3]float64

// Scene is what does not change. That of a Model has only its Kind.
type Scene struct {
	Kind Kind `json:"kind"`
	// Box is the least and the greatest corner of the Floor.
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

// Marks are parts of a Plan that end an episode.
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

// Frame is an episode at its start or after a step. Actions and observations
// are as in the line protocol.
type Frame struct {
	Episode int `json:"episode"`
	Step    int `json:"step"`
	// Action, Observation and Reward are those of the step that led here.
	Action      json.RawMessage `json:"action,omitempty"`
	Observation json.RawMessage `json:"observation,omitempty"`
	Reward      float64         `json:"reward"`
	// Total and Recoveries count from the start of the episode.
	Total      float64 `json:"total"`
	Recoveries int     `json:"recoveries"`
	// The truth is a Pose or, in a Model, the name of a State.
	Pose  *Pose  `json:"pose,omitempty"`
	State string `json:"state,omitempty"`
	// Belief is empty in a terminal state, which the agent is not told of.
	Belief Belief `json:"belief,omitzero"`
	// Choice is the planner's next action, and Values are its reasons.
	Choice json.RawMessage `json:"choice,omitempty"`
	Values []Value         `json:"values,omitempty"`
	// End is set in an episode's last frame.
	End End `json:"end,omitempty"`
}

// End is how an episode ended.
type End string

// Failed is a terminal state that is no goal, and Ended one in a world without goals.
const (
	Succeeded  End = "succeeded"
	Failed     End = "failed"
	Ended      End = "ended"
	OutOfSteps End = "out of steps"
)

// Value is what a planner thought of an action.
type Value struct {
	Action json.RawMessage `json:"action"`
	Value  float64         `json:"value"`
	Visits int             `json:"visits,omitempty"`
}

// Belief is a sample of a belief's particles, or its likeliest states.
type Belief struct {
	// Size counts the particles or states of the whole belief.
	Size int `json:"size"`
	// Poses are packed by [Scene.AppendPose]. A Model has Names instead.
	Poses []byte   `json:"poses,omitempty"`
	Names []string `json:"names,omitempty"`
	// P has the probability of each, unless they are a sample.
	P []float32 `json:"p,omitempty"`
}

// PoseBytes is the size of a packed pose.
const PoseBytes = 5

// AppendPose packs a pose: x and y as little-endian 65,535ths of the Box, and
// the heading as 256ths of a turn.
func (s *Scene) AppendPose(dst []byte, p Pose) []byte {
	for i, low := range s.Box[0] {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(int((p[i]-low)/(s.Box[1][i]-low)*math.MaxUint16+0.5)))
	}
	return append(dst, byte(int(p[2]*(128/math.Pi)+256.5)))
}

// Pose unpacks the pose at the start of packed.
func (s *Scene) Pose(packed []byte) (p Pose) {
	for i, low := range s.Box[0] {
		p[i] = low + (s.Box[1][i]-low)*float64(binary.LittleEndian.Uint16(packed[2*i:]))/math.MaxUint16
	}
	p[2] = float64(int8(packed[4])) * math.Pi / 128
	return p
}
