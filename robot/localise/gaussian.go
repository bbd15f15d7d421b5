package localise

import (
	"math"

	"github.com/reckon/reckon"
)

// vec3 is a difference of poses: x, y and heading.
type vec3 [3]float64

func (a vec3) add(b vec3) vec3      { return vec3{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a vec3) scale(k float64) vec3 { return vec3{k * a[0], k * a[1], k * a[2]} }
func (a vec3) dot(b vec3) float64   { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// outer returns a·aᵀ.
func (a vec3) outer() matrix {
	return matrix{a[0] * a[0], a[0] * a[1], a[0] * a[2], a[1] * a[1], a[1] * a[2], a[2] * a[2]}
}

// matrix is a symmetric 3×3 matrix over x, y and the heading t. Unlike gonum's,
// it lives on the stack.
type matrix struct{ xx, xy, xt, yy, yt, tt float64 }

// deviations returns the covariance of independent errors in position and heading.
func deviations(position, heading float64) matrix {
	return matrix{xx: square(position), yy: square(position), tt: square(heading)}
}

func (m matrix) add(n matrix) matrix {
	return matrix{m.xx + n.xx, m.xy + n.xy, m.xt + n.xt, m.yy + n.yy, m.yt + n.yt, m.tt + n.tt}
}

func (m matrix) scale(k float64) matrix {
	return matrix{k * m.xx, k * m.xy, k * m.xt, k * m.yy, k * m.yt, k * m.tt}
}

func (m matrix) times(v vec3) vec3 {
	return vec3{
		m.xx*v[0] + m.xy*v[1] + m.xt*v[2],
		m.xy*v[0] + m.yy*v[1] + m.yt*v[2],
		m.xt*v[0] + m.yt*v[1] + m.tt*v[2],
	}
}

// form returns vᵀ·m·v.
func (m matrix) form(v vec3) float64 { return v.dot(m.times(v)) }

func (m matrix) determinant() float64 {
	return m.xx*(m.yy*m.tt-m.yt*m.yt) + m.xy*(m.xt*m.yt-m.xy*m.tt) + m.xt*(m.xy*m.yt-m.xt*m.yy)
}

func (m matrix) inverse() matrix {
	adjugate := matrix{
		xx: m.yy*m.tt - m.yt*m.yt, xy: m.xt*m.yt - m.xy*m.tt, xt: m.xy*m.yt - m.xt*m.yy,
		yy: m.xx*m.tt - m.xt*m.xt, yt: m.xy*m.xt - m.xx*m.yt,
		tt: m.xx*m.yy - m.xy*m.xy,
	}
	return adjugate.scale(1 / m.determinant())
}

// turn returns the covariance of poses that are turned by the angle of the unit vector u.
func (m matrix) turn(u vec) matrix {
	c, s := u.X, u.Y
	return matrix{
		xx: c*c*m.xx - 2*c*s*m.xy + s*s*m.yy,
		xy: c*s*(m.xx-m.yy) + (c*c-s*s)*m.xy,
		yy: s*s*m.xx + 2*c*s*m.xy + c*c*m.yy,
		xt: c*m.xt - s*m.yt,
		yt: s*m.xt + c*m.yt,
		tt: m.tt,
	}
}

// carry returns the covariance after a move by way, which an error in heading swings sideways.
func (m matrix) carry(way vec) matrix {
	a, b := -way.Y, way.X
	return matrix{
		xx: m.xx + 2*a*m.xt + a*a*m.tt,
		xy: m.xy + a*m.yt + b*m.xt + a*b*m.tt,
		yy: m.yy + 2*b*m.yt + b*b*m.tt,
		xt: m.xt + a*m.tt,
		yt: m.yt + b*m.tt,
		tt: m.tt,
	}
}

// widest returns the greatest variance of the position along any direction.
func (m matrix) widest() float64 {
	return (m.xx+m.yy)/2 + math.Sqrt(square((m.xx-m.yy)/2)+square(m.xy))
}

// widestWay returns the direction of that variance.
func (m matrix) widestWay() vec { return unit(math.Atan2(2*m.xy, m.xx-m.yy) / 2) }

func (m matrix) rows() [9]float64 {
	return [9]float64{m.xx, m.xy, m.xt, m.xy, m.yy, m.yt, m.xt, m.yt, m.tt}
}

// gaussian is a normal distribution over poses.
type gaussian struct {
	mean       Pose
	covariance matrix
}

// seenFrom returns g in the frame in which g's own frame lies at a pose.
func (g gaussian) seenFrom(frame Pose) gaussian {
	if frame.Theta == 0 {
		return gaussian{g.mean.plus(vec3{frame.X, frame.Y, 0}), g.covariance}
	}
	return gaussian{frame.Compose(g.mean), g.covariance.turn(unit(frame.Theta))}
}

// blend returns the Gaussian with the moments of a mixture in which h has a share, and g the rest.
func (g gaussian) blend(h gaussian, share float64) gaussian {
	gap := h.mean.minus(g.mean)
	within := g.covariance.scale(1 - share).add(h.covariance.scale(share))
	return gaussian{g.mean.plus(gap.scale(share)), within.add(gap.outer().scale(share * (1 - share)))}
}

// separation returns the squared Mahalanobis distance between two Gaussians.
func (g gaussian) separation(h gaussian) float64 {
	return g.covariance.add(h.covariance).inverse().form(g.mean.minus(h.mean))
}

// sample draws a pose, by the covariance's Cholesky factor.
func (g gaussian) sample(r *reckon.Rand) Pose {
	m := g.covariance
	first := vec3{m.xx, m.xy, m.xt}.scale(1 / math.Sqrt(m.xx))
	m = m.add(first.outer().scale(-1))
	second := vec3{0, m.yy, m.yt}.scale(1 / math.Sqrt(max(m.yy, 1e-18)))
	third := vec3{0, 0, math.Sqrt(max(m.tt-square(second[2]), 0))}
	return g.mean.plus(first.scale(r.NormFloat64()).add(second.scale(r.NormFloat64())).add(third.scale(r.NormFloat64())))
}
