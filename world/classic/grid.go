package classic

import (
	"fmt"
	"slices"

	"github.com/reckon/reckon"
)

// cell is a place on the grid of RockSample, Tag or LaserTag, or a move on it.
type cell struct{ x, y int }

func (c cell) plus(d cell) cell { return cell{c.x + d.x, c.y + d.y} }
func (c cell) String() string   { return fmt.Sprintf("x%dy%d", c.x, c.y) }

// The first actions of RockSample and Tag.
var (
	compass    = []cell{{0, 1}, {1, 0}, {0, -1}, {-1, 0}}
	directions = []string{"north", "east", "south", "west"}
)

// scatter draws so many different cells of a grid.
func scatter(count, columns, rows int, r reckon.Rand) (cells []cell) {
	for len(cells) < count {
		if c := (cell{r.IntN(columns), r.IntN(rows)}); !slices.Contains(cells, c) {
			cells = append(cells, c)
		}
	}
	return cells
}
