//go:build !unix

package command

import (
	"os"
	"syscall"
)

// haltingSignals stop a robot as Ctrl-C does.
var haltingSignals = []os.Signal{syscall.SIGQUIT}
