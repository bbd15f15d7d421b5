package trace

import (
	"encoding/json"
	"io"
	"sync"
)

// Version is that of the files written.
const Version = 1

// Magic is how a file begins.
const Magic = `{"reckon_trace":`

// The limits of a file.
const (
	MaxBytes    = 1 << 30
	MaxEpisodes = 10_000
	MaxSteps    = 10_000 // in one episode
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
	room     int
	pending  map[int]*encoder
	spare    []*encoder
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
	return &Writer{w: w, room: MaxBytes - len(line) - 1 - len(lastLine), pending: map[int]*encoder{}, err: err}
}

// Add holds the next frame of an episode. Threads may add to different episodes at once.
func (w *Writer) Add(f *Frame) error {
	w.mutex.Lock()
	if n := len(w.spare); f.Step == 0 && n > 0 {
		w.pending[f.Episode], w.spare = w.spare[n-1], w.spare[:n-1]
	} else if f.Step == 0 {
		w.pending[f.Episode] = new(encoder)
	}
	lines, err := w.pending[f.Episode], w.err
	w.mutex.Unlock()
	if err != nil {
		return err
	}
	lines.frame(f)
	return lines.err
}

// Commit writes an episode, all of whose frames have been added.
func (w *Writer) Commit(episode int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	lines := w.pending[episode]
	if w.full = w.full || len(lines.text) > w.room; !w.full && w.err == nil {
		w.room, w.episodes = w.room-len(lines.text), w.episodes+1
		_, w.err = w.w.Write(lines.text)
	}
	lines.reset()
	delete(w.pending, episode)
	w.spare = append(w.spare, lines)
}

// Close ends the trace, and returns how many episodes are in it.
func (w *Writer) Close() (episodes int, err error) {
	if w.err == nil {
		_, w.err = io.WriteString(w.w, lastLine)
	}
	return w.episodes, w.err
}
