package files

import (
	"fmt"
	"strings"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room"
)

// This file has the documents that are not worlds.

func fact(name string, value any) worlds.Fact { return worlds.Fact{Name: name, Value: value} }

// MapFile is a ROS map.
type MapFile struct{ *room.Map }

// Facts implements [Document].
func (f MapFile) Facts() []worlds.Fact {
	return append([]worlds.Fact{fact("kind", "map")}, worlds.MapFacts(f.Map)...)
}

// LogFile is a robot's log.
type LogFile struct {
	log   *learn.Log
	notes []string
}

// Facts implements [Document].
func (f LogFile) Facts() []worlds.Fact {
	facts := append([]worlds.Fact{fact("kind", "log")}, worlds.LogFacts(f.log)...)
	if f.notes != nil {
		facts = append(facts, fact("notes", strings.Join(f.notes, ". ")))
	}
	return facts
}

// PolicyFile is a saved policy.
type PolicyFile struct{ *tabular.Policy }

// Facts implements [Document].
func (f PolicyFile) Facts() []worlds.Fact {
	visible, hidden := f.Size()
	vectors := f.Vectors()
	return []worlds.Fact{
		fact("kind", "policy"),
		fact("vectors", len(vectors)),
		fact("vector_length", hidden),
		fact("visible_values", visible),
		fact("graph", vectors[0].Next != nil),
	}
}

// TraceFile is a trace.
type TraceFile struct {
	name string
	*trace.Index
}

// Facts implements [Document].
func (f TraceFile) Facts() []worlds.Fact {
	var steps, successes int
	for _, e := range f.Episodes {
		steps += e.Steps
		if e.End == trace.Succeeded {
			successes++
		}
	}
	facts := []worlds.Fact{
		fact("kind", "trace"),
		fact("format", f.Version),
		fact("world", f.World),
		fact("planner", f.Planner),
		fact("seed", f.Seed),
		fact("episodes", len(f.Episodes)),
		fact("steps", steps),
	}
	if f.Scene.Kind.HasFloor() {
		facts = append(facts, fact("successes", successes))
	}
	return append(facts, fact("cut_off", f.Cut))
}

// Warning says where the trace is cut off, or is empty.
func (f TraceFile) Warning() string {
	if !f.Cut {
		return ""
	}
	last := f.Episodes[len(f.Episodes)-1]
	return fmt.Sprintf("%s is cut off; it opens up to its last whole step, step %d of episode %d", f.name, last.Steps, last.Index)
}
