package geom

// Outline returns the outline and the holes of a map's largest patch of free cells.
func Outline(m *Map) (outline []Point, holes [][]Point, err error) {
	if err := m.check(); err != nil {
		return nil, nil, err
	}
	everywhere, err := newZones("map", []Zone{{
		Centre: m.at(float64(m.Columns)/2, float64(m.Rows)/2),
		Radius: float64(max(m.Columns, m.Rows)) * m.Resolution,
	}})
	if err != nil {
		return nil, nil, err
	}
	return m.trace(everywhere)
}
