package room

import (
	"fmt"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// MaxGridPoints is the most that X·Y·Theta may be in a GridSpec.
const MaxGridPoints = 4_000_000

// GridSpec describes a room's grid. The zero value suits the room.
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

// grid is a room as a tabular model. A state is a position with a heading.
type grid struct {
	room      *Room
	spec      GridSpec
	model     *tabular.Model
	origin    Point
	spacing   Point
	headings  int
	positions []State
	// positionAt has each point's position when Clear and when at a Wall, or none.
	positionAt [][2]int32
}

const none = -1

// NewGrid tabulates a room, with a bumper and without motion noise. Only points
// on the floor become states; the last two states are the goal and the stairs.
func NewGrid(rm *Room, spec GridSpec) (tabular.Abstraction[State, Action], error) {
	if len(spec.Actions) == 0 {
		spec.Actions = rm.actions
	}
	if spec.X == 0 && spec.Y == 0 && spec.Theta == 0 {
		spec.X, spec.Y, spec.Theta = rm.gridSize()
	}
	if min(spec.X, spec.Y, spec.Theta) < 2 || float64(spec.X)*float64(spec.Y)*float64(spec.Theta) > MaxGridPoints {
		return nil, fmt.Errorf("a %d×%d×%d grid is not possible: "+
			"it needs at least 2 points each way, and at most %d in all", spec.X, spec.Y, spec.Theta, MaxGridPoints)
	}
	size := rm.spec.Grid.Size()
	g := &grid{
		room:     rm.WithNoise(Action{}),
		spec:     spec,
		origin:   rm.spec.Grid.Min,
		spacing:  Point{X: size.X / float64(spec.X-1), Y: size.Y / float64(spec.Y-1)},
		headings: spec.Theta - 1,
	}
	g.placePositions()
	if g.poses() == 0 {
		return nil, fmt.Errorf("no point of a %d×%d grid is near the floor: use more", spec.X, spec.Y)
	}
	var err error
	g.model, err = tabular.New(tabular.Spec{
		States:       tabular.Set{Len: g.poses() + 2},
		Actions:      tabular.Set{Len: len(spec.Actions)},
		Observations: tabular.Named("released", "pressed"),
		Discount:     rm.Discount(),
		Start:        g.start,
		Transition:   g.transition,
		Observation:  func(_, next int, o *tabular.Outcomes) { o.Add(int(feel(g.contact(next))), 1) },
		Terminal:     func(s int) bool { return s >= g.poses() },
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// gridSize returns a size that resolves the robot's moves, unless that would
// take more than a few thousand positions.
func (rm *Room) gridSize() (x, y, theta int) {
	size := rm.spec.Grid.Size()
	area := rm.layout.Anywhere.Area
	side := max(
		min(rm.stride()/pointsPerStep, math.Sqrt(area)/pointsPerWidth),
		math.Sqrt(area/maxFloorPositions),
		math.Sqrt(size.X*size.Y/maxBoxPositions),
		max(size.X, size.Y)/maxSidePositions,
	)
	halfTurn := rm.actions[left].Omega * rm.spec.DT / 2
	headings := geom.Clamp(math.Round(2*math.Pi/halfTurn), minHeadings, maxHeadings)
	return int(size.X/side) + 2, int(size.Y/side) + 2, int(headings) + 1
}

// placePositions gives each point near the floor the positions that stand for it.
func (g *grid) placePositions() {
	floor, radius := g.room.layout.Floor, g.room.layout.Radius
	within := g.spacing.Norm()
	if g.spec.Nearest {
		within /= 2
	}
	g.positionAt = make([][2]int32, g.spec.X*g.spec.Y)
	for i := range g.positionAt {
		g.positionAt[i] = [2]int32{none, none}
		add := func(p Point, contact Contact) {
			g.positionAt[i][contact] = int32(len(g.positions))
			g.positions = append(g.positions, State{X: p.X, Y: p.Y, Contact: contact})
		}
		p := g.origin.Add(Point{X: float64(i%g.spec.X) * g.spacing.X, Y: float64(i/g.spec.X) * g.spacing.Y})
		edge, found := floor.AgainstWall(p, radius)
		near := found && edge.Distance(p) <= within
		switch {
		case floor.Fits(p, radius):
			add(p, Clear)
		case near:
			add(edge, Clear)
		}
		if near && !g.spec.Nearest {
			add(edge, Wall)
		}
	}
}

// poses returns the number of states that are not terminal.
func (g *grid) poses() int { return len(g.positions) * g.headings }

// coordinates returns s's pose in units of the grid.
func (g *grid) coordinates(s State) (x, y, heading float64) {
	x = geom.Clamp((s.X-g.origin.X)/g.spacing.X, 0, float64(g.spec.X-1))
	y = geom.Clamp((s.Y-g.origin.Y)/g.spacing.Y, 0, float64(g.spec.Y-1))
	return x, y, (s.Theta + math.Pi) * (float64(g.headings) / (2 * math.Pi))
}

// position returns that of a point which best matches Clear or Wall, or none.
func (g *grid) position(column, row int, contact Contact) int {
	twins := g.positionAt[row*g.spec.X+column]
	return int(max(twins[Clear], twins[contact%2]))
}

func (g *grid) index(position, heading int) int {
	if heading >= g.headings {
		heading -= g.headings
	}
	return position*g.headings + heading
}

func (g *grid) Model() *tabular.Model { return g.model }

// contact returns that of tabular state i.
func (g *grid) contact(i int) Contact {
	if terminal := i - g.poses(); terminal >= 0 {
		return geom.Goal + Contact(terminal)
	}
	return g.positions[uint32(i)/uint32(g.headings)].Contact
}

// state returns the pose that tabular state i stands for. The two terminal
// states have a Contact only.
func (g *grid) state(i int) State {
	if i >= g.poses() {
		return State{Contact: g.contact(i)}
	}
	position := uint32(i) / uint32(g.headings) // the narrow division is quicker
	heading := i - int(position)*g.headings
	s := g.positions[position]
	s.Theta = geom.Wrap(2*math.Pi*float64(heading)/float64(g.headings) - math.Pi)
	return s
}

func (g *grid) StateIndex(s State) int {
	if s.Contact > Wall {
		if g.room.AtGoal(s) {
			return g.poses()
		}
		return g.poses() + 1
	}
	x, y, heading := g.coordinates(s)
	column, row := int(x+0.5), int(y+0.5)
	position := g.position(column, row, s.Contact)
	if position == none {
		position = g.searchAround(column, row, s)
	}
	return g.index(position, int(heading+0.5))
}

// searchAround returns the position nearest to s when its own point has none,
// as in a sharp corner.
func (g *grid) searchAround(column, row int, s State) int {
	nearest, least := none, math.Inf(1)
	for ring := 1; nearest == none; ring *= 2 {
		for r := max(0, row-ring); r <= min(row+ring, g.spec.Y-1); r++ {
			for c := max(0, column-ring); c <= min(column+ring, g.spec.X-1); c++ {
				i := g.position(c, r, s.Contact)
				if i == none {
					continue
				}
				if d := g.positions[i].Position().Distance(s.Position()); d < least {
					nearest, least = i, d
				}
			}
		}
	}
	return nearest
}

func (g *grid) ActionIndex(a Action) int {
	limits := g.room.spec.Robot
	return robot.Closest(a, g.spec.Actions, limits.MaxSpeed, limits.MaxTurnRate)
}

func (g *grid) Action(i int) Action { return g.spec.Actions[i] }

// start rounds a fixed sample of the room's start states.
func (g *grid) start(states *tabular.Outcomes) {
	counts := make([]int32, g.poses())
	r := reckon.NewRand(0)
	for range startSamples {
		counts[g.StateIndex(g.room.Initial(&r))]++
	}
	for i, n := range counts {
		states.Add(i, float64(n)/startSamples)
	}
}

func (g *grid) transition(i, a int, next *tabular.Outcomes) float64 {
	s, reward, done := g.room.Move(g.state(i), g.spec.Actions[a], nil)
	if g.spec.Nearest && s.Contact != Clear {
		reward -= g.room.spec.Rewards.Bump
	}
	if done || g.spec.Nearest || !g.interpolate(s, next) {
		next.Add(g.StateIndex(s), 1)
	}
	return reward
}

// interpolate shares s out among the states around it, trilinearly. It reports
// whether there are any.
func (g *grid) interpolate(s State, states *tabular.Outcomes) bool {
	x, y, heading := g.coordinates(s)
	column, row := min(int(x), g.spec.X-2), min(int(y), g.spec.Y-2)
	x, y = x-float64(column), y-float64(row)

	var corners [4]int
	shares := [4]float64{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}
	total := 0.0
	for k := range corners {
		i := int(g.positionAt[(row+k/2)*g.spec.X+column+k%2][s.Contact])
		if i == none || shares[k] < negligibleShare || !g.room.layout.Sees(s.Position(), g.positions[i].Position()) {
			shares[k] = 0
		}
		corners[k] = i
		total += shares[k]
	}
	if total == 0 {
		return false
	}
	below := int(heading)
	turn := heading - math.Floor(heading)
	if rounded := math.Round(turn); math.Abs(turn-rounded) < negligibleShare {
		turn = rounded
	}
	for k, position := range corners {
		states.Add(g.index(position, below), shares[k]/total*(1-turn))
		states.Add(g.index(position, below+1), shares[k]/total*turn)
	}
	return true
}
