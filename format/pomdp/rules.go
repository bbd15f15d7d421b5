package pomdp

import (
	"cmp"
	"slices"
	"sort"

	"github.com/reckon/reckon/tabular"
)

// Rules are kept as they were written, wildcards and all, and a row is worked
// out only when it is asked for. So no dense table ever exists.

// A slot holds an index, or one of these.
const (
	all      = -1 - iota
	diagonal // as a column: the row of the identity matrix
	restart  // as a column: the start distribution
	listed   // as a column: a row that the file spells out
)

// origin says which rule set a value. The last one wins.
type origin struct{ rule, line int32 }

// cell is a value in one column or, if that is negative, a whole row.
type cell struct {
	origin
	column int32
	list   int32 // in rows.lists, if the column is listed
	value  float64
}

type rowRule struct {
	action, state int32
	cell
}

// rows is the table T or O.
type rows struct {
	rules []rowRule
	lists []tabular.Row
}

// add appends a rule. Doubling leaves less than half the garbage that append's own growth does.
func (t *rows) add(r rowRule) {
	if len(t.rules) == cap(t.rules) {
		t.rules = slices.Grow(t.rules, len(t.rules)+1)
	}
	t.rules = append(t.rules, r)
}

func (r rowRule) compare(action, state int32) int {
	return cmp.Or(cmp.Compare(r.action, action), cmp.Compare(r.state, state))
}

// index sorts the rules, and drops those that a later one for the same slots wipes.
func (t *rows) index() {
	slices.SortFunc(t.rules, func(a, b rowRule) int {
		return cmp.Or(a.compare(b.action, b.state), cmp.Compare(a.rule, b.rule), cmp.Compare(a.column, b.column))
	})
	kept := t.rules[:0]
	first := 0 // of the kept rules for the present slots
	for _, r := range t.rules {
		if len(kept) > 0 && kept[first].compare(r.action, r.state) != 0 {
			first = len(kept)
		}
		if r.column < 0 {
			kept = kept[:first]
		}
		kept = append(kept, r)
	}
	t.rules = kept
}

// work returns how many times a rule applies to a row.
func (t *rows) work(actions, states int) (total float64) {
	covers := func(slot int32, n int) float64 {
		if slot == all {
			return float64(n)
		}
		return 1
	}
	for _, r := range t.rules {
		total += covers(r.action, actions) * covers(r.state, states)
	}
	return total
}

// row returns the rule that last set the whole of a row, and the cells that
// were set after it, in order of column. It uses buf.
func (t *rows) row(a, s int32, buf []cell) (whole cell, later []cell) {
	whole = cell{column: all}
	later = buf[:0]
	for _, key := range [...][2]int32{{all, all}, {all, s}, {a, all}, {a, s}} {
		i := sort.Search(len(t.rules), func(i int) bool { return t.rules[i].compare(key[0], key[1]) >= 0 })
		for ; i < len(t.rules) && t.rules[i].compare(key[0], key[1]) == 0; i++ {
			if c := t.rules[i].cell; c.column >= 0 {
				later = append(later, c)
			} else if c.rule >= whole.rule { // a matrix's rows come after its zeros
				whole = c
			}
		}
	}
	later = slices.DeleteFunc(later, func(c cell) bool { return c.rule < whole.rule })
	slices.SortFunc(later, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.column, b.column), cmp.Compare(b.rule, a.rule))
	})
	return whole, slices.CompactFunc(later, func(a, b cell) bool { return a.column == b.column })
}

// at returns what a rule for the whole of row s of O puts in a column.
func (t *rows) at(whole cell, s, column int32) cell {
	switch {
	case whole.column == listed:
		whole.value = t.lists[whole.list].At(int(column))
	case whole.column == diagonal && column != s:
		whole.value = 0
	}
	return whole
}

// last returns the last rule that bears on a row; it is zero if none does.
func (t *rows) last(a, s int32) origin {
	last, later := t.row(a, s, nil)
	for _, c := range later {
		if c.rule >= last.rule {
			last = c
		}
	}
	return last.origin
}

// cells is the table R or OO, by action, state, next state and observation.
type cells struct {
	values map[[4]int32]cell
	// shapes lists the shapes that some rule has, in rising order.
	shapes []shape
}

// shape is the set of slots that a rule gives, and does not leave to a wildcard.
type shape uint8

// The slots of a cell after the action and the state.
const (
	nextSlot        = 2
	observationSlot = 3
)

func (s shape) with(slot int) shape { return s | 1<<slot }

func (s shape) gives(slot int) bool { return s&(1<<slot) != 0 }

func (t *cells) set(key [4]int32, o origin, value float64) {
	if t.values == nil {
		t.values = map[[4]int32]cell{}
	}
	var given shape
	for k, slot := range key {
		if slot != all {
			given = given.with(k)
		}
	}
	if i, found := slices.BinarySearch(t.shapes, given); !found {
		t.shapes = slices.Insert(t.shapes, i, given)
	}
	t.values[key] = cell{origin: o, value: value}
}

// at returns the value of the last rule that covers a cell; it is zero if none does.
func (t *cells) at(key [4]int32) (last cell) {
	for _, given := range t.shapes {
		masked := key
		for k := range masked {
			if !given.gives(k) {
				masked[k] = all
			}
		}
		// Within a rule the zeros come first, and have fewer slots.
		if c, ok := t.values[masked]; ok && c.rule >= last.rule {
			last = c
		}
	}
	return last
}

// givesFrom reports whether some rule gives that slot or a later one.
func (t *cells) givesFrom(slot int) bool {
	return len(t.shapes) > 0 && t.shapes[len(t.shapes)-1] >= shape(0).with(slot)
}

// dependsOnNext reports whether a value depends on the next state or the observation.
func (t *cells) dependsOnNext() bool { return t.givesFrom(nextSlot) }

func (t *cells) dependsOnObservation() bool { return t.givesFrom(observationSlot) }
