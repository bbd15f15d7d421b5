package learn

// Stop is a place on a learned map, in cells. The axes are the map's own: the
// robot faced along x after the log's first step.
type Stop struct {
	X, Y int
	// Ways lead along x and then anticlockwise from it.
	Ways [4]Way
}

// Way is one side of a Stop.
type Way struct {
	Open bool
	// Cells is the length of its corridor, or 0 if the robot never took it.
	Cells int
}

// Stops returns the largest part of the map that the model has learned of a
// maze, or nil if it has no map.
func (m *Model) Stops() (stops []Stop) {
	if m.parameters.Map == nil {
		return nil
	}
	all := m.parameters.Map.Stops
	for _, s := range all {
		if s.Frame != all[0].Frame {
			continue
		}
		stop := Stop{X: int(s.X), Y: int(s.Y)}
		for d, side := range s.Sides {
			stop.Ways[d] = Way{side.Open > 0, int(side.Cells)}
		}
		stops = append(stops, stop)
	}
	return stops
}
