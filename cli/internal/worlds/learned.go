package worlds

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/problem"
)

// Learned is the World of a learned model.
type Learned struct{ *learn.Model }

// LogFacts summarises a log.
func LogFacts(log *learn.Log) []Fact {
	return []Fact{{"steps", log.Len()}, {"episodes", len(log.Episodes) + 1}, {"actions", log.ActionNames}, {"columns", log.ColumnNames()}}
}

// Facts implements [World].
func (l Learned) Facts() []Fact {
	facts := append([]Fact{{"kind", "learned model"}, {"learner", l.Learner()}}, LogFacts(l.Log())...)
	for i, c := range l.Log().Columns {
		if s := l.Scales()[i]; c.Kind == learn.Number {
			const shown = 8
			levels := strings.Trim(fmt.Sprintf("%.4g", s.Values[:min(len(s.Values), shown)]), "[]")
			if levels = strings.Replace(levels, "NaN", "none", 1); len(s.Values) > shown {
				levels += fmt.Sprintf(" ... (%d in all)", len(s.Values))
			}
			facts = append(facts, Fact{"levels_of_" + c.Name, levels})
		}
	}
	facts = append(facts, Fact{"observations", l.Observations()})
	if stops := l.Stops(); stops != nil {
		facts = append(facts, Fact{"stops_on_the_map", len(stops)})
	}
	if goal := l.Config().Goal; goal != nil {
		facts = append(facts, Fact{"goal", goal})
	}
	if reached, plans := l.Goals(); plans {
		facts = append(facts, Fact{"goals_reached", reached}, Fact{"discount", l.Config().Discount})
	} else if l.Log().Rewards != nil {
		facts = append(facts, Fact{"notes", "every reward in the log is the same, so all that it can do is explore"})
	}
	for _, m := range l.Members() {
		facts = append(facts, Fact{"member_" + m.Name, fmt.Sprintf("weight %.2f, %.2f bits a step at the end of the log", m.Weight, m.Bits)})
	}
	return facts
}

// Simulation implements [World].
func (l Learned) Simulation(ctx context.Context) (Simulation, error) {
	m, err := l.Tabular(ctx)
	return Table(m, hinted(err))
}

// hinted adds the command line's remedy to an error.
func hinted(err error) error {
	if errors.Is(err, learn.ErrNoGoal) {
		return fmt.Errorf("%w: name a goal with --goal COLUMN=VALUE, or learn from a log that has rewards", err)
	}
	return err
}

// Driver implements [World]. Without a planner's options the model acts in its learner's
// own way, and needs no table.
func (l Learned) Driver(ctx context.Context, o problem.Options) (Driver, error) {
	var conduct learn.Conduct
	if !IsDefault(o) {
		m, err := l.Tabular(ctx)
		if err != nil {
			return nil, hinted(err)
		}
		prepared, err := tableWorld(m).Problem.Prepare(ctx, o)
		if err != nil {
			return nil, err
		}
		if conduct.Planner, err = prepared.NewPlanner(); err != nil {
			return nil, err
		}
	}
	agent, err := l.NewAgent(conduct)
	return learnedDriver{agent}, err
}

// IsDefault reports whether options choose no planner and no setting.
func IsDefault(o problem.Options) bool {
	return strings.EqualFold(cmp.Or(o.Planner, "auto"), "auto") && len(o.Settings) == 0
}

type learnedDriver struct{ agent *learn.Agent }

func (d learnedDriver) Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) error {
	return Serve(ctx, d.agent, seed, in, out)
}

// Serve answers the line protocol for an agent that has learned, or learns.
func Serve(ctx context.Context, agent *learn.Agent, seed uint64, in io.Reader, out io.Writer) error {
	return protocol.Serve(ctx, hinting{agent}, logCodec{}, seed, in, out)
}

type hinting struct{ *learn.Agent }

func (h hinting) Act(ctx context.Context, open []string) (string, error) {
	action, err := h.Agent.Act(ctx, open)
	return action, hinted(err)
}

// logCodec speaks in a log's own names and types. It holds the actions that were
// sent as numbers or truth values, to send them back as such.
type logCodec map[string]bool

func (c logCodec) EncodeAction(name string) any {
	if c[name] {
		return json.RawMessage(name)
	}
	return name
}

// DecodeAction leaves it to the agent to make what it can of an unknown action:
// a short log may simply not have needed it.
func (c logCodec) DecodeAction(raw json.RawMessage) (name string, err error) {
	isNumbers := raw[0] == '[' && json.Unmarshal(raw, new([]float64)) == nil // an action of several columns
	if isNumbers {
		raw = bytes.Join(bytes.Fields(raw), nil)
	}
	switch {
	case raw[0] == '{' || raw[0] == '[' && !isNumbers || jsonobject.IsNull(raw):
		return "", fmt.Errorf("expected the name of an action, not %.40s", raw)
	case json.Unmarshal(raw, &name) == nil:
		delete(c, name)
		return name, nil
	case len(c) < learn.MaxActions:
		c[string(raw)] = true
	}
	return string(raw), nil
}

func (logCodec) EncodeObservation(o learn.Observation) any { return o }

func (logCodec) DecodeObservation(raw json.RawMessage) (learn.Observation, error) {
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return nil, fmt.Errorf("a number in %.40s is out of range", raw)
	}
	if object, ok := value.(map[string]any); ok || value == nil {
		return object, nil
	}
	return learn.Observation{"": value}, nil
}
