package worlds

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/tabular"
)

// Table returns the world of a tabular model, unless making that gave an error.
func Table(m *tabular.Model, err error) (Simulation, error) {
	if err != nil {
		return nil, err
	}
	return tableWorld(m), nil
}

func tableWorld(m *tabular.Model) *simulation[int, int, int] {
	states, actions, observations := m.Sets()
	visible, _ := m.Visible()
	values := "reward"
	if m.Costs() {
		values = "cost"
	}
	codec := nameCodec{m, actions, observations, visible}
	return newSimulation(m, presentation[int, int, int]{
		facts: func() []Fact {
			return []Fact{
				{"kind", "tabular"},
				{"states", states.Len},
				{"actions", actions.Len},
				{"observations", observations.Len},
				{"visible_values", visible.Len},
				{"discount", m.Discount()},
				{"values", values},
			}
		},
		codec:       codec,
		scene:       func() trace.Scene { return trace.Scene{Kind: trace.Model, Costs: m.Costs()} },
		newRenderer: func(any) render.Renderer[int] { return tableRenderer{states} },
		reading:     codec.reading,
	})
}

// tableRenderer shows states by their names.
type tableRenderer struct{ states tabular.Set }

func (r tableRenderer) Render(f *trace.Frame, truth int, d reckon.Distribution[int]) error {
	states, p, size := render.Likeliest(d, render.ShownNames)
	f.State = r.states.Name(truth)
	f.Belief = trace.Belief{Size: size, Names: render.Mapped(states, r.states.Name), P: p, Variables: r.variables(truth, d)}
	return nil
}

// variables returns the marginal of each factor of the states.
func (r tableRenderer) variables(truth int, d reckon.Distribution[int]) (variables []trace.Variable) {
	factors := r.states.Factors()
	stride := r.states.Len
	for _, factor := range factors[:min(len(factors), render.ShownVariables)] {
		stride /= factor.Len
		valueOf := func(s int) int { return s / stride % factor.Len }
		values, p, _ := render.Likeliest(marginal(d, factor.Len, valueOf), render.ShownValues)
		variables = append(variables, trace.Variable{
			Name: factor.Label, Values: render.Mapped(values, factor.Name), P: p, Truth: factor.Name(valueOf(truth)),
		})
	}
	return variables
}

// marginal returns the distribution of a variable that has n values.
func marginal(d reckon.Distribution[int], n int, valueOf func(s int) int) reckon.Distribution[int] {
	masses := make([]float64, n)
	for i, s := range d.States {
		masses[valueOf(s)] += d.P(i)
	}
	result := reckon.Distribution[int]{Total: 1}
	for value, mass := range masses {
		if mass > 0 {
			result.States = append(result.States, value)
			result.Weights = append(result.Weights, mass)
		}
	}
	return result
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

// reading has both parts of what is seen, where a prediction has only one.
func (c nameCodec) reading(seen int) any {
	switch x, o := c.model.Split(seen); {
	case x == tabular.Missing && o == tabular.Missing:
		return nil
	case x == tabular.Missing:
		return c.observations.Name(o)
	case o == tabular.Missing:
		return map[string]string{"visible": c.visible.Name(x)}
	default:
		return map[string]string{"visible": c.visible.Name(x), "observation": c.observations.Name(o)}
	}
}

func (c nameCodec) DecodeObservation(raw json.RawMessage) (int, error) {
	if c.visible.Len == 1 {
		return memberOrMissing(c.observations, raw)
	}
	parts, err := jsonobject.Parse(raw, "")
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
	if raw == nil || jsonobject.IsNull(raw) {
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
