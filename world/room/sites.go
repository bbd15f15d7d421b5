package room

import "math"

// sites is a lattice over the poses in which the robot has just bumped: a place
// along the walls, and an angle to the wall there. It is laid along the walls
// and not along the axes, so it turns with the room.
type sites struct {
	room   *Room
	places []place
	runs   []run // by wall
}

// place is where the robot touches a wall, and the heading straight at it.
type place struct {
	at     Point
	facing float64
}

// run is the places of a wall. Short walls in a row share one.
type run struct {
	first, last int32
	perMetre    float64
}

// A finer lattice plays no better.
const places, angles = 120, 25

func (rm *Room) newSites() *sites {
	walls, length := rm.floor.walls, 0.0
	for i := range walls {
		length += walls[i].length
	}
	s := &sites{room: rm, runs: make([]run, len(walls))}
	spacing := length / places
	for i := 0; i < len(walls); {
		chord, j := walls[i].segment, i+1
		for gone := chord.length; j < len(walls) && walls[j].from == chord.to && gone+walls[j].length < spacing && walls[j].to != chord.from; j++ {
			gone, chord = gone+walls[j].length, newSegment(chord.from, walls[j].to)
		}
		n, first := max(1, int(math.Round(chord.length/spacing))), len(s.places)
		for k := range n {
			p := chord.at((float64(k) + 0.5) / float64(n) * chord.length).add(chord.left().scale(rm.spec.Robot.Radius))
			p, _ = rm.againstWall(p, math.Inf(1))
			s.places = append(s.places, place{p, math.Atan2(-chord.along.X, chord.along.Y)})
		}
		for ; i < j; i++ {
			s.runs[i] = run{int32(first), int32(first + n - 1), float64(n) / chord.length}
		}
	}
	return s
}

// Sites returns their number.
func (s *sites) Sites() int { return len(s.places) * angles }

// Site returns the pose of the i'th.
func (s *sites) Site(i int) State {
	p := s.places[i/angles]
	// Each place's angles are offset differently. Otherwise every site's path would
	// be parallel to its neighbours', and meet the next wall at the same few angles.
	_, offset := math.Modf(float64(i/angles)*math.Phi + 0.5)
	return State{p.at.X, p.at.Y, wrap(p.facing + math.Pi*((float64(i%angles)+offset)/angles-0.5)), Wall}
}

// AtSite reports whether the robot touches a wall.
func (*sites) AtSite(at State) bool { return at.Contact == Wall }

// locate returns a pose's run, and its place and angle in units of the lattice.
func (s *sites) locate(at State) (r *run, place, angle float64) {
	f, p := s.room.floor, at.position()
	i := s.room.driver.touched(p)
	r = &s.runs[i]
	place = clamp(float64(r.first)+f.walls[i].foot(p)*r.perMetre-0.5, float64(r.first), float64(r.last))
	angle = (wrap(at.Theta-s.places[r.first].facing)*(1/math.Pi)+0.5)*angles - 0.5
	return r, place, clamp(angle, 0, angles-1)
}

// Nearest returns the site that is nearest to a pose.
func (s *sites) Nearest(at State) int {
	_, place, angle := s.locate(at)
	return int(place+0.5)*angles + int(angle+0.5)
}

// Around returns the sites around a pose, with their shares of it.
func (s *sites) Around(at State) (around [4]int32, shares [4]float32) {
	r, place, angle := s.locate(at)
	i, j, n := int32(place), int32(angle), int32(angles)
	u, v := float32(place)-float32(i), float32(angle)-float32(j)
	k, l := min(i+1, r.last), min(j+1, n-1)
	return [4]int32{i*n + j, i*n + l, k*n + j, k*n + l}, [4]float32{(1 - u) * (1 - v), (1 - u) * v, u * (1 - v), u * v}
}
