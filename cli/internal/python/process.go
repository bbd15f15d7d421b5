package python

import (
	"bufio"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

//go:embed host/*.py
var hostFiles embed.FS

// hostModules are in the order in which they import each other.
var hostModules = []string{"values", "states", "canvas", "calls", "survey", "table", "load", "host"}

// bootstrap runs the modules that come on the first line of input. It drops the working
// folder from the path, where a file of the user's could stand in for a standard module.
const bootstrap = `import sys
sys.version_info >= (3, 9) or sys.exit("reckon needs Python 3.9 or later, and this is " + sys.version)
sys.path[:] = [folder for folder in sys.path if folder]
import json
for name, source in json.loads(sys.stdin.buffer.readline()):
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, "<" + name + ">", "exec"), vars(module))
module.main(sys.argv[1], int(sys.argv[2]))`

// greeting is the host's first line. Any before it were printed as Python started.
const greeting = "reckon host\n"

const (
	// defaultTimeout is how long one call of a model's method may take.
	defaultTimeout = 20 * time.Second
	// loadTimeouts is how many of those a model has for its imports.
	loadTimeouts = 3
)

// process is one Python interpreter, which runs the host.
type process struct {
	name     string // the model's file, as the user gave it
	requests *os.File
	output   *os.File
	replies  *bufio.Reader
	message  []byte
	life     *life
}

// life is what a process's goroutines share with its owner.
type life struct {
	cmd *exec.Cmd
	// patience is the ticks that the call under way has left, or 0 between calls. Counting
	// ticks, rather than setting a deadline, forgives the time that reckon is suspended.
	patience atomic.Int64
	timeout  int64 // in ticks
	hung     atomic.Bool
	ended    chan struct{}
}

const tick = 250 * time.Millisecond

// interpreter returns the Python of the active environment.
func interpreter() string {
	inEnvironment, names := "bin/python", []string{"python3", "python"}
	if runtime.GOOS == "windows" {
		inEnvironment, names = "Scripts/python.exe", []string{"python", "py"}
	}
	if environment := os.Getenv("VIRTUAL_ENV"); environment != "" {
		return filepath.Join(environment, inEnvironment)
	}
	for _, name := range names {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return names[0]
}

// start starts a host for the model in a file.
func start(name string, c Config) (*process, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(cmp.Or(c.Interpreter, interpreter()), "-c", bootstrap, path, strconv.Itoa(os.Getpid()))
	cmd.Dir = c.Dir
	cmd.Stderr = os.Stderr
	// There is a process for each core already, and the order of a set must not vary.
	cmd.Env = append(append([]string{"OMP_NUM_THREADS=1"}, os.Environ()...), "PYTHONHASHSEED=0")
	dieWithParent(cmd)

	input, requests, inputErr := os.Pipe()
	output, replies, outputErr := os.Pipe()
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return nil, err
	}
	cmd.Stdin = input
	cmd.Stdout = replies
	l := &life{cmd: cmd, timeout: int64(cmp.Or(c.Timeout, defaultTimeout)/tick) + 2, ended: make(chan struct{})}
	started := make(chan error)
	go l.run(started)
	err = <-started
	input.Close()
	replies.Close()
	p := &process{name: name, requests: requests, output: output, replies: bufio.NewReaderSize(output, 1<<16), life: l}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("%s needs Python: %w; install it, or name it with --python", name, err)
	}
	go l.watch()
	return p, p.greet()
}

// run starts the process and waits for it, on a thread that lasts as long: Linux takes the
// end of that thread for the death of the parent.
func (l *life) run(started chan<- error) {
	runtime.LockOSThread()
	err := l.cmd.Start()
	started <- err
	if err == nil {
		_ = l.cmd.Wait() // its status is in ProcessState
	}
	close(l.ended)
}

// watch ends the process if a call runs out of patience.
func (l *life) watch() {
	for ticks := time.Tick(tick); ; {
		select {
		case <-l.ended:
			return
		case <-ticks:
		}
		if l.hung.Load() {
			_ = l.cmd.Process.Kill() // it may have ended
		} else if left := l.patience.Load(); left > 1 {
			l.patience.CompareAndSwap(left, left-1)
		} else if left == 1 {
			l.hung.Store(true)
			_ = l.cmd.Process.Signal(syscall.SIGABRT) // where there are signals, Python first prints where it is
		}
	}
}

// close ends the process, which exits at the end of its input.
func (p *process) close() {
	p.requests.Close()
	p.output.Close()
}

// greet sends the host's source, and waits for the host to run.
func (p *process) greet() error {
	var sources [][2]string
	for _, module := range hostModules {
		source, err := hostFiles.ReadFile("host/reckon_" + module + ".py")
		if err != nil {
			return err
		}
		sources = append(sources, [2]string{"reckon_" + module, string(source)})
	}
	p.life.patience.Store(loadTimeouts * p.life.timeout)
	err := json.NewEncoder(p.requests).Encode(sources)
	for line := ""; err == nil && line != greeting; {
		line, err = p.replies.ReadString('\n')
	}
	if err != nil {
		return p.lost()
	}
	return nil
}

// lost says why the exchange broke off.
func (p *process) lost() error {
	p.close()
	select {
	case <-p.life.ended:
	case <-time.After(5 * time.Second):
		_ = p.life.cmd.Process.Kill() // it may have ended
		<-p.life.ended
	}
	if p.life.hung.Load() {
		return fmt.Errorf("%s hangs: it has not returned from a call in the time allowed; "+
			"if it needs longer, give --python-timeout", p.name)
	}
	return fmt.Errorf("%s: Python ended in the middle of a call (%v)", p.name, p.life.cmd.ProcessState)
}
