package course

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// lattice is a grid over the poses in which the robot has just bumped: a place
// along the walls, and an angle to the wall there. It is laid along the walls
// and not along the axes, so it turns with the room.
type lattice struct {
	layout *geom.Layout
	places []place
	spans  []span // by wall
}

// place is where the robot touches a wall, and the heading straight at it.
type place struct {
	at     geom.Point
	facing float64
}

// span is the places of a wall. Short walls in a row share one.
type span struct {
	first, last int32
	// A point p lies (p - from)·step places along the wall.
	from, step geom.Point
	facing     float64
}

func newLattice(l *geom.Layout) *lattice {
	walls := l.Floor.Walls
	length := 0.0
	for i := range walls {
		length += walls[i].Length
	}
	spacing := length / latticePlaces
	g := &lattice{layout: l}
	for len(walls) > 0 {
		chord, merged := mergeShort(walls, spacing)
		n := max(1, int(math.Round(chord.Length/spacing)))
		first := len(g.places)
		for k := range n {
			p := chord.At((float64(k) + 0.5) / float64(n) * chord.Length).Add(chord.Left().Scale(l.Radius))
			p, _ = l.Floor.AgainstWall(p, l.Radius)
			g.places = append(g.places, place{p, math.Atan2(-chord.Along.X, chord.Along.Y)})
		}
		for _, w := range walls[:merged] {
			step := w.Along.Scale(float64(n) / chord.Length)
			g.spans = append(g.spans, span{int32(first), int32(first + n - 1), w.From, step, g.places[first].facing})
		}
		walls = walls[merged:]
	}
	return g
}

// mergeShort returns the chord across the first walls, and their number. It
// takes as many as are joined and together shorter than spacing, and one at least.
func mergeShort(walls []geom.Side, spacing float64) (chord geom.Segment, n int) {
	chord = walls[0].Segment
	length := chord.Length
	for n = 1; n < len(walls); n++ {
		next := &walls[n]
		length += next.Length
		if next.From != chord.To || next.To == chord.From || length >= spacing {
			break
		}
		chord = geom.NewSegment(chord.From, next.To)
	}
	return chord, n
}

func (g *lattice) GridPoints() int { return len(g.places) * latticeAngles }

func (g *lattice) GridPoint(i int) robot.State {
	p := g.places[i/latticeAngles]
	// Each place's angles are offset differently. Otherwise every point's path would
	// be parallel to its neighbours', and meet the next wall at the same few angles.
	_, offset := math.Modf(float64(i/latticeAngles)*math.Phi + 0.5)
	angle := math.Pi * ((float64(i%latticeAngles)+offset)/latticeAngles - 0.5)
	return robot.State{X: p.at.X, Y: p.at.Y, Theta: geom.Wrap(p.facing + angle), Contact: geom.Wall}
}

func (*lattice) OnGrid(s robot.State) bool { return s.Contact == geom.Wall }

// along returns how many places from the span's beginning a pose lies.
func (sp *span) along(s robot.State) float64 { return s.Position().Sub(sp.from).Dot(sp.step) }

// angle returns a pose's angle to the wall, from 0 to latticeAngles if it faces the wall.
func (sp *span) angle(s robot.State) float64 {
	return (geom.Wrap(s.Theta-sp.facing)*(1/math.Pi) + 0.5) * latticeAngles
}

func (g *lattice) Nearest(s robot.State) int { return int(g.nearestOn(s, -1)) }

// nearestOn is Nearest for a pose that is known to touch a wall, unless that is -1.
func (g *lattice) nearestOn(s robot.State, wall int32) int32 {
	if wall < 0 || g.spans[wall].along(s) <= 0 { // a corner belongs to two walls
		wall = g.layout.Collider.Touched(s.Position())
	}
	sp := &g.spans[wall]
	place := sp.first + min(max(int32(sp.along(s)), 0), sp.last-sp.first)
	return place*latticeAngles + min(max(int32(sp.angle(s)), 0), latticeAngles-1)
}

// Interpolate is bilinear, in the place and the angle.
func (g *lattice) Interpolate(s robot.State) (points [4]int32, weights [4]float32) {
	const n = latticeAngles
	sp := &g.spans[g.layout.Collider.Touched(s.Position())]
	place := geom.Clamp(float64(sp.first)+sp.along(s)-0.5, float64(sp.first), float64(sp.last))
	angle := geom.Clamp(sp.angle(s)-0.5, 0, n-1)
	i, j := int32(place), int32(angle)
	nextI, nextJ := min(i+1, sp.last), min(j+1, n-1)
	u, v := float32(place)-float32(i), float32(angle)-float32(j)
	points = [4]int32{i*n + j, i*n + nextJ, nextI*n + j, nextI*n + nextJ}
	return points, [4]float32{(1 - u) * (1 - v), (1 - u) * v, u * (1 - v), u * v}
}
