// Package panics turns a panic in a user's model or planner into an error.
package panics

import (
	"fmt"
	"regexp"
	"runtime/debug"
)

// recovered is a panic, with the stack where it began.
type recovered struct{ error }

// handlerFrames matches a stack down to the call of panic, under which the fault lies.
var handlerFrames = regexp.MustCompile(`(?s)^.*?\npanic\(.*?\n.*?\n`)

// Recover sets *err to a panic and its stack, when it is deferred. An error of its own
// making can be raised again on another goroutine, and keeps its first stack.
func Recover(err *error) {
	switch fault := recover().(type) {
	case nil:
	case recovered:
		*err = fault
	default:
		*err = recovered{fmt.Errorf("panic: %v\n\n%s", fault, handlerFrames.ReplaceAll(debug.Stack(), nil))}
	}
}
