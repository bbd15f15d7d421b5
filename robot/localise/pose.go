package localise

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
)

// Pose is a position in metres and an anticlockwise heading in radians. It is
// also a move, as seen from where the move starts: X ahead and Y to the left.
type Pose struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Theta float64 `json:"theta"`
}

// Compose returns where a move from p ends. Its heading is within ±π.
func (p Pose) Compose(move Pose) Pose {
	end := p.position().Add(vec{X: move.X, Y: move.Y}.Rotate(unit(p.Theta)))
	return Pose{end.X, end.Y, wrap(p.Theta + move.Theta)}
}

// To returns the move that leads from p to q.
func (p Pose) To(q Pose) Pose {
	way := q.position().Sub(p.position()).Rotate(unit(-p.Theta))
	return Pose{way.X, way.Y, wrap(q.Theta - p.Theta)}
}

// Inverse returns the move that undoes p.
func (p Pose) Inverse() Pose { return p.To(Pose{}) }

// Distance returns how far apart two poses' positions are.
func (p Pose) Distance(q Pose) float64 { return p.position().Sub(q.position()).Norm() }

func (p Pose) position() vec { return vec{X: p.X, Y: p.Y} }

// minus returns the difference of each coordinate.
func (p Pose) minus(q Pose) vec3 { return vec3{p.X - q.X, p.Y - q.Y, wrap(p.Theta - q.Theta)} }

// plus is the inverse of minus.
func (p Pose) plus(d vec3) Pose { return Pose{p.X + d[0], p.Y + d[1], wrap(p.Theta + d[2])} }

// usable reports whether p is finite, and small enough to square.
func (p Pose) usable() bool { return math.Abs(p.X)+math.Abs(p.Y)+math.Abs(p.Theta) < 1e12 }

func wrap(theta float64) float64 {
	if math.Abs(theta) <= math.Pi {
		return theta
	}
	return math.Remainder(theta, 2*math.Pi)
}

// vec is a position or a direction in the plane.
type vec = geom.Point

func unit(theta float64) vec {
	sin, cos := math.Sincos(theta)
	return vec{X: cos, Y: sin}
}

func square(x float64) float64 { return x * x }

// logAdd returns log(exp(a) + exp(b)).
func logAdd(a, b float64) float64 {
	high, low := max(a, b), min(a, b)
	if math.IsInf(low, -1) {
		return high
	}
	return high + math.Log1p(math.Exp(low-high))
}
