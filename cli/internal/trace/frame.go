package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/draw"
)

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
	// The truth is a Pose in a Room or a Maze, and otherwise the name of a State.
	// A real robot's log has only the Estimate of its pose.
	Pose     *Pose  `json:"pose,omitempty"`
	Estimate *Pose  `json:"estimate,omitempty"`
	State    string `json:"state,omitempty"`
	// Carried is whether the robot was put at its Pose, and did not drive there.
	Carried bool `json:"carried,omitempty"`
	// Belief is empty in a terminal state, which the agent is not told of.
	Belief Belief `json:"belief,omitzero"`

	// In a Room: the lidar's beams, the way that is planned, and obstacles that the map lacks.
	Beams    *Beams  `json:"beams,omitempty"`
	Way      []Point `json:"way,omitempty"`
	Unmapped Marks   `json:"unmapped,omitzero"`
	// Shapes are a Drawing, back to front.
	Shapes []Shape `json:"shapes,omitempty"`

	// Choice is the planner's next action, and Values are its best 64.
	Choice json.RawMessage `json:"choice,omitempty"`
	Values []Value         `json:"values,omitempty"`
	// Graph is the part of a policy graph round its present node, which comes first.
	Graph []Node `json:"graph,omitempty"`
	// Tree, if set, returns the planner's search tree. It is not stored, and lasts as the Belief does.
	Tree func() []Branch `json:"-"`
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

// Belief is a sample of a belief's particles, or its likeliest states.
type Belief struct {
	// Size counts the particles or states of the whole belief.
	Size int `json:"size"`
	// Sampled is whether Names and Variables come from a sample of Size particles.
	Sampled bool `json:"sampled,omitempty"`
	// Poses are packed by [Scene.AppendPose], and are base64 in JSON. A Model and a
	// Drawing have Names instead.
	Poses []byte   `json:"poses,omitempty"`
	Names []string `json:"names,omitempty"`
	// P has the probability of each, unless they are a sample of poses.
	P []float32 `json:"p,omitempty"`
	// Variables are the marginals of a state that has several parts, or is a real number.
	Variables []Variable `json:"variables,omitempty"`
}

// Variable has the probabilities of the likeliest values, or ranges, of one part of a state.
type Variable struct {
	Name   string    `json:"name"`
	Values []string  `json:"values"`
	P      []float32 `json:"p"`
	// Truth is its value in the true state.
	Truth string `json:"truth,omitempty"`
}

// Beams run from a lidar to where each was returned.
type Beams struct {
	From Point   `json:"from"`
	To   []Point `json:"to"`
}

// Shape is part of a Drawing. With neither P nor Truth, the belief and the truth agree on it.
type Shape struct {
	draw.Shape
	// P is the probability that the belief gives it.
	P float32 `json:"p,omitempty"`
	// Truth is whether it shows the true state.
	Truth bool `json:"truth,omitempty"`
}

// Value is what a planner thought of an action.
type Value struct {
	Action json.RawMessage `json:"action"`
	Value  float64         `json:"value"`
	Visits int             `json:"visits,omitempty"`
}

// Branch is an action in a search tree.
type Branch struct {
	Value
	Outcomes []*Outcome `json:"outcomes,omitempty"`
	// Omitted counts the outcomes that were left out.
	Omitted int `json:"omitted,omitempty"`
}

// Outcome is an observation under a Branch, with its probability there.
type Outcome struct {
	Observation json.RawMessage `json:"observation,omitempty"`
	P           float64         `json:"p"`
	Branches    []Branch        `json:"branches,omitempty"`
	// Cut is whether the search went deeper than is shown.
	Cut bool `json:"cut,omitempty"`
}

// Node is a node of a policy graph.
type Node struct {
	ID     int             `json:"id"`
	Action json.RawMessage `json:"action"`
	Edges  []Edge          `json:"edges,omitempty"`
}

// Edge leads to the node that follows an observation.
type Edge struct {
	Observation json.RawMessage `json:"observation"`
	To          int             `json:"to"`
}

// check ensures that a frame can be drawn.
func (f *Frame) check(kind Kind) error {
	switch {
	case kind.HasFloor() && f.Pose == nil && (kind == Maze || f.Estimate == nil):
		return errors.New("the step has no pose")
	case !slices.Contains([]End{"", Succeeded, Failed, Ended, OutOfSteps}, f.End):
		return fmt.Errorf("%.40q is no way for an episode to end", f.End)
	case len(f.Shapes) > MaxShapes:
		return fmt.Errorf("a step can have at most %d shapes", MaxShapes)
	case len(f.Graph) > MaxNodes:
		return fmt.Errorf("a step can show at most %d nodes of a policy graph", MaxNodes)
	}
	for _, s := range f.Shapes {
		if err := CheckShape(s.Shape); err != nil {
			return err
		}
		if improbable(s.P) {
			return errProbability
		}
	}
	return f.Belief.check(kind)
}

var errProbability = errors.New("the belief's probabilities must be from 0 to 1")

// improbable allows for rounding in a sum.
func improbable(p float32) bool { return p < 0 || p > 1.001 }

func (b *Belief) check(kind Kind) error {
	poses := len(b.Poses) / PoseBytes
	switch {
	case !kind.HasFloor() && len(b.P) != len(b.Names):
		return errors.New("the belief needs a probability for each name")
	case kind.HasFloor() && (len(b.Poses)%PoseBytes != 0 || b.P != nil && len(b.P) != poses):
		return fmt.Errorf("the belief needs %d bytes for each pose, and a probability for each or for none", PoseBytes)
	case max(len(b.P), poses, len(b.Variables)) > maxStates:
		return fmt.Errorf("a step can show at most %d states of its belief", maxStates)
	case slices.ContainsFunc(b.P, improbable):
		return errProbability
	}
	for _, v := range b.Variables {
		if len(v.Values) == 0 || len(v.P) != len(v.Values) || slices.ContainsFunc(v.P, improbable) {
			return fmt.Errorf("the variable %.40q needs values, each with a probability from 0 to 1", v.Name)
		}
	}
	return nil
}

// shapePoints has the least and the most points of each kind of shape.
var shapePoints = map[string][2]int{
	"polygon": {3, math.MaxInt}, "line": {2, math.MaxInt}, "arrow": {2, 2}, "disc": {1, 1}, "text": {1, 1},
}

var colors = []draw.Color{draw.Black, draw.Grey, draw.Blue, draw.Orange, draw.Green, draw.Red, draw.Purple}

// CheckShape says why a shape cannot be drawn.
func CheckShape(s draw.Shape) error {
	const farthest = 1e15
	usable := func(x float64) bool { return math.Abs(x) <= farthest }
	count, known := shapePoints[s.Kind]
	switch {
	case !known:
		return fmt.Errorf("a shape's kind is %.40q, but must be polygon, line, arrow, disc or text", s.Kind)
	case !slices.Contains(colors, s.Color):
		return fmt.Errorf("a %s has the colour %.40q, but must have one of %v", s.Kind, s.Color, colors)
	case len(s.Points) < count[0] || len(s.Points) > count[1]:
		return fmt.Errorf("a %s has %d points, but needs %d", s.Kind, len(s.Points), count[0])
	case s.Radius < 0 || !usable(s.Radius):
		return fmt.Errorf("a %s has the radius %g, which is not from 0 to %g", s.Kind, s.Radius, farthest)
	}
	for _, p := range s.Points {
		if !usable(p[0]) || !usable(p[1]) {
			return fmt.Errorf("a %s has the point %v, which is not within %g of the origin", s.Kind, p, farthest)
		}
	}
	return nil
}
