package worlds

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/world/room"
)

type roomActions struct{}

func (roomActions) DecodeAction(raw json.RawMessage) (a room.Action, err error) {
	o, err := protocol.ParseObject(raw, `{"v":5,"omega":-0.5}`)
	if err != nil {
		return a, err
	}
	err = cmp.Or(o.Only("v", "omega"), o.Require("v", "a number", &a.V), o.Require("omega", "a number", &a.Omega))
	return a, err
}

func (roomActions) EncodeAction(a room.Action) any {
	return struct {
		V     float64 `json:"v"`
		Omega float64 `json:"omega"`
	}{a.V, a.Omega}
}

// reading decodes an observation with one key. It returns nil for a missing reading.
func reading[T any](raw json.RawMessage, key, kind, example string) (value *T, err error) {
	if protocol.IsNull(raw) {
		return nil, nil
	}
	o, err := protocol.ParseObject(raw, example)
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(o.Only(key), o.Get(key, kind, &value)); err == nil && o[key] == nil {
		err = fmt.Errorf("%q is missing; send null if there was no reading", key)
	}
	return value, err
}

type bumperCodec struct{ roomActions }

func (bumperCodec) DecodeObservation(raw json.RawMessage) (room.Bump, error) {
	switch pressed, err := reading[bool](raw, "bump", "true or false", `{"bump":true}`); {
	case pressed == nil || err != nil:
		return room.MissingBump, err
	case *pressed:
		return room.Pressed, nil
	default:
		return room.Released, nil
	}
}

func (bumperCodec) EncodeObservation(o room.Bump) any {
	return map[string]bool{"bump": o == room.Pressed}
}

type lidarCodec struct{ roomActions }

func (lidarCodec) DecodeObservation(raw json.RawMessage) (room.Range, error) {
	metres, err := reading[room.Range](raw, "range", "a number", `{"range":3.2}`)
	if err != nil {
		return room.MissingRange, err
	}
	return beam("range", metres)
}

func beam(key string, metres *room.Range) (room.Range, error) {
	switch {
	case metres == nil:
		return room.MissingRange, nil
	case *metres < 0:
		return room.MissingRange, fmt.Errorf("%q cannot be negative, as %g is; send null if there was no reading", key, *metres)
	}
	return *metres, nil
}

func (lidarCodec) EncodeObservation(o room.Range) any { return map[string]room.Range{"range": o} }

type scanCodec struct {
	roomActions
	beams int
}

func (c scanCodec) DecodeObservation(raw json.RawMessage) (o room.Scan, err error) {
	ranges, err := reading[[]*room.Range](raw, "ranges", "a list of numbers", `{"ranges":[3.2,null,0.8]}`)
	if err != nil {
		return o, err
	}
	if ranges == nil {
		ranges = new(make([]*room.Range, c.beams))
	}
	if len(*ranges) != c.beams {
		return o, fmt.Errorf(`"ranges" has %d readings, but the room's lidar has %d beams`, len(*ranges), c.beams)
	}
	for k := 0; k < c.beams && err == nil; k++ {
		o[k], err = beam("ranges", (*ranges)[k])
	}
	return o, err
}

func (c scanCodec) EncodeObservation(o room.Scan) any {
	return map[string][]room.Range{"ranges": o[:c.beams]}
}
