package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

var models = kind{magic: "<?xml", suffixes: slices.Concat(modelSuffixes, policySuffixes), read: readTabular}

func tabularWorld(m *tabular.Model, err error) (World, error) {
	if err != nil {
		return nil, err
	}
	states, actions, observations := m.Sets()
	visible, _ := m.Visible()
	values := "reward"
	if m.Costs() {
		values = "cost"
	}
	return &world[int, int, int]{
		model: m,
		codec: nameCodec{m, actions, observations, visible},
		facts: []Fact{
			{"kind", "tabular"},
			{"states", states.Len},
			{"actions", actions.Len},
			{"observations", observations.Len},
			{"visible_values", visible.Len},
			{"discount", m.Discount()},
			{"values", values},
		},
		own: map[string]planner[int, int, int]{"auto": {build: buildOffline}},
		configure: func(s *setup[int, int, int]) error {
			s.abstract = func() (tabular.Abstraction[int, int], error) { return tabular.Identity(m), nil }
			s.belief = func() reckon.Belief[int, int, int] {
				if s.Particles > 0 {
					return particle.New(m, particle.Config{Particles: s.Particles})
				}
				exact := tabular.NewBelief(m)
				exact.Recover = true
				return exact
			}
			return s.refuseRoomSettings()
		},
	}, nil
}

// buildOffline acts by the policy of a short run of SARSOP, on one thread so
// that it repeats. An effort for each step asks for a search instead, as does a
// model that SARSOP cannot solve.
func buildOffline(ctx context.Context, s *setup[int, int, int]) (factory[int, int], error) {
	if s.Iterations > 0 || s.Budget > 0 {
		return buildDESPOT(ctx, s)
	}
	abstraction, err := s.abstract()
	if err != nil {
		return nil, err
	}
	options := solve.Options{Threads: 1, Work: 6e8}
	if s.Progress != nil {
		options.Progress = func(solve.Bounds, func() *tabular.Policy) { s.Progress() }
	}
	result, err := solve.SARSOP(ctx, abstraction.Model(), options)
	if errors.Is(err, solve.ErrEndless) {
		return buildDESPOT(ctx, s)
	}
	return func() (reckon.Planner[int, int], error) { return result.Policy.Planner(), nil }, err
}

// nameCodec sends actions and observations by name. Where part of the state is
// visible, an observation may also be {"visible":X,"observation":O}, or X alone.
type nameCodec struct {
	model                          *tabular.Model
	actions, observations, visible tabular.Set
}

func (c nameCodec) DecodeAction(raw json.RawMessage) (int, error) { return member(c.actions, raw) }
func (c nameCodec) EncodeAction(a int) any                        { return c.actions.Name(a) }

func (c nameCodec) EncodeObservation(seen int) any {
	if x, _ := c.model.Split(seen); x != tabular.Missing {
		return c.visible.Name(x)
	}
	return c.observations.Name(seen)
}

func (c nameCodec) DecodeObservation(raw json.RawMessage) (int, error) {
	if c.visible.Len == 1 {
		return memberOrMissing(c.observations, raw)
	}
	parts, err := protocol.ParseObject(raw, "")
	if err != nil {
		o, err := memberOrMissing(c.observations, raw)
		plain := err == nil && c.observations.Len > 1
		if x, unseen := member(c.visible, raw); unseen == nil && !plain {
			return c.model.Seen(x, tabular.Missing), nil
		}
		return o, err
	}
	x, unseen := member(c.visible, parts["visible"])
	o, err := memberOrMissing(c.observations, parts["observation"])
	return c.model.Seen(x, o), cmp.Or(parts.Only("visible", "observation"), unseen, err)
}

func memberOrMissing(set tabular.Set, raw json.RawMessage) (int, error) {
	if raw == nil || protocol.IsNull(raw) {
		return tabular.Missing, nil
	}
	return member(set, raw)
}

// member decodes a name or, in a set without names, a number.
func member(set tabular.Set, raw json.RawMessage) (int, error) {
	name := string(raw)
	if json.Unmarshal(raw, &name) != nil && (!set.Numbered() || json.Unmarshal(raw, new(uint)) != nil) {
		return 0, fmt.Errorf("expected a name such as %q, not %.40s", set.Name(0), cmp.Or(name, "nothing"))
	}
	i, ok := set.Index(name)
	switch {
	case ok:
		return i, nil
	case set.Names != nil:
		return 0, suggest.Unknown("name", name, set.Names)
	}
	return 0, fmt.Errorf("unknown name %.40q: they run from %q to %q", name, set.Name(0), set.Name(set.Len-1))
}
