package ros

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Identity is the transform that changes nothing.
var Identity = Transform{Rotation: Quaternion{W: 1}}

func (q Quaternion) number() quat.Number {
	return quat.Number{Real: q.W, Imag: q.X, Jmag: q.Y, Kmag: q.Z}
}

func quaternion(n quat.Number) Quaternion { return Quaternion{n.Imag, n.Jmag, n.Kmag, n.Real} }

func (q Quaternion) rotate(v r3.Vec) r3.Vec { return r3.Rotation(q.number()).Rotate(v) }

var errTransform = errors.New("its position must be finite, and its rotation a quaternion that is not zero")

// normalised returns t with a rotation of unit length.
func (t Transform) normalised() (Transform, error) {
	length := quat.Abs(t.Rotation.number())
	if !(length > 1e-6 && length+r3.Norm(r3.Vec(t.Translation)) < 1e9) {
		return t, errTransform
	}
	t.Rotation = quaternion(quat.Scale(1/length, t.Rotation.number()))
	return t, nil
}

// Compose returns the transform of u's child in t's parent.
func (t Transform) Compose(u Transform) Transform {
	return Transform{
		Vector3(r3.Add(r3.Vec(t.Translation), t.Rotation.rotate(r3.Vec(u.Translation)))),
		quaternion(quat.Mul(t.Rotation.number(), u.Rotation.number())),
	}
}

// Inverse returns the transform of the parent in the child.
func (t Transform) Inverse() Transform {
	back := quaternion(quat.Conj(t.Rotation.number()))
	return Transform{Vector3(r3.Scale(-1, back.rotate(r3.Vec(t.Translation)))), back}
}

// towards returns the transform that is a share of the way from t to u, turning the shorter way.
func (t Transform) towards(u Transform, share float64) Transform {
	turn := quat.Mul(quat.Conj(t.Rotation.number()), u.Rotation.number())
	if turn.Real < 0 {
		turn = quat.Scale(-1, turn)
	}
	from := r3.Vec(t.Translation)
	return Transform{
		Vector3(r3.Add(from, r3.Scale(share, r3.Sub(r3.Vec(u.Translation), from)))),
		quaternion(quat.Mul(t.Rotation.number(), quat.PowReal(turn, share))),
	}
}

// Planar returns t as seen from above.
func (t Transform) Planar() Pose2D {
	ahead := t.Rotation.rotate(r3.Vec{X: 1})
	return Pose2D{X: t.Translation.X, Y: t.Translation.Y, Theta: math.Atan2(ahead.Y, ahead.X)}
}

// FromPlanar returns the transform that leads to a pose on the floor.
func FromPlanar(p Pose2D) Transform {
	sin, cos := math.Sincos(p.Theta / 2)
	return Transform{Vector3{X: p.X, Y: p.Y}, Quaternion{Z: sin, W: cos}}
}

// UpsideDown reports whether a lidar whose transform in the robot's base is t is rolled over.
// It refuses one that is too far from level to see the walls of a floor plan.
func (t Transform) UpsideDown() (bool, error) {
	const mostTilt = 20 // degrees
	up := t.Rotation.rotate(r3.Vec{Z: 1}).Z
	if tilt := math.Acos(min(math.Abs(up), 1)) * 180 / math.Pi; tilt > mostTilt {
		return false, fmt.Errorf("the lidar is tilted by %.0f°, but must be within %d° of level", tilt, mostTilt)
	}
	return up < 0, nil
}
