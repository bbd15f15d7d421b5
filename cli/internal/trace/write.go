package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// Version is that of the files written.
const Version = 2

// Magic is how a file begins.
const Magic = `{"reckon_trace":`

// The limits of a file.
const (
	MaxBytes    = 1 << 30
	MaxEpisodes = 10_000
	MaxSteps    = 10_000 // in one episode
	MaxShapes   = 10_000 // in one step
	MaxNodes    = 24     // of a policy graph, in one step
	maxStates   = 10_000 // in one belief
	maxLine     = 32 << 20
	maxFrame    = 4 << 20 // a line other than the first
)

// lastLine tells a whole file from one that was cut off between two lines.
const lastLine = `{"complete":true}` + "\n"

// Writer writes a trace, as JSON lines, from episodes that are played at the
// same time. It keeps the first episodes that fit in MaxBytes.
type Writer struct {
	mutex    sync.Mutex
	w        io.Writer
	space    int                   // the bytes that are left
	pending  map[int]*bytes.Buffer // by episode
	episodes int
	full     bool
	err      error
}

// NewWriter begins a trace. Close reports any error in writing it.
func NewWriter(w io.Writer, h Header) *Writer {
	h.Version = Version
	line, err := json.Marshal(h)
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return &Writer{w: w, space: MaxBytes - len(line) - 1 - len(lastLine), pending: map[int]*bytes.Buffer{}, err: err}
}

// Add holds the next frame of an episode. Threads may add to different episodes at once.
func (w *Writer) Add(f *Frame) error {
	w.mutex.Lock()
	if f.Step == 0 {
		w.pending[f.Episode] = new(bytes.Buffer)
	}
	lines := w.pending[f.Episode]
	err := w.err
	w.mutex.Unlock()
	if err != nil {
		return err
	}
	before := lines.Len()
	if err := json.NewEncoder(lines).Encode(f); err != nil {
		return err
	}
	if lines.Len()-before > maxFrame {
		return fmt.Errorf("step %d takes more than the %d MB that a trace allows; draw fewer shapes", f.Step, maxFrame>>20)
	}
	return nil
}

// Commit writes an episode, all of whose frames have been added.
func (w *Writer) Commit(episode int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	lines := w.pending[episode]
	delete(w.pending, episode)
	w.full = w.full || lines.Len() > w.space
	if w.full || w.err != nil {
		return
	}
	w.space -= lines.Len()
	w.episodes++
	_, w.err = lines.WriteTo(w.w)
}

// Close ends the trace, and returns how many episodes are in it.
func (w *Writer) Close() (episodes int, err error) {
	if w.err == nil {
		_, w.err = io.WriteString(w.w, lastLine)
	}
	return w.episodes, w.err
}
