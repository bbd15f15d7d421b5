package table

import "slices"

// Arrange finds the part of the state that an agent always knows, such as a
// rover's place or a clock, and renumbers the states into a block for each value of
// it. Alpha vectors then span one block, as in Ong, Png, Hsu and Lee, "Planning
// under Uncertainty for Robotic Tasks with Mixed Observability" (2010).
//
// It returns each state's old number, or -1 for padding. The table must have
// one block, and its classes.
func (t *Table) Arrange() (old []int32) {
	var blocks [][]int32
	confused, blockOf := t.confusable(), map[int32]int{}
	largest := 0
	for s := range int32(t.States) {
		root := confused.find(s)
		if _, known := blockOf[root]; !known {
			blockOf[root] = len(blocks)
			blocks = append(blocks, nil)
		}
		b := blockOf[root]
		blocks[b] = append(blocks[b], s)
		largest = max(largest, len(blocks[b]))
	}
	const mostPadding = 4 // times the states
	if len(blocks) == 1 || len(blocks)*largest > mostPadding*t.States {
		return newPartition(t.States)
	}
	for _, block := range blocks {
		old = append(old, block...)
		old = append(old, slices.Repeat([]int32{-1}, largest-len(block))...)
	}
	t.renumber(old)
	t.Block = largest
	return old
}

// confusable returns the finest partition in which the start states are together,
// and so are all that one action and one class of readings lead to from one part.
func (t *Table) confusable() partition {
	parts := newPartition(t.States)
	starts, _ := t.Start.Row(0)
	for _, s := range starts {
		parts.join(s, starts[0])
	}
	looks := make([][]int32, len(t.Sensors))
	for i := range looks {
		looks[i] = t.looks(&t.Sensors[i])
	}
	for joined := true; joined; {
		joined = false
		for a := range t.Transitions {
			first := map[[2]int32]int32{} // the first next state, by part and look
			for s := range int32(t.States) {
				next, _ := t.Transitions[a].Row(s)
				for _, to := range next {
					key := [2]int32{parts.find(s), looks[t.SensorOf[a]][to]}
					if other, known := first[key]; !known {
						first[key] = to
					} else if parts.join(other, to) {
						joined = true
					}
				}
			}
		}
	}
	return parts
}

// looks numbers the states so that two which can give readings of one class have
// the same number.
func (t *Table) looks(sensor *Sensor) []int32 {
	classes, looks := newPartition(t.Classes), make([]int32, t.States)
	for s := range looks {
		readings, _ := sensor.Rows.Row(int32(s))
		looks[s] = sensor.Class[readings[0]]
		for _, reading := range readings[1:] {
			classes.join(looks[s], sensor.Class[reading])
		}
	}
	for s, class := range looks {
		looks[s] = classes.find(class)
	}
	return looks
}

func (t *Table) renumber(old []int32) {
	renumbered := make([]int32, t.States)
	for s, was := range old {
		if was >= 0 {
			renumbered[was] = int32(s)
		}
	}
	renumberColumns := func(m *Matrix) {
		for k, was := range m.Index {
			m.Index[k] = renumbered[was]
		}
	}
	t.States = len(old)
	renumberColumns(&t.Start)
	for a, rewards := range t.Rewards {
		t.Transitions[a] = t.Transitions[a].reordered(old, -1)
		renumberColumns(&t.Transitions[a])
		t.Rewards[a] = make([]float32, t.States)
		for s, was := range old {
			if was >= 0 {
				t.Rewards[a][s] = rewards[was]
			}
		}
	}
	for i := range t.Sensors {
		sensor := &t.Sensors[i]
		sensor.Rows = sensor.Rows.reordered(old, int32(len(sensor.Keys)))
	}
}

// reordered returns the given rows. One of -1 has a 1 in the padding column, or
// is empty if that is -1.
func (m *Matrix) reordered(rows []int32, padding int32) (out Matrix) {
	for _, row := range rows {
		if row >= 0 {
			index, p := m.Row(row)
			out.Index = append(out.Index, index...)
			out.P = append(out.P, p...)
		} else if padding >= 0 {
			out.Add(padding, 1)
		}
		out.EndRow()
	}
	return out
}

// partition is a union-find forest: each member has its parent.
type partition []int32

func newPartition(n int) partition {
	p := make(partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

func (p partition) find(i int32) int32 {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

// join reports whether the two were apart.
func (p partition) join(i, j int32) bool {
	i, j = p.find(i), p.find(j)
	p[max(i, j)] = min(i, j)
	return i != j
}
