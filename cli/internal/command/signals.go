package command

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/internal/atomicfile"
)

// Ctrl-C, SIGTERM and a hangup ask a command to stop with what it has so far, if
// it is interruptible. Otherwise, or if it has been asked before, they end the
// process. No half-written file stays behind.
var interrupts = struct {
	signals chan os.Signal
	sync.Mutex
	cancels []context.CancelFunc
	asked   bool
}{signals: make(chan os.Signal, 2)}

// interruptible returns a context that the first Ctrl-C ends. A second one
// ends the process.
func interruptible(cmd *cobra.Command) context.Context {
	ctx, cancel := context.WithCancel(cmd.Context())
	interrupts.Lock()
	defer interrupts.Unlock()
	interrupts.cancels = append(interrupts.cancels, cancel)
	if interrupts.asked {
		cancel()
	}
	// Also in a script's background job, for which the shell ignores Ctrl-C.
	signal.Notify(interrupts.signals, os.Interrupt)
	return ctx
}

// watchSignals handles signals from now on. Its later calls do nothing.
var watchSignals = sync.OnceFunc(func() {
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as a hangup is under nohup
			signal.Notify(interrupts.signals, s)
		}
	}
	go func() {
		for s := range interrupts.signals {
			if !askToStop(s) {
				die(s)
			}
		}
	}()
})

// askToStop reports whether the command is left to end by itself.
func askToStop(s os.Signal) bool {
	interrupts.Lock()
	defer interrupts.Unlock()
	// A terminal that closes may send two hangups, and neither is impatience.
	if len(interrupts.cancels) == 0 || interrupts.asked && s != syscall.SIGHUP {
		return false
	}
	interrupts.asked = true
	for _, cancel := range interrupts.cancels {
		cancel()
	}
	return true
}

// die ends the process by a signal, so that a shell's loop around it stops too.
func die(s os.Signal) {
	atomicfile.Abandon()
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second / 4) // for it to arrive
	}
	const killedBySignal = 128 // a shell's status, less the signal's number
	os.Exit(killedBySignal + int(s.(syscall.Signal)))
}
