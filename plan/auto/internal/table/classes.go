package table

import (
	"math"
	"slices"
)

const (
	// mostClasses is how many different readings can each have a class to itself.
	mostClasses = 128
	// clusters is the most classes into which more readings than that are gathered.
	clusters = 40
	// alike is the Bhattacharyya coefficient at which two readings tell the same.
	alike = 0.97
)

// Classify gives each reading a class. If readings are few, one that several
// sensors give has the same class in all.
func (t *Table) Classify() {
	classOf := map[uint64]int32{}
	t.Lossless = true
	for i := range t.Sensors {
		sensor := &t.Sensors[i]
		t.Lossless = t.Lossless && sensor.Complete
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
		t.Classes = max(t.Classes, t.Sensors[i].cluster(t.States))
	}
}

// cluster gathers readings that tell much the same about the state. It picks
// centres by farthest-first traversal of the posteriors that the readings give
// from a uniform prior, and returns the number of classes.
func (s *Sensor) cluster(states int) (classes int) {
	roots := s.Rows.Transposed(s.Readings()) // of the posteriors
	similarity := make([]float32, s.Readings())
	for reading := range similarity {
		_, p := roots.Row(int32(reading))
		total := sum(p)
		for k := range p {
			p[k] = float32(math.Sqrt(float64(p[k] / total)))
		}
		if len(p) == 0 {
			similarity[reading] = 1
		}
	}
	clear(s.Class)
	centre := make([]float32, states)
	for ; classes < clusters && slices.Min(similarity) < alike; classes++ {
		clear(centre)
		index, p := roots.Row(int32(slices.Index(similarity, slices.Min(similarity))))
		for k, state := range index {
			centre[state] = p[k]
		}
		for reading := range similarity {
			if overlap := roots.dot(int32(reading), centre); overlap > similarity[reading] {
				similarity[reading] = overlap
				s.Class[reading] = int32(classes)
			}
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
