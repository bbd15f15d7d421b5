package geom

import (
	"math"

	"github.com/reckon/reckon"
)

// Space is a set of positions where the robot fits and is in no zone. It is
// covered by equal squares, made small enough that a point in one is often in
// the space, so that sampling is quick however tight the room.
type Space struct {
	// Area is an estimate, to about 1%.
	Area float64

	floor  *Floor
	radius float64
	zones  zones
	// region, unless nil, holds all of the space.
	region *Floor
	// connected, unless nil, leaves out the positions that have no way to a goal.
	connected func(Point) bool

	side    float64
	squares []square
}

type square struct {
	corner Point
	whole  bool // all of it is in the space, if it is connected
}

// quarters has the corners of a square's four parts, in units of their side.
var quarters = [4]Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}}

// cover returns the space with its squares, or nil if it finds no position in it.
func (s Space) cover() *Space {
	box := s.floor.Box
	if s.region != nil {
		box = s.region.Box
	}
	s.side = box.Size().reach()
	s.squares = []square{{corner: box.Min}}
	for {
		hits := s.split()
		n := len(s.squares)
		finest := n == 0 || n > maxSquares || s.side < s.radius/1e4
		switch {
		case finest && hits <= n/1000:
			return nil
		case finest, n >= minSquares && hits > n/4: // sampling then rarely needs geometry
			return &s
		}
	}
}

// split quarters the squares, drops those outside the space and estimates its
// area. It returns how many have their centre in the space.
func (s *Space) split() (hits int) {
	s.side /= 2
	s.Area = 0
	halfDiagonal := s.side / math.Sqrt2
	var kept []square
	for _, sq := range s.squares {
		for _, offset := range quarters {
			corner := sq.corner.Add(offset.Scale(s.side))
			centre := corner.Add(Point{s.side / 2, s.side / 2})
			depth := math.Inf(1)
			if !sq.whole {
				depth = s.depth(centre)
			}
			if depth > -halfDiagonal {
				kept = append(kept, square{corner, depth > halfDiagonal})
			}
			if !s.connects(centre) {
				continue
			}
			if depth > s.floor.Touch {
				hits++
			}
			s.Area += s.side * s.side * Clamp(0.5+depth/s.side, 0, 1)
		}
	}
	s.squares = kept
	return hits
}

func (s *Space) connects(p Point) bool { return s.connected == nil || s.connected(p) }

// depth is positive within the space and negative outside it, and its size is
// at most the distance to the space's edge.
func (s *Space) depth(p Point) float64 {
	depth := min(s.floor.Depth(p)-s.radius, -s.zones.depth(p))
	if s.region != nil {
		depth = min(depth, s.region.Depth(p))
	}
	return depth
}

// Draw returns a uniform position that touches no wall.
func (s *Space) Draw(r *reckon.Rand) Point {
	for {
		sq := &s.squares[r.IntN(len(s.squares))]
		p := sq.corner.Add(Point{r.Float64(), r.Float64()}.Scale(s.side))
		if s.connects(p) && (sq.whole || s.depth(p) > s.floor.Touch) {
			return p
		}
	}
}
