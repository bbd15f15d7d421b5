package maze

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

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
	i := slices.Index(ActionNames(), name)
	if i < 0 {
		return suggest.Unknown("name", name, ActionNames())
	}
	*a = Action(i)
	return nil
}

const exampleObservation = `{"left":true,"front":false,"right":true,"distance":64.1}`

func (o *Observation) waysByKey() map[string]*Way {
	return map[string]*Way{"left": &o.Left, "front": &o.Front, "right": &o.Right}
}

// MarshalJSON returns an object such as {"distance":64.1,"front":false,"left":true,"right":true},
// in which true is an open way. Missing readings are left out.
func (o Observation) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for key, way := range o.waysByKey() {
		if *way != MissingWay {
			object[key] = *way == Open
		}
	}
	if o.Distance != MissingDistance {
		object["distance"] = o.Distance
	}
	return json.Marshal(object)
}

// UnmarshalJSON undoes MarshalJSON. A key that is null is a missing reading, and
// null alone is an observation in which all are.
func (o *Observation) UnmarshalJSON(data []byte) error {
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) != nil {
		return fmt.Errorf("expected an object such as %s, not %.40s", exampleObservation, data)
	}
	*o = Observation{MissingWay, MissingWay, MissingWay, MissingDistance}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if err := o.set(key, object[key]); err != nil {
			return err
		}
	}
	return nil
}

func (o *Observation) set(key string, value json.RawMessage) error {
	way, isWay := o.waysByKey()[key]
	switch text := string(value); {
	case !isWay && key != "distance":
		return suggest.Unknown("key", key, []string{"left", "front", "right", "distance"})
	case text == "null":
	case isWay && text == "true":
		*way = Open
	case isWay && text == "false":
		*way = Shut
	case isWay:
		return fmt.Errorf("%q must be true or false, not %.40s", key, text)
	case json.Unmarshal(value, &o.Distance) != nil:
		return fmt.Errorf("%q must be a number, not %.40s", key, text)
	case o.Distance < 0:
		return errors.New(`"distance" cannot be negative; send null if there was no reading`)
	}
	return nil
}
