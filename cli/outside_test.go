package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/cache"
	"github.com/reckon/reckon/internal/testkit"
)

// buildOutside builds a program in a module of its own, which requires this one.
func buildOutside(s site, source string) (program string) {
	const module = "github.com/reckon/reckon"
	// With our own requirements it needs no network.
	requirements := strings.Replace(string(testkit.Must(os.ReadFile("../go.mod"))), module, "student", 1)
	s.write("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, testkit.Must(filepath.Abs(".."))))
	s.write("go.sum", string(testkit.Must(os.ReadFile("../go.sum"))))
	s.write("main.go", source)
	program = filepath.Join(s.dir, "student.exe")
	if out, err := exec.CommandContext(s.Context(), "go", "-C", s.dir, "build", "-ldflags=-w", "-o", program).CombinedOutput(); err != nil {
		s.Fatalf("%v\n%s", err, out)
	}
	return program
}

// The commands are those of docs/models.md.
func TestAUsersModelHasEveryCommand(t *testing.T) {
	t.Setenv(cache.Variable, t.TempDir()) // so that its commands prepare once
	s := newSite(t, "compare.yaml", "{worlds: beacon, planners: [random, {name: pomcpow, iterations: 100}], episodes: 4}")
	program := buildOutside(s, string(testkit.Must(os.ReadFile("../examples/beacon/main.go"))))
	start := func(words string) *process { return s.exec(program, strings.Fields(words)...) }
	output := func(words string) string {
		p := start(words).exits(0)
		return p.read(p.stdout)
	}

	for words, want := range map[string]string{
		"check beacon": "simulator",
		"run beacon --episodes 4 --trace beacon.trace --gif beacon.gif": "mean discounted return",
		"run --help": "one of beacon, room1",
	} {
		if got := output(words); !strings.Contains(got, want) {
			t.Errorf("%s prints\n%s", words, got)
		}
	}
	if got := output("check beacon.trace"); !strings.Contains(got, "beacon") {
		t.Errorf("its trace is\n%s", got)
	}

	drive := exec.CommandContext(t.Context(), program, "drive", "beacon")
	drive.Env = start("version").cmd.Env
	drive.Stdin = strings.NewReader(strings.Repeat(`{"op":"observe","action":1,"observation":5.0}`+"\n", 9) + `{"op":"act"}`)
	if got := string(testkit.Must(drive.Output())); !strings.HasSuffix(got, `{"action":-1}`+"\n") {
		t.Errorf("at the beacon it answers\n%s", got)
	}

	viewer := start("view")
	viewer.says("Open that address")
	page := testkit.Must(http.Get(strings.TrimSpace(viewer.read(viewer.stdout))))
	defer page.Body.Close()
	if text := string(testkit.Must(io.ReadAll(page.Body))); !strings.Contains(text, "reckon") {
		t.Errorf("the viewer serves %.200s", text)
	}

	output("sweep compare.yaml -o local")
	server := start("sweep compare.yaml -o served --serve 0")
	if played := start("worker --json " + server.url()).work().Episodes; played != 8 {
		t.Errorf("the worker played %d episodes", played)
	}
	server.exits(0)
	if local := s.read("local/episodes.csv"); !strings.Contains(local, "beacon,pomcpow") || local != s.read("served/episodes.csv") {
		t.Errorf("the worker's episodes are not\n%s", local)
	}
}
