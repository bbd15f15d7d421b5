package room

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
)

// rewardTable has a step's reward, by the contact before and after it. Its sizes
// are powers of two, so that a remainder spares Move the checks of its bounds.
type rewardTable = [2][8]float64

func (r Rewards) table() (table rewardTable) {
	endings := [...]float64{geom.Goal: r.Goal, geom.Stairs: r.Stairs, geom.InGoal: r.Goal, geom.InStairs: r.Stairs}
	for from := range table {
		for to, ending := range endings {
			table[from][to] = r.Step + ending
			if Contact(from) == Clear && feel(Contact(to)) == Pressed {
				table[from][to] += r.Bump
			}
		}
	}
	return table
}

// Move implements [reckon.Mover].
func (rm *Room) Move(s State, a Action, r *reckon.Rand) (next State, reward float64, done bool) {
	if s.Contact > Wall {
		return s, 0, true
	}
	spec := &rm.spec
	if rm.noisy {
		a = rm.disturb(a, r)
	} else {
		a = spec.Robot.limit(a)
	}
	theta := s.Theta + a.Omega*spec.DT
	p, contact := s.Position(), s.Contact
	if a.V > 0 {
		p, contact = rm.collider.Drive(p, geom.Direction(theta), a.V*spec.DT)
		if rm.hasZones {
			contact = rm.layout.Ending(s.Position(), p, contact)
		}
	}
	next = State{X: p.X, Y: p.Y, Theta: geom.Wrap(theta), Contact: contact}
	return next, rm.rewards[s.Contact%2][contact%8], contact > Wall
}

// limit clamps an action to what the robot can do.
func (r *Robot) limit(a Action) Action {
	return Action{V: geom.Clamp(a.V, 0, r.MaxSpeed), Omega: geom.Clamp(a.Omega, -r.MaxTurnRate, r.MaxTurnRate)}
}

// disturb returns what the robot does when it is asked for a.
func (rm *Room) disturb(a Action, r *reckon.Rand) Action {
	spec := &rm.spec
	speed, turnRate := drawNoise(r)
	a.V += spec.Noise.V * noiseUnit * float64(speed)
	a.Omega += spec.Noise.Omega * noiseUnit * float64(turnRate)
	a = spec.Robot.limit(a)
	if spec.Slip > 0 {
		a.V *= 1 + spec.Slip*r.NormFloat64()
		a.Omega *= 1 + spec.Slip*r.NormFloat64()
	}
	return a
}

const noiseUnit = 0x1p-31

// drawNoise returns two uniform numbers in [-1, 1), in noiseUnits. They are the halves of one draw.
func drawNoise(r *reckon.Rand) (speed, turnRate int32) {
	bits := r.Uint64()
	return int32(bits), int32(bits >> 32)
}
