package geom

// Side is a side of the outline or of an obstacle, with the floor on its left.
type Side struct {
	Segment
	stretches []stretch
}

// stretch is a part of a wall that is a goal or stairs.
type stretch struct {
	from, to float64 // distances along the wall
	kind     Contact
}

func plainWalls(segments []Segment) []Side {
	walls := make([]Side, len(segments))
	for i, s := range segments {
		walls[i].Segment = s
	}
	return walls
}

// contactAt returns what touching the wall at a distance along it means.
func (w *Side) contactAt(distance float64) Contact {
	kind := Wall
	for _, s := range w.stretches {
		if distance >= s.from-epsilon && distance <= s.to+epsilon {
			kind = max(kind, s.kind)
		}
	}
	return kind
}

// plainPart returns the wall's longest part that is well clear of its stretches.
func (w *Side) plainPart() (from, to float64) {
	for _, before := range append([]stretch{{}}, w.stretches...) {
		end := w.Length
		for _, s := range w.stretches {
			if s.to > before.to {
				end = min(end, s.from)
			}
		}
		if end-before.to > to-from {
			from, to = before.to, end
		}
	}
	return from + samePoint, to - samePoint
}

// contactNear returns what touching the wall at its closest to p means.
func (w *Side) contactNear(p Point) Contact { return w.contactAt(Clamp(w.Foot(p), 0, w.Length)) }
