package room

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// This file moves and weighs states in blocks, on the vector kernels.

// moveBlock is Move for the first n poses of a block, none of which has ended the
// episode. It draws the same noise as Move would for each in turn.
func (rm *Room) moveBlock(m *kernel.Moves, n int, a Action, r *reckon.Rand) {
	spec, dt := &rm.spec, rm.spec.DT
	turns, distances := m.Turn[:n], m.Distance[:n]
	switch {
	case !rm.noisy:
		a = spec.Robot.limit(a)
		for i := range turns {
			turns[i], distances[i] = a.Omega*dt, a.V*dt
		}
	case spec.Slip == 0:
		rm.disturbBlock(m, n, a, r)
	default:
		for i := range turns {
			taken := rm.disturb(a, r)
			turns[i], distances[i] = taken.Omega*dt, taken.V*dt
		}
	}
	rm.layout.DriveBlock(m, n)
}

// disturbBlock is disturb for n moves with no slip.
func (rm *Room) disturbBlock(m *kernel.Moves, n int, a Action, r *reckon.Rand) {
	var speeds, turnRates [kernel.BlockSize]int32
	stream := *r // which stays in a register
	for i := range speeds[:n] {
		speeds[i], turnRates[i] = drawNoise(&stream)
	}
	*r = stream
	spec, limits := &rm.spec, &rm.spec.Robot
	kernel.Perturb(&m.Distance, &speeds, &kernel.Perturbation{
		Mean: a.V, Scale: spec.Noise.V * noiseUnit, High: limits.MaxSpeed, Factor: spec.DT,
	})
	kernel.Perturb(&m.Turn, &turnRates, &kernel.Perturbation{
		Mean: a.Omega, Scale: spec.Noise.Omega * noiseUnit, Low: -limits.MaxTurnRate, High: limits.MaxTurnRate, Factor: spec.DT,
	})
}

// Vectorise lets reckon's particle filter move many states at once. It does so for
// this package's models, and not for types that embed them. Its result's type is
// internal, and may change.
func (rm *Room) Vectorise(model any) any {
	switch m := model.(type) {
	case Bumper:
		return newAdvance(rm, m.weigh)
	case Lidar:
		return newAdvance(rm, m.weigher())
	case Scanner:
		return newAdvance(rm, m.weigher())
	}
	return nil
}

// weigher sets each weight to the likelihood of o in that pose of a block.
type weigher[O any] func(weights []float64, poses *kernel.Poses, o O)

func weighEach[O any](likelihood func(State, O) float64) weigher[O] {
	return func(weights []float64, poses *kernel.Poses, o O) {
		for i := range weights {
			weights[i] = likelihood(robot.Get(poses, i), o)
		}
	}
}

func newAdvance[O any](rm *Room, weigh weigher[O]) sim.Advance[State, Action, O] {
	m := new(kernel.Moves)
	return func(next []State, weights []float64, states []State, a Action, o O, r *reckon.Rand) (kept, ended int) {
		for from := 0; from < len(states); from += kernel.BlockSize {
			block := states[from:min(from+kernel.BlockSize, len(states))]
			n := load(&m.From, block)
			ended += len(block) - n
			if n == 0 {
				continue
			}
			rm.moveBlock(m, n, a, r)
			weigh(weights[kept:][:n], &m.To, o)
			possible, terminal := keepPossible(next[kept:], weights[kept:][:n], &m.To)
			kept += possible
			ended += terminal
		}
		return kept, ended
	}
}

// load fills a block with the states in which the episode goes on, and returns their number.
func load(poses *kernel.Poses, states []State) (n int) {
	for i := range states {
		if s := &states[i]; s.Contact <= Wall {
			robot.Put(poses, n, *s)
			n++
		}
	}
	return n
}

// keepPossible puts the poses that have weight and do not end the episode at the
// front of next, and moves their weights with them.
func keepPossible(next []State, weights []float64, poses *kernel.Poses) (kept, ended int) {
	next = next[:len(weights)]
	for i, weight := range weights {
		s := robot.Get(poses, i)
		next[kept] = s
		weights[kept] = weight
		done := count(s.Contact > Wall)
		ended += done
		kept += count(weight > 0) &^ done
	}
	return kept, ended
}

// count returns 1 for true and 0 for false. It compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
