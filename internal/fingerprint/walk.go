package fingerprint

import (
	"reflect"
	"unsafe"
)

// walker hashes any value by reflection.
type walker struct {
	// known holds the hash of each pointer, map and slice that has been met. It is
	// 0 while that is still being hashed, which ends a cycle.
	known map[reference]uint64
}

type reference struct {
	address unsafe.Pointer
	length  int
	of      reflect.Type
}

func (w *walker) hash(v reflect.Value) uint64 {
	k := v.Kind()
	if (k == reflect.Pointer || k == reflect.Interface) && v.IsNil() {
		return 0
	}
	if k != reflect.Interface && v.Type().Implements(keyer) {
		return v.Interface().(Keyer).Key()
	}
	if k != reflect.Pointer && k != reflect.Map && k != reflect.Slice {
		return w.contents(v)
	}
	ref := reference{address: v.UnsafePointer(), of: v.Type()}
	if k == reflect.Slice {
		ref.length = v.Len()
	}
	if hash, ok := w.known[ref]; ok {
		return hash
	}
	if w.known == nil {
		w.known = map[reference]uint64{}
	}
	w.known[ref] = 0
	hash := w.contents(v)
	w.known[ref] = hash
	return hash
}

func (w *walker) contents(v reflect.Value) (hash uint64) {
	switch k := v.Kind(); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return floatBits(v.Float())
	case v.CanComplex():
		return combine(combine(0, floatBits(real(v.Complex()))), floatBits(imag(v.Complex())))
	case k == reflect.Bool && v.Bool():
		return 1
	case k == reflect.String:
		return combineString(0, v.String())
	case k == reflect.Pointer:
		return combine(0, w.hash(v.Elem()))
	case k == reflect.Interface:
		return combine(combineString(0, v.Elem().Type().String()), w.hash(v.Elem()))
	case k == reflect.Map:
		// A sum does not depend on the order of the entries.
		for key, value := range v.Seq2() {
			hash += combine(combine(0, w.hash(key)), w.hash(value))
		}
	case k == reflect.Slice || k == reflect.Array:
		hash = combine(0, uint64(v.Len()))
		for i := range v.Len() {
			hash = combine(hash, w.hash(v.Index(i)))
		}
	case k == reflect.Struct:
		if !v.CanAddr() {
			addressable := reflect.New(v.Type()).Elem()
			addressable.Set(v)
			v = addressable
		}
		for _, member := range v.Fields() {
			// Going by its address lets an unexported field be asked for its Key.
			readable := reflect.NewAt(member.Type(), member.Addr().UnsafePointer()).Elem()
			hash = combine(hash, w.hash(readable))
		}
	}
	return hash
}
