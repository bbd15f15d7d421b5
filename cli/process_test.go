package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/testkit"
)

// site is a folder in which a test runs real processes.
type site struct {
	testing.TB
	dir string
}

// newSite writes files there, which are given as names and contents in turn.
func newSite(tb testing.TB, files ...string) site {
	s := site{tb, tb.TempDir()}
	for pair := range slices.Chunk(files, 2) {
		s.write(pair[0], pair[1])
	}
	return s
}

func (s site) write(name, content string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o700); err != nil {
		s.Fatal(err)
	}
}

// read returns nothing for a file that is not there.
func (s site) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(data)
}

// patience is how long anything may take. Only a test that fails waits for it.
const patience = 3 * time.Minute

func (s site) until(what string, condition func() bool) {
	s.Helper()
	for start := time.Now(); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			s.Fatalf("still waiting for %s", what)
		}
	}
}

// saved counts the episodes that a sweep has written to its folder.
func (s site) saved(dir string) (n int) {
	for place := range slices.Chunk([]byte(s.read(dir+"/episodes.bin")), 64) {
		if len(bytes.Trim(place, "\x00")) > 0 {
			n++
		}
	}
	return n
}

// untilSaved waits for a folder to have more episodes than it has now.
func (s site) untilSaved(dir string, more int) {
	s.Helper()
	want := s.saved(dir) + more
	s.until("episodes in "+dir, func() bool { return s.saved(dir) >= want })
}

type process struct {
	site
	cmd            *exec.Cmd
	stdout, stderr string // the files
	ended          chan struct{}
}

// start starts reckon with some words as its arguments.
func (s site) start(words string) *process { return s.exec("reckon", strings.Fields(words)...) }

func (s site) exec(program string, args ...string) *process {
	s.Helper()
	stdout, stderr := testkit.Must(os.CreateTemp(s.dir, "stdout")), testkit.Must(os.CreateTemp(s.dir, "stderr"))
	defer stdout.Close()
	defer stderr.Close()
	p := &process{s, exec.Command(program, args...), filepath.Base(stdout.Name()), filepath.Base(stderr.Name()), make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.Env = s.dir, stdout, stderr, append(os.Environ(), "RECKON_TOKEN=secret")
	if err := p.cmd.Start(); err != nil {
		s.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait() // its status is in ProcessState
		close(p.ended)
	}()
	s.Cleanup(p.kill)
	return p
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// says waits for a pattern on standard error, and returns its match.
func (p *process) says(pattern string) (match string) {
	p.Helper()
	re := regexp.MustCompile(pattern)
	p.until(pattern, func() bool {
		ended := p.hasEnded()
		if match = re.FindString(p.read(p.stderr)); match == "" && ended {
			p.Fatalf("%v ended without %q: %s", p.cmd.Args, pattern, p.read(p.stderr))
		}
		return match != ""
	})
	return match
}

// url waits for a sweep to say where workers join.
func (p *process) url() string {
	p.Helper()
	return strings.TrimSpace(p.says(`(nats|tls)://\S+\n`))
}

func (p *process) exits(status int) *process {
	p.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.Fatalf("%v is still running: %s", p.cmd.Args, p.read(p.stderr))
	}
	if p.cmd.ProcessState.ExitCode() != status {
		p.Fatalf("%v: %v, want status %d: %s", p.cmd.Args, p.cmd.ProcessState, status, p.read(p.stderr))
	}
	return p
}

// work is what a worker prints with --json.
type work struct {
	Episodes, Jobs int
	Prepared       int `json:"planners_prepared"`
}

func (p *process) work() (w work) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.exits(0).read(p.stdout)), &w); err != nil {
		p.Fatal(err)
	}
	return w
}
