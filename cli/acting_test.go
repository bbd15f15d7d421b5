package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/testkit"
)

// learning is a process that keeps learning.
type learning struct {
	*exec.Cmd
	requests io.WriteCloser
	pipe     io.Closer
	replies  *bufio.Scanner
	stderr   bytes.Buffer
}

func startLearning(t *testing.T, path string) *learning {
	if runtime.GOOS == "windows" {
		t.Skip("it needs signals")
	}
	l := &learning{Cmd: exec.CommandContext(t.Context(), "reckon", "drive", path, "--keep-learning")}
	l.requests = testkit.Must(l.StdinPipe())
	pipe := testkit.Must(l.StdoutPipe())
	l.pipe, l.replies = pipe, bufio.NewScanner(pipe)
	l.Stderr = &l.stderr
	testkit.Must(0, l.Start())
	return l
}

func (l *learning) send(step int) error {
	_, err := fmt.Fprintf(l.requests, `{"op":"observe","action":"toggle","observation":{"lit":%t}}`+"\n", step%2 == 0)
	return err
}

func (l *learning) await(t *testing.T) {
	if !l.replies.Scan() || l.replies.Text() != `{"ok":true}` {
		t.Fatalf("the reply is %q", l.replies.Text())
	}
}

func savedSteps(path string) int {
	log, _, err := files.OpenLearnedLog(path)
	return testkit.Must(log, err).Len()
}

func TestWhatIsLearnedOutlastsTheProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lamp.learned")
	const steps = 10
	for i, ending := range []struct {
		name     string
		end      func(*learning) error
		succeeds bool
	}{
		{"the input's end", func(l *learning) error { return l.requests.Close() }, true},
		{"SIGTERM", func(l *learning) error { return l.Process.Signal(syscall.SIGTERM) }, true},
		{"SIGKILL", func(l *learning) error { return l.Process.Kill() }, false},
		{"Ctrl-C", func(l *learning) error { return l.Process.Signal(os.Interrupt) }, true},
		{"a broken pipe", func(l *learning) error {
			testkit.Must(0, l.pipe.Close())
			_, err := fmt.Fprintln(l.requests, `{"op":"reset"}`)
			return err
		}, false},
	} {
		l := startLearning(t, path)
		for step := range steps {
			testkit.Must(0, l.send(step))
			l.await(t)
		}
		testkit.Must(0, ending.end(l))
		if err := l.Wait(); savedSteps(path) != steps*(i+1) || err != nil && ending.succeeds {
			t.Fatalf("%s leaves %d steps: %v\n%s", ending.name, savedSteps(path), err, &l.stderr)
		}
		if left := testkit.Must(os.ReadDir(filepath.Dir(path))); len(left) != 1 && ending.name != "SIGKILL" {
			t.Errorf("%s leaves %v", ending.name, left)
		}
	}
}

func TestAKillAtFullSpeedLosesNoStepThatWasAnswered(t *testing.T) {
	const answered = 20_000
	path := filepath.Join(t.TempDir(), "lamp.learned")
	l := startLearning(t, path)
	go func() {
		for step := 0; l.send(step) == nil; {
			step++
		}
	}()
	for range answered {
		l.await(t)
	}
	testkit.Must(0, l.Process.Kill())
	if err := l.Wait(); err == nil || savedSteps(path) < answered {
		t.Errorf("it kept %d steps: %v", savedSteps(path), err)
	}
}

func TestASecondWriterIsRefused(t *testing.T) {
	dir := t.TempDir()
	path, link, log := filepath.Join(dir, "lamp.learned"), filepath.Join(dir, "link.learned"), filepath.Join(dir, "log.csv")
	first := startLearning(t, path)
	testkit.Must(0, first.send(0))
	first.await(t)
	testkit.Must(0, os.Symlink(path, link))
	testkit.Must(0, os.WriteFile(log, []byte("action,lit\ntoggle,true\ntoggle,false\n"), 0o600))
	for _, args := range [][]string{{"drive", path, "--keep-learning"}, {"drive", link, "--keep-learning"}, {"learn", log, "-o", path}} {
		second := exec.CommandContext(t.Context(), "reckon", args...)
		said, _ := second.CombinedOutput()
		if second.ProcessState.ExitCode() != 1 || !strings.Contains(string(said), "another reckon is learning into") {
			t.Errorf("%v says %q", args, said)
		}
	}
	testkit.Must(0, first.requests.Close())
	if err := first.Wait(); err != nil || savedSteps(path) != 1 {
		t.Errorf("the first has %d steps: %v", savedSteps(path), err)
	}
}
