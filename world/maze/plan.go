package maze

import (
	"errors"
	"slices"

	"github.com/reckon/reckon"
)

// CellSize is the side of a cell, in centimetres.
const CellSize = 33

// Compass directions, in anticlockwise order.
const (
	East = iota
	North
	West
	South
)

const directions = 4

// turned returns the compass direction that is so many quarter turns to the left of another.
func turned(direction, quarters int) int { return int(uint(direction+quarters) % directions) }

func opposite(direction int) int { return turned(direction, 2) }

// Cell is one square of a Plan.
type Cell struct {
	Open        [4]bool // by compass direction
	Start, Goal bool
}

// isStop reports whether the robot stops in c, as it does anywhere but in a straight corridor.
func (c Cell) isStop() bool {
	return c.Goal || c.Open != [4]bool{East: true, West: true} && c.Open != [4]bool{North: true, South: true}
}

// Plan is the rows of a maze, from north to south and each from west to east.
type Plan [][]Cell

// place is where a cell is in a Plan.
type place struct{ row, column int }

func (p place) neighbour(direction int) place {
	offset := [...]place{East: {0, 1}, North: {-1, 0}, West: {0, -1}, South: {1, 0}}[direction]
	return place{p.row + offset.row, p.column + offset.column}
}

func (plan Plan) has(p place) bool {
	return p.row >= 0 && p.row < len(plan) && p.column >= 0 && p.column < len(plan[p.row])
}

func (plan Plan) at(p place) *Cell { return &plan[p.row][p.column] }

// places yields that of each cell, row by row.
func (plan Plan) places(yield func(place) bool) {
	for row, cells := range plan {
		for column := range cells {
			if !yield(place{row, column}) {
				return
			}
		}
	}
}

func (plan Plan) check() error {
	if slices.ContainsFunc(plan, func(row []Cell) bool { return len(row) != len(plan[0]) }) {
		return errors.New("the rows of a maze must be equally long")
	}
	for p := range plan.places {
		for direction, open := range plan.at(p).Open {
			next := p.neighbour(direction)
			if open && (!plan.has(next) || !plan.at(next).Open[opposite(direction)]) {
				return errors.New("an opening must lead to a cell that is open on that side too")
			}
		}
	}
	return nil
}

// reachable returns the cells that are connected to the start cell or, without
// one, the largest connected set of cells.
func (plan Plan) reachable() (largest []place) {
	seen := map[place]bool{}
	for first := range plan.places {
		if seen[first] {
			continue
		}
		part := plan.flood(first, seen)
		if slices.ContainsFunc(part, func(p place) bool { return plan.at(p).Start }) {
			return part
		}
		if len(part) > len(largest) {
			largest = part
		}
	}
	return largest
}

// flood returns the cells that are connected to the first, breadth first, and marks them as seen.
func (plan Plan) flood(first place, seen map[place]bool) []place {
	part := []place{first}
	seen[first] = true
	for i := 0; i < len(part); i++ {
		for direction, open := range plan.at(part[i]).Open {
			if next := part[i].neighbour(direction); open && !seen[next] {
				seen[next] = true
				part = append(part, next)
			}
		}
	}
	return part
}

// Random returns a plan of n×n cells, for n of at least 2, with up to so many
// goals. It is a depth-first maze in which some walls are knocked out for loops.
func Random(n, goals int, r reckon.Rand) Plan {
	const cellsPerLoop = 5
	plan := make(Plan, n)
	for row := range plan {
		plan[row] = make([]Cell, n)
	}
	plan.carve(place{}, East, &r)
	for range n * n / cellsPerLoop {
		from := place{r.IntN(n), r.IntN(n)}
		if direction := r.IntN(directions); plan.has(from.neighbour(direction)) {
			plan.knockOut(from, direction)
			drawOrder(&r) // unused, but it keeps the maze that each seed gives
		}
	}
	for range goals {
		plan[r.IntN(n)][r.IntN(n)].Goal = true
	}
	return plan
}

// carve extends a depth-first maze into a neighbouring cell, unless it has been there.
func (plan Plan) carve(from place, direction int, r *reckon.Rand) {
	to := from.neighbour(direction)
	if !plan.has(to) || *plan.at(to) != (Cell{}) {
		return
	}
	plan.knockOut(from, direction)
	first, turn := drawOrder(r)
	for k := range directions {
		plan.carve(to, turned(first, k*turn), r)
	}
}

// drawOrder returns a direction to begin with, and the quarter turns to each next one.
func drawOrder(r *reckon.Rand) (first, turn int) { return r.IntN(directions), 1 + 2*r.IntN(2) }

func (plan Plan) knockOut(from place, direction int) {
	plan.at(from).Open[direction] = true
	plan.at(from.neighbour(direction)).Open[opposite(direction)] = true
}
