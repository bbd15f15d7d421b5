package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/protocol"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

var models = kind{
	names: []string{"tiger"},
	builtin: func(name string) (World, error) {
		if name != "tiger" {
			return nil, nil
		}
		return tabularWorld(classic.Tiger()), nil
	},
}

func tabularWorld(m *tabular.Model) World {
	states, actions, observations := m.Sets()
	return &world[int, int, int]{
		model: m,
		codec: nameCodec{actions, observations},
		facts: []Fact{
			{"kind", "tabular"},
			{"states", states.Len},
			{"actions", actions.Len},
			{"observations", observations.Len},
			{"discount", m.Discount()},
		},
		auto: "despot",
		configure: func(s *setup[int, int, int]) error {
			if s.Paper || s.Override != nil || s.Grid != [3]int{} {
				return Usage(errors.New("--paper, --override and --grid apply to rooms only"))
			}
			s.abstract = func() (tabular.Abstraction[int, int], error) { return itself{m}, nil }
			s.belief = func() reckon.Belief[int, int, int] {
				if s.Particles > 0 {
					return particle.New(m, particle.Config{Particles: s.Particles})
				}
				exact := tabular.NewBelief(m)
				exact.Recover = true
				return exact
			}
			return nil
		},
	}
}

// itself is the abstraction of a model that is already tabular.
type itself struct{ model *tabular.Model }

func (i itself) Model() *tabular.Model { return i.model }
func (itself) StateIndex(s int) int    { return s }
func (itself) ActionIndex(a int) int   { return a }
func (itself) Action(a int) int        { return a }

// nameCodec sends actions and observations by name.
type nameCodec struct{ actions, observations tabular.Set }

func (c nameCodec) DecodeAction(raw json.RawMessage) (int, error) { return member(c.actions, raw) }
func (c nameCodec) EncodeAction(a int) any                        { return c.actions.Name(a) }
func (c nameCodec) EncodeObservation(o int) any                   { return c.observations.Name(o) }

func (c nameCodec) DecodeObservation(raw json.RawMessage) (int, error) {
	if protocol.IsNull(raw) {
		return tabular.Missing, nil
	}
	return member(c.observations, raw)
}

func member(set tabular.Set, raw json.RawMessage) (int, error) {
	var name string
	if json.Unmarshal(raw, &name) != nil {
		return 0, fmt.Errorf("expected a name such as %q, not %.40s", set.Name(0), raw)
	}
	i := slices.Index(set.Names, name)
	if i < 0 {
		return 0, suggest.Unknown("name", name, set.Names)
	}
	return i, nil
}
