// Package param derives flags, sweep keys, help and validation from the tagged fields
// of a struct, so that a parameter is declared once:
//
//	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
//
// A field is an integer, a float, a bool, a string, a [time.Duration] or an
// [encoding.TextUnmarshaler], or a pointer to one where zero is not the default. A
// word of the help in back quotes names the value, as in package flag.
package param

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Param is a parameter that can be given as text.
type Param struct {
	Name, Help string
	// Placeholder stands for the value in help. It is empty for a switch.
	Placeholder string
	// Planners names those that take it. It is empty for a parameter of all planners,
	// or of a world.
	Planners []string

	field       reflect.Type // without its pointer
	index       []int
	least, most float64
}

// The range of a number whose tag gives none.
const (
	mostWhole  = math.MaxInt32
	mostNumber = math.MaxFloat64
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	textType     = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// Of returns the parameters of a struct C, and of the structs that it embeds. Like
// [regexp.MustCompile], it panics at a mistake in the declaration.
func Of[C any]() []Param {
	var params []Param
	for _, field := range reflect.VisibleFields(reflect.TypeFor[C]()) {
		if field.Tag.Get("flag") == "" {
			continue
		}
		p, err := declared(field)
		if err != nil {
			panic(fmt.Sprintf("the field %s of %v: %v", field.Name, reflect.TypeFor[C](), err))
		}
		params = append(params, p)
	}
	return params
}

func declared(field reflect.StructField) (Param, error) {
	p := Param{Name: field.Tag.Get("flag"), Help: field.Tag.Get("help"), field: field.Type, index: field.Index}
	if !field.IsExported() {
		return p, fmt.Errorf("it must be exported to take --%s", p.Name)
	}
	if p.field.Kind() == reflect.Pointer {
		p.field = p.field.Elem()
	}
	switch zero := reflect.Zero(p.field); {
	case reflect.PointerTo(p.field).Implements(textType), zero.Kind() == reflect.String:
		p.Placeholder = "TEXT"
	case p.field == durationType:
		p.Placeholder = "T"
	case zero.CanInt():
		p.Placeholder = "N"
		p.most = mostWhole
	case zero.CanFloat():
		p.Placeholder = "X"
		p.most = mostNumber
	case zero.Kind() != reflect.Bool:
		return p, fmt.Errorf("a %v cannot be given as text", p.field)
	}
	p.least = -p.most
	return p, p.narrow(field.Tag.Get("range"))
}

// narrow applies a range tag.
func (p *Param) narrow(tag string) error {
	if tag == "" {
		return nil
	}
	first, last, _ := strings.Cut(tag, ",")
	least, firstErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	most, lastErr := strconv.ParseFloat(strings.TrimSpace(last), 64)
	if cmp.Or(firstErr, lastErr) != nil || !(least <= most) {
		return fmt.Errorf(`its range must be like "1,100", not %q`, tag)
	}
	p.least = max(p.least, least)
	p.most = min(p.most, most)
	return nil
}

// Union returns a parameter that stands for two of one name, and takes the values of both.
func (p Param) Union(q Param) Param {
	p.least = min(p.least, q.least)
	p.most = max(p.most, q.most)
	if p.field != q.field {
		p.field = reflect.TypeFor[string]()
	}
	if len(p.Planners) > 0 {
		p.Planners = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Planners, q.Planners))))
	}
	return p
}

// Check reports whether text is a valid value.
func (p Param) Check(text string) error {
	_, err := p.parse(text)
	return err
}

// parse returns a pointer to the value.
func (p Param) parse(text string) (reflect.Value, error) {
	pointer := reflect.New(p.field)
	if own, ok := pointer.Interface().(encoding.TextUnmarshaler); ok {
		return pointer, own.UnmarshalText([]byte(text))
	}
	var (
		parsed any
		err    error
	)
	switch value := pointer.Elem(); {
	case p.field == durationType:
		parsed, err = Duration(text)
	case value.CanInt():
		parsed, err = Whole(text, int(p.least), int(p.most))
	case value.CanFloat():
		parsed, err = Number(text, p.least, p.most)
	case value.Kind() == reflect.Bool:
		parsed, err = Switch(text)
	default:
		parsed = text
	}
	pointer.Elem().Set(reflect.ValueOf(parsed).Convert(p.field))
	return pointer, err
}

// Decode returns a C with those of the settings that are its parameters. It passes
// over the other settings.
func Decode[C any](settings map[string]string) (C, error) {
	var c C
	for _, p := range Of[C]() {
		text, given := settings[p.Name]
		if !given {
			continue
		}
		value, err := p.parse(text)
		if err != nil {
			return c, fmt.Errorf("--%s %.40q: %w", p.Name, text, err)
		}
		field := reflect.ValueOf(&c).Elem().FieldByIndex(p.index)
		if field.Kind() != reflect.Pointer {
			value = value.Elem()
		}
		field.Set(value)
	}
	return c, nil
}
