package room

import (
	"math"

	"github.com/reckon/reckon"
)

// space is the set of positions where the robot fits and is in no zone. It is
// covered by equal squares, made small enough that a point in one is
// often in the space, so that sampling is quick however tight the room.
type space struct {
	floor  *floor
	radius float64
	zones  []zone
	// If these are set, it holds only what is in the one and has a way in the other.
	region *floor
	field  *field

	side    float64
	squares []square
	area    float64
}

type square struct {
	corner Point
	whole  bool // all of it is in the space
}

// within returns the part of the space that is in a region, or all of it for
// nil. It returns false if it finds no position there.
func (s space) within(region *floor) (*space, bool) {
	const mostSquares = 1 << 18
	box := s.floor.box
	if region != nil {
		box = region.box
	}
	s.region, s.side, s.squares = region, max(box.size().X, box.size().Y), []square{{corner: box.Min}}
	for {
		hits := s.split()
		// Once most squares are whole, sampling rarely needs geometry.
		if n := len(s.squares); n == 0 || n > mostSquares || s.side < s.radius/1e4 || n >= 2048 && hits > n/4 {
			return &s, hits > n/1000
		}
	}
}

// split quarters the squares, drops those outside the space and estimates its
// area. It returns how many have their centre in it.
func (s *space) split() (hits int) {
	s.side, s.area = s.side/2, 0
	half := s.side / math.Sqrt2 // of a diagonal
	var kept []square
	for _, sq := range s.squares {
		for _, offset := range [...]Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
			corner, depth := sq.corner.add(offset.scale(s.side)), math.Inf(1)
			centre := corner.add(Point{s.side / 2, s.side / 2})
			if !sq.whole {
				depth = s.depth(centre)
			}
			if depth > -half {
				kept = append(kept, square{corner, depth > half})
			}
			if !s.reaches(centre) {
				continue
			}
			if depth > touch {
				hits++
			}
			s.area += s.side * s.side * clamp(0.5+depth/s.side, 0, 1)
		}
	}
	s.squares = kept
	return hits
}

func (s *space) reaches(p Point) bool { return s.field == nil || s.field.reaches(p) }

// depth is positive within the space and negative outside it, and its size is
// at most the distance to the space's edge.
func (s *space) depth(p Point) float64 {
	depth := min(s.floor.depth(p)-s.radius, -zoneDepth(s.zones, p))
	if s.region != nil {
		depth = min(depth, s.region.depth(p))
	}
	return depth
}

// depth returns p's distance from the walls, at most reach, and negative off the floor.
func (f *floor) depth(p Point) float64 {
	_, distance := f.nearest(p, f.reach)
	if !f.inside(p) {
		return -distance
	}
	return distance
}

// draw returns a uniform position that touches no wall.
func (s *space) draw(r *reckon.Rand) Point {
	for {
		sq := &s.squares[r.IntN(len(s.squares))]
		if p := sq.corner.add(Point{r.Float64(), r.Float64()}.scale(s.side)); s.reaches(p) && (sq.whole || s.depth(p) > touch) {
			return p
		}
	}
}
