package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/registry"
	"github.com/reckon/reckon/internal/testkit"
)

// Each command of the tutorial prints what is shown, with anything for "...".
func TestTutorial(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it is written for a Unix shell")
	}
	dir, text := t.TempDir(), string(testkit.Must(os.ReadFile("../../docs/tutorial.md")))
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	sh := func(command string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		return string(out)
	}
	drive := ""
	for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(text, -1) {
		for _, entry := range strings.Split(block[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(entry, "\n")
			if strings.HasSuffix(command, "<<EOF") {
				command, shown, _ = strings.Cut(entry, "\nEOF\n")
				command += "\nEOF"
				drive = command
			}
			want := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".*") + "$")
			if got := strings.TrimSuffix(sh(command), "\n"); !want.MatchString(got) {
				t.Errorf("%s prints\n%s\nand not\n%s", command, got, shown)
			}
		}
	}
	// The true maze bears out the readings in the dialogue.
	if out := sh(strings.Replace(drive, "office.learned", "examples/mazes/office.txt", 1)); !strings.Contains(out, "action") || strings.Contains(out, "error") || strings.Contains(out, "recovered") {
		t.Errorf("the true maze answers\n%s", out)
	}
}

func TestWhatIsLearnedOutlastsTheProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs signals")
	}
	path := filepath.Join(t.TempDir(), "lamp.learned")
	saved := func() int {
		if m, err := registry.OpenLearned(path); err == nil {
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
