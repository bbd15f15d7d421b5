package robot

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/jsonobject"
)

// UnmarshalJSON reads {"v":5,"omega":-0.5}. It needs both keys, and takes no others.
func (a *Action) UnmarshalJSON(data []byte) error {
	o, err := jsonobject.Parse(data, `{"v":5,"omega":-0.5}`)
	if err != nil {
		return err
	}
	return cmp.Or(o.Only("v", "omega"), o.Require("v", "a number", &a.V), o.Require("omega", "a number", &a.Omega))
}

// readKey decodes an observation with one key into value. It reports whether
// there was a reading: there is none if the observation or its key is null.
func readKey(data []byte, key, kind, example string, value any) (found bool, err error) {
	if jsonobject.IsNull(data) {
		return false, nil
	}
	o, err := jsonobject.Parse(data, example)
	if err != nil {
		return false, err
	}
	if err := o.Only(key); err != nil {
		return false, err
	}
	if o[key] == nil {
		return false, fmt.Errorf("%q is missing; send null if there was no reading", key)
	}
	return o.Has(key), o.Get(key, kind, value)
}

// MarshalJSON returns {"bump":true}, or false or null in its place.
func (o Bump) MarshalJSON() ([]byte, error) {
	if o == MissingBump {
		return []byte(`{"bump":null}`), nil
	}
	return fmt.Appendf(nil, `{"bump":%t}`, o == Pressed), nil
}

// UnmarshalJSON undoes MarshalJSON. It takes a bare null too.
func (o *Bump) UnmarshalJSON(data []byte) error {
	var pressed bool
	found, err := readKey(data, "bump", "true or false", `{"bump":true}`, &pressed)
	switch {
	case !found:
		*o = MissingBump
	case pressed:
		*o = Pressed
	default:
		*o = Released
	}
	return err
}

// metres is a beam's reading as a bare JSON value.
type metres float64

func (m metres) MarshalJSON() ([]byte, error) {
	if !Range(m).Returned() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(m))
}

// UnmarshalJSON takes a number or null. It takes an infinity or NaN, which JSON
// lacks, as a string or as a number that overflows.
func (m *metres) UnmarshalJSON(data []byte) error {
	if jsonobject.IsNull(data) {
		*m = 0
		return nil
	}
	text, quoted := strings.CutPrefix(string(data), `"`)
	x, err := strconv.ParseFloat(strings.TrimSuffix(text, `"`), 64)
	finite := math.Abs(x) <= math.MaxFloat64
	if errors.Is(err, strconv.ErrSyntax) || quoted && finite {
		return strconv.ErrSyntax
	}
	*m = metres(x)
	return nil
}

// reading returns the Range that m stands for, under a key.
func (m metres) reading(key string) (Range, error) {
	switch {
	case Range(m).Returned():
		return Range(m), nil
	case Range(-m).Returned():
		return MissingRange, fmt.Errorf("%q cannot be negative, as %g is; send null if there was no reading", key, m)
	}
	return MissingRange, nil
}

// MarshalJSON returns {"range":3.2}, with null for no return.
func (o Range) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]metres{"range": metres(o)})
}

// UnmarshalJSON undoes MarshalJSON. It takes a bare null too.
func (o *Range) UnmarshalJSON(data []byte) error {
	var m metres
	_, err := readKey(data, "range", "a number", `{"range":3.2}`, &m)
	if err == nil {
		*o, err = m.reading("range")
	}
	return err
}

// beams returns how many readings come before the zeros at the end.
func (o *Scan) beams() int {
	n := len(o)
	for n > 0 && o[n-1] == 0 {
		n--
	}
	return n
}

// CheckBeams refuses a scan from JSON that is not of a lidar with n beams.
func (o Scan) CheckBeams(n int) error {
	if got := o.beams(); got != n && got != 0 {
		return fmt.Errorf(`"ranges" has %d readings, but the room's lidar has %d beams`, got, n)
	}
	return nil
}

// MarshalJSON returns {"ranges":[3.2,null,0.8]}, with null for no return.
func (o Scan) MarshalJSON() ([]byte, error) {
	var list []metres
	for _, reading := range o[:o.beams()] {
		list = append(list, metres(reading))
	}
	return json.Marshal(map[string][]metres{"ranges": list})
}

// UnmarshalJSON undoes MarshalJSON. A null scan is all zeros, so no beam has returned.
func (o *Scan) UnmarshalJSON(data []byte) error {
	var list []metres
	found, err := readKey(data, "ranges", "a list of numbers", `{"ranges":[3.2,null,0.8]}`, &list)
	if err != nil {
		return err
	}
	if found && (len(list) == 0 || len(list) > MaxBeams) {
		return fmt.Errorf(`"ranges" has %d readings, but a room's lidar has from 1 to %d beams`, len(list), MaxBeams)
	}
	*o = Scan{}
	for k, m := range list {
		o[k], err = m.reading("ranges")
		if err != nil {
			return err
		}
	}
	return nil
}
