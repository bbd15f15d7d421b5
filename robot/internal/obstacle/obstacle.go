// Package obstacle remembers points at which a robot's sensors met something,
// until a scan sees through them or they fade.
package obstacle

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/localise"
)

// most bounds the marks in a layer, and so its memory and the work of each step.
const most = 4000

// Config says how a layer remembers.
type Config struct {
	// Spacing is the side of the squares that hold one mark each.
	Spacing float64
	// Through is how far past a mark the beams beside it must end, to clear it.
	Through float64
	// A mark lasts for LeastLife seconds, plus Persistence times as long as it has been
	// seen, up to MostLife. So a passer-by is soon forgotten, and a shut door is not.
	LeastLife, Persistence, MostLife float64
}

// Layer is a set of marks, in any one frame.
type Layer struct {
	Config
	marks map[[2]int64]mark
	now   float64
}

type mark struct {
	at          geom.Point
	first, ends float64
	// felt marks are of what a lidar may miss, so scans do not clear them.
	felt bool
}

// New returns an empty layer.
func New(c Config) *Layer { return &Layer{Config: c, marks: map[[2]int64]mark{}} }

// Clear forgets all marks.
func (l *Layer) Clear() { clear(l.marks) }

// See marks a point that a scan met.
func (l *Layer) See(p geom.Point) { l.add(p, l.LeastLife, false) }

// Feel marks a point that the robot ran into, for some seconds.
func (l *Layer) Feel(p geom.Point, life float64) { l.add(p, life, true) }

func (l *Layer) add(p geom.Point, life float64, felt bool) {
	key := [2]int64{int64(math.Floor(p.X / l.Spacing)), int64(math.Floor(p.Y / l.Spacing))}
	m, known := l.marks[key]
	if !known && len(l.marks) >= most && !felt {
		return
	}
	if !known {
		m.first = l.now
	}
	m.at = p
	m.ends = max(m.ends, l.now+min(life+l.Persistence*(l.now-m.first), l.MostLife))
	m.felt = m.felt || felt
	l.marks[key] = m
}

// Age lets some seconds pass.
func (l *Layer) Age(seconds float64) {
	l.now += seconds
	maps.DeleteFunc(l.marks, func(_ [2]int64, m mark) bool { return m.ends < l.now })
}

// Sweep clears the marks that a scan from a pose sees through, and returns how many.
func (l *Layer) Sweep(scan *localise.Scan, pose localise.Pose) (cleared int) {
	if len(scan.Ranges) < 2 {
		return 0
	}
	first := pose.Compose(scan.Beam(0))
	increment := math.Abs(scan.AngleIncrement)
	// The beams run anticlockwise in the frame of the first, once it is mirrored by this.
	mirror := math.Copysign(1, scan.AngleIncrement)
	if scan.Mount.UpsideDown {
		mirror = -mirror
	}
	back := geom.Direction(-first.Theta)
	wholeTurn := increment*(float64(len(scan.Ranges))+0.5) >= 2*math.Pi
	for key, m := range l.marks {
		p := m.at.Sub(geom.Point{X: first.X, Y: first.Y}).Rotate(back)
		distance := p.Norm()
		beam := (math.Pi + math.Atan2(-mirror*p.Y, -p.X)) / increment
		before, after := int(beam), int(beam)+1
		if wholeTurn {
			before %= len(scan.Ranges)
			after %= len(scan.Ranges)
		}
		miss := math.Abs(beam-math.Round(beam)) * increment * distance
		if m.felt || after >= len(scan.Ranges) || miss > l.Spacing || scan.RangeMax > 0 && distance > scan.RangeMax {
			continue
		}
		if min(scan.Ranges[before], scan.Ranges[after]) > max(distance+l.Through, scan.RangeMin) {
			delete(l.marks, key)
			cleared++
		}
	}
	return cleared
}

// Points appends the marks, in no particular order.
func (l *Layer) Points(to []geom.Point) []geom.Point {
	for _, m := range l.marks {
		to = append(to, m.at)
	}
	return to
}

// Sorted returns the marks in an order that depends on them alone.
func (l *Layer) Sorted() []geom.Point {
	points := l.Points(nil)
	slices.SortFunc(points, func(p, q geom.Point) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) })
	return points
}

// Free returns how far a disc at the origin can go along a unit vector before it
// meets one of the points, up to a limit. A point within it stops only a move towards it.
func Free(points []geom.Point, direction geom.Point, radius, limit float64) float64 {
	for _, p := range points {
		ahead, aside := direction.Dot(p), direction.Cross(p)
		if ahead > 0 && math.Abs(aside) < radius {
			limit = min(limit, ahead-math.Sqrt(radius*radius-aside*aside))
		}
	}
	return max(limit, 0)
}
