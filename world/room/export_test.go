package room

import "github.com/reckon/reckon/tabular"

// Range returns the distance from the robot's centre to the wall ahead.
func (rm *Room) Range(s State) float64 { return rm.lidar.cast(s, 0)[0] }

// GridState returns the pose that a state of the grid stands for.
func GridState(g tabular.Abstraction[State, Action], i int) State { return g.(*grid).state(i) }
