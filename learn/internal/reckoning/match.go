package reckoning

import "math"

// slip returns the chance that dead reckoning is off by so many cells along one
// axis, given the expected number of wrong lengths. It falls off geometrically.
func slip(cells int32, doubt float64) float64 {
	off := 0.6 * (1 - math.Exp(-doubt/2))
	if cells == 0 {
		return 1 - off
	}
	decay := 0.1 + off/2
	return off * (1 - decay) / 2 * math.Pow(decay, math.Abs(float64(cells))-1)
}

// coincide returns the chance that a place, reached by some trail, is really that
// of node a. Only the lengths since their trails parted can be to blame.
func (m *merger) coincide(a int32, at place, way trail) float64 {
	n := &m.nodes[a]
	x, y := n.trail, way
	for x.parent != y.parent || x.depth != y.depth {
		if x.depth < y.depth {
			x, y = y, x
		}
		if m.nodes[x.parent].depth >= x.depth {
			break // the trail's earlier nodes have been lifted off the map
		}
		x = m.nodes[x.parent].trail
	}
	fork := m.nodes[x.parent].doubt
	doubt := func(axis int) float64 { return float64(max(0, n.doubt[axis]+way.doubt[axis]-2*fork[axis])) + 0.002 }
	return slip(n.x-at.x, doubt(0)) * slip(n.y-at.y, doubt(1))
}

// matchNearby returns the placed node near a place that b clearly is, or 0.
func (m *merger) matchNearby(b int32, at place, way trail) (match int32) {
	// occupied is the prior chance that b's true cell has a node already.
	var best, all, occupied float64
	for dx := int32(-matchReach); dx <= matchReach; dx++ {
		for dy := int32(-matchReach); dy <= matchReach; dy++ {
			p := place{at.frame, at.x + dx, at.y + dy}
			for k, a := range m.at[p] {
				if m.merged(a) || m.nodes[a].place != p {
					continue
				}
				prior := m.coincide(a, at, way)
				if k == 0 {
					occupied += prior
				}
				odds := prior * math.Exp(min(m.evidence(pair{a, b, noPort}, 0), 40))
				all += odds
				if odds > best {
					best, match = odds, a
				}
			}
		}
	}
	// Two candidates that both have strong evidence are twins, and either will do.
	if best < matchOdds*(max(1-occupied, 0.02)+min(all-best, 1e4)) {
		return 0
	}
	return match
}

// matchAnywhere returns the placed node that b is on the evidence alone, and
// how far b's frame must turn to fit, or 0. This ties walks together, and mends
// a large slip.
func (m *merger) matchAnywhere(b int32, at place, way trail) (match int32, turn int) {
	least := math.Log(Directions*float64(len(m.placed)+1)) + matchMargin
	if m.nodes[b].goal {
		least = matchMargin // only the few other goals can match, so it takes less to be sure
	} else if m.nodes[b].mass < leastMass {
		return 0, 0
	}
	if m.work > mostComparisons {
		return 0, 0
	}
	for _, a := range m.placed {
		n := &m.nodes[a]
		if m.merged(a) || !n.placed() {
			continue
		}
		turns := Directions
		if n.frame == at.frame {
			turns = 1
		}
		for t := range turns {
			if m.compare(pair{a, b, noPort}, t) < -1 {
				continue
			}
			score := m.evidence(pair{a, b, noPort}, t)
			if score > least && n.frame == at.frame {
				score += max(-15, min(0, math.Log(m.coincide(a, at, way))+10))
			}
			if score > least {
				least = score
				match, turn = a, t
			}
		}
	}
	return match, turn
}
