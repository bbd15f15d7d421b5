package simulate

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// scannerStates is how many draws stand for a scanner's belief.
const scannerStates = 400

// ScannerBeliefs prepares a room, and returns a function that makes a belief for its
// [room.Scanner] from the filter of a real robot. On a large map that is far quicker
// than a particle filter.
func ScannerBeliefs(rm *room.Room) (func() reckon.Belief[room.State, room.Action, room.Scan], error) {
	spec := rm.Spec()
	if spec.Map != nil {
		// A simulated beam ends at any cell that is not free.
		solid := *spec.Map
		solid.Cells = slices.Clone(solid.Cells)
		for i, cell := range solid.Cells {
			solid.Cells[i] = min(cell, room.Occupied)
		}
		spec.Map = &solid
	}
	walls, err := localise.NewMap(spec)
	return func() reckon.Belief[room.State, room.Action, room.Scan] {
		return &scannerBelief{model: room.Scanner{Room: rm}, spec: spec, walls: walls}
	}, err
}

type scannerBelief struct {
	model  room.Scanner
	spec   room.Spec
	walls  *localise.Map
	filter *localise.Filter
	rand   reckon.Rand
	states []room.State
	ranges []float64
}

func (b *scannerBelief) Reset(r reckon.Rand) {
	b.rand = r
	b.filter = localise.New(b.walls, localise.Config{RangeNoise: b.spec.Lidar.Noise})
	b.filter.ResetWithin(b.mayStart())
	b.states = b.states[:0]
	for range scannerStates {
		b.states = append(b.states, b.model.Initial(&b.rand))
	}
}

// mayStart returns a test of the spec's start, with the slack that the filter's search needs.
func (b *scannerBelief) mayStart() func(localise.Pose) bool {
	const slack = 0.2 // metres, and radians
	start := b.spec.Start
	region, err := geom.NewRegion("", geom.Zone{Polygon: start.Region})
	middle, half := (start.Heading[0]+start.Heading[1])/2, (start.Heading[1]-start.Heading[0])/2
	return func(p localise.Pose) bool {
		inRegion := err != nil || region.Depth(position(p)) > -slack
		return inRegion && math.Abs(geom.Wrap(p.Theta-middle)) <= half+slack
	}
}

func (b *scannerBelief) Sense(o room.Scan) (recovered bool, err error) {
	lidar := b.spec.Lidar
	b.ranges = b.ranges[:0]
	for _, reading := range o[:lidar.Count] {
		b.ranges = append(b.ranges, max(float64(reading), 0))
	}
	// A noisy reading of the lidar's reach may be a little under it.
	scan := localise.Scan{RangeMax: lidar.MaxRange * max(1-2*lidar.Noise, 0.5), Ranges: b.ranges}
	scan.AngleMin, scan.AngleIncrement = lidar.Angles()
	before := b.filter.Estimate()
	if err := b.filter.Observe(&scan); err != nil {
		return false, err
	}
	for b.filter.Search() {
	}
	b.draw()
	return before.P > 0.99 && before.Distance(b.filter.Estimate().Pose) > 2*localise.PlaceRadius, nil
}

// Update takes the move to be the mean of those that the belief's states make, since walls cut some short.
func (b *scannerBelief) Update(a room.Action, o room.Scan) (recovered bool, err error) {
	var turn, way float64
	for _, s := range b.states {
		next, _, _ := b.model.Move(s, a, &b.rand)
		way += next.Position().Distance(s.Position()) / scannerStates
		turn += geom.Wrap(next.Theta-s.Theta) / scannerStates
	}
	if err := b.filter.Move(localise.Pose{Theta: turn}.Compose(localise.Pose{X: way})); err != nil {
		return false, err
	}
	return b.Sense(o)
}

// draw fills the states with poses at which the episode would go on. The more draws
// fail, the farther it strays from the filter's.
func (b *scannerBelief) draw() {
	b.states = b.states[:0]
	for failed := 0.0; len(b.states) < scannerStates; {
		p := b.filter.Sample(&b.rand)
		stray := b.spec.Robot.Radius * failed / (4 * scannerStates)
		s, fits := b.model.Place(p.X+stray*b.rand.NormFloat64(), p.Y+stray*b.rand.NormFloat64(), p.Theta)
		switch {
		case fits && s.Contact <= room.Wall:
			b.states = append(b.states, s)
		case failed > 20*scannerStates:
			b.states = append(b.states, b.model.Initial(&b.rand))
		default:
			failed++
		}
	}
}

func (b *scannerBelief) Predict(a room.Action) (likeliest room.Scan, p float64) {
	r := b.rand
	shares := map[room.Scan]float64{}
	for _, s := range b.states {
		_, o, _, _ := b.model.Step(s, a, &r)
		o = b.model.Coarsen(o)
		shares[o] += 1.0 / scannerStates
		if shares[o] > p {
			likeliest, p = o, shares[o]
		}
	}
	return likeliest, p
}

func (b *scannerBelief) Distribution() reckon.Distribution[room.State] {
	return reckon.Distribution[room.State]{States: b.states}
}
