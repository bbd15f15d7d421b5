package room

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/kernel"
)

// Bumper is the [reckon.Model] of a room whose robot feels only contact.
type Bumper struct{ *Room }

// pressing has a bit for each contact that presses the bumper. A zone does not.
const pressing uint32 = 1<<Wall | 1<<geom.Goal | 1<<geom.Stairs

func feel(c Contact) Bump { return Bump(pressing >> (c % 32) & 1) }

// Step implements [reckon.Model].
func (m Bumper) Step(s State, a Action, r *reckon.Rand) (next State, o Bump, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, feel(next.Contact), reward, done
}

// Likelihood implements [reckon.Observer].
func (m Bumper) Likelihood(_ Action, next State, o Bump) float64 { return m.SenseLikelihood(next, o) }

// Sense implements [reckon.Sensor].
func (Bumper) Sense(s State, _ *reckon.Rand) Bump { return feel(s.Contact) }

// SenseLikelihood implements [reckon.Sensor].
func (Bumper) SenseLikelihood(s State, o Bump) float64 {
	if o == feel(s.Contact) || o == MissingBump {
		return 1
	}
	return 0
}

// weigh is SenseLikelihood for a block of poses.
func (m Bumper) weigh(weights []float64, poses *kernel.Poses, o Bump) {
	var byContact [8]float64
	for c := range byContact {
		byContact[c] = m.SenseLikelihood(State{Contact: Contact(c)}, o)
	}
	for i, contact := range poses.Contact[:len(weights)] {
		weights[i] = byContact[Contact(contact)%8]
	}
}
