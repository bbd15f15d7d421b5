package room

import (
	"math"

	"github.com/reckon/reckon"
)

// This file has what a room tells generic planners and filters about itself.
// All of it follows from the spec.

// actions returns full speed ahead, right and left. Every step costs, and
// planners that are offered a way to stand still come to prefer it to a risk.
func (s *Spec) actions() []Action {
	// A turn of much more than 45° a step would leave headings out of reach.
	v, omega := s.Robot.MaxSpeed, min(s.Robot.MaxTurnRate, math.Pi/4/s.DT)
	return []Action{{v, 0}, {v, -omega}, {v, omega}}
}

// Actions implements [reckon.ActionSpace].
func (rm *Room) Actions() []Action { return rm.actions }

// Rollout implements [reckon.Guided]: drive straight, and at a wall turn right
// until free.
func (rm *Room) Rollout(s State, _ *reckon.Rand) Action {
	return rm.actions[s.Contact&1]
}

// UpperBound implements [reckon.Bounded]: the return of flying straight to the
// nearest goal, or of a better ending if the rewards allow one.
func (rm *Room) UpperBound(s State) float64 {
	if s.Contact > Wall {
		return 0
	}
	spec := &rm.spec
	step := spec.Rewards.Step + max(0, spec.Rewards.Bump)
	forever := step / (1 - spec.Discount)
	// An ending after n more steps is worth forever + γⁿ·(ending - γ·forever).
	gain := func(ending float64) float64 { return max(0, ending-spec.Discount*forever) }
	n := math.Ceil((rm.goalDistance(s.position())-touch)/(spec.Robot.MaxSpeed*spec.DT*(1+4*spec.Slip))) - 1
	return forever + max(math.Pow(spec.Discount, max(0, n))*gain(spec.Rewards.Goal), gain(spec.Rewards.Stairs))
}

// Scatter implements [reckon.Scatterer]. Half of its states touch a wall.
func (rm *Room) Scatter(r *reckon.Rand) State {
	p := rm.anywhere.draw(r)
	s := State{X: p.X, Y: p.Y, Theta: wrap(2 * math.Pi * r.Float64())}
	if r.IntN(2) == 0 {
		d := direction(wrap(2 * math.Pi * r.Float64()))
		if gone, contact := rm.floor.sweep(p, d, rm.floor.box.size().norm(), rm.spec.Robot.Radius); rm.ending(p, p.add(d.scale(gone)), contact) == Wall {
			s.X, s.Y, s.Contact = p.X+gone*d.X, p.Y+gone*d.Y, Wall
		}
	}
	return s
}

// Jitter implements [reckon.Jitterer]. A robot at a wall slides along it.
func (rm *Room) Jitter(s State, r *reckon.Rand) State { return rm.jitter(s, math.Inf(1), r) }

func (rm *Room) jitter(s State, farthest float64, r *reckon.Rand) State {
	// In radians, and as a share of the room's width: a fraction of the gaps
	// between ten thousand particles. Halving or trebling them changes little.
	const turn, shift = 0.02, 0.01
	radius := rm.spec.Robot.Radius
	s.Theta = wrap(s.Theta + turn*(2*r.Float64()-1))
	distance, d := min(farthest, shift*math.Sqrt(rm.anywhere.area))*r.Float64(), direction(math.Pi*(2*r.Float64()-1))
	if s.Contact == Wall {
		w, _ := rm.floor.nearest(s.position(), 2*radius)
		if w == nil {
			return s
		}
		d = w.along.scale(math.Copysign(1, d.X))
	}
	// A sweep cannot jump through a thin wall.
	if gone, contact := rm.floor.sweep(s.position(), d, distance, radius); rm.ending(s.position(), s.position().add(d.scale(gone)), contact) == s.Contact {
		s.X, s.Y = s.X+gone*d.X, s.Y+gone*d.Y
	}
	return s
}

// crossing returns about how many steps it takes to cross the room.
func (rm *Room) crossing() float64 {
	return math.Sqrt(rm.Area()) / (rm.spec.Robot.MaxSpeed * rm.spec.DT)
}

// undiscounted returns the room for a planner that leaves out the discount, as
// an episode's score does. So that the robot is still in a hurry and never
// takes the stairs as the quick way out, a step costs at least a five-hundredth
// of the goal, and the stairs as much as six crossings of the room with a bump each.
func (rm *Room) undiscounted() *Room {
	planned := *rm
	r := &planned.spec.Rewards
	r.Step = min(r.Step, -max(math.Abs(r.Goal), smallest)/500)
	r.Stairs = min(r.Stairs, 6*(rm.crossing()*r.Step+min(0, r.Bump)))
	planned.rewards = r.table()
	return &planned
}
