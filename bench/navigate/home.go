package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

type vec struct{ x, y float64 }

func (p vec) to(q vec) float64 { return math.Hypot(q.x-p.x, q.y-p.y) }

func (p vec) ahead(angle, distance float64) vec {
	return vec{p.x + distance*math.Cos(angle), p.y + distance*math.Sin(angle)}
}

type rectangle struct{ left, bottom, right, top float64 }

// distance is 0 inside.
func (r rectangle) distance(p vec) float64 {
	x, y := max(r.left-p.x, p.x-r.right, 0), max(r.bottom-p.y, p.y-r.top, 0)
	return math.Sqrt(x*x + y*y)
}

func (r rectangle) String() string {
	return fmt.Sprintf("[[%.3f, %.3f], [%.3[3]f, %.3[2]f], [%.3[3]f, %.3[4]f], [%.3[1]f, %.3[4]f]]", r.left, r.bottom, r.right, r.top)
}

type disc struct {
	centre vec
	radius float64
}

// home is rooms with doors, furniture, a stairwell and a dock, and chairs that its plan lacks.
type home struct {
	outline rectangle
	solids  []rectangle
	stairs  rectangle
	dock    disc
	chairs  []disc

	rooms []rectangle
	doors []vec
}

const (
	wall = 0.1
	// passage is the radius of a disc that can get everywhere that the robot starts.
	passage = 0.3
	// grain is the spacing of the points by which that is checked.
	grain = 0.05
)

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func newHome(seed uint64) *home {
	r := rand.New(rand.NewPCG(seed, 1))
	for {
		h := &home{outline: rectangle{0, 0, math.Round(between(r, 70, 120)) / 10, math.Round(between(r, 55, 90)) / 10}}
		h.divide(r, h.outline, 0)
		h.stairs = h.byWall(r, 0.9, 1.1)
		for range 2 * len(h.rooms) {
			piece := h.byWall(r, between(r, 0.5, 2), between(r, 0.4, 0.9))
			blocks := func(door vec) bool { return piece.distance(door) < 1 }
			if !slices.ContainsFunc(h.doors, blocks) && piece.distance(vec{h.stairs.left, h.stairs.bottom}) > 1.5 {
				h.solids = append(h.solids, piece)
			}
		}
		berth := h.byWall(r, 0.7, 0.7)
		h.dock = disc{vec{(berth.left + berth.right) / 2, (berth.bottom + berth.top) / 2}, 0.3}
		if float64(len(h.starts()))*grain*grain > 0.4*h.outline.right*h.outline.top {
			return h
		}
	}
}

// divide splits an area by a wall with a door, and again, into rooms.
func (h *home) divide(r *rand.Rand, area rectangle, depth int) {
	width, height := area.right-area.left, area.top-area.bottom
	if max(width, height) < 5.5 || depth == 3 {
		h.rooms = append(h.rooms, area)
		return
	}
	flip := func(a rectangle) rectangle {
		if width >= height {
			return a
		}
		return rectangle{a.bottom, a.left, a.top, a.right}
	}
	a := flip(area)
	x := between(r, a.left+2.2, a.right-2.2)
	size := between(r, 0.75, 1)
	y := between(r, a.bottom+0.2, a.top-0.2-size)
	door := flip(rectangle{x, y + size/2, x, y + size/2})
	h.doors = append(h.doors, vec{door.left, door.bottom})
	h.solids = append(h.solids, flip(rectangle{x, a.bottom, x + wall, y}), flip(rectangle{x, y + size, x + wall, a.top}))
	h.divide(r, flip(rectangle{a.left, a.bottom, x, a.top}), depth+1)
	h.divide(r, flip(rectangle{x + wall, a.bottom, a.right, a.top}), depth+1)
}

// byWall returns a rectangle against a wall of some room.
func (h *home) byWall(r *rand.Rand, along, deep float64) rectangle {
	room := h.rooms[r.IntN(len(h.rooms))]
	x, y := between(r, room.left, room.right-along), between(r, room.bottom, room.top-along)
	return [...]rectangle{
		{x, room.bottom, x + along, room.bottom + deep},
		{x, room.top - deep, x + along, room.top},
		{room.left, y, room.left + deep, y + along},
		{room.right - deep, y, room.right, y + along},
	}[r.IntN(4)]
}

// clearance returns how far p is from the nearest thing that can be touched.
func (h *home) clearance(p vec) float64 {
	least := min(p.x, p.y, h.outline.right-p.x, h.outline.top-p.y)
	for _, s := range h.solids {
		least = min(least, s.distance(p))
	}
	for _, c := range h.chairs {
		least = min(least, p.to(c.centre)-c.radius)
	}
	return least
}

// starts returns the points from which there is a passage to the dock, the nearest first.
func (h *home) starts() (points []vec) {
	type cell struct{ x, y int }
	seen := map[cell]bool{}
	for queue := []cell{{}}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		p := vec{h.dock.centre.x + grain*float64(c.x), h.dock.centre.y + grain*float64(c.y)}
		if seen[c] || min(h.clearance(p), h.stairs.distance(p)-0.1) < passage {
			continue
		}
		seen[c] = true
		points = append(points, p)
		queue = append(queue, cell{c.x + 1, c.y}, cell{c.x - 1, c.y}, cell{c.x, c.y + 1}, cell{c.x, c.y - 1})
	}
	return points
}

// furnished returns the home with a chair before the dock and one anywhere, and a place to start.
// A chair is solid, or four legs.
func (h *home) furnished(r *rand.Rand, legs bool) (*home, vec) {
	points := h.starts()
	for {
		with := *h
		for _, p := range []vec{points[300+r.IntN(400)], points[r.IntN(len(points))]} {
			if !legs {
				with.chairs = append(with.chairs, disc{p, between(r, 0.18, 0.25)})
				continue
			}
			turn := r.Float64() * math.Pi
			for k := range 4 {
				with.chairs = append(with.chairs, disc{p.ahead(turn+float64(k)*math.Pi/2, 0.27), 0.02})
			}
		}
		if left := with.starts(); len(left) > len(points)*3/4 {
			return &with, left[len(left)/10+r.IntN(len(left)*9/10)]
		}
	}
}

// cast returns how far a beam goes.
func (h *home) cast(p vec, angle float64) float64 {
	dy, dx := math.Sincos(angle)
	ix, iy := 1/dx, 1/dy
	slab := func(s rectangle) (enters, leaves float64) {
		a, b, c, d := (s.left-p.x)*ix, (s.right-p.x)*ix, (s.bottom-p.y)*iy, (s.top-p.y)*iy
		return max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
	}
	_, least := slab(h.outline)
	for _, s := range h.solids {
		if enters, leaves := slab(s); enters < leaves && enters > 0 {
			least = min(least, enters)
		}
	}
	for _, c := range h.chairs {
		x, y := c.centre.x-p.x, c.centre.y-p.y
		if along, aside := x*dx+y*dy, x*dy-y*dx; along > 0 && math.Abs(aside) < c.radius {
			least = min(least, along-math.Sqrt(c.radius*c.radius-aside*aside))
		}
	}
	return least
}

// roomFile returns all that reckon is told of the home and the robot.
func (h *home) roomFile(b *build) string {
	var text strings.Builder
	fmt.Fprintf(&text, "walls: %v\nobstacles:\n", h.outline)
	for _, s := range h.solids {
		fmt.Fprintf(&text, "  - %v\n", s)
	}
	fmt.Fprintf(&text, "stairs: [{region: %v}]\n", h.stairs)
	fmt.Fprintf(&text, "goals: [{centre: [%g, %g], radius: %g}]\n", h.dock.centre.x, h.dock.centre.y, h.dock.radius)
	fmt.Fprintf(&text, "robot: {radius: %g, max_speed: %g, max_turn_rate: %g}\n", b.radius, maxSpeed, b.maxTurnRate)
	if b.beams > 0 {
		fmt.Fprintf(&text, "lidar: {mount: [%g, 0, 0]}\n", b.mount)
	}
	return text.String()
}
