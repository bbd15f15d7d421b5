package search

import (
	"math/bits"
	"unsafe"
)

// Arena hands out runs of T by index. It grows by chunks, so growing never
// stalls a search by copying, and Reset keeps them, so later searches allocate
// nothing. Index 0 is never handed out, and can stand for none.
type Arena[T any] struct {
	chunks [][]T
	shift  uint8
	next   int
}

// Reset frees everything, and makes room for runs of up to longest elements.
func (a *Arena[T]) Reset(longest int) {
	// A chunk holds at least 1,024 elements and four runs, so that little is wasted.
	if shift := uint8(max(10, bits.Len(uint(4*longest)))); shift > a.shift {
		a.chunks = nil
		a.shift = shift
	}
	a.next = 0
	a.Alloc(1)
}

// Alloc returns the index of n adjacent elements, which hold stale values.
func (a *Arena[T]) Alloc(n int) int32 {
	first := a.next
	chunk := (first + max(n, 1) - 1) >> a.shift
	first = max(first, chunk<<a.shift)
	if chunk == len(a.chunks) {
		a.chunks = append(a.chunks, make([]T, 1<<a.shift))
	}
	a.next = first + n
	return int32(first)
}

// At returns the element at index i.
func (a *Arena[T]) At(i int32) *T {
	shift := a.shift & 31 // the mask spares the compiler a range check
	return &a.chunks[i>>shift][i&(1<<shift-1)]
}

// Run returns the n elements from index i.
func (a *Arena[T]) Run(i, n int32) []T {
	shift := a.shift & 31
	return a.chunks[i>>shift][i&(1<<shift-1):][:n]
}

// Bytes returns the memory in use since Reset.
func (a *Arena[T]) Bytes() int {
	var zero T
	return a.next * int(unsafe.Sizeof(zero))
}

// Append adds v to the n elements from index i, which Append has put there, and
// returns their index. A run moves to twice the room when it is full.
func (a *Arena[T]) Append(i, n int32, v T) int32 {
	if full := bits.OnesCount32(uint32(n)) <= 1; full {
		moved := a.Alloc(max(1, 2*int(n)))
		copy(a.Run(moved, n), a.Run(i, n))
		i = moved
	}
	*a.At(i + n) = v
	return i
}
