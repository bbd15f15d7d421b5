package classic

import (
	"math"

	"github.com/reckon/reckon"
)

// VDPTag returns Van der Pol Tag with barriers, from Sunberg and Kochenderfer,
// "Online Algorithms for POMDPs with Continuous State, Action, and Observation
// Spaces" (2018). Its states, actions and readings are all continuous.
//
// An agent moves 0.5 a step, and is stopped by barriers along the four half
// axes. A target drifts along a Van der Pol oscillator, through the barriers.
// Coming within 0.1 of it pays 100 and ends the episode. Any other step costs
// 1, and looking costs 5 more.
//
// A reading has eight beams of 45°. The one that holds the target reads its
// distance, with deviation 0.1 when looking and else 5. The others read a
// normal with mean 1 and deviation 5.
func VDPTag() reckon.Model[VDPState, VDPAction, [8]float64] { return vdpTag{} }

type vdpTag struct{}

type point struct{ X, Y float64 }

// VDPState is a state of [VDPTag]. Both positions have the fields X and Y.
type VDPState struct{ Agent, Target point }

// VDPAction is an action of [VDPTag]. Angle is the heading, in radians.
type VDPAction struct {
	Angle float64 `json:"angle"`
	Look  bool    `json:"look"`
}

const (
	vdpStride      = 0.5
	vdpTagRadius   = 0.1
	vdpTargetNoise = 0.05
	vdpBlur        = 5 // the deviation of a beam that does not look at the target
	vdpFocus       = 0.1
	barrierStart   = 0.2
	barrierEnd     = 3
)

// Initial implements [reckon.Model].
func (vdpTag) Initial(r *reckon.Rand) VDPState {
	return VDPState{Target: point{8*r.Float64() - 4, 8*r.Float64() - 4}}
}

// Move implements [reckon.Mover].
func (vdpTag) Move(s VDPState, a VDPAction, r *reckon.Rand) (next VDPState, reward float64, done bool) {
	noise := point{r.NormFloat64(), r.NormFloat64()}
	next.Target = drift(s.Target).plus(vdpTargetNoise, noise)
	sin, cos := math.Sincos(a.Angle)
	next.Agent = stopAtBarriers(s.Agent, point{vdpStride * cos, vdpStride * sin})

	done = next.offset().length() < vdpTagRadius
	reward = -1
	if done {
		reward = 100
	}
	if a.Look {
		reward -= 5
	}
	return next, reward, done
}

// Step implements [reckon.Model].
func (m vdpTag) Step(s VDPState, a VDPAction, r *reckon.Rand) (next VDPState, o [8]float64, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	offset := next.offset()
	active := offset.octant()
	for beam := range o {
		if beam == active {
			o[beam] = offset.length() + a.deviation()*r.NormFloat64()
		} else {
			o[beam] = 1 + vdpBlur*r.NormFloat64()
		}
	}
	return next, o, reward, done
}

// Discount implements [reckon.Model].
func (vdpTag) Discount() float64 { return 0.95 }

// SampleAction draws any heading, and looks half of the time.
func (vdpTag) SampleAction(r *reckon.Rand) VDPAction {
	return VDPAction{Angle: 2 * math.Pi * r.Float64(), Look: r.IntN(2) == 1}
}

// Likelihood implements [reckon.Observer].
func (m vdpTag) Likelihood(a VDPAction, next VDPState, o [8]float64) float64 {
	return math.Exp(m.LogLikelihood(a, next, o))
}

// LogLikelihood is the logarithm of Likelihood.
func (vdpTag) LogLikelihood(a VDPAction, next VDPState, o [8]float64) float64 {
	offset := next.offset()
	active := offset.octant()
	z := (o[active] - offset.length()) / a.deviation()
	idle := 0.0
	for beam, reading := range &o {
		if beam != active {
			idle += (reading - 1) * (reading - 1)
		}
	}
	scale := logScaleBlurred
	if a.Look {
		scale = logScaleFocused
	}
	return scale - (z*z+idle/(vdpBlur*vdpBlur))/2
}

// The logarithms of the density of a reading at its mean.
var (
	logScaleBlurred = -8 * math.Log(vdpBlur*sqrt2Pi)
	logScaleFocused = logScaleBlurred + math.Log(vdpBlur/vdpFocus)
)

func (a VDPAction) deviation() float64 {
	if a.Look {
		return vdpFocus
	}
	return vdpBlur
}

func (s VDPState) offset() point { return s.Target.plus(-1, s.Agent) }

func (p point) plus(scale float64, d point) point { return point{p.X + scale*d.X, p.Y + scale*d.Y} }

func (p point) length() float64 { return math.Sqrt(p.X*p.X + p.Y*p.Y) }

// octant returns 0 for a bearing in (0°, 45°], 1 for (45°, 90°], and so on.
func (p point) octant() (n int) {
	if p.Y < 0 || p.Y == 0 && p.X >= 0 {
		p = point{-p.X, -p.Y}
		n += 4
	}
	if p.X < 0 {
		p = point{p.Y, -p.X}
		n += 2
	}
	if p.Y > p.X {
		n++
	}
	return n
}

// drift follows the oscillator for five Runge-Kutta steps.
func drift(p point) point {
	const h = 0.1
	for range 5 {
		k1 := vanDerPol(p)
		k2 := vanDerPol(p.plus(h/2, k1))
		k3 := vanDerPol(p.plus(h/2, k2))
		k4 := vanDerPol(p.plus(h, k3))
		p = p.plus(h/6, k1.plus(2, k2).plus(2, k3).plus(1, k4))
	}
	return p
}

func vanDerPol(p point) point { return point{2*(p.X-p.Y) - 2.0/3*p.X*(p.X*p.X), p.X / 2} }

// stopAtBarriers returns where a move ends: just short of the first barrier in its way.
func stopAtBarriers(from, move point) point {
	share := min(freeShare(from.X, from.Y, move.X, move.Y), freeShare(from.Y, from.X, move.Y, move.X))
	return from.plus(share, move)
}

// freeShare returns the share of a move that the two barriers of one axis
// allow. Both the start and the move are given along that axis and across it.
func freeShare(along, across, moveAlong, moveAcross float64) float64 {
	share := -across / moveAcross
	if !(share >= 0 && share <= 1) {
		return 1
	}
	if at := math.Abs(along + share*moveAlong); at < barrierStart || at > barrierEnd {
		return 1
	}
	const margin = 1e-12 // keeps the agent on its own side in spite of rounding
	return share - margin
}
