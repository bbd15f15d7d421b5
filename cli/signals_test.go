package cli_test

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/testkit"
)

func TestASignalLeavesNoHiddenFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs signals")
	}
	convert := []string{"convert", "rocksample-11-11", "big.pomdp"}
	trace := []string{"run", "tiger", "--planner", "pomcp", "--iterations", "100000000", "--trace", "long.trace"}
	for _, c := range []struct {
		args    []string
		signals []os.Signal
	}{
		{convert, []os.Signal{syscall.SIGTERM}},
		{trace, []os.Signal{os.Interrupt, syscall.SIGTERM}},
	} {
		cmd := exec.CommandContext(t.Context(), "reckon", c.args...)
		cmd.Dir = t.TempDir()
		testkit.Must(0, cmd.Start())
		hidden := func() (names []string) {
			for _, e := range testkit.Must(os.ReadDir(cmd.Dir)) {
				if e.Name()[0] == '.' {
					names = append(names, e.Name())
				}
			}
			return names
		}
		// A file that is there twice is the output's draft, and not the try before the work.
		for before, deadline := "", time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if names := hidden(); len(names) > 0 && names[0] == before {
				break
			} else if len(names) > 0 {
				before = names[0]
			}
			if time.Now().After(deadline) {
				t.Fatalf("%v writes nothing", c.args)
			}
		}
		for _, s := range c.signals {
			_ = cmd.Process.Signal(s) // the first may have ended it
		}
		err := cmd.Wait()
		if names := hidden(); len(names) > 0 {
			t.Errorf("%v ends with %v, and leaves %v", c.args, err, names)
		}
	}
}
