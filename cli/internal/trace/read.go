package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Index is a trace without its frames, which stay in the file.
type Index struct {
	Header
	// Episodes has at least one.
	Episodes []Episode
	// Cut is whether the file ends early. Its last episode may then have no End.
	Cut bool
}

// Episode is how one went, and where its frames are.
type Episode struct {
	Index int     `json:"index"`
	Steps int     `json:"steps"`
	Total float64 `json:"total"`
	End   End     `json:"end,omitempty"`

	from, to int64
}

// lines reads the lines that are not blank.
type lines struct {
	*bufio.Scanner
	number int
	offset int64 // of the end of the line
}

func newLines(r io.Reader) *lines {
	l := &lines{Scanner: bufio.NewScanner(r)}
	l.Buffer(make([]byte, 1<<16), maxLine)
	l.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		l.offset += int64(n)
		return n, line, err
	})
	return l
}

func (l *lines) next() bool {
	for l.Scan() {
		l.number++
		if len(bytes.TrimSpace(l.Bytes())) > 0 {
			return true
		}
	}
	return false
}

// Read checks a whole trace and indexes it. One that is cut off is read up to
// its last whole step. Errors begin with name and the line at fault.
func Read(name string, r io.Reader) (*Index, error) {
	l := newLines(io.LimitReader(r, MaxBytes+1))
	index := &Index{Cut: true}
	err := index.read(l)
	switch {
	case l.offset > MaxBytes:
		return nil, fmt.Errorf("%s: a trace can have at most %d GB", name, MaxBytes>>30)
	case errors.Is(l.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: a line of a trace can have at most %d MB", name, l.number+1, maxLine>>20)
	case l.Err() != nil:
		return nil, fmt.Errorf("%s: %w", name, l.Err())
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, max(l.number, 1), err)
	case index.Episodes == nil:
		return nil, fmt.Errorf("%s: the trace ends before its first step; make another with reckon run --trace", name)
	}
	return index, nil
}

func (x *Index) read(l *lines) error {
	l.next()
	if err := x.decode(bytes.TrimPrefix(l.Bytes(), []byte("\uFEFF"))); err != nil {
		return err
	}
	for from := l.offset; l.next(); from = l.offset {
		if !x.Cut {
			return errors.New("there is more after the end of the trace; keep each trace in its own file")
		}
		if len(l.Bytes()) > maxFrame {
			return fmt.Errorf("a step of a trace can have at most %d MB", maxFrame>>20)
		}
		var line struct {
			Frame
			Complete bool `json:"complete"`
		}
		err := json.Unmarshal(l.Bytes(), &line)
		if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			number := l.number
			if !l.next() {
				return nil // only the last line is broken, as when a copy was stopped
			}
			l.number = number
		}
		if err != nil {
			return fmt.Errorf("this is not a step of a trace: %w", err)
		}
		if line.Complete {
			x.Cut = false
		} else if err := x.add(&line.Frame, from, l.offset); err != nil {
			return err
		}
	}
	return nil
}

func (h *Header) decode(line []byte) error {
	// A later version may have changed any other field.
	err := json.Unmarshal(line, h)
	switch box := h.Scene.Box; {
	case h.Version > Version:
		return fmt.Errorf("this trace has format %d, but this reckon reads up to %d; upgrade reckon", h.Version, Version)
	case err != nil && bytes.ContainsAny(line, "\r\x00"):
		return errors.New("a trace must be saved as UTF-8, with the line ends of Unix or Windows")
	case err != nil && bytes.HasPrefix(line, []byte(Magic)):
		return fmt.Errorf("the trace's first line is damaged or cut off: %w", err)
	case err != nil || h.Version < 1:
		return errors.New("this is not a trace; make one with reckon run --trace")
	case h.Scene.Kind == Model || h.Scene.Kind == Drawing:
		return nil
	case !h.Scene.Kind.HasFloor():
		return fmt.Errorf("the scene's kind is %.40q, but must be %s, %s, %s or %s", h.Scene.Kind, Room, Maze, Model, Drawing)
	case !(box[0][0] < box[1][0] && box[0][1] < box[1][1] && h.Scene.Radius > 0 && len(h.Scene.Floor) >= 3):
		return errors.New("the scene needs a box, a radius and a floor")
	}
	return nil
}

// add accounts for the frame that spans some bytes of the file.
func (x *Index) add(f *Frame, from, to int64) error {
	if err := f.check(x.Scene.Kind); err != nil {
		return err
	}
	if n := len(x.Episodes); n == 0 || x.Episodes[n-1].End != "" {
		x.Episodes = append(x.Episodes, Episode{Index: f.Episode, Steps: -1, from: from})
	}
	e := &x.Episodes[len(x.Episodes)-1]
	if f.Episode != e.Index || f.Step != e.Steps+1 {
		return fmt.Errorf("expected step %d of episode %d, but found step %d of episode %d",
			e.Steps+1, e.Index, f.Step, f.Episode)
	}
	if len(x.Episodes) > MaxEpisodes || f.Step > MaxSteps {
		return fmt.Errorf("a trace can have at most %d episodes of %d steps", MaxEpisodes, MaxSteps)
	}
	*e = Episode{Index: e.Index, Steps: f.Step, Total: f.Total, End: f.End, from: e.from, to: to}
	return nil
}

// Frames calls each for the frames of the i'th episode, from the file that was indexed.
func (x *Index) Frames(file io.ReaderAt, i int, each func(*Frame) error) error {
	e := x.Episodes[i]
	l := newLines(io.NewSectionReader(file, e.from, e.to-e.from))
	for step := range e.Steps + 1 {
		var f Frame
		if !l.next() || json.Unmarshal(l.Bytes(), &f) != nil || f.Step != step || f.check(x.Scene.Kind) != nil {
			return errors.Join(errors.New("the trace has changed since it was opened; open it again"), l.Err())
		}
		if err := each(&f); err != nil {
			return err
		}
	}
	return nil
}
