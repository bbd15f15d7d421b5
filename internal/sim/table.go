package sim

import (
	"math"
	"math/bits"
	"runtime"
	"sync"
	"weak"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// Table steps a [tabular.Model] several times faster than its Step does. It pays
// expected rewards, which leave every value as it is and add no noise.
type Table[S, A any] interface {
	// StepAll takes a in each of states, and returns the total reward. The random
	// bits for states[i] are uniforms[ids[i]]. For the n steps that do not end it
	// fills next, the observations' keys and nextIDs, which may overlay the inputs.
	StepAll(states []S, a A, uniforms []uint32, ids []int32, next []S, keys []uint64, nextIDs []int32) (n int, reward float64)
}

// An action gets an alias table only if that has at most mostBuckets buckets, and
// a model's have mostBucketsInAll: past the cache they gain little.
const (
	mostBuckets      = 1 << 20
	mostBucketsInAll = 16 << 20
)

// affordableBuckets returns how many buckets a model's tables may have.
func affordableBuckets() int {
	const bytesPerBucket = 20 + 16 // a row has at least one
	return int(min(mostBucketsInAll, memory.Free()/bytesPerBucket))
}

type table struct {
	model   *tabular.Model
	aliases *aliases
}

// aliases holds a model's alias tables, which are made at their first use.
type aliases struct {
	once     sync.Once
	byAction []aliasTable
}

// aliasesOf maps a weak pointer to a model to its *aliases, so that threads share them.
var aliasesOf sync.Map

func newTable(m *tabular.Model) *table {
	key := weak.Make(m)
	shared, known := aliasesOf.LoadOrStore(key, new(aliases))
	if !known {
		runtime.AddCleanup(m, func(key any) { aliasesOf.Delete(key) }, any(key))
	}
	return &table{m, shared.(*aliases)}
}

// aliasTable is an action's step as one of Walker's alias tables for each state.
// One number picks the next state and the observation together, with no branch.
type aliasTable struct {
	rows    []aliasRow // by state; nil if the table would be too large
	buckets []bucket
}

type aliasRow struct {
	reward      float64
	first, size uint32 // its buckets
}

// bucket gives its first outcome if the number's remainder is at most the threshold.
type bucket struct {
	outcomes  [2]outcome
	threshold uint32
}

type outcome struct {
	next int32 // complemented if it is terminal
	seen int32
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

// draw returns the outcome of a row for 32 random bits.
func (row *aliasRow) draw(buckets []bucket, uniform uint32) *outcome {
	index, remainder := bits.Mul32(uniform, row.size)
	b := &buckets[row.first+index]
	return &b.outcomes[exceeds(remainder, b.threshold)]
}

// exceeds returns 1 if x > y and else 0, from the sign of their difference, with no branch.
func exceeds(x, y uint32) uint64 { return (uint64(y) - uint64(x)) >> 63 }

// Move implements [reckon.Mover].
func (t *table) Move(s, a int, r *reckon.Rand) (next int, reward float64, done bool) {
	next = t.model.Transition(s, a).Draw(r)
	return next, t.model.Reward(s, a), t.model.Terminal(next)
}

// StepAll implements [Table].
func (t *table) StepAll(
	states []int, a int, uniforms []uint32, ids []int32, next []int, keys []uint64, nextIDs []int32,
) (n int, reward float64) {
	t.aliases.once.Do(t.build)
	rows, buckets := t.aliases.byAction[a].rows, t.aliases.byAction[a].buckets
	ids = ids[:len(states)]
	if rows == nil {
		for i, s := range states {
			r := reckon.NewRand(uint64(uniforms[ids[i]]))
			reward += t.model.Reward(s, a)
			if to, o, _, done := t.model.Step(s, a, &r); !done {
				next[n], keys[n], nextIDs[n] = to, uint64(o), ids[i]
				n++
			}
		}
		return n, reward
	}
	for i, s := range states {
		row, id := &rows[s], ids[i]
		reward += row.reward
		if o := row.draw(buckets, uniforms[id]); o.next >= 0 {
			next[n], keys[n], nextIDs[n] = int(o.next), uint64(o.seen), id
			n++
		}
	}
	return n, reward
}

func (t *table) build() {
	m := t.model
	states, actions, _ := m.Sets()
	t.aliases.byAction = make([]aliasTable, actions.Len)
	if visible, _ := m.Visible(); m.Seen(visible.Len, 0) > math.MaxInt32 {
		return
	}
	affordable := affordableBuckets()
	parallel.For(0, actions.Len, func(_, a int) {
		buckets := 0
		for s := range states.Len {
			for _, next := range m.Transition(s, a).Index {
				buckets += len(m.Observation(a, int(next)).Index)
			}
		}
		if buckets <= min(mostBuckets, affordable/actions.Len) {
			t.aliases.byAction[a] = newAliasTable(m, a, buckets)
		}
	})
}

func newAliasTable(m *tabular.Model, a, buckets int) aliasTable {
	states, _, _ := m.Sets()
	_, hidden := m.Visible()
	t := aliasTable{make([]aliasRow, states.Len), make([]bucket, 0, buckets)}
	var shares []float64
	for s := range t.rows {
		first, transition := len(t.buckets), m.Transition(s, a)
		shares = shares[:0]
		for k, next := range transition.Index {
			observations := m.Observation(a, int(next))
			for j, o := range observations.Index {
				seen := m.Seen(int(next)/hidden, int(o))
				t.buckets = append(t.buckets, certain(outcome{marked(m, next), int32(seen)}))
				shares = append(shares, transition.P[k]*observations.P[j])
			}
		}
		t.rows[s] = aliasRow{m.Reward(s, a), uint32(first), uint32(len(shares))}
		balance(t.buckets[first:], shares)
	}
	return t
}

// balance tops up each bucket that has less than an even share from one with more.
func balance(buckets []bucket, shares []float64) {
	even, rich := 1/float64(len(buckets)), 0
	for i := range buckets {
		// A donor that becomes poor is topped up now, unless its turn is to come.
		for poor := i; poor <= i && shares[poor] < even; poor = rich {
			for rich < len(buckets) && shares[rich] <= even {
				rich++
			}
			if rich == len(buckets) {
				return
			}
			buckets[poor].outcomes[1] = buckets[rich].outcomes[0]
			buckets[poor].threshold = uint32(shares[poor] / even * math.MaxUint32)
			shares[rich] -= even - shares[poor]
			shares[poor] = even
		}
	}
}
