// Package fingerprint reduces any Go value to 64 bits, so that values which ==
// cannot compare, or which are large, can be told apart and used as keys.
//
// Equal contents give equal fingerprints, in every run of one binary. Slices, maps,
// pointers and interfaces are followed; a nil slice or map equals an empty one, 0
// equals -0, and NaN equals itself. Functions and channels are ignored. A number, or
// up to 8 bytes of integers and booleans, never collides with another of its type.
// Two other values do with a chance of about 2⁻⁶⁴.
package fingerprint

import (
	"encoding/binary"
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
	var only field // the one field, if that is all of T
	if len(fields) == 1 && fields[0].extent() == t.Size() {
		only = fields[0]
	}
	switch {
	case !plain:
		return func(v T) uint64 { return new(walker).hash(reflect.ValueOf(&v).Elem()) }
	case only.kind == rawBytes && only.count == 8:
		return func(v T) uint64 { return binary.NativeEndian.Uint64((*[8]byte)(unsafe.Pointer(&v))[:]) }
	case only.kind == rawBytes && only.count == 1:
		return func(v T) uint64 { return uint64(*(*byte)(unsafe.Pointer(&v))) }
	case only.kind == rawBytes && only.count > 0 && only.count < 8:
		return func(v T) uint64 { return pack(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))) }
	case only.kind == float64Bits && only.count == 1:
		return func(v T) uint64 { return floatAt(unsafe.Pointer(&v), float64Bits) }
	default:
		return func(v T) uint64 { return hashFields(0, unsafe.Pointer(&v), fields) }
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

// pack returns fewer than 8 bytes as a number.
func pack(bytes []byte) (word uint64) {
	for i, b := range bytes {
		word |= uint64(b) << (8 * i)
	}
	return word
}

func combineBytes(hash uint64, bytes []byte) uint64 {
	for ; len(bytes) >= 8; bytes = bytes[8:] {
		hash = combine(hash, binary.NativeEndian.Uint64(bytes))
	}
	if len(bytes) > 0 {
		hash = combine(hash, pack(bytes))
	}
	return hash
}

func combineString(hash uint64, s string) uint64 {
	return combineBytes(combine(hash, uint64(len(s))), unsafe.Slice(unsafe.StringData(s), len(s)))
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
