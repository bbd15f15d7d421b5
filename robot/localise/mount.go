package localise

import (
	"fmt"
	"math"
)

// MountError says that the scans agree with the odometry only if the lidar is
// mounted otherwise than they claim.
type MountError struct {
	// Given is the scans' mount, and Likely the one that fits, to the nearest 15°.
	Given, Likely Mount
}

func (e *MountError) Error() string {
	turned := fmt.Sprintf("turned by %.0f°", wrap(e.Likely.Theta-e.Given.Theta)*180/math.Pi)
	yaw := fmt.Sprintf("the lidar's yaw is about %g, not %.2f, or angle_min is wrong", e.Likely.Theta, e.Given.Theta)
	const flipped = "the lidar is the other way up, or angle_increment has the wrong sign"
	switch {
	case e.Likely.UpsideDown == e.Given.UpsideDown:
		return "the scans fit only when " + turned + ": " + yaw
	case math.Abs(wrap(e.Likely.Theta-e.Given.Theta)) < math.Pi/mountYaws:
		return "the scans fit only when mirrored: " + flipped
	}
	return "the scans fit only when mirrored and " + turned + ": " + flipped + "; and " + yaw
}

// CheckMount returns a *[MountError] if the scans so far fit only when mirrored
// or turned, and else nil. It takes a few metres of driving, with a turn, to tell.
// While there is such an error, no place has a share of more than half.
func (f *Filter) CheckMount() error {
	if c := &f.mountCheck; c.wrong {
		likely := c.variant(c.best)
		likely.Theta = float64(int(math.Round(100*likely.Theta))) / 100
		return &MountError{c.given, likely}
	}
	return nil
}

// mountCheck compares each scan with one from a little earlier, under the
// odometry between them and each of several mounts. It needs no map: there a
// turned scan fits as well as a true one, and in a symmetric room so does a mirrored one.
type mountCheck struct {
	given   Mount
	earlier []beam // in the frame of the lidar, if it is upright
	moved   Pose   // since then
	// agreement sums, for each variant of the mount, the share of beams that agreed.
	agreement [2 * mountYaws]float64
	compared  float64 // the same sum, had all agreed
	remaining int     // comparisons before it rests
	best      int
	wrong     bool
}

func (c *mountCheck) restart() {
	*c = mountCheck{earlier: c.earlier[:0], remaining: mountComparisons}
}

// resume makes it go on, since the filter has had to search.
func (c *mountCheck) resume() { c.remaining = mountComparisons }

// variant returns the kth mount to try. The first is the one given.
func (c *mountCheck) variant(k int) Mount {
	mount := c.given
	mount.Theta = wrap(mount.Theta + 2*math.Pi*float64(k%mountYaws)/mountYaws)
	mount.UpsideDown = mount.UpsideDown != (k >= mountYaws)
	return mount
}

func (c *mountCheck) observe(scan *Scan, beams []beam) {
	increment := math.Abs(scan.AngleIncrement)
	telling := len(beams) >= fewBeams && increment <= 3*denseIncrement && increment*float64(len(scan.Ranges)) >= mountField
	if resting := c.remaining == 0 && !c.wrong; resting || !telling {
		c.earlier = c.earlier[:0]
		return
	}
	if len(c.earlier) > 0 && scan.Mount == c.given {
		if c.moved.position().Norm()+math.Abs(c.moved.Theta)*metresPerRadian < mountBaseline {
			return
		}
		c.compare(scan)
	}
	c.given = scan.Mount
	c.moved = Pose{}
	c.earlier = pick(c.earlier[:0], beams, mountBeams)
	toLidar := scan.Mount.Inverse()
	for k, b := range c.earlier {
		c.earlier[k] = b.seenFrom(toLidar.position(), unit(toLidar.Theta))
		if scan.Mount.UpsideDown {
			c.earlier[k].end.Y *= -1
		}
	}
}

func (c *mountCheck) compare(scan *Scan) {
	for k := range c.agreement {
		mount := c.variant(k)
		back := c.moved.Compose(mount.Pose).To(mount.Pose) // the earlier lidar, seen from the present one
		if mount.UpsideDown {
			back = Pose{back.X, -back.Y, -back.Theta}
		}
		c.agreement[k] = c.agreement[k]*mountMemory + agreement(c.earlier, back, scan)
	}
	c.compared = c.compared*mountMemory + 1
	c.remaining = max(0, c.remaining-1)
	c.best = 0
	for k, sum := range c.agreement {
		if sum > c.agreement[c.best] {
			c.best = k
		}
	}
	lead := c.agreement[c.best] - c.agreement[0]
	c.wrong = lead > mountLead && lead > mountLeadShare*c.compared
}

// agreement returns the share of some beams, from a lidar at a pose, whose ends a scan sees too.
func agreement(beams []beam, from Pose, scan *Scan) (share float64) {
	heading := unit(from.Theta)
	middle := scan.AngleMin + scan.AngleIncrement*float64(len(scan.Ranges)-1)/2
	for _, b := range beams {
		end := from.position().Add(b.end.Rotate(heading))
		angle := middle + wrap(math.Atan2(end.Y, end.X)-middle)
		i := int(math.Round((angle - scan.AngleMin) / scan.AngleIncrement))
		if i >= 0 && i < len(scan.Ranges) && scan.Returned(i) {
			share += 1 / (1 + square((scan.Ranges[i]-end.Norm())/mountTolerance))
		}
	}
	return share / float64(len(beams))
}
