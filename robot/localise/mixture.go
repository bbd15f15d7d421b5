package localise

import (
	"cmp"
	"math"
	"slices"
)

// component is one hypothesis of where the robot is.
type component struct {
	gaussian
	logWeight float64
	// hits is how well the last scans fitted it.
	hits float64
	// slipping says that its last move was not what the wheels reckoned.
	slipping bool
}

// mixture is the belief: a sum of Gaussians, and a share for all other poses.
type mixture struct {
	components []component // heaviest first, once reduced
	// elsewhere is the log weight of the robot's being at none of them.
	elsewhere float64
}

func (m *mixture) sort() {
	slices.SortFunc(m.components, func(a, b component) int { return cmp.Compare(b.logWeight, a.logWeight) })
}

// reduce merges the components that agree, drops the hopeless, and normalises.
// What there is no room for counts as elsewhere.
func (m *mixture) reduce() {
	m.sort()
	kept := m.components[:0]
	for _, c := range m.components {
		if len(kept) > 0 && !(c.logWeight > kept[0].logWeight-hopelessNats) {
			break
		}
		if absorb(kept, &c) {
			continue
		}
		if len(kept) < mostComponents {
			kept = append(kept, c)
		} else {
			m.elsewhere = logAdd(m.elsewhere, c.logWeight)
		}
	}
	m.components = kept
	m.sort()
	m.normalise()
}

// absorb merges c into the first of some components that is much the same, if there is one.
func absorb(components []component, c *component) bool {
	for i := range components {
		into := &components[i]
		if math.Abs(into.mean.X-c.mean.X) > widestPosition || math.Abs(into.mean.Y-c.mean.Y) > widestPosition {
			continue
		}
		if into.separation(c.gaussian) > sameSeparation {
			continue
		}
		total := logAdd(into.logWeight, c.logWeight)
		if both := into.blend(c.gaussian, math.Exp(c.logWeight-total)); !tooWide(both.covariance) {
			into.gaussian = both
			into.logWeight = total
			return true
		}
	}
	return false
}

// found returns the log weight of all the components.
func (m *mixture) found() float64 {
	total := math.Inf(-1)
	for i := range m.components {
		total = logAdd(total, m.components[i].logWeight)
	}
	return total
}

// normalise makes the components' weights sum to 1, so that elsewhere is the log odds against them.
func (m *mixture) normalise() {
	if len(m.components) == 0 {
		m.elsewhere = 0
		return
	}
	total := m.found()
	for i := range m.components {
		m.components[i].logWeight -= total
	}
	m.elsewhere = min(m.elsewhere-total, mostDoubt)
}

// share returns the probability of a log weight in a normalised mixture.
func (m *mixture) share(logWeight float64) float64 {
	return math.Exp(logWeight) / (1 + math.Exp(m.elsewhere))
}

func tooWide(c matrix) bool {
	return c.widest() > square(widestPosition) || c.tt > square(widestHeading)
}

// split cuts each component that is too wide for a scan matcher into three,
// which together have its mean and covariance, for as long as there is room.
func (m *mixture) split() {
	for again := true; again; {
		again = false
		for i := range len(m.components) {
			c := m.components[i]
			if !tooWide(c.covariance) || c.logWeight < -splitNats || len(m.components)+2 > mostComponents {
				continue
			}
			axis := vec3{0, 0, 1}
			if c.covariance.widest()/square(widestPosition) > c.covariance.tt/square(widestHeading) {
				way := c.covariance.widestWay()
				axis = vec3{way.X, way.Y, 0}
			}
			// One deviation along the axis, with all that is correlated with it.
			deviation := c.covariance.times(axis).scale(1 / math.Sqrt(c.covariance.form(axis)))
			const offset, sideShare = 1.15, 0.25
			c.covariance = c.covariance.add(deviation.outer().scale(-2 * sideShare * offset * offset))
			for _, side := range [...]float64{-offset, offset} {
				moved := gaussian{c.mean.plus(deviation.scale(side)), c.covariance}
				m.components = append(m.components, component{moved, c.logWeight + math.Log(sideShare), c.hits, c.slipping})
			}
			c.logWeight += math.Log(1 - 2*sideShare)
			m.components[i] = c
			again = true
		}
	}
}

// place returns the moments of the heaviest component together with all that
// overlap it, as those along a corridor do.
func (m *mixture) place() gaussian {
	place := m.components[0].gaussian
	for members, pass := 1, 0; members < len(m.components) && pass < 8; pass++ {
		grown, weight, count := place, 0.0, 0
		for i := range m.components {
			if c := &m.components[i]; i == 0 || place.separation(c.gaussian) < overlapSeparation {
				weight += math.Exp(c.logWeight)
				grown = grown.blend(c.gaussian, math.Exp(c.logWeight)/weight)
				count++
			}
		}
		place = grown
		if count == members {
			break
		}
		members = count
	}
	return place
}

// shareNear returns the probability that the robot is within PlaceRadius and PlaceAngle of a pose.
func (m *mixture) shareNear(pose Pose) (share float64) {
	for i := range m.components {
		c := &m.components[i]
		distance := c.mean.Distance(pose)
		if distance > PlaceRadius+4*widestPosition && !tooWide(c.covariance) {
			continue
		}
		near := within(distance, c.covariance.xx+c.covariance.yy, PlaceRadius)
		aligned := within(wrap(c.mean.Theta-pose.Theta), c.covariance.tt, PlaceAngle)
		share += m.share(c.logWeight) * near * aligned
	}
	return min(share, 1)
}

// within returns the chance that a normal number lies between -limit and limit.
func within(mean, variance, limit float64) float64 {
	scale := 1 / math.Sqrt(2*variance)
	return (math.Erf((limit-mean)*scale) + math.Erf((limit+mean)*scale)) / 2
}
