// Package fingerprint reduces any Go value to 64 bits, so that values which ==
// cannot compare, or which are large, can be told apart and used as keys.
//
// Equal contents give equal fingerprints, in every run of one binary. Slices, maps,
// pointers and interfaces are followed; a nil slice or map equals an empty one, 0
// equals -0, and NaN equals itself. Functions and channels are ignored. Numbers and
// booleans never collide, and two other values do with a chance of about 2⁻⁶⁴.
package fingerprint

import (
	"math"
	"reflect"
	"unsafe"
)

// Keyer is a type that gives its own fingerprint.
type Keyer interface{ Key() uint64 }

var keyer = reflect.TypeFor[Keyer]()

// For returns the fingerprint function of T, which threads may share. It
// allocates nothing unless T holds a map, a pointer, an interface or a Keyer.
func For[T any]() func(T) uint64 {
	t := reflect.TypeFor[T]()
	if t.Implements(keyer) && t.Kind() != reflect.Interface {
		method, _ := t.MethodByName("Key")
		return method.Func.Interface().(func(T) uint64)
	}
	fields, plain := layout(nil, t, 0, 0)
	switch {
	case !plain:
		return func(v T) uint64 { return new(walker).hash(reflect.ValueOf(&v).Elem()) }
	case len(fields) != 1 || fields[0].count != 1 || fields[0].kind > float64Bits:
		return func(v T) uint64 { return hashFields(0, unsafe.Pointer(&v), fields) }
	case fields[0].kind == bits64:
		return func(v T) uint64 { return *(*uint64)(unsafe.Pointer(&v)) }
	case fields[0].kind == bits8:
		return func(v T) uint64 { return uint64(*(*uint8)(unsafe.Pointer(&v))) }
	default:
		return func(v T) uint64 { return word(unsafe.Pointer(&v), fields[0].kind) }
	}
}

// Quick reports whether T's fingerprint needs no reflection, which may lead far:
// through a pointer to all of a model, say.
func Quick[T any]() bool {
	t := reflect.TypeFor[T]()
	_, plain := layout(nil, t, 0, 0)
	return plain || t.Implements(keyer)
}

// combine adds a word to a hash. It is SplitMix64's output function, and so one
// to one in each argument.
func combine(hash, word uint64) uint64 {
	z := (hash ^ word) + 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func combineString(hash uint64, s string) uint64 {
	hash = combine(hash, uint64(len(s)))
	for len(s) > 0 {
		n := min(8, len(s))
		var packed uint64
		for i := range n {
			packed = packed<<8 | uint64(s[i])
		}
		hash = combine(hash, packed)
		s = s[n:]
	}
	return hash
}

// floatBits returns the same bits for both zeros, and for all NaNs.
func floatBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return math.MaxUint64
	}
	return math.Float64bits(x)
}
