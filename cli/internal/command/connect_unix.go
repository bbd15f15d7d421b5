//go:build unix

package command

import (
	"os"
	"syscall"
)

// haltingSignals, from Ctrl-\ and Ctrl-Z, stop a robot as Ctrl-C does.
var haltingSignals = []os.Signal{syscall.SIGQUIT, syscall.SIGTSTP}
