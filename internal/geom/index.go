package geom

import (
	"cmp"
	"math"
	"slices"
)

// This file builds a Floor's spatial index.

// newFloor indexes walls for discs up to the given radius.
func newFloor(walls []Side, box Box, radius float64) *Floor {
	size := box.Size()
	// entries estimates the length of all lists together.
	entries := func(side, reach float64) (n float64) {
		for i := range walls {
			around := (walls[i].Length + 2*reach + side) * (2*reach + side)
			n += min(around, (size.X+side)*(size.Y+side)) / (side * side)
		}
		return n
	}
	cells := min(cellsPerWall*float64(len(walls)), maxCells)
	side := max(math.Sqrt(size.X*size.Y/cells), size.reach()/cells, radius/2)
	for entries(side, 2*radius+4*side) > maxListEntries {
		side *= 2
	}
	f := &Floor{
		Walls:    walls,
		Box:      box,
		Touch:    max(epsilon, relativeEpsilon*max(box.Min.reach(), box.Max.reach())),
		plain:    !slices.ContainsFunc(walls, func(w Side) bool { return len(w.stretches) > 0 }),
		perMetre: 1 / side,
		columns:  int(size.X/side) + 1,
		rows:     int(size.Y/side) + 1,
		reach:    2*radius + 4*side,
	}
	for f.reach < 2*size.Norm() && entries(side, 2*f.reach) <= meanListLength*float64(f.columns*f.rows) {
		f.reach *= 2
	}
	f.listWalls()
	f.measureClearance()
	return f
}

// listWalls counts each cell's walls before it lists them, so that a large map leaves no garbage.
func (f *Floor) listWalls() {
	f.bands = make([][]int32, f.rows)
	for i := range f.Walls {
		box := BoxOf(f.Walls[i].From, f.Walls[i].To)
		for row := f.row(box.Min.Y); row <= f.row(box.Max.Y); row++ {
			f.bands[row] = append(f.bands[row], int32(i))
		}
	}
	f.cells = make([]cell, f.columns*f.rows)
	lengths := make([]int32, len(f.cells))
	f.eachNeighbour(func(k int, _ neighbour) { lengths[k]++ })
	total := int32(0)
	for k, length := range lengths {
		f.cells[k].first = total
		total += length + 1
	}
	f.nearby = slices.Repeat([]neighbour{{distance: float32(math.Inf(1))}}, int(total))
	clear(lengths)
	f.eachNeighbour(func(k int, n neighbour) {
		f.nearby[f.cells[k].first+lengths[k]] = n
		lengths[k]++
	})
	for k, c := range f.cells {
		slices.SortFunc(f.nearby[c.first:c.first+lengths[k]], func(a, b neighbour) int {
			return cmp.Or(cmp.Compare(a.distance, b.distance), int(a.wall-b.wall))
		})
	}
}

// eachNeighbour visits each cell with each wall that is within its reach.
func (f *Floor) eachNeighbour(visit func(cell int, n neighbour)) {
	side := 1 / f.perMetre
	for i := range f.Walls {
		w := &f.Walls[i]
		box := BoxOf(w.From, w.To)
		for row := f.row(box.Min.Y - f.reach); row <= f.row(box.Max.Y+f.reach); row++ {
			for column := f.column(box.Min.X - f.reach); column <= f.column(box.Max.X+f.reach); column++ {
				// The cell lies to one side of the wall's line, and within its circumcircle.
				centre := f.centre(column, row)
				across := math.Abs(w.Height(centre)) - side/2*(math.Abs(w.Along.X)+math.Abs(w.Along.Y))
				if across > f.reach {
					continue
				}
				if d := max(across, w.Distance(centre)-side/math.Sqrt2); d <= f.reach {
					rounding := 1e-6 * (math.Abs(d) + 1) // to float32
					visit(row*f.columns+column, neighbour{float32(d - rounding), int32(i)})
				}
			}
		}
	}
}

// measureClearance takes each cell's clearance from its list or, past the
// lists' reach, from a chamfer distance transform.
func (f *Floor) measureClearance() {
	side := float32(1 / f.perMetre)
	chamfer := make([]float32, len(f.cells))
	for i, c := range f.cells {
		chamfer[i] = f.nearby[c.first].distance
	}
	// The neighbours that a pass has already visited.
	mask := [...]struct {
		column, row int
		distance    float32
	}{{-1, 0, side}, {-1, -1, side * math.Sqrt2}, {0, -1, side}, {1, -1, side * math.Sqrt2}}
	relax := func(i, sign int) {
		for _, m := range mask {
			column, row := i%f.columns+sign*m.column, i/f.columns+sign*m.row
			if inRange(column, f.columns) && inRange(row, f.rows) {
				chamfer[i] = min(chamfer[i], chamfer[row*f.columns+column]+m.distance)
			}
		}
	}
	for i := range chamfer {
		relax(i, 1)
	}
	for i := range slices.Backward(chamfer) {
		relax(i, -1)
	}
	for i := range f.cells {
		c := &f.cells[i]
		c.clearance = f.nearby[c.first].distance
		if c.clearance > math.MaxFloat32 {
			// A chamfer distance is up to 8.3% too long, and ends at a cell's centre, not at the wall.
			c.clearance = max(float32(f.reach)*0.999, chamfer[i]/1.083-1.5*side)
		}
	}
}
