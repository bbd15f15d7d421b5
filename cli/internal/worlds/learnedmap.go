package worlds

import (
	"errors"
	"image"
	"slices"

	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// Maze returns the map that the model has learned, as a maze to play in. It has only the
// corridors that the robot took. The result is nil if the model has no map.
func (l Learned) Maze() (Simulation, error) {
	stops := l.Stops()
	if stops == nil {
		return nil, nil
	}
	plan, err := planOf(stops)
	if err != nil {
		return nil, err
	}
	return Maze(plan, nil)
}

// planOf lays a map's corridors on a grid.
func planOf(stops []learn.Stop) (maze.Plan, error) {
	const maxCells = 1 << 22
	// Rows run from north to south.
	steps := [4]image.Point{maze.East: {1, 0}, maze.North: {0, -1}, maze.West: {-1, 0}, maze.South: {0, 1}}
	var box image.Rectangle
	for _, stop := range stops {
		for direction, way := range stop.Ways {
			end := image.Pt(stop.X, -stop.Y).Add(steps[direction].Mul(way.Cells))
			box = box.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(stop.X, -stop.Y))).Union(image.Rect(0, 0, 1, 1).Add(end))
		}
	}
	if box.Dx() > maxCells/box.Dy() {
		return nil, errors.New("its map is too large to draw")
	}
	plan := maze.Plan(slices.Collect(slices.Chunk(make([]maze.Cell, box.Dx()*box.Dy()), box.Dx())))
	cell := func(p image.Point) *maze.Cell { return &plan[p.Y-box.Min.Y][p.X-box.Min.X] }
	for _, stop := range stops {
		from := image.Pt(stop.X, -stop.Y)
		cell(from).Goal = cell(from).Goal || stop.Goal
		for direction, way := range stop.Ways {
			const halfTurn = 2
			for i := range way.Cells {
				cell(from.Add(steps[direction].Mul(i))).Open[direction] = true
				cell(from.Add(steps[direction].Mul(i + 1))).Open[(direction+halfTurn)%len(steps)] = true
			}
		}
	}
	return plan, nil
}

// WithoutGoals returns a maze in which no cell ends an episode.
func WithoutGoals(m *maze.Maze) (Simulation, error) {
	plan := render.Mapped(m.Plan(), slices.Clone)
	for _, row := range plan {
		for i := range row {
			row[i].Goal = false
		}
	}
	return Maze(plan, nil)
}
