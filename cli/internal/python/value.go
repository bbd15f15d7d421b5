package python

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/reckon/reckon/internal/fingerprint"
)

// Value is an action or an observation. It holds all of itself, so it is valid in every
// copy of its model. The zero Value is a missing reading.
type Value struct {
	// numbers are those within the value, where planners look for its features.
	numbers []float64
	// form is a floatForm or a *pickled.
	form any
}

// floatForm is the Python type of a value that is only floats.
type floatForm byte

// These are as in reckon_values.py.
const (
	formPickled floatForm = iota
	formFloat
)

// pickled is any other value.
type pickled struct {
	key  uint64
	text string // its JSON
	wire []byte // formPickled, and then its pickle
}

// Key is the same for values whose JSON is equal, whatever their form.
func (v Value) Key() uint64 {
	switch form := v.form.(type) {
	case *pickled:
		return form.key
	case floatForm:
		if form == formFloat {
			return numberKey(v.numbers[0])
		}
		key := listKey
		for _, x := range v.numbers {
			key = joined(key, numberKey(x))
		}
		return key
	}
	return 0
}

const listKey, objectKey, nullKey uint64 = 1, 2, 3

var (
	pairKey   = fingerprint.For[[2]uint64]()
	stringKey = fingerprint.For[string]()
)

func joined(a, b uint64) uint64 { return pairKey([2]uint64{a, b}) }

func numberKey(x float64) uint64 {
	if x == 0 {
		x = 0 // and not -0
	}
	return ^math.Float64bits(x) // which keeps 0 apart from a missing reading
}

// digest returns the key of decoded JSON, and appends its numbers. A string counts as a
// checksum.
func digest(data any, numbers *[]float64) uint64 {
	switch data := data.(type) {
	case float64:
		*numbers = append(*numbers, data)
		return numberKey(data)
	case bool:
		if data { // as in Python, True is 1
			return digest(1.0, numbers)
		}
		return digest(0.0, numbers)
	case string:
		if slices.Contains([]string{"Infinity", "-Infinity", "NaN"}, data) {
			x, _ := strconv.ParseFloat(data, 64)
			return digest(x, numbers)
		}
		*numbers = append(*numbers, float64(crc32.ChecksumIEEE([]byte(data))))
		return stringKey(data)
	case []any:
		key := listKey
		for _, item := range data {
			key = joined(key, digest(item, numbers))
		}
		return key
	case map[string]any:
		key := objectKey
		for _, name := range slices.Sorted(maps.Keys(data)) {
			key = joined(joined(key, stringKey(name)), digest(data[name], numbers))
		}
		return key
	}
	return nullKey
}

// KeyOf returns the Key of the value that has some JSON.
func KeyOf(text []byte) (uint64, error) {
	var data any
	err := json.Unmarshal(text, &data)
	return digest(data, new([]float64)), err
}

// MarshalJSON writes an infinity or a NaN as a string.
func (v Value) MarshalJSON() ([]byte, error) {
	switch form := v.form.(type) {
	case *pickled:
		return []byte(form.text), nil
	case floatForm:
		items := make([]any, len(v.numbers))
		for i, x := range v.numbers {
			items[i] = spelled(x)
		}
		if form == formFloat {
			return json.Marshal(items[0])
		}
		return json.Marshal(items)
	}
	return []byte("null"), nil
}

func spelled(x float64) any {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	}
	return x
}

func (v Value) String() string {
	text, _ := v.MarshalJSON() // every number is finite or spelled out
	return string(text)
}

func (v Value) missing() bool { return v.form == nil }

// wire returns the value as a part of a request.
func (v Value) wire() []byte {
	if p, ok := v.form.(*pickled); ok {
		return p.wire
	}
	form, _ := v.form.(floatForm)
	return append([]byte{byte(form)}, bytesOf(v.numbers)...)
}

var errValues = errors.New("its values came through the pipe damaged")

// decodeValues fills dst from the parts of a reply: a form, and then either all the floats,
// or an index for each value and the JSON and pickle of each distinct one.
func decodeValues(dst []Value, parts [][]byte) error {
	if len(parts) < 2 || len(parts[0]) != 1 {
		return errValues
	}
	if form := floatForm(parts[0][0]); form != formPickled {
		numbers := copyOf[float64](parts[1])
		width := len(numbers) / len(dst)
		if width == 0 {
			return errValues
		}
		var boxed any = form
		for i := range dst {
			dst[i] = Value{numbers[i*width:][:width:width], boxed}
		}
		return nil
	}
	var distinct []Value
	for pair := range slices.Chunk(parts[2:], 2) {
		var (
			data  any
			value Value
		)
		if len(pair) < 2 || json.Unmarshal(pair[0], &data) != nil {
			return errValues
		}
		value.form = &pickled{digest(data, &value.numbers), string(pair[0]), append([]byte{byte(formPickled)}, pair[1]...)}
		distinct = append(distinct, value)
	}
	indices := copyOf[uint32](parts[1])
	if len(indices) != len(dst) || int(slices.Max(indices)) >= len(distinct) {
		return errValues
	}
	for i, k := range indices {
		dst[i] = distinct[k]
	}
	return nil
}

type number interface {
	int32 | uint32 | uint64 | float64
}

// bytesOf returns the memory of some numbers. Both processes are on one machine, so they
// agree on the order of bytes.
func bytesOf[T number](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(T(0))))
}

// copyOf returns the numbers in a part of a reply.
func copyOf[T number](part []byte) []T {
	numbers := make([]T, len(part)/int(unsafe.Sizeof(T(0))))
	copy(bytesOf(numbers), part)
	return numbers
}
