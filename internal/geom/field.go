package geom

import (
	"container/heap"
	"math"
)

// Field is a navigation function: at each point of a fine lattice where the
// robot fits, the length of the way to a goal. A way counts for longer where it
// is tight, or near the stairs. It is found by Sethian's fast marching, which
// favours no direction.
type Field struct {
	// Spacing is that of the lattice.
	Spacing float64
	// Longest is the length of the longest way.
	Longest float64

	layout        *Layout
	origin        Point
	columns, rows int
	lengths       []float32 // infinite where no way was found
}

// arrival is a tentative length of the way from a point of the lattice.
type arrival struct {
	length float32
	point  int32
}

// front is a min-heap of arrivals.
type front []arrival

func (f front) Len() int           { return len(f) }
func (f front) Less(i, j int) bool { return f[i].length < f[j].length }
func (f front) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *front) Push(x any)        { *f = append(*f, x.(arrival)) }
func (f *front) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

func newField(l *Layout) *Field {
	size := l.Floor.Box.Size()
	spacing := max(l.Radius/2, math.Sqrt(size.X*size.Y/maxFieldPoints), size.reach()/(maxFieldPoints/64))
	// A margin spares every reader a check of the bounds.
	f := &Field{
		Spacing: spacing,
		layout:  l,
		origin:  l.Floor.Box.Min.Sub(Point{2.5 * spacing, 2.5 * spacing}),
		columns: int(size.X/spacing) + 7,
		rows:    int(size.Y/spacing) + 7,
	}
	f.lengths = make([]float32, f.columns*f.rows)
	for i := range f.lengths {
		f.lengths[i] = float32(math.Inf(1))
	}
	f.march(f.goalPoints())
	return f
}

// march fixes the points' lengths, shortest first.
func (f *Field) march(open front) {
	heap.Init(&open)
	for len(open) > 0 {
		next := heap.Pop(&open).(arrival)
		i := int(next.point)
		if f.lengths[i] <= next.length {
			continue
		}
		f.lengths[i] = next.length
		f.Longest = max(f.Longest, float64(next.length))
		for _, j := range [...]int{i - 1, i + 1, i - f.columns, i + f.columns} {
			if f.lengths[j] <= next.length {
				continue
			}
			if cost, fits := f.cost(f.point(j)); fits && f.layout.Sees(f.point(i), f.point(j)) {
				heap.Push(&open, arrival{float32(f.eikonal(j, cost*f.Spacing)), int32(j)})
			}
		}
	}
}

// goalPoints returns the points of the lattice that are at a goal.
func (f *Field) goalPoints() (points front) {
	l := f.layout
	within := 1.5 * f.Spacing
	around := func(b Box, margin float64, distance func(Point) float64) {
		low := f.index(b.Min.Sub(Point{margin, margin}))
		high := f.index(b.Max.Add(Point{margin + f.Spacing, margin + f.Spacing}))
		for row := low / f.columns; row <= high/f.columns; row++ {
			for column := low % f.columns; column <= high%f.columns; column++ {
				i := row*f.columns + column
				if d := distance(f.point(i)); d <= within && l.Floor.Fits(f.point(i), l.Radius) {
					points = append(points, arrival{float32(max(0, d)), int32(i)})
				}
			}
		}
	}
	for i := range l.goals {
		goal := &l.goals[i]
		around(BoxOf(goal.From, goal.To), l.Radius+within, func(p Point) float64 {
			if foot := goal.Foot(p); goal.Height(p) < 0 || foot < -f.Spacing/2 || foot > goal.Length+f.Spacing/2 {
				return math.Inf(1)
			}
			return goal.Distance(p) - l.Radius
		})
	}
	for i := range l.goalZones {
		z := &l.goalZones[i]
		// The way leads well into the zone, since the robot is unsure of its place.
		inner := max(0, z.depth(z.box.middle())/2)
		around(z.box, within, func(p Point) float64 { return inner - z.depth(p) })
	}
	return points
}

// cost returns what a metre counts for at p, and whether the robot fits there.
func (f *Field) cost(p Point) (cost float64, fits bool) {
	l := f.layout
	comfort := min(comfortRadii*l.Radius, l.Floor.reach)
	w, distance := l.Floor.Nearest(p, comfort)
	if w != nil && distance > l.Radius && w.contactNear(p) == Goal {
		return 1, true
	}
	distance = min(distance, l.Radius-l.stairZones.depth(p))
	tight := (comfort - distance) / (comfort - l.Radius)
	return 1 + tightCost*tight*tight, distance > l.Radius
}

// eikonal solves the eikonal equation at point i, which takes step to cross.
func (f *Field) eikonal(i int, step float64) float64 {
	a := float64(min(f.lengths[i-1], f.lengths[i+1]))
	b := float64(min(f.lengths[i-f.columns], f.lengths[i+f.columns]))
	if math.Abs(a-b) >= step {
		return min(a, b) + step
	}
	return (a + b + math.Sqrt(2*step*step-(a-b)*(a-b))) / 2
}

func (f *Field) point(i int) Point {
	return f.origin.Add(Point{float64(i % f.columns), float64(i / f.columns)}.Scale(f.Spacing))
}

// index returns the point of the lattice to the lower left of p, within the margin.
func (f *Field) index(p Point) int {
	p = p.Sub(f.origin).Scale(1 / f.Spacing)
	return int(Clamp(p.Y, 1, float64(f.rows-3)))*f.columns + int(Clamp(p.X, 1, float64(f.columns-3)))
}

// Way returns the length of the way from p, which is infinite if there is none,
// and the unit vector along it, which is zero at its end. The way leads through
// the best of the four points of the lattice around p.
func (f *Field) Way(p Point) (length float64, direction Point) {
	first := f.index(p)
	offset := p.Sub(f.point(first))
	best := first
	length = math.Inf(1)
	for k, i := range [...]int{first, first + 1, first + f.columns, first + f.columns + 1} {
		if through := float64(f.lengths[i]) + offset.Distance(quarters[k].Scale(f.Spacing)); through < length {
			best, length = i, through
		}
	}
	return length, f.downhill(best)
}

// reaches reports whether there is a way from p.
func (f *Field) reaches(p Point) bool {
	i := f.index(p)
	return min(f.lengths[i], f.lengths[i+1], f.lengths[i+f.columns], f.lengths[i+f.columns+1]) <= math.MaxFloat32
}

// downhill returns the unit vector along the way from point i, or zero at its end.
func (f *Field) downhill(i int) Point {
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
	if length := d.Norm(); length > 0 && length <= math.MaxFloat64 {
		return d.Scale(1 / length)
	}
	return Point{}
}

// Waypoint follows the way from p for up to a distance, as long as the robot
// could drive straight there.
func (f *Field) Waypoint(p Point, distance float64) Point {
	const checks = 4
	hops := int(distance/checks/f.Spacing) + 1
	reached, q := p, p
	for range checks {
		for range hops {
			_, direction := f.Way(q)
			q = q.Add(direction.Scale(distance / checks / float64(hops)))
		}
		if reached != p && q != p && !f.layout.clearWay(p, q, f.layout.Radius) {
			break
		}
		reached = q
	}
	return reached
}
