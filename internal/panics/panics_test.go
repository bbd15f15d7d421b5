package panics

import (
	"strings"
	"testing"
)

func faultyStep(states []int) int { return states[3] }

func catch(do func()) (err error) {
	defer Recover(&err)
	do()
	return nil
}

func TestTheStackBeginsAtTheFault(t *testing.T) {
	first := catch(func() { faultyStep(nil) })
	message, stack, _ := strings.Cut(first.Error(), "\n\n")
	top, _, _ := strings.Cut(stack, "\n")
	if !strings.Contains(message, "index out of range") || !strings.Contains(top, "faultyStep") {
		t.Errorf("got %v", first)
	}
	if again := catch(func() { panic(first) }); again.Error() != first.Error() {
		t.Errorf("raised again, it is %v", again)
	}
	if err := catch(func() {}); err != nil {
		t.Errorf("with no panic it is %v", err)
	}
}
