package controller

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Readings numbers what a controller can be told. Continuous readings have Cuts or
// Centres; others are known by their Names.
type Readings struct {
	Names []string `json:"names"`
	// Visible is how many values of a table's visible part are told apart, if any are.
	// A reading is then that value times the number of observations, plus the observation.
	Visible int `json:"visible,omitempty"`
	// Cuts ascend. A reading of one number is numbered by how many are not above it.
	Cuts []float32 `json:"cuts,omitempty"`
	// Centres has a point for each reading. Several numbers go to the nearest, after
	// each difference is multiplied by its Scale.
	Centres [][]float32 `json:"centres,omitempty"`
	Scale   []float32   `json:"scale,omitempty"`
}

// Continuous reports whether readings are numbered by [Readings.Classify].
func (r *Readings) Continuous() bool { return r.Cuts != nil || r.Centres != nil }

// Classify numbers a continuous reading, in single precision as the C code does.
func (r *Readings) Classify(numbers []float64) int {
	if len(numbers) == 0 || slices.ContainsFunc(numbers, math.IsNaN) {
		return Unknown
	}
	best := 0
	for best < len(r.Cuts) && r.Cuts[best] <= float32(numbers[0]) {
		best++
	}
	least := float32(math.MaxFloat32)
	for i, centre := range r.Centres {
		var distance float32
		for k, x := range centre {
			if k < len(numbers) {
				x -= float32(numbers[k])
			}
			x *= r.Scale[k]
			distance += float32(x * x) // the conversion forbids a fused multiply-add
		}
		if distance < least {
			best, least = i, distance
		}
	}
	return best
}

// Numbers appends the numbers and truth values within v, in the order of its fields.
func Numbers(dst []float64, v any) []float64 { return appendNumbers(dst, reflect.ValueOf(v), 0) }

func appendNumbers(dst []float64, v reflect.Value, depth int) []float64 {
	const deepest = 6 // which ends a value that points to itself
	switch kind := v.Kind(); {
	case depth > deepest:
	case v.CanFloat():
		return append(dst, v.Float())
	case v.CanInt():
		return append(dst, float64(v.Int()))
	case v.CanUint():
		return append(dst, float64(v.Uint()))
	case kind == reflect.Bool && v.Bool():
		return append(dst, 1)
	case kind == reflect.Bool:
		return append(dst, 0)
	case kind == reflect.Pointer:
		return appendNumbers(dst, v.Elem(), depth+1)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			dst = appendNumbers(dst, v.Field(i), depth+1)
		}
	case kind == reflect.Array || kind == reflect.Slice:
		for i := range v.Len() {
			dst = appendNumbers(dst, v.Index(i), depth+1)
		}
	}
	return dst
}

// Name returns the text by which a controller knows an action or a discrete reading:
// its JSON, unless it prints itself or its JSON would leave out a field.
func Name(v any) string {
	text := fmt.Sprintf("%+v", v)
	_, marshals := v.(json.Marshaler)
	if hasAddress := strings.Contains(text, "0x"); marshals || hasAddress {
		if encoded, err := json.Marshal(v); err == nil {
			text = string(encoded)
		}
	}
	return strings.ToValidUTF8(text, "?")
}

// shown returns a name without the quotes of a JSON string.
func shown(name string) string {
	var text string
	if strings.HasPrefix(name, `"`) && json.Unmarshal([]byte(name), &text) == nil {
		return text
	}
	return name
}
