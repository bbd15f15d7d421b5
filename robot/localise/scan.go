package localise

import (
	"errors"
	"math"
	"slices"
)

// Scan is one sweep of a lidar, as in ROS's sensor_msgs/LaserScan, with any
// number of beams.
//
// Ranges follow REP 117. +Inf, or a reading at or past RangeMax, is no return:
// the beam met nothing, or something black. -Inf is something too close to
// measure. NaN, 0 and a reading under RangeMin say nothing.
type Scan struct {
	// Beam i points at AngleMin + i·AngleIncrement, anticlockwise from the lidar's x axis.
	AngleMin, AngleIncrement float64
	// A RangeMax of 0 is no limit.
	RangeMin, RangeMax float64
	Ranges             []float64
	Mount              Mount
}

// Mount is where a lidar sits on the robot's base. The zero Mount is at the centre, facing ahead.
type Mount struct {
	Pose
	// UpsideDown says that the lidar is rolled over, so its angles run clockwise.
	UpsideDown bool
}

// Beam returns the start and direction of a beam, in the frame of the robot's base.
func (s *Scan) Beam(i int) Pose {
	angle := s.AngleMin + float64(i)*s.AngleIncrement
	if s.Mount.UpsideDown {
		angle = -angle
	}
	return Pose{s.Mount.X, s.Mount.Y, wrap(s.Mount.Theta + angle)}
}

// Returned reports whether a beam measured the distance to something.
func (s *Scan) Returned(i int) bool {
	r := s.Ranges[i]
	return r > 0 && r >= s.RangeMin && r < s.reach()
}

// reach is the least reading that is no return.
func (s *Scan) reach() float64 {
	if s.RangeMax > 0 {
		return min(s.RangeMax, longestRange)
	}
	return longestRange
}

// Validate returns the error, if any, with which a Filter would refuse the scan.
func (s *Scan) Validate() error {
	switch {
	case !(Pose{s.AngleMin, s.AngleIncrement, 0}).usable() || !s.Mount.usable():
		return errors.New("a scan's angle_min and angle_increment, and its lidar's mount, must be finite")
	case len(s.Ranges) > 1 && s.AngleIncrement == 0:
		return errors.New("a scan's angle_increment must not be 0")
	case math.Abs(s.AngleIncrement)*float64(len(s.Ranges)-1) > 4*math.Pi:
		return errors.New("a scan's beams span more than two turns; give angle_increment in radians")
	case !(s.RangeMin >= 0 && s.RangeMin < s.reach()) || !(s.RangeMax >= 0):
		return errors.New("a scan's range_min must be from 0 to its range_max")
	}
	return nil
}

// beam is a reading in the frame of the robot's base.
type beam struct {
	end, direction vec
	length         float64
}

func (b beam) start() vec { return b.end.Sub(b.direction.Scale(b.length)) }

// seenFrom returns b in the frame in which the base is at a position, with a heading.
func (b beam) seenFrom(position, heading vec) beam {
	return beam{position.Add(b.end.Rotate(heading)), b.direction.Rotate(heading), b.length}
}

// view is the part of a scan that is matched.
type view struct {
	beams []beam
	// open are some beams with no return, as long as they are trusted to be clear.
	open []beam
	// worth is how many independent readings the beams amount to. Neighbours
	// on a wall share the map's errors there.
	worth float64
}

// thinner picks a scan's view. It keeps the beams' directions from scan to scan.
type thinner struct {
	first      Pose
	increment  float64
	count      int
	stride     int   // of the beams that are looked at
	directions []vec // of those
	spaced     []beam
	open       []beam
}

// aim prepares the directions, and reports whether they are those of the last scan.
func (t *thinner) aim(s *Scan) (same bool) {
	increment := s.AngleIncrement
	if s.Mount.UpsideDown {
		increment = -increment
	}
	if t.first == s.Beam(0) && t.increment == increment && t.count == len(s.Ranges) {
		return true
	}
	t.first = s.Beam(0)
	t.increment = increment
	t.count = len(s.Ranges)
	t.stride = 1 + (t.count-1)/mostBeamsRead
	t.directions = t.directions[:0]
	for i := 0; i < t.count; i += t.stride {
		t.directions = append(t.directions, unit(s.Beam(i).Theta))
	}
	t.spaced = slices.Grow(t.spaced[:0], len(t.directions))
	t.open = slices.Grow(t.open[:0], len(t.directions))
	return false
}

// thin fills v with beams whose ends are a spacing apart. Evenly spaced angles
// would spend most beams on whatever is nearest, which is often a person.
func (t *thinner) thin(s *Scan, spacing float64, v *view) {
	t.spaced = t.spaced[:0]
	t.open = t.open[:0]
	origin, reach := s.Mount.position(), s.reach()
	last, worth := vec{X: math.Inf(1), Y: 0}, 0.0
	for k, direction := range t.directions {
		r := s.Ranges[k*t.stride]
		if r >= reach {
			r = min(reach, longestOpenBeam)
			t.open = append(t.open, beam{origin.Add(direction.Scale(r)), direction, r})
			continue
		}
		if !(r > 0 && r >= s.RangeMin) {
			continue
		}
		end := origin.Add(direction.Scale(r))
		if gap := end.Sub(last); gap.Dot(gap) >= square(spacing) {
			t.spaced = append(t.spaced, beam{end, direction, r})
			worth += min(1, gap.Norm()/(spacing*correlatedSpacings))
			last = end
		}
	}
	v.beams = pick(v.beams[:0], t.spaced, mostBeams)
	v.open = pick(v.open[:0], t.open, min(mostOpenBeams, (len(t.open)*mostBeams+len(t.directions)-1)/max(1, len(t.directions))))
	v.worth = min(worth, mostWorth)
}

// pick appends up to n evenly spaced beams.
func pick(to, from []beam, n int) []beam {
	n = min(n, len(from))
	for k := range n {
		to = append(to, from[(2*k+1)*len(from)/(2*n)])
	}
	return to
}
