// Package usage marks the errors that lie in a caller's choices rather than in its
// input, for which the command exits with status 2.
package usage

import (
	"errors"
	"fmt"
)

type marked struct{ error }

// Mark returns err as an error of usage, or nil for nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Errorf is [fmt.Errorf] for an error of usage.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Is reports whether err is, or wraps, an error of usage.
func Is(err error) bool {
	_, ok := errors.AsType[marked](err)
	return ok
}
