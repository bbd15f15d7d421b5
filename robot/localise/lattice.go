package localise

import (
	"encoding/binary"
	"math"

	"github.com/reckon/reckon/world/room"
)

// lattice is a coarse copy of the map, on which a scan is scored at every
// position at once, as in Olson, "Real-Time Correlative Scan Matching" (2009).
// Scores are bytes, so one addition of words serves eight positions.
type lattice struct {
	step          float64
	columns, size int
	// padding is the number of points on each side that are off the map, which is how far a beam may reach.
	padding int
	// scores holds a layer for each of blurs: what a beam earns by ending at each point.
	scores []uint8
	floor  []bool
	tiles  []int32 // the first points of the tiles that have floor
	points []int32 // those on the floor
}

// A tile is two rows of points.
const tileWidth = 16

// blurs are the layers' tolerances in steps, and the scores of a perfect hit.
// searchBeams of the greatest must fit in a byte.
var blurs = [...]struct{ tolerance, peak float64 }{{0.8, 5}, {1.5, 4}, {3, 3}}

func newLattice(m *Map) lattice {
	area := 0.0
	for _, cell := range m.cells {
		if cell == room.Free {
			area += square(m.side)
		}
	}
	l := lattice{step: max(min(usualStep, 4*m.side), m.side, math.Sqrt(area/mostLatticePoints))}
	columns, rows := int(float64(m.columns)*m.side/l.step)+1, int(float64(m.rows)*m.side/l.step)+1
	l.padding = min(max(columns, rows), longestSearchBeam)
	l.columns = columns + 2*l.padding + tileWidth
	l.size = l.columns * (rows + 2*l.padding + 2)
	l.scores = make([]uint8, len(blurs)*l.size)
	l.floor = make([]bool, l.size)
	for i, cell := range m.cells {
		if cell == room.Free {
			p := m.centre(i).Scale(1 / l.step)
			l.floor[(int(p.Y)+l.padding)*l.columns+int(p.X)+l.padding] = true
		}
	}
	tiled := make([]bool, l.size)
	for i := range l.size {
		l.score(m, i)
		if !l.floor[i] {
			continue
		}
		l.points = append(l.points, int32(i))
		column, row := i%l.columns-l.padding, i/l.columns-l.padding
		if first := i - column%tileWidth - row%2*l.columns; !tiled[first] {
			tiled[first] = true
			l.tiles = append(l.tiles, int32(first))
		}
	}
	return l
}

func (l *lattice) position(i int) vec {
	return vec{X: float64(i%l.columns-l.padding) + 0.5, Y: float64(i/l.columns-l.padding) + 0.5}.Scale(l.step)
}

// score fills in a point of each layer.
func (l *lattice) score(m *Map, i int) {
	p := l.position(i)
	cell, inside := m.index(p)
	if !inside {
		return
	}
	s := &m.surfaces[m.nearest[cell]]
	distance := s.position().Sub(p).Norm() / l.step
	for k, blur := range blurs {
		closeness := math.Exp(-square(distance/blur.tolerance) / 2)
		l.scores[k*l.size+i] = uint8(blur.peak*closeness*float64(s.strength) + 0.5)
	}
}

// offset returns where in scores a beam's end lies from the robot's point,
// for an end that is uncertain by a deviation.
func (l *lattice) offset(end vec, deviation float64) (offset int, ok bool) {
	column, row := math.Round(end.X/l.step), math.Round(end.Y/l.step)
	layer := 0
	for layer < len(blurs)-1 && deviation > blurs[layer].tolerance*l.step {
		layer++
	}
	return layer*l.size + int(row)*l.columns + int(column), max(math.Abs(column), math.Abs(row)) <= float64(l.padding)
}

// sum adds up the scores of some beams for each point of a tile.
func (l *lattice) sum(tile int, offsets []int, sums *[2 * tileWidth]uint8) {
	var a, b, c, d uint64
	for _, offset := range offsets {
		lower := (*[tileWidth]uint8)(l.scores[tile+offset:])
		upper := (*[tileWidth]uint8)(l.scores[tile+offset+l.columns:])
		a += binary.LittleEndian.Uint64(lower[:8])
		b += binary.LittleEndian.Uint64(lower[8:])
		c += binary.LittleEndian.Uint64(upper[:8])
		d += binary.LittleEndian.Uint64(upper[8:])
	}
	for k, word := range [...]uint64{a, b, c, d} {
		binary.LittleEndian.PutUint64(sums[8*k:], word)
	}
}
