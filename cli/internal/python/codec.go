package python

import (
	"encoding/json"
	"errors"
	"slices"
)

// Codec translates a model's actions and observations for the line protocol. JSON becomes
// the type that the model's own steps give: a list becomes a tuple, an object a dataclass.
type Codec struct {
	model *Model
	// known spares Python the discrete observations, which recur. Its host's lock guards it.
	known map[string]Value
}

const mostKnown = 4096

// NewCodec returns the codec of a model.
func NewCodec(m *Model) *Codec { return &Codec{m, map[string]Value{}} }

// EncodeAction returns what stands for an action in JSON.
func (*Codec) EncodeAction(a Value) any { return a }

// EncodeObservation returns what stands for an observation in JSON.
func (*Codec) EncodeObservation(o Value) any { return o }

// DecodeAction returns the action that has some JSON.
func (c *Codec) DecodeAction(text json.RawMessage) (Value, error) {
	if key, err := KeyOf(text); err == nil {
		if i := slices.IndexFunc(c.model.Actions(), func(a Value) bool { return a.Key() == key }); i >= 0 {
			return c.model.Actions()[i], nil
		}
	}
	return c.parse("parse_action", text)
}

// DecodeObservation returns the observation that has some JSON. Null is None if the model
// gives that, and otherwise a missing reading if the model has a likelihood to leave out.
func (c *Codec) DecodeObservation(text json.RawMessage) (Value, error) {
	o, err := c.parse("parse_observation", text)
	if _, refused := errors.AsType[refusal](err); refused && string(text) == "null" && c.model.file.has(likelihoods...) {
		return Value{}, nil
	}
	return o, err
}

func (c *Codec) parse(call string, text []byte) (Value, error) {
	h := c.model.host
	h.Lock()
	defer h.Unlock()
	question := call + string(text)
	if value, ok := c.known[question]; ok || h.err() != nil {
		return value, h.err()
	}
	reply, err := h.process.call([]byte(call), text)
	if _, refused := errors.AsType[refusal](err); refused {
		return Value{}, err
	}
	var value [1]Value
	if err != nil {
		h.fail(err)
	} else {
		h.decode(value[:], reply)
	}
	if len(c.known) < mostKnown {
		c.known[question] = value[0]
	}
	return value[0], h.err()
}
