package room

// Sweep is the general sweep, for which Move has a shortcut.
func (rm *Room) Sweep(s State, distance float64) (float64, Contact) {
	return rm.floor.sweep(s.position(), direction(s.Theta), distance, rm.spec.Robot.Radius)
}
