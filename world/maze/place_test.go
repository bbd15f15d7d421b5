package maze_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/maze"
)

func TestARunMovesThePlaceByItsCells(t *testing.T) {
	m := testkit.Must(draw(hook))
	testkit.Property(t, 20, func(t *testing.T, r *reckon.Rand) {
		s := m.Initial(r)
		for _, a := range reckon.OpenActions(nil, m, m.Actions(), s) {
			next, _, _ := m.Move(s, a, nil)
			cells := int(truth(m, s, a).Distance / maze.CellSize)
			row, column, _ := m.Place(s)
			toRow, toColumn, heading := m.Place(next)
			step := [4][2]int{maze.East: {0, 1}, maze.North: {-1, 0}, maze.West: {0, -1}, maze.South: {1, 0}}[heading]
			if toRow != row+cells*step[0] || toColumn != column+cells*step[1] || !m.Plan()[row][column].Open[heading] {
				t.Errorf("%v runs %d cells from %d,%d to %d,%d", a, cells, row, column, toRow, toColumn)
			}
		}
	})
}
