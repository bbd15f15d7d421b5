package room

import (
	"cmp"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room/internal/course"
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
		s.X, s.Y = q.X, q.Y
	}
	return s
}

// stride returns the length of a step at full speed.
func (rm *Room) stride() float64 { return rm.spec.Robot.MaxSpeed * rm.spec.DT }

// crossing returns about how many steps it takes to cross the room.
func (rm *Room) crossing() float64 { return rm.layout.Crossing(rm.stride()) }

// EpisodeSteps returns how long an episode should be allowed to last: time for
// the robot to find itself with its sensor, and to drive the longest way to a goal
// several times. It is 100 in the paper's rooms, and never less.
func (rm *Room) EpisodeSteps() int {
	search := episodeCrossings * rm.crossing()
	if rm.spec.Sensor == LidarSensor {
		search /= math.Sqrt(float64(rm.spec.Lidar.Count))
	}
	aboutTurn := math.Pi / (rm.spec.Robot.MaxTurnRate * rm.spec.DT)
	trip := aboutTurn + rm.layout.Field().Longest/rm.stride()
	return int(roundEpisode(max(search, episodeTrips*trip)))
}

func roundEpisode(steps float64) float64 {
	return min(math.Ceil(steps/episodeUnit)*episodeUnit, maxEpisodeSteps)
}

// defaultDiscount lets a planner see as far across this room as 0.95 does across the paper's.
func (rm *Room) defaultDiscount() float64 {
	return min(1-discountHorizons/roundEpisode(episodeCrossings*rm.crossing()), maxDiscount)
}

// Undiscounted returns the room for a planner that leaves out the discount, as
// an episode's score does. So that the robot is still in a hurry and never
// takes the stairs as the quick way out, a step costs at least a five-hundredth
// of the goal, and the stairs as much as six crossings of the room with a bump each.
func (rm *Room) Undiscounted() *Room {
	other := *rm
	r := &other.spec.Rewards
	stake := math.Abs(cmp.Or(r.Goal, r.Step, r.Bump, r.Stairs, 1))
	r.Step = min(r.Step, -stake/patience)
	r.Stairs = min(r.Stairs, stairsCrossings*(rm.crossing()*r.Step+min(0, r.Bump)))
	other.rewards = r.table()
	return &other
}

// NewCourses returns the [Room.Undiscounted] room with a bumper as a macro.World,
// whose events are bumps.
func NewCourses(rm *Room) *course.World {
	rm = rm.Undiscounted()
	spec := rm.spec
	spec.Map = nil // its traced walls stand for it
	return course.New(course.Room{
		Model:       rm,
		Layout:      rm.layout,
		MoveBlock:   rm.moveBlock,
		Rewards:     &rm.rewards,
		MaxSpeed:    spec.Robot.MaxSpeed,
		MaxTurnRate: spec.Robot.MaxTurnRate,
		TurnRate:    rm.actions[left].Omega,
		DT:          spec.DT,
		Noisy:       rm.noisy,
		GoalReward:  spec.Rewards.Goal,
		StepReward:  spec.Rewards.Step,
		Identity:    []any{spec, rm.spec.Map != nil},
	})
}
