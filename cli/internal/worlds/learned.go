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

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/problem"
)

// Learned is the World of a learned model.
type Learned struct{ *learn.Model }

// LogFacts summarises a log.
func LogFacts(log *learn.Log) []Fact {
	return []Fact{
		{"steps", log.Len()}, {"episodes", len(log.Episodes) + 1}, {"actions", log.ActionNames}, {"columns", log.ColumnNames()},
	}
}

// Facts implements [World].
func (l Learned) Facts() []Fact {
	summary, config := l.Summary(), l.Config()
	facts := append([]Fact{{"kind", "learned model"}, {"learner", summary.Learner}}, LogFacts(l.Log())...)
	for i, c := range l.Log().Columns {
		if c.Kind == steps.Number {
			facts = append(facts, Fact{"levels_of_" + c.Name, describeLevels(summary.Levels[i])})
		}
	}
	facts = append(facts, Fact{"observations", summary.Observations})
	if summary.Stops > 0 {
		facts = append(facts, Fact{"stops_on_the_map", summary.Stops})
	}
	if config.Goal != nil {
		facts = append(facts, Fact{"goal", config.Goal})
	}
	if summary.Plans {
		facts = append(facts, Fact{"goals_reached", summary.Goals}, Fact{"discount", config.Discount})
	}
	if summary.Notes != nil {
		facts = append(facts, Fact{"notes", strings.Join(summary.Notes, ". ")})
	}
	for _, m := range summary.Members {
		text := fmt.Sprintf("weight %.2f, %.2f bits a step at the end of the log", m.Weight, m.Bits)
		facts = append(facts, Fact{"member_" + m.Name, text})
	}
	return facts
}

func describeLevels(levels []float64) string {
	const shown = 8
	text := strings.Trim(fmt.Sprintf("%.4g", levels[:min(len(levels), shown)]), "[]")
	text = strings.Replace(text, "NaN", "none", 1)
	if len(levels) > shown {
		text += fmt.Sprintf(" ... (%d in all)", len(levels))
	}
	return text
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

// LearningAgent is a [learn.Agent], or something that wraps one.
type LearningAgent interface {
	reckon.Agent[string, learn.Observation]
	Predict(ctx context.Context, action string) (learn.Observation, float64, error)
}

// Serve answers the line protocol for an agent that has learned, or learns.
func Serve(ctx context.Context, agent LearningAgent, seed uint64, in io.Reader, out io.Writer) error {
	return protocol.Serve(ctx, served{agent, ctx}, logCodec{}, seed, in, out)
}

// served is a LearningAgent as the protocol needs it, for one call of Serve.
type served struct {
	LearningAgent
	ctx context.Context
}

func (s served) Act(ctx context.Context, open []string) (string, error) {
	action, err := s.LearningAgent.Act(ctx, open)
	return action, hinted(err)
}

// Predict has no guess if the agent cannot learn from its log. Act says why.
func (s served) Predict(action string) (learn.Observation, float64) {
	o, p, _ := s.LearningAgent.Predict(s.ctx, action)
	return o, p
}

func (served) Stats() reckon.Stats { return reckon.Stats{} }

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
	case len(c) < steps.MaxActions:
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
