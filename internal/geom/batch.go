package geom

import (
	"math"
	"math/bits"
	"slices"

	"github.com/reckon/reckon/internal/kernel"
)

// wallsPerMove is how many faces and corners the kernel tests a vector of moves
// against, in the time that the Collider takes for one move.
const wallsPerMove = 12

// newScene lists a floor's walls for the kernel, or returns nil if the Collider
// is faster for any number of moves.
func newScene(f *Floor, radius float64) *kernel.Scene {
	if len(f.Walls) > wallsPerMove*kernel.SweepLanes() {
		return nil
	}
	s := &kernel.Scene{Radius: radius, Touch: f.Touch}
	for i := range f.Walls {
		w := &f.Walls[i]
		s.Faces = append(s.Faces, kernel.Face{
			X:          w.Along.X,
			Y:          w.Along.Y,
			Offset:     w.Along.Cross(w.From) + radius,
			Middle:     w.Along.Dot(w.From) + w.Length/2,
			HalfLength: w.Length/2 + f.Touch,
		})
		reflex := f.beginsAtReflex(w)
		if reflex && radius > 0 {
			s.Corners = append(s.Corners, kernel.Corner{X: w.From.X, Y: w.From.Y, Wall: int64(i)})
		}
		for _, part := range w.stretches {
			// A disc touches any other single point only together with the next wall.
			if part.from < part.to || part.from == 0 && reflex {
				s.Stretches = append(s.Stretches, w.kernelStretch(i, part))
			}
		}
	}
	slices.SortStableFunc(s.Stretches, func(a, b kernel.Stretch) int { return int(a.Contact - b.Contact) })
	return s
}

// beginsAtReflex reports whether w begins at a reflex vertex of the floor, or a nearly
// straight one. A disc can meet only such a corner before it meets either face.
func (f *Floor) beginsAtReflex(w *Side) bool {
	const leastTurn = 1e-6
	return slices.ContainsFunc(f.Walls, func(before Side) bool {
		return before.To == w.From && before.Along.Cross(w.Along) < leastTurn
	})
}

// kernelStretch extends a stretch that reaches an end of its wall for ever, since
// a disc that touches the corner there may lie beyond the end.
func (w *Side) kernelStretch(wall int, part stretch) kernel.Stretch {
	start := w.Along.Dot(w.From)
	s := kernel.Stretch{X: w.Along.X, Y: w.Along.Y, Low: math.Inf(-1), High: math.Inf(1), Wall: int64(wall), Contact: int64(part.kind)}
	if part.from > epsilon {
		s.Low = start + part.from - epsilon
	}
	if part.to < w.Length-epsilon {
		s.High = start + part.to + epsilon
	}
	return s
}

// suitsKernel reports whether the kernel is the faster way to make n moves in a scene, which may be nil.
func suitsKernel(s *kernel.Scene, n int) bool {
	return s != nil && len(s.Faces)+len(s.Corners) <= wallsPerMove*min(n, kernel.SweepLanes())
}

// sweepBlock is kernel.Sweep if that pays, and otherwise leaves all moves unsettled.
func sweepBlock(s *kernel.Scene, m *kernel.Moves, n int) (unsettled uint64) {
	if suitsKernel(s, n) {
		return kernel.Sweep(s, m, n)
	}
	return 1<<n - 1
}

// CastsBlocks reports whether [Layout.CastBlock] is faster than casting ray by ray.
func (l *Layout) CastsBlocks() bool { return suitsKernel(l.rayScene, kernel.BlockSize) }

// CastBlock takes the first n moves of a block as rays, and sets only how far each has Gone.
func (l *Layout) CastBlock(m *kernel.Moves, n int) {
	for unsettled := sweepBlock(l.rayScene, m, n); unsettled != 0; unsettled &= unsettled - 1 {
		i := bits.TrailingZeros64(unsettled) % kernel.BlockSize
		m.Gone[i], _ = l.Floor.Sweep(Point{m.From.X[i], m.From.Y[i]}, Direction(m.From.Theta[i]+m.Turn[i]), m.Distance[i], 0)
	}
}

// DriveBlock makes the first n moves of a block. Each turns the robot, and then is
// [Collider.Drive] and [Layout.Ending] to within rounding, if its distance is
// positive. A move's Wall may be -1 although it ends at one.
func (l *Layout) DriveBlock(m *kernel.Moves, n int) {
	for unsettled := sweepBlock(l.discScene, m, n); unsettled != 0; unsettled &= unsettled - 1 {
		i := bits.TrailingZeros64(unsettled) % kernel.BlockSize
		theta := m.From.Theta[i] + m.Turn[i]
		p, contact := Point{m.From.X[i], m.From.Y[i]}, Contact(m.From.Contact[i])
		if m.Distance[i] > 0 {
			p, contact = l.Collider.Drive(p, Direction(theta), m.Distance[i])
		}
		m.To.X[i] = p.X
		m.To.Y[i] = p.Y
		m.To.Theta[i] = Wrap(theta)
		m.To.Contact[i] = int64(contact)
		m.Wall[i] = -1
	}
	if !l.HasZones {
		return
	}
	for i, distance := range m.Distance[:n] {
		if distance > 0 {
			from, to := Point{m.From.X[i], m.From.Y[i]}, Point{m.To.X[i], m.To.Y[i]}
			m.To.Contact[i] = int64(l.Ending(from, to, Contact(m.To.Contact[i])))
		}
	}
}
