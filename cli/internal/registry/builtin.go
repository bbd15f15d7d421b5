package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// builtins are the worlds that are written in Go. One more is one more line here.
var builtins = map[string]func() (World, error){
	"tiger": func() (World, error) { return worldOf(classic.Tiger()) },
	"tag":   func() (World, error) { return worldOf(classic.Tag()) },
}

// problems are those, and RockSample of any size.
var problems = kind{
	names: append(slices.Sorted(maps.Keys(builtins)), "rocksample-7-8", "rocksample-11-11"),
	builtin: func(name string) (World, error) {
		if open, ok := builtins[name]; ok {
			return open()
		}
		var n, k int
		const rockSample = "rocksample-%d-%d"
		if _, err := fmt.Sscanf(name, rockSample, &n, &k); err == nil && name == fmt.Sprintf(rockSample, n, k) {
			return tabularWorld(classic.RockSample(n, k))
		}
		return nil, nil
	},
}

// worldOf makes a World of any model. One that is only a simulator has a
// particle filter, POMCP by default, and the JSON of its own Go types.
func worldOf[S, A any, O comparable](m reckon.Model[S, A, O]) (World, error) {
	if m, ok := any(m).(*tabular.Model); ok {
		return tabularWorld(m, nil)
	}
	return &world[S, A, O]{
		model: m,
		codec: jsonCodec[A, O]{},
		facts: []Fact{{"kind", "simulator"}, {"discount", m.Discount()}},
		own:   map[string]planner[S, A, O]{"auto": {build: buildPOMCP[S, A, O]}},
		configure: func(s *setup[S, A, O]) error {
			s.Lower, s.Upper = cmp.Or(s.Lower, "rollout"), cmp.Or(s.Upper, "model")
			s.belief = func() reckon.Belief[S, A, O] { return particle.New(m, particle.Config{Particles: s.Particles}) }
			s.abstract = func() (tabular.Abstraction[S, A], error) {
				return nil, errors.New("this world is a simulator, with no tables to solve; plan in it with pomcp, pomcpow or despot")
			}
			return s.refuseRoomSettings()
		},
	}, nil
}

type jsonCodec[A, O any] struct{}

func (jsonCodec[A, O]) EncodeAction(a A) any                             { return a }
func (jsonCodec[A, O]) EncodeObservation(o O) any                        { return o }
func (jsonCodec[A, O]) DecodeAction(raw json.RawMessage) (A, error)      { return decode[A](raw) }
func (jsonCodec[A, O]) DecodeObservation(raw json.RawMessage) (O, error) { return decode[O](raw) }

// decode takes null only for a type with its own UnmarshalJSON, since any other
// would read a missing value as zero.
func decode[T any](raw json.RawMessage) (v T, err error) {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.DisallowUnknownFields()
	if _, own := any(&v).(json.Unmarshaler); protocol.IsNull(raw) && !own || d.Decode(&v) != nil {
		return v, fmt.Errorf("expected the JSON of a %v, not %.40s", reflect.TypeFor[T](), raw)
	}
	return v, nil
}
