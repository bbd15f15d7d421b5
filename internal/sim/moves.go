package sim

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// moveTable is a tabular model without its observations, laid out for rollouts,
// whose time goes in waiting for memory: a state's moves lie together, in 8 bytes
// each, and one that is certain needs no second look-up.
type moveTable struct {
	actions int
	moves   []move // by state and then action; nil if the table would be too large
	kinds   []moveKind
	buckets []moveBucket
}

// move is an action in a state. Its target is the next state if it has one outcome,
// and else its first bucket. A terminal next state is complemented.
type move struct {
	target int32
	kind   uint32
}

// moveKind is what many moves have in common.
type moveKind struct {
	reward   float64
	outcomes uint32
}

// moveBucket is a [bucket] with no observations.
type moveBucket struct {
	next      [2]int32
	threshold uint32
}

func newMoveTable(m *tabular.Model) moveTable {
	states, actions, _ := m.Sets()
	if states.Len*actions.Len > mostBucketsInAll {
		return moveTable{}
	}
	t := moveTable{actions: actions.Len, moves: make([]move, 0, states.Len*actions.Len)}
	kindOf := map[moveKind]uint32{}
	var buckets []bucket
	var shares []float64
	for s := range states.Len {
		for a := range actions.Len {
			row := m.Transition(s, a)
			kind := moveKind{m.Reward(s, a), uint32(len(row.Index))}
			if _, known := kindOf[kind]; !known {
				kindOf[kind] = uint32(len(t.kinds))
				t.kinds = append(t.kinds, kind)
			}
			if kind.outcomes == 1 {
				t.moves = append(t.moves, move{marked(m, row.Index[0]), kindOf[kind]})
				continue
			}
			if len(t.buckets) > mostBucketsInAll/2 {
				return moveTable{}
			}
			t.moves = append(t.moves, move{int32(len(t.buckets)), kindOf[kind]})
			buckets, shares = buckets[:0], append(shares[:0], row.P...)
			for _, next := range row.Index {
				buckets = append(buckets, certain(outcome{next: marked(m, next)}))
			}
			balance(buckets, shares)
			for _, b := range buckets {
				t.buckets = append(t.buckets, moveBucket{[2]int32{b.outcomes[0].next, b.outcomes[1].next}, b.threshold})
			}
		}
	}
	return t
}

// marked returns a state, complemented if it is terminal.
func marked(m *tabular.Model, s int32) int32 {
	if m.Terminal(int(s)) {
		return ^s
	}
	return s
}

// certain returns a bucket with one outcome.
func certain(o outcome) bucket { return bucket{[2]outcome{o, o}, math.MaxUint32} }

// CanRollOut implements [Table].
func (t *table) CanRollOut() bool {
	t.aliases.movesOnce.Do(t.buildMoves)
	return t.aliases.moves.moves != nil
}

func (t *table) buildMoves() { t.aliases.moves = newMoveTable(t.model) }

// Rollout implements [Table].
func (t *table) Rollout(s, depth int, guide reckon.Guided[int, int], actions []int, r *reckon.Rand) (total float64, steps int) {
	table, discount := &t.aliases.moves, t.model.Discount()
	for weight := 1.0; steps < depth && s >= 0; steps++ {
		// The high half of one number picks the action, and the low half the outcome.
		uniform := r.Uint64()
		choice, _ := scale(uint32(uniform>>32), uint32(len(actions)))
		a := actions[choice]
		if guide != nil {
			a = guide.Rollout(s, r)
		}
		move := table.moves[s*table.actions+a]
		kind := &table.kinds[move.kind]
		total += weight * kind.reward
		weight *= discount
		s = int(move.target)
		if kind.outcomes > 1 {
			index, remainder := scale(uint32(uniform), kind.outcomes)
			b := &table.buckets[s+int(index)]
			s = int(b.next[exceeds(remainder, b.threshold)])
		}
	}
	return total, steps
}
