package contact

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
)

// Switch is a contact's reading.
type Switch uint8

// Unknown is no evidence.
const (
	Unknown Switch = iota
	Off
	On
)

// Reading is a move by odometry, and what the robot felt at its end.
type Reading struct {
	Move              pose
	Bump, Cliff, Dock Switch
}

// Places are where a dock's contact may be felt.
type Places interface {
	// Boxes cover them.
	Boxes() []geom.Box
	// Depth returns how far within one a robot at p is, which is negative outside.
	Depth(p geom.Point) float64
}

// Observe takes a reading. Docks are known to have a contact, and goals may have one.
func (f *Filter) Observe(r Reading, docks, goals Places) {
	bumped := r.Bump == On && f.last.Bump != On
	overhangs := r.Cliff == On && f.last.Cliff != On
	docked := r.Dock == On && f.last.Dock != On
	pushing := f.last.Bump == On
	released := r.Bump == Off && pushing
	hold(&f.last.Bump, r.Bump)
	hold(&f.last.Cliff, r.Cliff)
	hold(&f.last.Dock, r.Dock)

	// A long move is cut into strides, so that no particle jumps a wall.
	const mostStrides = 12
	length := math.Hypot(r.Move.X, r.Move.Y)
	reach := stride * f.floor.Radius
	strides := geom.Clamp(math.Ceil(length/(2*reach)), 1, mostStrides)
	part := pose{X: r.Move.X / strides, Y: r.Move.Y / strides, Theta: r.Move.Theta / strides}
	for k := range int(strides) {
		way := geom.Point{X: part.X, Y: part.Y}.Rotate(geom.Direction(-part.Theta * float64(k)))
		f.pending = f.pending.Compose(pose{X: way.X, Y: way.Y, Theta: part.Theta})
		f.path += length / strides
		f.sinceBump += length / strides
		felt := k == int(strides)-1 && (bumped || overhangs || docked || released)
		if f.path < reach && !felt {
			continue
		}
		f.ready()
		path := f.path
		switch {
		case pushing:
			f.move(1) // the wheels may have spun
			f.weigh(func(p *particle) float64 { return math.Sqrt(f.leaveWall(p, path)) }, 1, f.anywhere)
		case felt && bumped:
			f.move(0)
			f.weighBump(path, length/strides)
		default:
			f.move(0)
			f.weighTravel(path, r.Cliff)
		}
		if felt && overhangs {
			f.weigh(f.cliffLikelihood, stairsShare*f.blindBump(), f.anywhere)
		}
		if felt && docked {
			f.weighDocked(docks, goals)
		} else if r.Dock == Off {
			f.weighUndocked(docks, goals)
		}
		f.resampleIfUneven()
	}
}

func hold(last *Switch, now Switch) {
	if now != Unknown {
		*last = now
	}
}

// blindRate is the bumps a metre of a robot that may be anywhere, by Cauchy's formula for the mean chord.
func (f *Filter) blindRate() float64 { return f.floor.Perimeter / (math.Pi * f.floor.Area) }

// blindBump is that as a likelihood, on the scale of a particle that is just at a wall.
func (f *Filter) blindBump() float64 { return 2 * tolerance * f.blindRate() }

// leaveWall moves a particle out of any wall, and returns the likelihood of its having
// been so far in, beyond some slack.
func (f *Filter) leaveWall(p *particle, slack float64) float64 {
	if f.floor.Walls.Of(f.floor.Index(p.at)) > f.floor.Radius+f.floor.Side {
		return 1
	}
	distance, normal := f.floor.Walls.Slope(p.at)
	depth := f.floor.Radius - distance
	if depth <= 0 {
		return 1
	}
	p.at = p.at.Add(normal.Scale(depth))
	return math.Exp(-max(0, depth-slack) / tolerance)
}

// weighTravel takes that the robot has come some way, through no wall and down no stairs.
func (f *Filter) weighTravel(path float64, cliff Switch) {
	stairs := f.floor.Stairs
	f.weigh(func(p *particle) float64 {
		likelihood := f.leaveWall(p, 0)
		if stairs.Values == nil || stairs.Of(f.floor.Index(p.at)) > f.floor.Radius+f.floor.Side {
			return likelihood
		}
		over := -stairs.At(p.at)
		if cliff == Off {
			over = max(over, -stairs.At(f.edge(p, 0)))
		}
		return likelihood * math.Exp(-max(0, over)/tolerance)
	}, math.Exp(-path*f.blindRate()), f.anywhere)
}

// edge returns the point of a particle's rim at an angle from its heading.
func (f *Filter) edge(p *particle, angle float64) geom.Point {
	return p.at.Add(geom.Direction(p.theta + angle).Scale(f.floor.Radius))
}

// weighBump takes a bump at the end of a path. In the last part of that, the wheels may have spun.
func (f *Filter) weighBump(path, last float64) {
	const glancing = 0.2 // a wall this far behind abeam may still press the bumper
	again := metAgain
	if f.sinceBump < f.floor.Radius {
		again = metAtOnce
	}
	f.sinceBump = 0
	f.bumps++
	f.weigh(func(p *particle) float64 {
		distance, normal := f.floor.Walls.Slope(p.at)
		gap := distance - f.floor.Radius
		facing := max(0, glancing-normal.Dot(geom.Direction(p.theta))) / (1 + glancing)
		miss := max(gap, -gap-last*facing/2, 0)
		wall := facing * math.Exp(-miss/tolerance)

		front := f.edge(p, 0).Sub(f.floor.Origin)
		unmapped := 2 * tolerance * unmappedRate
		known := 1
		for k, at := range p.unmapped {
			if d := front.Sub(geom.Point{X: float64(at[0]), Y: float64(at[1])}); d.Dot(d) < unmappedSize*unmappedSize {
				unmapped, known = again, k
			}
		}
		unmapped *= math.Exp(min(gap, 0) / tolerance)
		if f.rand.Float64()*(wall+unmapped) < wall || gap < 0 {
			p.at = p.at.Sub(normal.Scale(gap))
		} else {
			p.unmapped = [2][2]float32{{float32(front.X), float32(front.Y)}, p.unmapped[1-known]}
		}
		return wall + unmapped
	}, f.blindBump()*math.Exp(-path*f.blindRate()), f.anywhere)
}

// cliffLikelihood is that of the front edge coming over the stairs. Its sensors may be to either side.
func (f *Filter) cliffLikelihood(p *particle) float64 {
	const aside, asideShare = 1.0, 0.4
	stairs := f.floor.Stairs
	if stairs.Of(f.floor.Index(p.at)) > f.floor.Radius+f.floor.Side+6*tolerance {
		return unmappedDrop * f.blindBump()
	}
	over := func(angle float64) float64 { return math.Exp(-max(0, stairs.At(f.edge(p, angle))) / tolerance) }
	return max(over(0), asideShare*over(aside), asideShare*over(-aside), unmappedDrop*f.blindBump())
}

func (f *Filter) weighDocked(docks, goals Places) {
	boxes := append(docks.Boxes(), goals.Boxes()...)
	if len(boxes) == 0 {
		return
	}
	within := func(r *reckon.Rand) pose {
		b := boxes[r.IntN(len(boxes))]
		return pose{X: b.Min.X + r.Float64()*b.Size().X, Y: b.Min.Y + r.Float64()*b.Size().Y, Theta: 2 * math.Pi * r.Float64()}
	}
	size := boxes[0].Size()
	f.weigh(func(p *particle) float64 {
		depth := docks.Depth(p.at)
		if inGoal := goals.Depth(p.at); inGoal > depth {
			depth = inGoal
			p.dockless = false
		}
		return math.Exp(min(depth, 0) / (tolerance / 2))
	}, min(1, size.X*size.Y/f.floor.Area), within)
}

func (f *Filter) weighUndocked(docks, goals Places) {
	var corners []geom.Point
	for _, b := range append(docks.Boxes(), goals.Boxes()...) {
		corners = append(corners, b.Min, b.Max)
	}
	around := geom.BoxOf(corners...)
	f.weigh(func(p *particle) float64 {
		if around.Contains(p.at) && (docks.Depth(p.at) > 0 || !p.dockless && goals.Depth(p.at) > 0) {
			return missedDock
		}
		return 1
	}, 1, f.anywhere)
}
