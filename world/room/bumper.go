package room

import "github.com/reckon/reckon"

// Bump is a bumper's reading.
type Bump uint8

// The bumper is Pressed while the robot touches anything.
const (
	Released Bump = iota
	Pressed
	MissingBump
)

// Bumper is the [reckon.Model] of a room whose robot feels only contact.
type Bumper struct{ *Room }

func feel(s State) Bump { return Bump(min(s.Contact, Wall) &^ (s.Contact / InGoal)) }

// Step implements [reckon.Model].
func (m Bumper) Step(s State, a Action, r *reckon.Rand) (next State, o Bump, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, feel(next), reward, done
}

// Likelihood implements [reckon.Observer].
func (m Bumper) Likelihood(_ Action, next State, o Bump) float64 { return m.SenseLikelihood(next, o) }

// Sense implements [reckon.Sensor].
func (Bumper) Sense(s State, _ *reckon.Rand) Bump { return feel(s) }

// SenseLikelihood implements [reckon.Sensor].
func (Bumper) SenseLikelihood(s State, o Bump) float64 {
	if o == feel(s) || o == MissingBump {
		return 1
	}
	return 0
}
