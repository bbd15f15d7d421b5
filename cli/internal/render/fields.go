package render

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
)

// fieldRenderer shows a simulator's states as fmt prints them, and the marginal of each of their fields.
type fieldRenderer[S any] struct{}

func printed[T any](value T) string { return fmt.Sprintf("%+v", value) }

// stateName is printed, cut to a length that a person can read.
func stateName[S any](s S) string { return fmt.Sprintf("%.200s", printed(s)) }

func (fieldRenderer[S]) Render(f *trace.Frame, truth S, d reckon.Distribution[S]) error {
	sample := thinned(d, printedStates)
	names, p, _ := Likeliest(through(sample, stateName), ShownNames)
	f.State = stateName(truth)
	f.Belief = trace.Belief{Size: len(d.States), Sampled: true, Names: names, P: p, Variables: marginals(truth, sample)}
	return nil
}

// field is a part of a state that has no parts itself.
type field struct {
	name  string
	value reflect.Value
}

// appendFields adds the fields of v, up to ShownVariables in all. A value that prints itself is one field.
func appendFields(fields []field, name string, v reflect.Value) []field {
	switch kind := v.Kind(); {
	case len(fields) == ShownVariables || !v.IsValid():
	case v.Type().Implements(reflect.TypeFor[fmt.Stringer]()) && v.CanInterface():
		fields = append(fields, field{name, v})
	case kind == reflect.Struct:
		if name != "" {
			name += "."
		}
		for member, value := range v.Fields() {
			fields = appendFields(fields, name+member.Name, value)
		}
	case kind == reflect.Array || kind == reflect.Slice:
		for i := range min(v.Len(), ShownVariables) {
			fields = appendFields(fields, fmt.Sprintf("%s[%d]", name, i), v.Index(i))
		}
	case kind == reflect.Pointer && name == "": // deeper pointers may form a cycle
		fields = appendFields(fields, name, v.Elem())
	case kind == reflect.Bool || kind == reflect.String || v.CanInt() || v.CanUint() || v.CanFloat():
		fields = append(fields, field{name, v})
	}
	return fields
}

// marginals returns those of the true state's fields. A state that is one discrete value has none.
func marginals[S any](truth S, d reckon.Distribution[S]) (variables []trace.Variable) {
	fieldsOf := func(s S) []field { return appendFields(nil, "", reflect.ValueOf(s)) }
	own := fieldsOf(truth)
	if len(own) == 1 && !own[0].value.CanFloat() {
		return nil
	}
	sample := through(d, fieldsOf)
	for i, f := range own {
		// A slice may be shorter in another state, which then has the zero Value.
		values := through(sample, func(fields []field) reflect.Value {
			if i < len(fields) && fields[i].name == f.name {
				return fields[i].value
			}
			return reflect.Value{}
		})
		v := trace.Variable{Name: cmp.Or(f.name, "state"), Truth: valueName(f.value)}
		if f.value.CanFloat() {
			v.Values, v.P = histogram(through(values, number))
		} else {
			v.Values, v.P, _ = Likeliest(through(values, valueName), ShownValues)
		}
		variables = append(variables, v)
	}
	return variables
}

func valueName(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "none"
	case v.CanFloat():
		return fmt.Sprintf("%.4g", v.Float())
	}
	return fmt.Sprintf("%.40s", printed(v))
}

func number(v reflect.Value) float64 {
	if !v.CanFloat() {
		return math.NaN()
	}
	return v.Float()
}

// histogram divides numbers into ranges of a round width, unless they have only a few values.
func histogram(d reckon.Distribution[float64]) (names []string, p []float32) {
	finite := slices.DeleteFunc(slices.Clone(d.States), func(x float64) bool { return math.IsNaN(x - x) })
	slices.Sort(finite)
	finite = slices.Compact(finite)
	if len(finite) <= ShownValues {
		values, p, _ := Likeliest(d, ShownValues)
		return Mapped(values, func(x float64) string { return fmt.Sprintf("%.4g", x) }), p
	}
	least := (finite[len(finite)-1] - finite[0]) / (ShownValues - 1)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	width := 10 * power
	for _, factor := range [...]float64{5, 2, 1} {
		if factor*power >= least {
			width = factor * power
		}
	}
	bins, p, _ := Likeliest(through(d, func(x float64) float64 { return math.Floor(x / width) }), ShownValues)
	return Mapped(bins, func(bin float64) string { return fmt.Sprintf("%.6g to %.6g", bin*width, (bin+1)*width) }), p
}
