package tabular

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
)

// Shortcuts gives planners and filters quicker ways to step a model, if that is
// m itself: [reckon.Mover]'s, and one for many states at once. A type that embeds
// m gets itself back, so that it cannot inherit ways around its own Step.
func (m *Model) Shortcuts(model any) any {
	if model == any(m) {
		return shortcuts{m}
	}
	return model
}

type shortcuts struct{ *Model }

// Move implements [reckon.Mover].
func (m shortcuts) Move(s, a int, r *reckon.Rand) (next int, reward float64, done bool) {
	next = m.Transition(s, a).Draw(r)
	return next, m.Reward(s, a), m.terminal[next]
}

// dice is an action's step as one of Walker's alias tables for each state. A
// throw picks the next state and the observation together, with no branch.
type dice struct {
	dice  []die
	faces []face
}

type die struct {
	reward      float64
	first, size uint32 // its faces
}

// face gives the first outcome if the throw's remainder is below the threshold.
type face struct {
	outcomes  [2]outcome
	threshold uint32
}

type outcome struct {
	next int32 // complemented if it is terminal
	seen int32
}

// mostFaces keeps an action's dice within the cache; past it they gain little.
const mostFaces = 1 << 20

// StepAll takes a in many states, several times faster than Step, and returns
// the total reward. The random bits for states[i] are throws[ids[i]]. For the n
// that do not end it fills next, seen and nextIDs, which may overlay the inputs.
func (m shortcuts) StepAll(states []int, a int, throws []uint32, ids []int32, next, seen []int, nextIDs []int32) (n int, reward float64) {
	m.compile.Do(m.castDice)
	dice, faces := m.dice[a].dice, m.dice[a].faces
	if dice == nil {
		return m.stepEach(states, a, throws, ids, next, seen, nextIDs)
	}
	ids = ids[:len(states)]
	for i, s := range states {
		d, id := &dice[s], ids[i]
		throw := uint64(throws[id]) * uint64(d.size)
		f := &faces[d.first+uint32(throw>>32)]
		o := &f.outcomes[(uint64(f.threshold)-throw&math.MaxUint32)>>63]
		if reward += d.reward; o.next >= 0 {
			next[n], seen[n], nextIDs[n] = int(o.next), int(o.seen), id
			n++
		}
	}
	return n, reward
}

func (m *Model) stepEach(states []int, a int, throws []uint32, ids []int32, next, seen []int, nextIDs []int32) (n int, total float64) {
	for i, s := range states {
		r := reckon.NewRand(uint64(throws[ids[i]]))
		to, o, reward, done := m.Step(s, a, &r)
		if total += reward; !done {
			next[n], seen[n], nextIDs[n] = to, o, ids[i]
			n++
		}
	}
	return n, total
}

func (m *Model) castDice() {
	m.dice = make([]dice, len(m.tables))
	if m.Seen(m.visible.Len, 0) > math.MaxInt32 {
		return
	}
	parallel.For(0, len(m.dice), func(_, a int) {
		faces := 0
		for _, next := range m.tables[a].transition.Index {
			faces += len(m.Observation(a, int(next)).Index)
		}
		if faces <= min(mostFaces, 16*mostFaces/len(m.dice)) {
			m.dice[a] = m.cast(a, faces)
		}
	})
}

func (m *Model) cast(a, faces int) dice {
	d := dice{make([]die, m.states.Len), make([]face, 0, faces)}
	var shares []float64
	for s := range d.dice {
		first, row := len(d.faces), m.Transition(s, a)
		shares = shares[:0]
		for k, next := range row.Index {
			observations := m.Observation(a, int(next))
			for j, o := range observations.Index {
				result := outcome{next, int32(m.seenIn(int(next), int(o)))}
				if m.terminal[next] {
					result.next = ^next
				}
				d.faces, shares = append(d.faces, face{[2]outcome{result, result}, math.MaxUint32}), append(shares, row.P[k]*observations.P[j])
			}
		}
		d.dice[s] = die{m.Reward(s, a), uint32(first), uint32(len(shares))}
		alias(d.faces[first:], shares)
	}
	return d
}

// alias tops up each face that has less than an even share from one with more.
func alias(faces []face, shares []float64) {
	even, rich := 1/float64(len(faces)), 0
	for i := range faces {
		// A donor that becomes poor is topped up now, unless its turn is to come.
		for poor := i; poor <= i && shares[poor] < even; poor = rich {
			for rich < len(faces) && shares[rich] <= even {
				rich++
			}
			if rich == len(faces) {
				return
			}
			faces[poor].outcomes[1], faces[poor].threshold = faces[rich].outcomes[0], uint32(shares[poor]/even*math.MaxUint32)
			shares[rich], shares[poor] = shares[rich]-(even-shares[poor]), even
		}
	}
}
