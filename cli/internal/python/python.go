// Package python makes a [reckon.Model] of a class in a Python file.
//
// It starts the user's own Python, one process for each thread, with the small host in the
// folder host. States stay there, in numbered slots, and steps cross the pipe in batches. A
// batch is seeded once, from its first stream, so a seed decides every result whichever
// process gives it.
package python

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/reckon/reckon"
)

// Config says how to run Python. A zero field takes its default.
type Config struct {
	// Interpreter is the program; by default the active environment's.
	Interpreter string
	// Timeout is how long one call of a model's method may take.
	Timeout time.Duration
	// Dir is the working folder; by default this process's.
	Dir string
}

// File is a Python file that has been loaded.
type File struct {
	name   string
	config Config
	facts  facts
	// Sources has the absolute paths of the file, and then of the user's own files that it
	// imports or reads.
	Sources []string
	digest  uint64
	actions []Value

	// first serves the Model that is no copy, and one copy too.
	first *host
	mutex sync.Mutex
	idle  []*host
}

// facts is what the host finds as it loads a model.
type facts struct {
	Discount float64
	Methods  []string
	Actions  int
	Files    []string
	Versions []string

	// A model that gives its probabilities has a Table, and any other has the rest.
	Table                              *table
	EpisodeSteps, Features, StateBytes int
	StepCost                           time.Duration
}

// Open loads the model in a file. Its processes end when it is no longer used, and at the
// latest with this process.
func Open(name string, c Config) (*File, error) {
	f := &File{name: name, config: c}
	h, loaded, reply, err := f.load()
	if err != nil {
		return nil, err
	}
	f.first = h
	f.idle = []*host{h}
	f.facts = loaded
	f.Sources = loaded.Files
	if f.digest, err = digestOf(loaded); err != nil {
		h.fail(err)
		return nil, err
	}
	f.actions = make([]Value, loaded.Actions)
	if loaded.Actions > 0 {
		h.decode(f.actions, reply)
	}
	if loaded.Table != nil {
		h.process.close() // a table needs no more of Python
	}
	return f, h.err()
}

// load starts a process, and returns its facts and the rest of its reply.
func (f *File) load() (h *host, loaded facts, rest [][]byte, err error) {
	p, err := start(f.name, f.config)
	if err != nil {
		return nil, loaded, nil, err
	}
	h = &host{process: p}
	runtime.AddCleanup(h, (*process).close, p)
	reply, err := p.call([]byte("load"))
	if err == nil {
		err = json.Unmarshal(reply[0], &loaded)
	}
	if err != nil {
		h.fail(err)
		return nil, loaded, nil, err
	}
	h.slots.slack = garbageBytes / max(1, loaded.StateBytes)
	return h, loaded, reply[1:], nil
}

// digestOf returns a hash of all the source that a model's behaviour depends on.
func digestOf(loaded facts) (uint64, error) {
	hash := sha256.New()
	hash.Write(fmt.Appendln(nil, loaded.Versions))
	for _, path := range loaded.Files {
		file, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		size, err := io.Copy(hash, file)
		file.Close()
		if err != nil {
			return 0, err
		}
		hash.Write(fmt.Appendln(nil, size))
	}
	return binary.LittleEndian.Uint64(hash.Sum(nil)), nil
}

func (f *File) has(methods ...string) bool {
	return slices.ContainsFunc(methods, func(method string) bool { return slices.Contains(f.facts.Methods, method) })
}

// Model returns the file's model as a simulator, unless it gives a [File.Table].
func (f *File) Model() *Model { return &Model{file: f, host: f.first} }

// borrow returns a host that no other copy of the model has.
func (f *File) borrow() *host {
	f.mutex.Lock()
	f.idle = slices.DeleteFunc(f.idle, func(h *host) bool { return h.err() != nil })
	if len(f.idle) > 0 {
		defer f.mutex.Unlock()
		h := f.idle[0]
		f.idle = f.idle[1:]
		return h
	}
	f.mutex.Unlock()

	h, loaded, _, err := f.load()
	if err != nil {
		h = &host{process: &process{name: f.name}}
		h.failure.Store(&err)
		return h
	}
	if digest, err := digestOf(loaded); err != nil || digest != f.digest {
		h.fail(errors.Join(fmt.Errorf("%s, or a file that it uses, was changed while reckon ran; run it again", f.name), err))
	}
	return h
}

func (f *File) giveBack(h *host) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.idle = append(f.idle, h)
}

// Copy implements [reckon.Exclusive].
func (m *Model) Copy() reckon.Model[State, Value, Value] {
	return &Model{file: m.file, host: m.file.borrow(), borrowed: true}
}

// Close leaves a copy's process to the next copy.
func (m *Model) Close() error {
	if m.borrowed {
		m.borrowed = false
		m.file.giveBack(m.host)
	}
	return nil
}

// Methods lists those of the class that reckon calls.
func (f *File) Methods() []string { return f.facts.Methods }
