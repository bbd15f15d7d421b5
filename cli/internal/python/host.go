package python

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// host is a process with a model loaded in it. Its lock is held around each use.
type host struct {
	sync.Mutex
	process *process
	slots   allocator
	scratch scratch
	failure atomic.Pointer[error]
}

// request is a call of reckon_calls.py, with whichever arguments that takes.
type request struct {
	call string
	seed uint64
	// slots has the states to call it for, and into the block for new states.
	slots []int32
	into  *block
	// counts says how many of the states, in order, take each of the actions.
	actions      []Value
	counts       []int32
	observations []Value
}

func (h *host) err() error {
	if failure := h.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// fail ends the process. Only the first failure is kept.
func (h *host) fail(err error) {
	if h.failure.CompareAndSwap(nil, &err) {
		h.process.close()
	}
}

func (h *host) failf(format string, args ...any) {
	h.fail(fmt.Errorf("%s: %s", h.process.name, fmt.Sprintf(format, args...)))
}

// ask returns the reply to a request, which has at least so many parts, unless the host has failed.
func (h *host) ask(r request, parts int) (reply [][]byte, ok bool) {
	if h.err() != nil {
		return nil, false
	}
	header := [4]uint64{0: r.seed, 3: uint64(len(r.actions))}
	if r.into != nil {
		h.slots.place(r.into)
		header[1] = uint64(r.into.first)
		header[2] = uint64(len(r.into.done))
	}
	message := [][]byte{[]byte(r.call), bytesOf(header[:]), bytesOf(h.slots.freed), bytesOf(r.slots), bytesOf(r.counts)}
	for _, values := range [][]Value{r.actions, r.observations} {
		for _, v := range values {
			message = append(message, v.wire())
		}
	}
	reply, err := h.process.call(message...)
	h.slots.freed = h.slots.freed[:0]
	if err != nil {
		h.fail(err)
	} else if len(reply) < parts {
		h.failf("%s gave too little", r.call)
	}
	return reply, h.err() == nil
}

// askFloats returns the count numbers of a reply, or zeros.
func (h *host) askFloats(r request, count int) []float64 {
	numbers := make([]float64, count)
	h.askInto(numbers, r)
	return numbers
}

// askInto fills dst with the numbers of a reply, unless the host fails.
func (h *host) askInto(dst []float64, r request) {
	reply, ok := h.ask(r, 1)
	if ok && len(reply[0]) != len(bytesOf(dst)) {
		h.failf("%s gave %d numbers, not %d", r.call, len(reply[0])/8, len(dst))
	} else if ok {
		copy(bytesOf(dst), reply[0])
	}
}

// askValue returns the action or observation of a reply.
func (h *host) askValue(r request) Value {
	var value [1]Value
	if reply, ok := h.ask(r, 2); ok {
		h.decode(value[:], reply)
	}
	return value[0]
}

func (h *host) decode(dst []Value, parts [][]byte) {
	if err := decodeValues(dst, parts); err != nil {
		h.failf("%v", err)
	}
}

// askStates returns the block of so many states that a request makes from src, and the reply.
func (h *host) askStates(src []State, r request, count, parts int) (made *block, reply [][]byte, ok bool) {
	r.slots = h.slotsOf(src)
	r.into = &block{host: h, done: make([]bool, count)}
	reply, ok = h.ask(r, parts)
	runtime.KeepAlive(src) // or their slots could be freed by this very request
	return r.into, reply, ok
}

func (h *host) slotsOf(states []State) []int32 {
	slots := make([]int32, len(states))
	for i, s := range states {
		if s.block == nil || s.block.host != h {
			h.failf("reckon itself is at fault: it gave a state to another process than the one that holds it")
			break
		}
		slots[i] = s.slot()
	}
	return slots
}
