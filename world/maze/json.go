package maze

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/internal/suggest"
)

// MarshalJSON returns the action's name.
func (a Action) MarshalJSON() ([]byte, error) { return json.Marshal(a.String()) }

// UnmarshalJSON reads an action's name.
func (a *Action) UnmarshalJSON(data []byte) error {
	name := string(data)
	if json.Unmarshal(data, &name) != nil {
		return fmt.Errorf("expected a name such as %q, not %.40s", Forward, cmp.Or(name, "nothing"))
	}
	i := slices.Index(actionNames, name)
	if i < 0 {
		return suggest.Unknown("name", name, actionNames)
	}
	*a = Action(i)
	return nil
}

// reading is where an observation has one of its readings.
type reading struct {
	value   any // a pointer
	missing *bool
	kind    string
}

func (o *Observation) readings() map[string]reading {
	const truth = "true or false"
	return map[string]reading{
		"left":     {&o.Left, &o.Missing.Left, truth},
		"front":    {&o.Front, &o.Missing.Front, truth},
		"right":    {&o.Right, &o.Missing.Right, truth},
		"distance": {&o.Distance, &o.Missing.Distance, "a number"},
	}
}

// MarshalJSON returns an object such as {"distance":64.1,"front":false,"left":true,"right":true}.
// Missing readings are left out.
func (o Observation) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for key, r := range o.readings() {
		if !*r.missing {
			object[key] = r.value
		}
	}
	return json.Marshal(object)
}

// UnmarshalJSON undoes MarshalJSON. A key that is null is a missing reading, and
// null alone is an observation in which all are.
func (o *Observation) UnmarshalJSON(data []byte) (err error) {
	var object jsonobject.Object
	if !jsonobject.IsNull(data) {
		if object, err = jsonobject.Parse(data, `{"left":true,"front":false,"right":true,"distance":64.1}`); err != nil {
			return err
		}
	}
	keys := []string{"left", "front", "right", "distance"}
	if err := object.Only(keys...); err != nil {
		return err
	}
	*o = Observation{}
	readings := o.readings()
	for _, key := range keys {
		r := readings[key]
		*r.missing = !object.Has(key)
		if err := object.Get(key, r.kind, r.value); err != nil {
			return err
		}
	}
	if o.Distance < 0 {
		return errors.New(`"distance" cannot be negative; send null if there was no reading`)
	}
	return nil
}
