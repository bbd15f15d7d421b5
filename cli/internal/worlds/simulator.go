package worlds

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/reckontest"
)

// simulatorWorld presents a model by its Go types: as their JSON, and as fmt prints them.
func simulatorWorld[S, A, O any](m reckon.Model[S, A, O]) *simulation[S, A, O] {
	seen := map[reflect.Type]bool{}
	return newSimulation(m, presentation[S, A, O]{
		lossyJSON:   cmp.Or(checkJSON(reflect.TypeFor[A](), seen), checkJSON(reflect.TypeFor[O](), seen)),
		facts:       func() []Fact { return simulatorFacts(m) },
		verify:      func() error { return reckontest.CheckModel(m) },
		codec:       newSimulatorCodec(m),
		scene:       func() trace.Scene { return render.SimulatorScene[S](m) },
		newRenderer: render.NewSimulator[S],
	})
}

func simulatorFacts[S, A, O any](m reckon.Model[S, A, O]) []Fact {
	facts := []Fact{{"kind", "simulator"}}
	if space, ok := reckon.Optional[reckon.ActionSpace[A]](m); ok {
		facts = append(facts, Fact{"actions", len(space.Actions())})
	}
	return append(facts, Fact{"discount", m.Discount()})
}

type jsonCodec[A, O any] struct{}

func (jsonCodec[A, O]) EncodeAction(a A) any                             { return a }
func (jsonCodec[A, O]) EncodeObservation(o O) any                        { return o }
func (jsonCodec[A, O]) DecodeAction(raw json.RawMessage) (A, error)      { return decode[A](raw) }
func (jsonCodec[A, O]) DecodeObservation(raw json.RawMessage) (O, error) { return decode[O](raw) }

// simulatorCodec refuses an action that a model does not list, if its actions are an
// enumeration. Step might index by it.
type simulatorCodec[A, O any] struct {
	jsonCodec[A, O]
	// listed is nil if any action will do.
	listed []A
}

func newSimulatorCodec[S, A, O any](m reckon.Model[S, A, O]) (c simulatorCodec[A, O]) {
	action := reflect.Zero(reflect.TypeFor[A]())
	enumerated := action.CanInt() || action.CanUint() || action.Kind() == reflect.String
	if space, ok := reckon.Optional[reckon.ActionSpace[A]](m); ok && enumerated {
		c.listed = space.Actions()
	}
	return c
}

func (c simulatorCodec[A, O]) DecodeAction(raw json.RawMessage) (A, error) {
	a, err := decode[A](raw)
	if c.listed == nil || err == nil && slices.ContainsFunc(c.listed, func(b A) bool { return any(a) == any(b) }) {
		return a, err
	}
	var examples []string
	for _, listed := range c.listed[:min(len(c.listed), 8)] {
		text, _ := json.Marshal(listed) // a number or a string
		examples = append(examples, string(text))
	}
	return a, fmt.Errorf("expected one of the model's actions, such as %s, not %.40s", strings.Join(examples, ", "), raw)
}

// decode takes null only for a type with its own UnmarshalJSON, since any other would
// read a missing value as zero.
func decode[T any](raw json.RawMessage) (T, error) {
	var value T
	if own, ok := any(&value).(json.Unmarshaler); ok {
		err := own.UnmarshalJSON(raw)
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if jsonobject.IsNull(raw) || decoder.Decode(&value) != nil {
		return value, fmt.Errorf("expected the JSON of a %v, not %.40s", reflect.TypeFor[T](), raw)
	}
	return value, nil
}

// checkJSON refuses a type whose JSON would leave out some of its fields, and so would
// make different values look alike.
func checkJSON(t reflect.Type, seen map[reflect.Type]bool) error {
	pointer := reflect.PointerTo(t)
	encodesItself := pointer.Implements(reflect.TypeFor[json.Marshaler]()) ||
		pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	if seen[t] || encodesItself {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		return checkJSON(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct) {
				return fmt.Errorf("the field %s of %v has no JSON: export it, or give the type MarshalJSON and UnmarshalJSON", field.Name, t)
			}
			if err := checkJSON(field.Type, seen); err != nil {
				return err
			}
		}
	}
	return nil
}
