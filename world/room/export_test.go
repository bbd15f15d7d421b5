package room

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// MoveBlock moves up to 64 states, in none of which the episode has ended.
func (rm *Room) MoveBlock(states []State, a Action, r *reckon.Rand) (next []State) {
	m := new(kernel.Moves)
	rm.moveBlock(m, load(&m.From, states), a, r)
	for i := range states {
		next = append(next, robot.Get(&m.To, i))
	}
	return next
}

// Range returns the distance from the robot's centre to the wall ahead.
func (rm *Room) Range(s State) float64 { return rm.lidar.cast(s, 0)[0] }

// GridState returns the pose that a state of the grid stands for.
func GridState(g tabular.Abstraction[State, Action], i int) State { return g.(*grid).state(i) }
