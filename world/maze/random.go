package maze

import "github.com/reckon/reckon"

// Random returns a plan of n×n cells, for n of at least 2, with up to so many
// goals. It is a depth-first maze in which some walls are knocked out for loops.
func Random(n, goals int, r reckon.Rand) Plan {
	plan := make(Plan, n)
	for y := range plan {
		plan[y] = make([]Cell, n)
	}
	var carve func(y, x, d int, anyway bool)
	carve = func(y, x, d int, anyway bool) {
		ny, nx := y+offsets[d][0], x+offsets[d][1]
		if min(ny, nx) < 0 || max(ny, nx) >= n || !anyway && plan[ny][nx] != (Cell{}) {
			return
		}
		plan[y][x].Open[d], plan[ny][nx].Open[d^2] = true, true
		for k, first, turn := 0, r.IntN(4), 1+2*r.IntN(2); k < 4 && !anyway; k++ {
			carve(ny, nx, (first+k*turn)&3, false)
		}
	}
	carve(0, 0, East, false)
	for range n * n / 5 {
		carve(r.IntN(n), r.IntN(n), r.IntN(4), true)
	}
	for range goals {
		plan[r.IntN(n)][r.IntN(n)].Goal = true
	}
	return plan
}

// Shortest returns the fewest legal moves from each state to a goal, which is 0
// at a goal and where there is no way.
func (m *Maze) Shortest() []int {
	moves, sources := make([]int, len(m.runs)), make([][]State, len(m.runs))
	var queue []State
	for s := range State(len(m.runs)) {
		if m.AtGoal(s) {
			queue = append(queue, s)
		}
		for _, a := range actions {
			if next, cells := m.Run(s, a); cells > 0 && m.Legal(s, a) {
				sources[next] = append(sources[next], s)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, s := range sources[queue[0]] {
			if moves[s] == 0 {
				moves[s], queue = moves[queue[0]]+1, append(queue, s)
			}
		}
	}
	return moves
}
