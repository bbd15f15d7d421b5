package registry

import (
	"context"
	"fmt"
	"io"

	"github.com/reckon/reckon/cli/internal/trace"
)

var traces = kind{
	suffixes: []string{".trace"},
	magic:    trace.Magic,
	read: func(name string, r io.Reader, _ Files) (World, error) {
		index, err := trace.Read(name, r)
		return Trace{name, index}, err
	},
}

// Trace is a trace that was opened in place of a world.
type Trace struct {
	name string
	*trace.Index
}

// Facts implements [World].
func (t Trace) Facts() []Fact {
	steps, succeeded := 0, 0
	for _, e := range t.Episodes {
		if steps += e.Steps; e.End == trace.Succeeded {
			succeeded++
		}
	}
	facts := []Fact{
		{"kind", "trace"}, {"format", t.Version}, {"world", t.World}, {"planner", t.Planner}, {"seed", t.Seed},
		{"episodes", len(t.Episodes)}, {"steps", steps},
	}
	if t.Scene.Kind != trace.Model {
		facts = append(facts, Fact{"successes", succeeded})
	}
	return append(facts, Fact{"cut_off", t.Cut})
}

// Warning says where the trace is cut off, or is empty.
func (t Trace) Warning() string {
	if !t.Cut {
		return ""
	}
	last := t.Episodes[len(t.Episodes)-1]
	return fmt.Sprintf("%s is cut off; it opens up to its last whole step, step %d of episode %d", t.name, last.Steps, last.Index)
}

// Prepare implements [World].
func (t Trace) Prepare(context.Context, Options) (Player, error) {
	return nil, Usage(fmt.Errorf("%s is a trace, not a world; to watch it, run: reckon view %[1]s", t.name))
}
