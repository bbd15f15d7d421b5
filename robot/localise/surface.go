package localise

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// surface is a short piece of wall with a normal that points to the floor.
//
// A table of the nearest one to each cell is a distance field that also knows
// which way a wall runs and faces. The first keeps a jagged corridor from
// seeming to fix the position along it. The second keeps a beam from matching
// the far side of a wall.
type surface struct {
	x, y, nx, ny float32
	// strength is 1 for a wall, and less for the edge of unmapped space, which may be none.
	strength float32
	// back is the surface on the other side of a thin wall, or this one.
	back int32
}

func newSurface(at, normal vec, strength float64) surface {
	return surface{
		x: float32(at.X), y: float32(at.Y),
		nx: float32(normal.X), ny: float32(normal.Y),
		strength: float32(strength),
	}
}

func (s *surface) position() vec { return vec{X: float64(s.x), Y: float64(s.y)} }
func (s *surface) normal() vec   { return vec{X: float64(s.nx), Y: float64(s.ny)} }

// traceRing adds the sides of a polygon that has the floor on its left.
func (m *Map) traceRing(ring []vec) {
	for i, from := range ring {
		way := ring[(i+1)%len(ring)].Sub(from)
		pieces := math.Ceil(way.Norm() / m.side * 1.5)
		normal := vec{X: -way.Y, Y: way.X}.Scale(1 / way.Norm())
		for k := 0.5; k < pieces; k++ {
			at := from.Add(way.Scale(k / pieces))
			if m.free(at.Add(normal.Scale(m.side))) { // not hidden by another polygon
				m.surfaces = append(m.surfaces, newSurface(at, normal, 1))
			}
		}
	}
}

// faceNormals are the normals of a cell's four faces.
var faceNormals = [4]vec{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}

// faces returns which faces of a cell border the floor, if it is not floor itself.
func (g *grid) faces(i int) (open [4]bool) {
	if g.cells[i] != room.Free {
		for k, step := range [4]int{1, g.columns, -1, -g.columns} {
			open[k] = g.cells[i+step] == room.Free
		}
	}
	return open
}

// traceFaces adds a surface for each face between the floor and another cell.
func (m *Map) traceFaces() {
	for i := (smoothing + 2) * m.columns; i < len(m.cells)-(smoothing+2)*m.columns; i++ {
		for k, open := range m.faces(i) {
			if open {
				m.surfaces = append(m.surfaces, m.smoothFace(i, faceNormals[k]))
			}
		}
	}
}

// smoothFace averages a face with those around it, so that a staircase of cells becomes a slope.
func (m *Map) smoothFace(i int, facing vec) surface {
	own := facing.Scale(0.5) // positions are in cells, from the centre of cell i
	var normal, middle vec
	var total float64
	for dy := -smoothing; dy <= smoothing; dy++ {
		for dx := -smoothing; dx <= smoothing; dx++ {
			for k, open := range m.faces(i + dy*m.columns + dx) {
				if !open || faceNormals[k].Dot(facing) < 0 {
					continue
				}
				gap := vec{X: float64(dx), Y: float64(dy)}.Add(faceNormals[k].Scale(0.5)).Sub(own)
				weight := max(0, 1-gap.Dot(gap)/square(smoothing+0.5))
				normal = normal.Add(faceNormals[k].Scale(weight))
				middle = middle.Add(gap.Scale(weight))
				total += weight
			}
		}
	}
	normal = normal.Scale(1 / normal.Norm())
	shift := geom.Clamp(middle.Dot(normal)/total, -0.3, 0.3) // more would round off corners and posts
	strength := 1.0
	if m.cells[i] != room.Occupied {
		strength = frontierStrength
	}
	return newSurface(m.centre(i).Add(own.Add(normal.Scale(shift)).Scale(m.side)), normal, strength)
}

// findNearest gives each cell its nearest surface, or nearly so: it seeds the
// cells in front of the surfaces, and hands those on from neighbour to neighbour.
func (m *Map) findNearest() {
	m.nearest = make([]int32, len(m.cells))
	offer := func(i int, centre vec, k int32) {
		if held := m.nearest[i]; k != held {
			gap, heldGap := m.surfaces[k].position().Sub(centre), m.surfaces[held].position().Sub(centre)
			if gap.Dot(gap) < heldGap.Dot(heldGap) {
				m.nearest[i] = k
			}
		}
	}
	for k, s := range m.surfaces {
		i, _ := m.index(s.position().Add(s.normal().Scale(m.side / 2)))
		offer(i, m.centre(i), int32(k))
	}
	m.sweep(func(i, way int) {
		centre, behind := m.centre(i), i-way*m.columns
		for _, j := range [...]int{i - way, behind - 1, behind, behind + 1} {
			offer(i, centre, m.nearest[j])
		}
	})
}

// pairSurfaces finds the back of each surface that is on a thin wall.
func (m *Map) pairSurfaces() {
	for k := range m.surfaces {
		s := &m.surfaces[k]
		s.back = int32(k)
		for depth := m.side / 2; depth < thinWall+m.side && s.back == int32(k); depth += m.side {
			i, inside := m.index(s.position().Sub(s.normal().Scale(depth)))
			if inside && m.surfaces[m.nearest[i]].normal().Dot(s.normal()) < -0.3 {
				s.back = m.nearest[i]
			}
		}
	}
}

// facing returns the surface near p that a ray in a direction could meet, or nil.
func (m *Map) facing(p, direction vec) *surface {
	i, inside := m.index(p)
	if !inside {
		return nil
	}
	s := &m.surfaces[m.nearest[i]]
	if s.normal().Dot(direction) > grazing {
		s = &m.surfaces[s.back]
		if s.normal().Dot(direction) > grazing {
			return nil
		}
	}
	return s
}
