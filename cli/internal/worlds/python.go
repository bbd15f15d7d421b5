package worlds

import (
	"encoding/json"
	"fmt"

	"github.com/reckon/reckon/cli/internal/python"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/tabular"
)

// PythonWorld is the world of a Python file.
type PythonWorld struct {
	simulated
	// Sources has the absolute paths of the file, and then of the user's files that it uses.
	Sources []string
}

// simulated lets a struct embed a Simulation, which has a method of that name.
type simulated = Simulation

// Python loads the model in a Python file.
func Python(name string, c python.Config) (*PythonWorld, error) {
	file, err := python.Open(name, c)
	if err != nil {
		return nil, err
	}
	table, err := file.Table()
	if err != nil {
		return nil, err
	}
	if table != nil {
		world := tableWorld(table.Model)
		world.codec = tableCodec{newJSONSet(table.ActionJSON), newJSONSet(table.ObservationJSON)}
		world.reading = nil
		return &PythonWorld{world, file.Sources}, nil
	}
	model := file.Model()
	world := simulatorWorld(model)
	world.codec = python.NewCodec(model)
	world.facts = func() []Fact { return append(simulatorFacts(model), Fact{"methods", file.Methods()}) }
	return &PythonWorld{world, file.Sources}, nil
}

// tableCodec speaks the JSON of a Python table's own values.
type tableCodec struct{ actions, observations jsonSet }

func (c tableCodec) EncodeAction(a int) any      { return json.RawMessage(c.actions.texts[a]) }
func (c tableCodec) EncodeObservation(o int) any { return json.RawMessage(c.observations.texts[o]) }

func (c tableCodec) DecodeAction(text json.RawMessage) (int, error) { return c.actions.index(text) }

func (c tableCodec) DecodeObservation(text json.RawMessage) (int, error) {
	o, err := c.observations.index(text)
	if err != nil && jsonobject.IsNull(text) {
		return tabular.Missing, nil
	}
	return o, err
}

// jsonSet numbers JSON values, however they are spelled.
type jsonSet struct {
	texts   []string
	indices map[uint64]int
}

func newJSONSet(texts []string) jsonSet {
	s := jsonSet{texts, map[uint64]int{}}
	for i, text := range texts {
		key, _ := python.KeyOf([]byte(text)) // Python's json wrote it
		s.indices[key] = i
	}
	return s
}

func (s jsonSet) index(text []byte) (int, error) {
	key, err := python.KeyOf(text)
	i, known := s.indices[key]
	if err != nil || !known {
		return 0, fmt.Errorf("expected one of the model's own, such as %.60s, not %.40s", s.texts[0], text)
	}
	return i, nil
}
