package room

// Bounds returns the box of the Walls, or the zero Box if there are none.
func (s Spec) Bounds() Box {
	if len(s.Walls) == 0 {
		return Box{}
	}
	return boxOf(s.Walls...)
}
