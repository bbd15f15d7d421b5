package localise

import (
	"cmp"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
)

// search looks for the robot everywhere. It scores a view at every point and
// heading of the lattice, and then matches it from the best candidates. It works
// in slices, and keeps count of how the robot moves meanwhile.
type search struct {
	active bool
	view   view
	// since is the move since the view, with its covariance.
	since gaussian

	headings, heading int // how many there are, and the next to score
	candidates        []candidate
	room              int // for so many candidates
	threshold         int // the rank that a candidate must beat
	matched           int // how many candidates are done

	// found has the distinct places. Their weights are marginal likelihoods.
	found []component
	// tail is the log weight of the places that only the last candidates led
	// to. It tells how much the candidates that were cut off may hold.
	tail float64
	// occam is the best match's, and best is its evidence.
	occam, best float64
	// rival is the score, summed over the view, of the pose that was tracked when the search began.
	rival float64
}

type candidate struct {
	// rank is the score, with an arbitrary low byte that breaks ties fairly.
	rank, point, heading int32
}

func candidatesFor(l *lattice) int {
	return min(max(len(l.points)/4, fewestCandidates), mostCandidates)
}

// searchCost returns about how much work a search takes.
func searchCost(l *lattice) int {
	return len(l.tiles)*(searchBeams+tileWork)*(fewestHeadings+mostHeadings)/2 + candidatesFor(l)*searchBeams*matchWork
}

// begin starts a search for s.view.
func (s *search) begin(l *lattice) {
	reach := 0.0
	for _, b := range s.view.beams {
		reach += b.end.Norm() / float64(len(s.view.beams))
	}
	*s = search{
		active: true, view: s.view,
		// A step in heading moves a typical end by about a step of the lattice.
		// Right angles are whole steps, so that a symmetric room's places are treated alike.
		headings:   4 * int(geom.Clamp(math.Pi/2*reach/l.step, fewestHeadings/4, mostHeadings/4)),
		room:       candidatesFor(l),
		candidates: slices.Grow(s.candidates[:0], 2*mostCandidates),
		found:      slices.Grow(s.found[:0], mostCandidates),
		tail:       math.Inf(-1), best: math.Inf(-1),
	}
}

func (s *search) angle(heading int) float64 {
	return 2 * math.Pi * float64(heading) / float64(s.headings)
}

// advance does one slice of the work, and reports whether the search is over.
// It considers only the poses that are allowed.
func (s *search) advance(m *matcher, allowed func(Pose) bool) (done bool) {
	work := 0
	for ; s.heading < s.headings && work < sliceWork; s.heading++ {
		s.scoreHeading(m, allowed)
		work += len(m.lattice.tiles) * (len(s.view.beams) + tileWork)
		if s.heading == s.headings-1 {
			s.keepBest()
		}
	}
	for ; s.heading == s.headings && s.matched < len(s.candidates) && work < sliceWork; s.matched++ {
		s.matchCandidate(m, allowed)
		work += matchWork*len(s.view.beams) + len(s.found)/2
	}
	return s.heading == s.headings && s.matched == len(s.candidates)
}

// scoreHeading makes a candidate of the best in each square of four points, if it is good enough.
func (s *search) scoreHeading(m *matcher, allowed func(Pose) bool) {
	l, angle := &m.lattice, s.angle(s.heading)
	heading := unit(angle)
	var buffer [searchBeams]int
	offsets := buffer[:0]
	for _, b := range s.view.beams {
		deviation := b.length * math.Hypot(m.noise.relative, s.angle(1)/3)
		if offset, ok := l.offset(b.end.Rotate(heading), deviation); ok {
			offsets = append(offsets, offset)
		}
	}
	var sums [2 * tileWidth]uint8
	for _, tile := range l.tiles {
		l.sum(int(tile), offsets, &sums)
		for k := 0; k < tileWidth; k += 2 {
			if int(max(sums[k], sums[k+1], sums[k+tileWidth], sums[k+tileWidth+1])) < s.threshold>>8 {
				continue
			}
			best := candidate{heading: int32(s.heading)}
			for _, corner := range [...]int{k, k + 1, k + tileWidth, k + tileWidth + 1} {
				point := int(tile) + corner%tileWidth + corner/tileWidth*l.columns
				tieBreak := uint32(point*mostHeadings+s.heading) * 2654435761 >> 24 // Knuth's multiplicative hash
				if rank := int32(sums[corner])<<8 | int32(tieBreak); rank > best.rank && l.floor[point] {
					best.rank = rank
					best.point = int32(point)
				}
			}
			if int(best.rank) > s.threshold && (allowed == nil || allowed(s.pose(l, best))) {
				s.add(best)
			}
		}
	}
}

func (s *search) pose(l *lattice, c candidate) Pose {
	p := l.position(int(c.point))
	return Pose{p.X, p.Y, wrap(s.angle(int(c.heading)))}
}

func (s *search) add(c candidate) {
	s.candidates = append(s.candidates, c)
	if len(s.candidates) == 2*s.room {
		s.keepBest()
	}
}

// keepBest sorts the candidates, and cuts them to those that there is room for.
func (s *search) keepBest() {
	slices.SortFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) })
	if len(s.candidates) > s.room {
		s.threshold = int(s.candidates[s.room].rank)
		s.candidates = s.candidates[:s.room]
	}
}

// matchCandidate refines the next candidate, which stands for the poses around it.
func (s *search) matchCandidate(m *matcher, allowed func(Pose) bool) {
	around := deviations(m.lattice.step, s.angle(1))
	fit := m.match(gaussian{s.pose(&m.lattice, s.candidates[s.matched]), around}, &s.view)
	if allowed != nil && !allowed(fit.mean) {
		return
	}
	// Whether a place lies on a point of the lattice or between two is chance, so no surprise counts.
	place := component{gaussian: fit.gaussian, logWeight: fit.evidence(&s.view) + fit.surprise, hits: fit.hits}
	if place.logWeight > s.best {
		s.best = place.logWeight
		s.occam = fit.occam
	}
	if place.logWeight < s.best-hopelessNats {
		return
	}
	// Several candidates lead to one place, which is no likelier for that.
	for i := range s.found {
		other := &s.found[i]
		if math.Abs(other.mean.X-place.mean.X) < m.lattice.step && math.Abs(other.mean.Y-place.mean.Y) < m.lattice.step &&
			other.separation(place.gaussian) < sameSeparation {
			if place.logWeight > other.logWeight {
				*other = place
			}
			return
		}
	}
	s.found = append(s.found, place)
	if s.matched >= s.room*3/4 {
		s.tail = logAdd(s.tail, place.logWeight)
	}
}
