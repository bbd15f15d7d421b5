// Package features turns states, actions and readings of any type into numbers.
package features

import (
	"hash/crc32"
	"math"
	"reflect"
	"unsafe"
)

// Numbers appends a value's numbers to dst, always as many. Threads may share it.
type Numbers[T any] func(dst []float64, v *T) []float64

const (
	mostNumbers = 512
	deepest     = 6 // pointers and slices within each other, which ends a recursive type
)

// leaf is one number within a value.
type leaf struct {
	path   []hop
	offset uintptr // from where the path ends
	kind   reflect.Kind
}

// hop follows the pointer at an offset, or takes an element of the slice there.
type hop struct {
	offset uintptr
	slice  bool
	index  int
	size   uintptr
}

// Reflect finds the numbers in values that are shaped like the samples: those in
// structs, arrays, slices and behind pointers, exported or not. A slice also gives
// its length, a string gives a checksum, and what is absent or not finite gives 0.
// Maps and interfaces give nothing.
func Reflect[T any](samples []T) Numbers[T] {
	at := make([]unsafe.Pointer, len(samples))
	for i := range samples {
		at[i] = unsafe.Pointer(&samples[i])
	}
	leaves := findLeaves(nil, reflect.TypeFor[T](), leaf{}, at)
	return func(dst []float64, v *T) []float64 {
		for i := range leaves {
			dst = append(dst, leaves[i].read(unsafe.Pointer(v)))
		}
		return dst
	}
}

// findLeaves appends the leaves of a t that lies at here in each of the samples.
func findLeaves(leaves []leaf, t reflect.Type, here leaf, samples []unsafe.Pointer) []leaf {
	if len(leaves) >= mostNumbers || len(here.path) > deepest {
		return leaves
	}
	within := func(offset uintptr) leaf { return leaf{path: here.path, offset: here.offset + offset} }
	through := func(h hop) leaf { return leaf{path: append(here.path[:len(here.path):len(here.path)], h)} }
	switch here.kind = t.Kind(); {
	case here.kind >= reflect.Bool && here.kind <= reflect.Float64, here.kind == reflect.String:
		return append(leaves, here)
	case here.kind == reflect.Struct:
		for field := range t.Fields() {
			leaves = findLeaves(leaves, field.Type, within(field.Offset), samples)
		}
	case here.kind == reflect.Array:
		for i := range min(t.Len(), mostNumbers) {
			leaves = findLeaves(leaves, t.Elem(), within(uintptr(i)*t.Elem().Size()), samples)
		}
	case here.kind == reflect.Pointer:
		return findLeaves(leaves, t.Elem(), through(hop{offset: here.offset}), samples)
	case here.kind == reflect.Slice:
		leaves = append(leaves, here)
		longest := 0
		for _, sample := range samples {
			longest = max(longest, int(here.read(sample)))
		}
		for i := range min(longest, mostNumbers) {
			leaves = findLeaves(leaves, t.Elem(), through(hop{here.offset, true, i, t.Elem().Size()}), samples)
		}
	}
	return leaves
}

func (l *leaf) read(p unsafe.Pointer) float64 {
	for _, h := range l.path {
		p = unsafe.Add(p, h.offset)
		if h.slice && h.index >= len(*(*[]struct{})(p)) {
			return 0
		}
		if p = *(*unsafe.Pointer)(p); p == nil {
			return 0
		}
		p = unsafe.Add(p, uintptr(h.index)*h.size)
	}
	p = unsafe.Add(p, l.offset)
	switch l.kind {
	case reflect.Float64:
		return finite(*(*float64)(p))
	case reflect.Float32:
		return finite(float64(*(*float32)(p)))
	case reflect.Int:
		return float64(*(*int)(p))
	case reflect.Int8:
		return float64(*(*int8)(p))
	case reflect.Int16:
		return float64(*(*int16)(p))
	case reflect.Int32:
		return float64(*(*int32)(p))
	case reflect.Int64:
		return float64(*(*int64)(p))
	case reflect.Bool, reflect.Uint8:
		return float64(*(*uint8)(p))
	case reflect.Uint16:
		return float64(*(*uint16)(p))
	case reflect.Uint32:
		return float64(*(*uint32)(p))
	case reflect.Uint64:
		return float64(*(*uint64)(p))
	case reflect.Uint, reflect.Uintptr:
		return float64(*(*uint)(p))
	case reflect.String:
		return float64(crc32.ChecksumIEEE([]byte(*(*string)(p))))
	default:
		return float64(len(*(*[]struct{})(p)))
	}
}

func finite(x float64) float64 {
	if math.Abs(x) <= math.MaxFloat64 {
		return x
	}
	return 0
}
