package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/testkit"
)

func TestWhatIsLearnedOutlastsTheProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs signals")
	}
	path := filepath.Join(t.TempDir(), "lamp.learned")
	saved := func() int {
		if m, err := files.OpenLearned(t.Context(), path); err == nil {
			return m.Log().Len()
		}
		return 0
	}
	const steps = 10
	for i, end := range []func(cmd *exec.Cmd, requests, replies io.Closer, want int) error{
		func(_ *exec.Cmd, requests, _ io.Closer, _ int) error { return requests.Close() },
		func(cmd *exec.Cmd, _, _ io.Closer, _ int) error { return cmd.Process.Signal(syscall.SIGTERM) },
		func(cmd *exec.Cmd, _, _ io.Closer, want int) error {
			for deadline := time.Now().Add(time.Minute); saved() < want && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
			return cmd.Process.Kill()
		},
		func(_ *exec.Cmd, requests, replies io.Closer, _ int) error {
			testkit.Must(0, replies.Close())
			_, err := fmt.Fprintln(requests.(io.Writer), `{"op":"reset"}`)
			return err
		},
	} {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "reckon", "drive", path, "--keep-learning")
		requests, pipe := testkit.Must(cmd.StdinPipe()), testkit.Must(cmd.StdoutPipe())
		cmd.Stderr = &stderr
		testkit.Must(0, cmd.Start())
		for step, replies := 0, bufio.NewScanner(pipe); step < steps; step++ {
			testkit.Must(fmt.Fprintf(requests, `{"op":"observe","action":"toggle","observation":{"lit":%t}}`+"\n", step%2 == 0))
			if !replies.Scan() || replies.Text() != `{"ok":true}` {
				t.Fatalf("the reply is %q", replies.Text())
			}
		}
		testkit.Must(0, end(cmd, requests, pipe, steps*(i+1)))
		if err := cmd.Wait(); saved() != steps*(i+1) || err != nil && i < 2 {
			t.Fatalf("ending %d leaves %d steps: %v\n%s", i, saved(), err, &stderr)
		}
	}
}
