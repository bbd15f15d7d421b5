package robot

import (
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/floor"
	"github.com/reckon/reckon/world/room"
)

// Goal is a zone of floor for the robot's centre to stop in, or else a stretch of wall to touch.
type Goal struct {
	room.Zone
	Wall []room.Point
	// Heading, if set, is the way to face there.
	Heading *float64
}

// SetGoals has the robot make for the nearest of some goals, or stand still if there
// are none. The belief stays. After an error nothing has changed.
func (r *Robot) SetGoals(list ...Goal) error {
	goals, err := newGoals(r.floor, list)
	if err != nil {
		return err
	}
	r.dockedBefore = r.dock.on
	r.goals = goals
	r.errand = errand{}
	r.detour = true
	r.decided = false
	if r.touch != nil {
		r.touch.NewGoal()
	}
	return nil
}

func goalsOf(spec room.Spec) (list []Goal) {
	for _, stretch := range spec.Goals {
		list = append(list, Goal{Wall: stretch})
	}
	for _, zone := range spec.GoalZones {
		list = append(list, Goal{Zone: zone})
	}
	return list
}

// goal is a zone, or a straight stretch of wall.
type goal struct {
	floor   *floor.Floor
	region  *geom.Region
	wall    geom.Segment
	heading *float64
	// box holds every position at it, or within dockSlack or standOff of that.
	box geom.Box
	// middle is about its deepest point, and deepest how far inside it the robot aims to stop.
	middle  geom.Point
	deepest float64
}

// goals is a [route.Destination], and [contact.Places].
type goals []*goal

func newGoals(f *floor.Floor, list []Goal) (all goals, err error) {
	zones, points := 0, 0
	for _, given := range list {
		points += len(given.Wall) + len(given.Polygon)
		if given.Wall == nil {
			zones++
		}
	}
	if zones > geom.MaxZones || points > geom.MaxPoints {
		return nil, geom.Faultf("goals", "there may be at most %d zones and %d points", geom.MaxZones, geom.MaxPoints)
	}
	for k, given := range list {
		key := fmt.Sprintf("goals[%d]", k+1)
		if given.Heading != nil {
			if !usable(Pose{Theta: *given.Heading}) {
				return nil, geom.Faultf(key, "its heading must be an angle in radians")
			}
			given.Heading = new(*given.Heading)
		}
		if given.Wall == nil {
			region, err := geom.NewRegion(key, given.Zone)
			if err != nil {
				return nil, err
			}
			all = append(all, zoneGoal(f, region, given.Heading))
			continue
		}
		points := slices.Compact(slices.Clone(given.Wall))
		if len(points) < 2 || slices.ContainsFunc(points, func(p room.Point) bool { return !usable(Pose{X: p.X, Y: p.Y}) }) {
			return nil, geom.Faultf(key, "a stretch of wall needs 2 different, finite points")
		}
		for i, p := range points[1:] {
			wall := geom.NewSegment(points[i], p)
			box := geom.BoxOf(wall.From, wall.To).Grow(f.Radius + max(dockSlack, standOff) + 2*f.Side)
			all = append(all, &goal{floor: f, wall: wall, heading: given.Heading, box: box, deepest: min(wall.Length/2, deepEnough)})
		}
	}
	return all, nil
}

func zoneGoal(f *floor.Floor, region *geom.Region, heading *float64) *goal {
	const points = 16 // each way
	g := &goal{floor: f, region: region, heading: heading, box: region.Box().Grow(dockSlack + f.Side)}
	depth := math.Inf(-1)
	for k := range points * points {
		size := region.Box().Size().Scale(1.0 / points)
		p := region.Box().Min.Add(geom.Point{X: size.X * float64(k%points), Y: size.Y * float64(k/points)})
		if d := region.Depth(p); d > depth {
			g.middle = p
			depth = d
		}
	}
	g.deepest = geom.Clamp(depth, 0, deepEnough)
	return g
}

// depth returns how far within the goal a robot at p is, which is negative outside.
func (g *goal) depth(p geom.Point) float64 {
	if g.region != nil {
		return g.region.Depth(p)
	}
	return min(g.alongside(p), touching-g.gap(p))
}

// gap returns how far a robot at p is from touching a wall goal.
func (g *goal) gap(p geom.Point) float64 { return g.wall.Distance(p) - g.floor.Radius }

// alongside returns how far p is from being past either end of a wall goal.
func (g *goal) alongside(p geom.Point) float64 {
	foot := g.wall.Foot(p)
	return min(foot, g.wall.Length-foot)
}

// penalty is what it costs a way to end at a cell's centre. The way to a wall ends just before it.
func (g *goal) penalty(p geom.Point) float64 {
	side := g.floor.Side
	depth := g.depth(p)
	if g.region == nil {
		depth = g.alongside(p)
		behind := g.wall.Distance(p) > g.floor.Walls.At(p)+side
		if gap := g.gap(p); gap < standOff-side || gap > standOff+side || behind {
			return math.Inf(1)
		}
	}
	if depth < min(0, g.deepest-side) {
		return math.Inf(1)
	}
	return shallowCost*max(0, g.deepest-depth) + edgeCost*max(0, min(g.deepest, goalEdge)-depth)
}

// Boxes returns a box around each goal.
func (gs goals) Boxes() (boxes []geom.Box) {
	for _, g := range gs {
		boxes = append(boxes, g.box)
	}
	return boxes
}

// Penalty returns the least of the goals' penalties.
func (gs goals) Penalty(p geom.Point) float64 {
	least := math.Inf(1)
	for _, g := range gs {
		if g.box.Contains(p) {
			least = min(least, g.penalty(p))
		}
	}
	return least
}

// Depth returns how far within a goal p is. Far from all, it is -Inf.
func (gs goals) Depth(p geom.Point) float64 {
	_, depth := gs.nearest(p)
	return depth
}

// nearest returns the goal that p is deepest in, or nil if it is far from all.
func (gs goals) nearest(p geom.Point) (nearest *goal, depth float64) {
	depth = math.Inf(-1)
	for _, g := range gs {
		if !g.box.Contains(p) {
			continue
		}
		if d := g.depth(p); d > depth {
			nearest, depth = g, d
		}
	}
	return nearest, depth
}
