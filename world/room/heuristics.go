package room

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
)

// This file has what a room tells generic planners and filters about itself.

// The indexes of the room's own actions.
const (
	ahead = iota
	right
	left
)

// actions returns full speed ahead, right and left. Every step costs, and
// planners that are offered a way to stand still come to prefer it to a risk.
func (s *Spec) actions() []Action {
	v := s.Robot.MaxSpeed
	omega := min(s.Robot.MaxTurnRate, maxStepTurn/s.DT)
	return []Action{ahead: {V: v}, right: {V: v, Omega: -omega}, left: {V: v, Omega: omega}}
}

// Actions implements [reckon.ActionSpace].
func (rm *Room) Actions() []Action { return rm.actions }

// Rollout implements [reckon.Guided]: drive straight, and at a wall turn right
// until free.
func (rm *Room) Rollout(s State, _ *reckon.Rand) Action {
	return rm.actions[s.Contact%2] // Clear is ahead and Wall is right, with no branch
}

// UpperBound implements [reckon.Bounded]: the return of flying straight to the
// nearest goal, or of a better ending if the rewards allow one.
func (rm *Room) UpperBound(s State) float64 {
	if s.Contact > Wall {
		return 0
	}
	rewards := &rm.spec.Rewards
	forever := (rewards.Step + max(0, rewards.Bump)) / (1 - rm.discount)
	// An ending after n more steps is worth forever + γⁿ·(ending - γ·forever).
	gain := func(ending float64) float64 { return max(0, ending-rm.discount*forever) }
	longestStep := rm.stride() * (1 + 4*rm.spec.Slip)
	n := math.Ceil((rm.layout.GoalDistance(s.Position())-rm.layout.Floor.Touch)/longestStep) - 1
	return forever + max(math.Pow(rm.discount, max(0, n))*gain(rewards.Goal), gain(rewards.Stairs))
}

// Scatter implements [reckon.Scatterer]. Half of its states touch a wall.
func (rm *Room) Scatter(r *reckon.Rand) State {
	p := rm.layout.Anywhere.Draw(r)
	s := State{X: p.X, Y: p.Y, Theta: geom.Wrap(2 * math.Pi * r.Float64())}
	if r.IntN(2) == 0 {
		d := geom.Direction(geom.Wrap(2 * math.Pi * r.Float64()))
		if q, contact := rm.layout.Slide(p, d, rm.layout.Floor.Box.Diagonal()); contact == Wall {
			s = State{X: q.X, Y: q.Y, Theta: s.Theta, Contact: Wall}
		}
	}
	return s
}

// Jitter implements [reckon.Jitterer]. A robot at a wall slides along it.
func (rm *Room) Jitter(s State, r *reckon.Rand) State { return rm.jitter(s, math.Inf(1), r) }

func (rm *Room) jitter(s State, farthest float64, r *reckon.Rand) State {
	l := rm.layout
	s.Theta = geom.Wrap(s.Theta + jitterTurn*(2*r.Float64()-1))
	distance := min(farthest, jitterShift*math.Sqrt(l.Anywhere.Area)) * r.Float64()
	d := geom.Direction(math.Pi * (2*r.Float64() - 1))
	if s.Contact == Wall {
		w, _ := l.Floor.Nearest(s.Position(), 2*l.Radius)
		if w == nil {
			return s
		}
		d = w.Along.Scale(math.Copysign(1, d.X))
	}
	// It slides there, so that it cannot jump through a thin wall.
	if q, contact := l.Slide(s.Position(), d, distance); contact == s.Contact {
		s.X = q.X
		s.Y = q.Y
	}
	return s
}
