// Package cache keeps the results of slow preparations on disk, so that a later
// process need not repeat them.
//
// An entry is a file named by a hash of all that its result depends on, the
// running binary and the class of CPU included. It appears whole or not at all,
// so processes share the folder without locks. The cache never fails a caller:
// a result that cannot be read is computed, and one that cannot be written is
// only returned.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/build"
)

// Variable is the environment variable that names another folder, or is "off".
const Variable = "RECKON_CACHE"

// Key is a hash of all that a result depends on, besides the binary.
type Key [sha256.Size]byte

// NewKey returns the key of a kind of result, such as "macro", for its inputs.
// Inputs count by their Go syntax (%#v), so they are plain data: a pointer
// within one would count by its address.
func NewKey(kind string, inputs ...any) Key {
	hash := sha256.New()
	hash.Write(fmt.Appendf(nil, "%q", kind))
	for _, input := range inputs {
		hash.Write(fmt.Appendf(nil, "\n%T %#[1]v", input))
	}
	return Key(hash.Sum(nil))
}

// Get returns the result that is stored under key, or computes and stores it.
// It stores nothing if compute fails, so a compute that is cut short must fail.
//
// T is encoded by [encoding/gob], which keeps only exported fields. A computed
// result is returned as it decodes, also with the cache off, so a hit cannot
// differ from a miss. If gob cannot encode it, it is returned as it is.
func Get[T any](key Key, compute func() (T, error)) (T, error) {
	entry, on := locate(key)
	if on {
		if stored, err := decode[T](entry.read()); err == nil {
			return stored, nil
		}
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	payload := encode(result)
	decoded, unfit := decode[T](payload)
	if unfit == nil {
		result = decoded
	}
	if unfit == nil && on {
		entry.write(payload)
	}
	return result, nil
}

// encode returns nil for a result that gob cannot encode.
func encode[T any](result T) []byte {
	var payload bytes.Buffer
	if gob.NewEncoder(&payload).Encode(struct{ Result T }{result}) != nil {
		return nil
	}
	return payload.Bytes()
}

func decode[T any](payload []byte) (T, error) {
	var wrapped struct{ Result T }
	err := gob.NewDecoder(bytes.NewReader(payload)).Decode(&wrapped)
	return wrapped.Result, err
}

// locate returns a key's entry, and whether the cache is on.
func locate(key Key) (e entry, on bool) {
	dir := folder()
	if dir == "" {
		return entry{}, false
	}
	origin, err := build.Here()
	if err != nil {
		return entry{}, false
	}
	name := NewKey(header, origin, key)
	return entry{dir, hex.EncodeToString(name[:]) + suffix}, true
}

// folder returns where the entries are, or "" if the cache is off. Tests, those
// of the library's users too, have it off unless they name a folder.
func folder() string {
	switch named := os.Getenv(Variable); {
	case strings.EqualFold(named, "off"):
		return ""
	case named != "":
		return named
	case testing.Testing():
		return ""
	}
	users, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(users, "reckon")
}
