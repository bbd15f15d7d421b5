package table

import (
	"math"
	"slices"
)

const (
	// mostClasses is how many different readings can each have a class to itself.
	mostClasses = 128
	// clusters is the most classes into which more readings than that are gathered.
	clusters = 64
	// Two readings are merged if the squared Hellinger distance between their posteriors
	// is below redundant, and below redundantShare of all that the first one tells.
	redundant      = 0.003
	redundantShare = 0.05
	// mergingWork bounds the products spent on finding such readings.
	mergingWork = 1e9
)

// Classify gives each reading a class. If readings are few, one that several
// sensors give has the same class in all.
func (t *Table) Classify() {
	classOf := map[uint64]int32{}
	t.Lossless = true
	for i := range t.Sensors {
		sensor := &t.Sensors[i]
		if !sensor.Complete {
			sensor.merge()
			t.Lossless = false
		}
		sensor.Class = make([]int32, sensor.Readings())
		for reading, key := range sensor.Keys {
			if _, known := classOf[key]; !known {
				classOf[key] = int32(len(classOf))
			}
			sensor.Class[reading] = classOf[key]
		}
	}
	t.Classes = max(1, len(classOf))
	t.Lossless = t.Lossless && t.Classes <= mostClasses
	if t.Lossless {
		return
	}
	t.Classes = 1
	for i := range t.Sensors {
		t.Classes = max(t.Classes, t.Sensors[i].cluster())
	}
}

// posteriors holds the square roots of the posteriors that a sensor's readings give
// from a uniform prior, both by state and by reading.
type posteriors struct {
	byState, byReading Matrix
	overlaps           []float32
	work               float64
}

func (s *Sensor) posteriors() *posteriors {
	totals := make([]float32, s.Readings())
	for k, reading := range s.Rows.Index {
		totals[reading] += s.Rows.P[k]
	}
	roots := Matrix{s.Rows.Ends, s.Rows.Index, make([]float32, len(s.Rows.P))}
	for k, reading := range s.Rows.Index {
		roots.P[k] = float32(math.Sqrt(float64(s.Rows.P[k] / totals[reading])))
	}
	return &posteriors{byState: roots, byReading: roots.Transposed(s.Readings()), overlaps: totals}
}

// compare returns the Bhattacharyya coefficient of each reading's posterior with one's,
// which is 1 less the squared Hellinger distance.
func (p *posteriors) compare(reading int) []float32 {
	clear(p.overlaps)
	states, roots := p.byReading.Row(int32(reading))
	for k, state := range states {
		others, theirs := p.byState.Row(state)
		for e, other := range others {
			p.overlaps[other] += roots[k] * theirs[e]
		}
		p.work += float64(len(others))
	}
	return p.overlaps
}

// merge makes one reading of those that tell nearly the same, as most do in the dark.
func (s *Sensor) merge() {
	p, states := s.posteriors(), len(s.Rows.Ends)
	merged := Sensor{}
	into := slices.Repeat([]int32{-1}, s.Readings())
	axes := len(s.Points) / max(1, len(s.Keys))
	for reading, key := range s.Keys {
		if into[reading] >= 0 {
			continue
		}
		into[reading] = int32(len(merged.Keys))
		merged.Keys = append(merged.Keys, key)
		merged.Points = append(merged.Points, s.Points[reading*axes:][:axes]...)
		if p.work > mergingWork {
			continue
		}
		_, roots := p.byReading.Row(int32(reading))
		told := 1 - sum(roots)/float32(math.Sqrt(float64(states)))
		for other, overlap := range p.compare(reading) {
			if into[other] < 0 && 1-overlap < min(redundant, redundantShare*told) {
				into[other] = into[reading]
			}
		}
	}
	into[len(s.Keys)] = int32(len(merged.Keys))

	total := NewSum(merged.Readings())
	var row Belief
	for state := range int32(states) {
		readings, chances := s.Rows.Row(state)
		for k, reading := range readings {
			total.Add(into[reading], chances[k])
		}
		total.Take(&row)
		merged.Rows.AddRow(&row)
	}
	*s = merged
}

// cluster gives each reading the class of the nearest of some centres, and returns their
// number. A centre is the first reading that is far from all so far, and so a common
// one; what counts as far shrinks until there are enough.
func (s *Sensor) cluster() (classes int) {
	p, nearest := s.posteriors(), make([]float32, s.Readings())
	clear(s.Class)
	for _, near := range []float32{0.05, 0.3, 0.6, 0.8, 0.9, 0.95, 0.98} {
		for centre := 0; centre < len(nearest) && classes < clusters; centre++ {
			if states, _ := p.byReading.Row(int32(centre)); nearest[centre] >= near || len(states) == 0 {
				continue
			}
			for reading, overlap := range p.compare(centre) {
				if overlap > nearest[reading] {
					nearest[reading] = overlap
					s.Class[reading] = int32(classes)
				}
			}
			classes++
		}
	}
	return classes
}

func sum(xs []float32) (total float32) {
	for _, x := range xs {
		total += x
	}
	return total
}

// dot returns the product of a row with a dense vector.
func (m *Matrix) dot(row int32, dense []float32) (total float32) {
	index, p := m.Row(row)
	for k, column := range index {
		total += p[k] * dense[column]
	}
	return total
}
