package fingerprint

import (
	"reflect"
	"unsafe"
)

// A plain type is made of numbers, strings, structs, arrays and slices. Its
// layout is worked out once, and its values are then read without reflection.

type kind uint8

const (
	rawBytes kind = iota // of integers and booleans
	float32Bits
	float64Bits
	stringData
	sliceData
	arrayData
)

// field is count values of one kind, which lie size bytes apart.
type field struct {
	kind         kind
	offset, size uintptr
	count        int
	// element is the layout of each element of an array or a slice.
	element []field
}

func (f field) extent() uintptr { return f.size * uintptr(f.count) }

// deepest is the most slices within slices. It stops a recursive type.
const deepest = 8

// layout appends the fields of a t that lies at offset, and reports whether t is plain.
func layout(fields []field, t reflect.Type, offset uintptr, depth int) (_ []field, plain bool) {
	if t.Implements(keyer) || depth > deepest {
		return nil, false
	}
	f := field{offset: offset, size: t.Size(), count: 1}
	switch k := t.Kind(); {
	case k >= reflect.Bool && k <= reflect.Uintptr:
		return appendBytes(fields, offset, t.Size()), true
	case k == reflect.Float32:
		f.kind = float32Bits
	case k == reflect.Float64:
		f.kind = float64Bits
	case k == reflect.String:
		f.kind = stringData
	case k == reflect.Slice:
		f.kind, f.size = sliceData, t.Elem().Size()
		f.element, plain = layout(nil, t.Elem(), 0, depth+1)
		return append(fields, f), plain
	case k == reflect.Array:
		f.kind, f.size, f.count = arrayData, t.Elem().Size(), t.Len()
		f.element, plain = layout(nil, t.Elem(), 0, depth)
		if e := f.element; len(e) == 1 && e[0].kind <= float64Bits && e[0].extent() == f.size {
			if e[0].kind == rawBytes {
				return appendBytes(fields, offset, t.Size()), true
			}
			f.kind, f.size, f.count = e[0].kind, e[0].size, e[0].count*t.Len()
		}
		return append(fields, f), plain
	case k == reflect.Struct:
		for member := range t.Fields() {
			if fields, plain = layout(fields, member.Type, offset+member.Offset, depth); !plain {
				return nil, false
			}
		}
		return fields, true
	default:
		return nil, false
	}
	return append(fields, f), true
}

// appendBytes appends a run of bytes, joined to the last if no padding lies between.
func appendBytes(fields []field, offset, size uintptr) []field {
	if n := len(fields); n > 0 && fields[n-1].kind == rawBytes && fields[n-1].offset+fields[n-1].extent() == offset {
		fields[n-1].count += int(size)
		return fields
	}
	return append(fields, field{kind: rawBytes, offset: offset, size: 1, count: int(size)})
}

// hashFields adds to hash the value at p, which has the given layout.
func hashFields(hash uint64, p unsafe.Pointer, fields []field) uint64 {
	for i := range fields {
		f := &fields[i]
		at, count := unsafe.Add(p, f.offset), f.count
		switch f.kind {
		case rawBytes:
			hash = combineBytes(hash, unsafe.Slice((*byte)(at), count))
		case stringData:
			hash = combineString(hash, *(*string)(at))
		case sliceData:
			header := *(*[]struct{})(at)
			at, count = unsafe.Pointer(unsafe.SliceData(header)), len(header)
			hash = combine(hash, uint64(count))
			fallthrough
		case arrayData:
			for k := range uintptr(count) {
				hash = hashFields(hash, unsafe.Add(at, k*f.size), f.element)
			}
		default:
			for k := range uintptr(count) {
				hash = combine(hash, floatAt(unsafe.Add(at, k*f.size), f.kind))
			}
		}
	}
	return hash
}

// floatAt returns the bits of the floating-point number at p.
func floatAt(p unsafe.Pointer, k kind) uint64 {
	if k == float32Bits {
		return floatBits(float64(*(*float32)(p)))
	}
	return floatBits(*(*float64)(p))
}
