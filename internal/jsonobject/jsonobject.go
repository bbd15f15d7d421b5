// Package jsonobject reads the JSON objects that users' programs send.
package jsonobject

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/reckon/reckon/internal/suggest"
)

// Object is a JSON object whose errors speak of the sender's keys, not of Go's
// types. A key that is null counts as absent.
type Object map[string]json.RawMessage

// Parse parses data. example shows the sender what was expected. A bare NaN,
// Infinity or -Infinity, as Python writes them, becomes that string.
func Parse(data []byte, example string) (Object, error) {
	var o Object
	err := json.Unmarshal(data, &o)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = json.Unmarshal(stringOrNonFinite.ReplaceAllFunc(data, quote), &o)
		if err != nil {
			return nil, fmt.Errorf("not valid JSON at byte %d: %w; send one object a line, such as %s",
				syntax.Offset, syntax, example)
		}
	}
	if err != nil || o == nil {
		return nil, fmt.Errorf("expected an object such as %s, not %.40s", example, data)
	}
	return o, nil
}

// stringOrNonFinite matches strings too, so as to pass over what is in them.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

func quote(token []byte) []byte {
	if token[0] == '"' {
		return token
	}
	return fmt.Appendf(nil, "%q", token)
}

// Keys returns o's keys in order, so that an error always names the same one.
func (o Object) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// Only checks that o has no other keys than these.
func (o Object) Only(keys ...string) error {
	for _, key := range o.Keys() {
		if !slices.Contains(keys, key) {
			return suggest.Unknown("key", key, keys)
		}
	}
	return nil
}

// Has reports whether key is present.
func (o Object) Has(key string) bool { return o[key] != nil && !IsNull(o[key]) }

// IsNull reports whether value is JSON's null.
func IsNull(value json.RawMessage) bool { return string(value) == "null" }

// Get decodes key into to, if it is present. kind says what it must be.
func (o Object) Get(key, kind string, to any) error {
	if o.Has(key) && json.Unmarshal(o[key], to) != nil {
		return fmt.Errorf("%q must be %s, not %.40s", key, kind, o[key])
	}
	return nil
}

// Require is Get for a key that must be present.
func (o Object) Require(key, kind string, to any) error {
	if !o.Has(key) {
		return fmt.Errorf("%q is missing", key)
	}
	return o.Get(key, kind, to)
}
