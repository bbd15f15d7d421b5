package cli_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/testkit"
)

const (
	grid = `
worlds: [hall.yaml, tiger]
planners: [{name: random, particles: 200}, {name: pomcp, particles: 200, iterations: [20, 60]}]
episodes: 100
steps: 20`
	gridCells, gridEpisodes = 6, 6 * 100

	hall = "walls: [[0, 0], [20, 0], [20, 9], [0, 9]]\ngoals: [[[20, 0], [20, 3]]]"
	tiny = "{worlds: tiger, planners: random, episodes: 5}"
)

func TestEveryWayGivesTheSameEpisodes(t *testing.T) {
	first := newSite(t, "grid.yaml", grid, "hall.yaml", hall)
	first.start("sweep grid.yaml -o out").exits(0)
	want := first.read("out/episodes.csv")
	if rows := strings.Count(want, "\n"); rows != 1+gridEpisodes {
		t.Fatalf("%d rows", rows)
	}
	for name, way := range map[string]func(site){
		"shards":                    byShards,
		"three workers":             byThreeWorkers,
		"a local sweep is killed":   killLocal,
		"a worker is killed":        killWorker,
		"the server is killed":      killServer,
		"the disk is full":          func(s site) { fillDisk(s, false) },
		"the server's disk is full": func(s site) { fillDisk(s, true) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "grid.yaml", grid, "hall.yaml", hall)
			if way(s); s.read("out/episodes.csv") != want {
				t.Error("episodes.csv is not that of a plain run")
			}
			if left := testkit.Must(filepath.Glob(s.dir + "/out/.[qr]*")); left != nil {
				t.Errorf("%v is left over", left)
			}
		})
	}
}

func byShards(s site) {
	for i := 1; i <= 4; i++ {
		s.start(fmt.Sprintf("sweep grid.yaml -o %d --shard %[1]d/4 --threads %[1]d", i)).exits(0)
	}
	s.start("merge 3 1 4 2 -o out").exits(0)
}

func byThreeWorkers(s site) {
	server := s.start("sweep grid.yaml -o out --serve 0 --ack-wait 600")
	if url := server.url(); !strings.HasPrefix(url, "nats://127.0.0.1:") {
		s.Errorf("it listens at %s", url)
	}
	s.start("sweep grid.yaml -o out").exits(1).says("another sweep is writing to out")
	s.write("hall.yaml", "the sweep has its own copy")
	var workers []*process
	for range 3 {
		workers = append(workers, newSite(s.TB).start("worker --json --threads 2 "+server.url()))
	}
	server.exits(0)
	played := 0
	for _, w := range workers {
		if !strings.Contains(w.read(w.stderr), "joined") {
			continue // on a busy machine it may have come after the end
		}
		if played += w.work().Episodes; w.work().Prepared > gridCells {
			s.Errorf("a worker did %+v", w.work())
		}
	}
	if played != gridEpisodes {
		s.Errorf("they played %d episodes", played)
	}
}

// killMidway kills p once the sweep in out has gone on a little.
func killMidway(p *process) {
	p.untilSaved("out", 30)
	if p.kill(); p.saved("out") == gridEpisodes {
		p.Error("the kill came too late to show anything")
	}
}

func killLocal(s site) {
	for range 2 {
		killMidway(s.start("sweep grid.yaml -o out --threads 2"))
	}
	// A kill seldom hits a write, so here are a torn record and half an output.
	records := s.read("out/episodes.bin")
	s.write("out/episodes.bin", records[:len(records)-20])
	s.write("out/.reckon-half", "world,plan")
	s.start("sweep grid.yaml -o out").exits(0)
}

func killWorker(s site) {
	server := s.start("sweep grid.yaml -o out --serve 0 --ack-wait 1")
	killMidway(s.start("worker --threads 2 " + server.url()))
	saved := s.saved("out")
	if w := s.start("worker --json --threads 1 " + server.url()).work(); w.Episodes >= gridEpisodes {
		s.Errorf("%d episodes were saved, but the next worker played %d", saved, w.Episodes)
	}
	server.exits(0)
}

func killServer(s site) {
	server := s.start("sweep grid.yaml -o out --serve 0")
	url := server.url()
	worker := s.start("worker --json --threads 1 " + url)
	for range 2 {
		killMidway(server)
		server = s.start("sweep grid.yaml -o out --ack-wait 1 --serve " + strings.TrimPrefix(url, "nats://"))
	}
	server.exits(0)
	worker.exits(0)
}

// fillDisk lets no file grow past 20 KB, half of the records.
func fillDisk(s site, served bool) {
	if runtime.GOOS == "windows" {
		s.Skip("there is no ulimit")
	}
	command := "sweep grid.yaml -o out"
	if served {
		command += " --serve 0"
	}
	full := s.exec("sh", "-c", "ulimit -f 40; exec reckon "+command)
	if served {
		s.start("worker " + full.url())
	}
	full.exits(1).says("file too large.*if the disk is full, make room and run the same command again")
	if s.saved("out") == 0 || s.read("out/episodes.csv") != "" {
		s.Errorf("%d episodes were saved, and episodes.csv has %q", s.saved("out"), s.read("out/episodes.csv"))
	}
	if sweep := s.start(command); served {
		s.start("worker " + sweep.url())
		sweep.exits(0)
	} else {
		sweep.exits(0)
	}
}

// The worker's idle thread would take the job if it were given out again.
func TestALongEpisodeIsPlayedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, "long.yaml", "{worlds: tiger, planners: {name: pomcp, budget: 1s}, episodes: 1, steps: 5}")
	server := s.start("sweep long.yaml -o out --serve 0 --ack-wait 2")
	if w := s.start("worker --json --threads 2 " + server.url()).work(); w != (work{1, 1, 1}) {
		t.Errorf("the worker did %+v", w)
	}
	server.exits(0)
}

func TestInterruptAndResume(t *testing.T) {
	t.Parallel()
	s := newSite(t, "grid.yaml", grid, "hall.yaml", hall)
	p := s.start("sweep grid.yaml -o out --threads 1")
	if s.untilSaved("out", 10); p.cmd.Process.Signal(os.Interrupt) != nil {
		t.Skip("there is no Ctrl-C")
	}
	saved := strings.Count(p.exits(0).read("out/episodes.csv"), "\n") - 1
	p.says(fmt.Sprintf("interrupted with %d episodes to go", gridEpisodes-saved))
	server := s.start("sweep grid.yaml -o out --serve 0 --ack-wait 600")
	if w := s.start("worker --json " + server.url()).work(); saved < 10 || w.Episodes != gridEpisodes-saved {
		t.Errorf("%d episodes were saved, and %d played after that", saved, w.Episodes)
	}
	server.exits(0)
}

// It is not parallel, since a program cannot be run while a process that is
// being started holds its file open.
func TestOtherVersions(t *testing.T) {
	// A build that has no version is known by its bytes.
	path := testkit.Must(exec.LookPath("reckon"))
	other := "./" + filepath.Base(path)
	s := newSite(t, "tiny.yaml", tiny, other, string(testkit.Must(os.ReadFile(path)))+"another build")
	version := func(p *process) string { return strings.Fields(p.exits(0).read(p.stdout))[1] }
	ours, theirs := version(s.start("version")), version(s.exec(other, "version"))

	server := s.start("sweep tiny.yaml -o out --serve 0")
	s.exec(other, "worker", server.url()).exits(1).says("refused: this worker is reckon " + theirs + ", and the sweep .* is reckon " + ours)
	server.says("refused .*" + theirs)

	s.start("sweep tiny.yaml -o 1 --shard 1/2").exits(0)
	s.exec(other, "sweep", "tiny.yaml", "-o", "2", "--shard", "2/2").exits(0)
	s.start("merge 1 2 -o merged").exits(0).says("were mixed.*" + ours + ".*" + theirs)
}

func TestTokenAndTLS(t *testing.T) {
	t.Parallel()
	public, private, _ := ed25519.GenerateKey(nil)
	cert := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	encode := func(kind string, data []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
	}
	s := newSite(t, "tiny.yaml", tiny, "token", "right\r\n",
		"cert.pem", encode("CERTIFICATE", testkit.Must(x509.CreateCertificate(rand.Reader, cert, cert, public, private))),
		"key.pem", encode("PRIVATE KEY", testkit.Must(x509.MarshalPKCS8PrivateKey(private))))

	server := s.start("sweep tiny.yaml -o out --serve 0 --token-file token --tls-cert cert.pem --tls-key key.pem")
	url := server.url()
	s.start("worker --tls-ca cert.pem " + url).exits(1).says("refused the token")
	s.start("worker --token-file token " + url).exits(1).says("certificate")
	s.start("worker --token-file token " + strings.Replace(url, "tls:", "nats:", 1)).exits(1).says("certificate")
	s.start("sweep tiny.yaml -o other --serve " + strings.TrimPrefix(url, "tls://")).exits(1).says("address")
	s.start("worker --token-file token --tls-ca cert.pem " + url).exits(0)
	server.exits(0)
}

func TestAWorkerGivesUpOrFollowsTheNextSweep(t *testing.T) {
	t.Parallel()
	s := newSite(t, "long.yaml", "{worlds: tiger, planners: {budget: 1}}", "tiny.yaml", tiny)
	server := s.start("sweep long.yaml -o out --serve 0")
	url := server.url()
	patient, impatient := s.start("worker --threads 1 "+url), s.start("worker --threads 1 --wait 0.1 "+url)
	patient.says("joined")
	impatient.says("joined")
	server.kill()
	impatient.exits(1).says("gave up after 100ms")
	s.start("sweep tiny.yaml -o next --serve " + strings.TrimPrefix(url, "nats://")).exits(0)
	patient.exits(0)
}
