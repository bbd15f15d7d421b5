package python

import (
	"math/bits"
	"runtime"
	"slices"
	"sync/atomic"
	"weak"
)

// State stands for a state that stays in Python. Python frees it once Go's garbage collector
// has found that no State stands for it, or for any other of its batch.
type State struct {
	block *block
	index int32
}

// block is the states that one call made, which lie in neighbouring slots of a host.
//
// Planners ask about states one by one, and each question through the pipe would cost as much
// as thirty steps. So the first question about any state of a block is put for them all.
type block struct {
	host  *host
	first int32
	// done tells which states are terminal. Of those the model is asked only at_goal.
	done []bool

	// keys are read without the lock, since a search asks for nearly every one.
	keys    atomic.Pointer[[]uint64]
	names   []string
	answers map[question][]float64
}

// question is a method of a state, and the key of its other argument if it has one.
type question struct {
	method   string
	argument uint64
}

func (s State) slot() int32 { return s.block.first + s.index }

// slots returns those of all the states, or of those that are not terminal.
func (b *block) slots(terminalToo bool) []int32 {
	slots := make([]int32, 0, len(b.done))
	for i, done := range b.done {
		if terminalToo || !done {
			slots = append(slots, b.first+int32(i))
		}
	}
	return slots
}

// Key is the same for equal states, in every process.
func (s State) Key() uint64 {
	b := s.block
	if b == nil {
		return 0
	}
	if b.keys.Load() == nil {
		b.askKeys()
	}
	return (*b.keys.Load())[s.index]
}

func (b *block) askKeys() {
	b.host.Lock()
	defer b.host.Unlock()
	keys := make([]uint64, len(b.done))
	if reply, ok := b.host.ask(request{call: "key", slots: b.slots(true)}, 1); ok {
		copy(bytesOf(keys), reply[0])
	}
	b.keys.Store(&keys)
}

// String returns the state as Python shows it.
func (s State) String() string {
	b := s.block
	if b == nil {
		return "none"
	}
	b.host.Lock()
	defer b.host.Unlock()
	if b.names == nil {
		b.names = b.describe(b.slots(true))
	}
	return b.names[s.index]
}

// GoString is String asked anew, by which a check sees a state that was changed in place.
func (s State) GoString() string {
	if s.block == nil {
		return s.String()
	}
	s.block.host.Lock()
	defer s.block.host.Unlock()
	return s.block.describe([]int32{s.slot()})[0]
}

func (b *block) describe(slots []int32) []string {
	names := make([]string, len(slots))
	reply, _ := b.host.ask(request{call: "describe", slots: slots}, len(slots))
	for i, name := range reply {
		names[i] = string(name)
	}
	return names
}

// answer returns the width numbers that a call gives for the state. They are zero if the
// state is terminal, or if the model has failed.
func (s State) answer(r request, width int) []float64 {
	b := s.block
	if b == nil {
		return make([]float64, width)
	}
	q := question{method: r.call}
	if len(r.actions) > 0 {
		q.argument = r.actions[0].Key()
	} else if len(r.observations) > 0 {
		q.argument = r.observations[0].Key()
	}
	b.host.Lock()
	defer b.host.Unlock()
	if b.answers[q] == nil {
		if b.answers == nil {
			b.answers = map[question][]float64{}
		}
		b.answers[q] = b.askAll(r, width)
	}
	return b.answers[q][int(s.index)*width:][:width]
}

func (b *block) askAll(r request, width int) []float64 {
	answers := make([]float64, len(b.done)*width)
	r.slots = b.slots(r.call == "at_goal")
	if len(r.slots) == 0 {
		return answers
	}
	given := b.host.askFloats(r, len(r.slots)*width)
	for i, slot := range r.slots {
		copy(answers[int(slot-b.first)*width:], given[i*width:][:width])
	}
	return answers
}

// garbageBytes is how much memory Python may spend on states that are no longer needed.
const garbageBytes = 16 << 20

// allocator gives out a host's slots, in runs whose lengths are powers of two.
type allocator struct {
	// slack is how many slots the garbage may take.
	slack int

	end   int32
	spare [32][]int32 // the first slots of free runs, by the logarithm of their length
	runs  []run
	// used counts the slots of runs, and limit is the count at which to look for garbage.
	used, limit int
	// freed has the first slot and the count of the states that Python has yet to free.
	freed []int32
}

type run struct {
	block        weak.Pointer[block]
	first, count int32
}

func sizeClass(count int32) int { return bits.Len32(uint32(count - 1)) }

// place gives a block its slots.
func (a *allocator) place(b *block) {
	if a.used > max(a.limit, a.slack) {
		a.collect()
	}
	count := int32(len(b.done))
	class := sizeClass(count)
	if last := len(a.spare[class]) - 1; last >= 0 {
		b.first = a.spare[class][last]
		a.spare[class] = a.spare[class][:last]
	} else {
		b.first = a.end
		a.end += 1 << class
	}
	a.used += runOverhead + 1<<class
	a.runs = append(a.runs, run{weak.Make(b), b.first, count})
}

// runOverhead is what a run itself costs, counted in slots.
const runOverhead = 4

// collect takes back the slots of blocks that nothing refers to. It has to start the garbage
// collector, which cannot see how much memory a block holds in Python.
func (a *allocator) collect() {
	runtime.GC()
	a.runs = slices.DeleteFunc(a.runs, func(r run) bool {
		if r.block.Value() != nil {
			return false
		}
		class := sizeClass(r.count)
		a.spare[class] = append(a.spare[class], r.first)
		a.freed = append(a.freed, r.first, r.count)
		a.used -= runOverhead + 1<<class
		return true
	})
	a.limit = a.used + max(a.slack, a.used/2)
}
