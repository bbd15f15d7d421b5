package room

import (
	"container/heap"
	"math"
)

// field is a navigation function: at each point of a fine lattice where the
// robot fits, the length of the way to a goal. A way counts for longer where
// it is tight, or near the stairs. It is found by Sethian's fast marching,
// which favours no direction.
type field struct {
	origin        Point
	side          float64
	columns, rows int
	lengths       []float32 // infinite where no way was found
}

type visit struct {
	length float32
	point  int32
}

type visits []visit

func (v visits) Len() int           { return len(v) }
func (v visits) Less(i, j int) bool { return v[i].length < v[j].length }
func (v visits) Swap(i, j int)      { v[i], v[j] = v[j], v[i] }
func (v *visits) Push(x any)        { *v = append(*v, x.(visit)) }
func (v *visits) Pop() any {
	last := (*v)[len(*v)-1]
	*v = (*v)[:len(*v)-1]
	return last
}

func (rm *Room) newField() *field {
	const mostPoints = 1 << 20
	radius, size := rm.spec.Robot.Radius, rm.floor.box.size()
	side := max(radius/2, math.Sqrt(size.X*size.Y/mostPoints), max(size.X, size.Y)/(mostPoints/64))
	// A margin spares every reader a check of the bounds.
	f := &field{origin: rm.floor.box.Min.sub(Point{2.5 * side, 2.5 * side}), side: side, columns: int(size.X/side) + 7, rows: int(size.Y/side) + 7}
	f.lengths = make([]float32, f.columns*f.rows)
	for i := range f.lengths {
		f.lengths[i] = float32(math.Inf(1))
	}
	front := rm.seed(f)
	for heap.Init(&front); len(front) > 0; {
		v := heap.Pop(&front).(visit)
		i := int(v.point)
		if f.lengths[i] <= v.length {
			continue
		}
		f.lengths[i] = v.length
		for _, j := range [...]int{i - 1, i + 1, i - f.columns, i + f.columns} {
			if f.lengths[j] <= v.length {
				continue
			}
			if slowness, ok := rm.slowness(f.point(j)); ok && rm.sees(f.point(i), f.point(j)) {
				heap.Push(&front, visit{float32(f.arrival(j, slowness*side)), int32(j)})
			}
		}
	}
	return f
}

// seed returns the points of the lattice that are at a goal.
func (rm *Room) seed(f *field) (front visits) {
	radius, within := rm.spec.Robot.Radius, 1.5*f.side
	around := func(b Box, margin float64, distance func(Point) float64) {
		low, high := f.index(b.Min.sub(Point{margin, margin})), f.index(b.Max.add(Point{margin + f.side, margin + f.side}))
		for row := low / f.columns; row <= high/f.columns; row++ {
			for column := low % f.columns; column <= high%f.columns; column++ {
				p := f.point(row*f.columns + column)
				if d := distance(p); d <= within && rm.floor.fits(p, radius) {
					front = append(front, visit{float32(max(0, d)), int32(row*f.columns + column)})
				}
			}
		}
	}
	for i := range rm.goals {
		goal := &rm.goals[i]
		around(boxOf(goal.from, goal.to), radius+within, func(p Point) float64 {
			if foot := goal.foot(p); goal.height(p) < 0 || foot < -f.side/2 || foot > goal.length+f.side/2 {
				return math.Inf(1)
			}
			return goal.distance(p) - radius
		})
	}
	for i := range rm.goalZones {
		z := &rm.goalZones[i]
		// The way leads well into the zone, since the robot is unsure of its place.
		inner := max(0, z.depth(z.middle())/2)
		around(z.box, within, func(p Point) float64 { return inner - z.depth(p) })
	}
	return front
}

// slowness returns what a metre counts for at p, and whether the robot fits there.
func (rm *Room) slowness(p Point) (float64, bool) {
	radius := rm.spec.Robot.Radius
	comfort := min(3*radius, rm.floor.reach)
	w, distance := rm.floor.nearest(p, comfort)
	if w != nil && distance > radius && w.contactAt(clamp(w.foot(p), 0, w.length)) == Goal {
		return 1, true
	}
	distance = min(distance, radius-zoneDepth(rm.stairZones, p))
	tight := (comfort - distance) / (comfort - radius)
	return 1 + 6*tight*tight, distance > radius
}

// arrival solves the eikonal equation at point i, which takes step to cross.
func (f *field) arrival(i int, step float64) float64 {
	a, b := float64(min(f.lengths[i-1], f.lengths[i+1])), float64(min(f.lengths[i-f.columns], f.lengths[i+f.columns]))
	if math.Abs(a-b) >= step {
		return min(a, b) + step
	}
	return (a + b + math.Sqrt(2*step*step-(a-b)*(a-b))) / 2
}

func (f *field) point(i int) Point {
	return f.origin.add(Point{float64(i % f.columns), float64(i / f.columns)}.scale(f.side))
}

// index returns the point of the lattice to the lower left of p, within the margin.
func (f *field) index(p Point) int {
	p = p.sub(f.origin).scale(1 / f.side)
	return int(clamp(p.Y, 1, float64(f.rows-3)))*f.columns + int(clamp(p.X, 1, float64(f.columns-3)))
}

// beside returns the point of the lattice around p that has the shortest way,
// and the length of the way from p through it, which is infinite if there is none.
func (f *field) beside(p Point) (point int, length float64) {
	i := f.index(p)
	offset := p.sub(f.point(i))
	point, length = i, math.Inf(1)
	for k, j := range [...]int{i, i + 1, i + f.columns, i + f.columns + 1} {
		if l := float64(f.lengths[j]) + offset.distance(Point{float64(k & 1), float64(k >> 1)}.scale(f.side)); l < length {
			point, length = j, l
		}
	}
	return point, length
}

// reaches reports whether there is a way from p.
func (f *field) reaches(p Point) bool {
	i := f.index(p)
	return min(f.lengths[i], f.lengths[i+1], f.lengths[i+f.columns], f.lengths[i+f.columns+1]) <= math.MaxFloat32
}

// downhill returns the unit vector along the way from point i, or zero at its end.
func (f *field) downhill(i int) Point {
	slope := func(before, after float32) float64 {
		if before < after {
			return min(0, float64(before-f.lengths[i]))
		}
		if after < f.lengths[i] {
			return float64(f.lengths[i] - after)
		}
		return 0
	}
	d := Point{slope(f.lengths[i-1], f.lengths[i+1]), slope(f.lengths[i-f.columns], f.lengths[i+f.columns])}
	if length := d.norm(); length > 0 && length <= math.MaxFloat64 {
		return d.scale(1 / length)
	}
	return Point{}
}

// waypoint follows the way from p for up to a distance, as long as the robot
// could drive straight there.
func (rm *Room) waypoint(f *field, p Point, distance float64) Point {
	const checks = 4
	reached, q, hops := p, p, int(distance/checks/f.side)+1
	for range checks {
		for range hops {
			i, _ := f.beside(q)
			q = q.add(f.downhill(i).scale(distance / checks / float64(hops)))
		}
		if way := q.sub(p); reached != p && way.norm() > 0 {
			if _, contact := rm.floor.sweep(p, way.scale(1/way.norm()), way.norm(), rm.spec.Robot.Radius); contact != Clear {
				break
			}
		}
		reached = q
	}
	return reached
}
