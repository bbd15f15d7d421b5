package maze

// Plan returns what the maze was built from. Callers do not modify it.
func (m *Maze) Plan() Plan { return m.plan }

// Place returns the cell of the Plan that s is in, and its compass direction.
func (m *Maze) Place(s State) (row, column, heading int) {
	place := m.places[s>>2]
	return place[0], place[1], int(s & 3)
}
