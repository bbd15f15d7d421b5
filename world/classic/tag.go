package classic

import (
	"slices"

	"github.com/reckon/reckon/tabular"
)

// Tag returns the problem of Pineau, Gordon and Thrun, "Point-based value
// iteration: An anytime algorithm for POMDPs" (2003). A robot chases a target that
// flees it over 29 cells. After each move it sees its own cell, or that the
// target is there. A move costs 1; a tag pays 10 if it hits, and else costs 10.
func Tag() *tabular.Model {
	var floor []cell
	var places, states []string
	for y := range 5 {
		for x := range 10 {
			if y < 2 || x >= 5 && x < 8 {
				floor = append(floor, cell{x, y})
				places = append(places, cell{x, y}.String())
			}
		}
	}
	for _, robot := range places {
		for _, target := range places {
			states = append(states, robot+"-"+target)
		}
	}
	n := len(floor)
	tagged := len(states)
	move := func(from int, by cell) int {
		if to := slices.Index(floor, floor[from].plus(by)); to >= 0 {
			return to
		}
		return from
	}
	return must(tabular.New(tabular.Spec{
		States:       tabular.Named(append(states, "tagged")...),
		Actions:      tabular.Named(append(slices.Clone(directions), "tag")...),
		Observations: tabular.Named(append(places, "together")...),
		Discount:     0.95,
		Terminal:     func(s int) bool { return s == tagged },
		Transition: func(s, a int, next *tabular.Outcomes) float64 {
			robot, target := s/n, s%n
			to := robot
			reward := -10.0
			if a < len(compass) {
				to = move(robot, compass[a])
				reward = -1
			} else if robot == target {
				next.Add(tagged, 1)
				return 10
			}
			// Along each axis the target flees with 0.4, shared if either way will do.
			next.Add(to*n+target, 0.2)
			for _, d := range compass {
				lead := d.x*(floor[target].x-floor[robot].x) + d.y*(floor[target].y-floor[robot].y)
				if lead > 0 {
					next.Add(to*n+move(target, d), 0.4)
				} else if lead == 0 {
					next.Add(to*n+move(target, d), 0.2)
				}
			}
			return reward
		},
		Observation: func(_, s int, o *tabular.Outcomes) {
			if s/n == s%n {
				o.Add(n, 1)
			} else {
				o.Add(s/n, 1)
			}
		},
	}))
}
