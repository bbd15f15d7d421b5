package cli_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
)

const oneStep = `
class Model:
    discount = 0.9
    actions = [1]
    def initial(self, rng): return 0
    def step(self, s, a, rng): return s, 0, pay(), True
`

func TestAWorkerRunsCodeOnlyIfAllowed(t *testing.T) {
	testkit.NeedPython(t, "sys")
	s := newSite(t, "model.py", "from prices import pay"+oneStep, "prices.py", "def pay(): return 7")
	testkit.Must(0, os.Mkdir(filepath.Join(s.dir, "sweeps"), 0o700))
	s.write("sweeps/s.yaml", "{worlds: ../model.py, planners: {name: random, particles: 10}, episodes: 3}")
	server := s.start("sweep sweeps/s.yaml -o out --serve 0")
	url := server.url()

	elsewhere := newSite(t)
	elsewhere.start("worker " + url).exits(1).says("--allow-code")
	if played := elsewhere.start("worker --allow-code --json " + url).work().Episodes; played != 3 {
		t.Errorf("it played %d episodes", played)
	}
	server.exits(0)
	if episodes := s.read("out/episodes.csv"); strings.Count(episodes, ",,7,7,") != 3 {
		t.Errorf("the episodes are\n%s", episodes)
	}
}

func TestNoPythonOutlivesReckon(t *testing.T) {
	testkit.NeedPython(t, "sys")
	if runtime.GOOS != "linux" {
		t.Skip("it looks in /proc")
	}
	// The power keeps Python's other threads from running.
	s := newSite(t, "model.py", "import os\ndef pay():\n    print('process', os.getpid(), flush=True)\n    return 10**10**10"+oneStep)
	p := s.start("run model.py")
	process := strings.Fields(p.says(`process \d+\n`))[1]
	p.kill()
	s.until("Python to end", func() bool {
		status, err := os.ReadFile("/proc/" + process + "/status")
		return err != nil || strings.Contains(string(status), "zombie")
	})
}
