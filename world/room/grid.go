package room

import (
	"fmt"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// MaxGridPoints is the most that X·Y·Theta may be in a GridSpec.
const MaxGridPoints = 4_000_000

// GridSpec describes a Grid. The zero value suits the room.
type GridSpec struct {
	// X, Y and Theta count the points along each axis, both ends included. So
	// the headings -π and π are both counted, though they make one state.
	X, Y, Theta int
	// Actions replaces the room's own.
	Actions []Action
	// Nearest rounds each move to the nearest point, as the paper does. Such a
	// grid loses small moves and turns, and never feels a wall.
	//
	// Otherwise a move is shared out among the points around its end, so that
	// it is right on average however coarse the grid, and each point by a wall
	// has a twin state that is in contact.
	Nearest bool
}

// Grid is a room as a tabular model, with a bumper and without motion noise.
// It is a [tabular.Abstraction]. Only points on the floor become states; the
// last two states are the goal and the stairs.
type Grid struct {
	room     *Room
	spec     GridSpec
	model    *tabular.Model
	origin   Point
	spacing  Point
	headings int
	sites    []State    // a state is a site with a heading
	siteAt   [][2]int32 // for each point, its site when Clear and at a Wall; -1 for none
}

// NewGrid tabulates a room.
func NewGrid(rm *Room, spec GridSpec) (*Grid, error) {
	if len(spec.Actions) == 0 {
		spec.Actions = rm.actions
	}
	if spec.X == 0 && spec.Y == 0 && spec.Theta == 0 {
		spec.X, spec.Y, spec.Theta = rm.gridSize()
	}
	if min(spec.X, spec.Y, spec.Theta) < 2 || float64(spec.X)*float64(spec.Y)*float64(spec.Theta) > MaxGridPoints {
		return nil, fmt.Errorf("a %d×%d×%d grid is not possible: it needs at least 2 points each way, and at most %d in all",
			spec.X, spec.Y, spec.Theta, MaxGridPoints)
	}
	size := rm.spec.Grid.size()
	g := &Grid{
		room: rm.WithNoise(Action{}), spec: spec, origin: rm.spec.Grid.Min, headings: spec.Theta - 1,
		spacing: Point{size.X / float64(spec.X-1), size.Y / float64(spec.Y-1)},
	}
	g.placeSites()
	live := len(g.sites) * g.headings
	if live == 0 {
		return nil, fmt.Errorf("no point of a %d×%d grid is near the floor: use more", spec.X, spec.Y)
	}
	var err error
	g.model, err = tabular.New(tabular.Spec{
		States:       tabular.Set{Len: live + 2},
		Actions:      tabular.Set{Len: len(spec.Actions)},
		Observations: tabular.Named("released", "pressed"),
		Discount:     rm.Discount(),
		Start:        g.start,
		Transition:   g.transition,
		Observation:  func(_, next int, o *tabular.Outcomes) { o.Add(int(feel(g.State(next))), 1) },
		Terminal:     func(s int) bool { return s >= live },
	})
	return g, err
}

// gridSize returns a size that resolves the robot's moves, unless that would
// take more than a few thousand positions.
func (rm *Room) gridSize() (x, y, theta int) {
	const mostSites, mostPoints = 2500, 100_000
	size, a := rm.spec.Grid.size(), rm.actions[2]
	side := min(a.V*rm.spec.DT/4, math.Sqrt(rm.Area())/20)
	side = max(side, math.Sqrt(rm.Area()/mostSites), math.Sqrt(size.X*size.Y/(mostPoints/4)), max(size.X, size.Y)/(mostPoints/20))
	headings := clamp(math.Round(2*math.Pi/(a.Omega*rm.spec.DT/2)), 16, 36)
	return int(size.X/side) + 2, int(size.Y/side) + 2, int(headings) + 1
}

// placeSites gives each point near the floor the positions that stand for it.
func (g *Grid) placeSites() {
	rm, within := g.room, g.spacing.norm()
	if g.spec.Nearest {
		within /= 2
	}
	g.siteAt = make([][2]int32, g.spec.X*g.spec.Y)
	for i := range g.siteAt {
		g.siteAt[i] = [2]int32{-1, -1}
		add := func(p Point, contact Contact) {
			g.siteAt[i][contact] = int32(len(g.sites))
			g.sites = append(g.sites, State{X: p.X, Y: p.Y, Contact: contact})
		}
		p := g.point(i%g.spec.X, i/g.spec.X)
		edge, near := rm.againstWall(p, within)
		switch {
		case rm.floor.fits(p, rm.spec.Robot.Radius):
			add(p, Clear)
		case near:
			add(edge, Clear)
		}
		if near && !g.spec.Nearest {
			add(edge, Wall)
		}
	}
}

// againstWall returns a position near p at which the robot touches a wall, if
// it finds one within the given distance.
func (rm *Room) againstWall(p Point, within float64) (Point, bool) {
	f, radius, q := rm.floor, rm.spec.Robot.Radius, p
	for range 8 { // in a corner, each wall pushes the robot into the other
		w, distance := f.nearest(q, f.reach)
		if w == nil {
			break
		}
		foot, away := w.closest(q), w.left()
		if distance > touch && f.inside(q) {
			away = q.sub(foot).scale(1 / distance)
		}
		if q = foot.add(away.scale(radius)); f.fits(q, radius) {
			return q, q.distance(p) <= within
		}
	}
	return p, false
}

func (g *Grid) point(column, row int) Point {
	return g.origin.add(Point{float64(column) * g.spacing.X, float64(row) * g.spacing.Y})
}

// coordinates returns s's pose in units of the grid.
func (g *Grid) coordinates(s State) (x, y, heading float64) {
	x = clamp((s.X-g.origin.X)/g.spacing.X, 0, float64(g.spec.X-1))
	y = clamp((s.Y-g.origin.Y)/g.spacing.Y, 0, float64(g.spec.Y-1))
	return x, y, (s.Theta + math.Pi) * (float64(g.headings) / (2 * math.Pi))
}

// site returns the site of a point that best matches a contact, or -1.
func (g *Grid) site(column, row int, contact Contact) int {
	sites := g.siteAt[row*g.spec.X+column]
	return int(max(sites[Clear], sites[contact&1]))
}

func (g *Grid) index(site, heading int) int {
	if heading >= g.headings {
		heading -= g.headings
	}
	return site*g.headings + heading
}

// Model implements [tabular.Abstraction].
func (g *Grid) Model() *tabular.Model { return g.model }

// State returns the pose that tabular state i stands for. The two terminal
// states have a Contact only.
func (g *Grid) State(i int) State {
	if over := i - len(g.sites)*g.headings; over >= 0 {
		return State{Contact: Goal + Contact(over)}
	}
	site := uint32(i) / uint32(g.headings)
	s := g.sites[site]
	s.Theta = wrap(2*math.Pi*float64(i-int(site)*g.headings)/float64(g.headings) - math.Pi)
	return s
}

// StateIndex implements [tabular.Abstraction].
func (g *Grid) StateIndex(s State) int {
	if s.Contact > Wall {
		return len(g.sites)*g.headings + int(s.Contact&1)
	}
	x, y, heading := g.coordinates(s)
	column, row := int(x+0.5), int(y+0.5)
	site := g.site(column, row, s.Contact)
	// In a sharp corner the nearest point may have no site, so look around it.
	for ring, least := 1, math.Inf(1); site < 0; ring *= 2 {
		for r := max(0, row-ring); r <= min(row+ring, g.spec.Y-1); r++ {
			for c := max(0, column-ring); c <= min(column+ring, g.spec.X-1); c++ {
				if i := g.site(c, r, s.Contact); i >= 0 && g.sites[i].position().distance(s.position()) < least {
					site, least = i, g.sites[i].position().distance(s.position())
				}
			}
		}
	}
	return g.index(site, int(heading+0.5))
}

// ActionIndex implements [tabular.Abstraction].
func (g *Grid) ActionIndex(a Action) int { return g.room.closest(a, g.spec.Actions) }

// Action implements [tabular.Abstraction].
func (g *Grid) Action(i int) Action { return g.spec.Actions[i] }

// start rounds a fixed sample of the room's start states.
func (g *Grid) start(states *tabular.Outcomes) {
	counts, r := make([]int32, len(g.sites)*g.headings), reckon.NewRand(0)
	const samples = 1 << 16
	for range samples {
		counts[g.StateIndex(g.room.Initial(&r))]++
	}
	for i, n := range counts {
		states.Add(i, float64(n)/samples)
	}
}

func (g *Grid) transition(i, a int, next *tabular.Outcomes) float64 {
	s, reward, done := g.room.Move(g.State(i), g.spec.Actions[a], nil)
	if g.spec.Nearest && s.Contact != Clear {
		reward -= g.room.spec.Rewards.Bump
	}
	if done || g.spec.Nearest || !g.interpolate(s, next) {
		next.Add(g.StateIndex(s), 1)
	}
	return reward
}

// interpolate shares s out among the states around it, if it has any.
func (g *Grid) interpolate(s State, states *tabular.Outcomes) bool {
	const negligible = 0.02 // a share that is not worth a table entry
	x, y, heading := g.coordinates(s)
	column, row := min(int(x), g.spec.X-2), min(int(y), g.spec.Y-2)
	x, y = x-float64(column), y-float64(row)

	sites, shares, total := [4]int{}, [4]float64{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}, 0.0
	for k := range sites {
		sites[k] = int(g.siteAt[(row+k/2)*g.spec.X+column+k%2][s.Contact])
		if sites[k] < 0 || shares[k] < negligible || !g.room.sees(s.position(), g.sites[sites[k]].position()) {
			shares[k] = 0
		}
		total += shares[k]
	}
	if total == 0 {
		return false
	}
	below, turn := int(heading), heading-math.Floor(heading)
	if rounded := math.Round(turn); math.Abs(turn-rounded) < negligible {
		turn = rounded
	}
	for k, site := range sites {
		states.Add(g.index(site, below), shares[k]/total*(1-turn))
		states.Add(g.index(site, below+1), shares[k]/total*turn)
	}
	return true
}

// sees reports whether no wall lies between two points on the floor.
func (rm *Room) sees(p, q Point) bool {
	distance := p.distance(q)
	if distance < 2*rm.spec.Robot.Radius {
		return true // discs at both fit, and they overlap
	}
	_, contact := rm.floor.sweep(p, q.sub(p).scale(1/distance), distance, 0)
	return contact == Clear
}
