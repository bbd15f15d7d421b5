package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/protocol"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn"
)

var (
	learned = kind{
		magic: learn.Magic,
		read: func(name string, r io.Reader, _ Files) (World, error) {
			m, err := learn.Read(r)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return Learned{m}, nil
		},
	}
	logs = kind{
		suffixes: []string{".csv", ".tsv", ".log", ".data"},
		read: func(name string, r io.Reader, _ Files) (World, error) {
			log, notes, err := steplog.Read(name, r, learn.Layout{})
			return logFile{log, notes}, err
		},
	}
)

type logFile struct {
	log   *learn.Log
	notes []string
}

func logFacts(log *learn.Log) []Fact {
	return []Fact{{"steps", log.Len()}, {"episodes", len(log.Episodes) + 1}, {"actions", log.ActionNames}, {"columns", log.ColumnNames()}}
}

func (l logFile) Facts() []Fact {
	facts := append([]Fact{{"kind", "log"}}, logFacts(l.log)...)
	if l.notes != nil {
		facts = append(facts, Fact{"notes", strings.Join(l.notes, ". ")})
	}
	return facts
}

func (logFile) Prepare(context.Context, Options) (Player, error) {
	return nil, errors.New("a log is not a world; make a model of it with reckon learn")
}

// Learned is the World of a learned model.
type Learned struct{ *learn.Model }

// Facts implements [World].
func (l Learned) Facts() []Fact {
	facts := append([]Fact{{"kind", "learned model"}, {"learner", l.Learner()}}, logFacts(l.Log())...)
	for i, c := range l.Log().Columns {
		if s := l.Scales()[i]; c.Kind == learn.Number {
			const shown = 8
			levels := strings.Trim(fmt.Sprintf("%.4g", s.Values[:min(len(s.Values), shown)]), "[]")
			if len(s.Values) > shown {
				levels += " ..."
			}
			facts = append(facts, Fact{"levels_of_" + c.Name, levels})
		}
	}
	facts = append(facts, Fact{"observations", l.Observations()})
	for _, m := range l.Members() {
		facts = append(facts, Fact{"member_" + m.Name, fmt.Sprintf("weight %.2f, %.2f bits a step at the end of the log", m.Weight, m.Bits)})
	}
	return facts
}

// Prepare implements [World].
func (l Learned) Prepare(_ context.Context, o Options) (Player, error) {
	if o.Planner != "" && o.Planner != "auto" {
		return nil, Usage(errNoPlan)
	}
	return l, o.check(nil)
}

var errNoPlan = errors.New("a learned model predicts, but does not plan; use reckon predict, or the predict request of reckon drive")

// Run implements [Player].
func (Learned) Run(context.Context, eval.Config) (eval.Summary, error) {
	return eval.Summary{}, errNoPlan
}

// Drive implements [Player].
func (l Learned) Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) error {
	return protocol.Serve(ctx, predictor{l.NewTracker()}, logCodec{l.Log()}, seed, in, out)
}

// predictor is the agent of a learned model.
type predictor struct{ *learn.Tracker }

func (p predictor) Reset(reckon.Rand)                     { p.Tracker.Reset() }
func (predictor) Stats() reckon.Stats                     { return reckon.Stats{} }
func (predictor) Act(context.Context, []int) (int, error) { return 0, errNoPlan }
func (p predictor) Sense(o []float64) error               { return p.Observe(learn.NoAction, o, 0) }

func (p predictor) Observe(a int, o []float64, _ float64) error {
	p.Tracker.Observe(a, o)
	return nil
}

// logCodec speaks in a log's own names and types.
type logCodec struct{ log *learn.Log }

// word returns a JSON string's text, or a number or a truth value as it is written.
func word(raw json.RawMessage) (text string, ok bool) {
	if json.Unmarshal(raw, &text) == nil {
		return text, true
	}
	return string(raw), raw[0] != '{' && raw[0] != '['
}

func (c logCodec) EncodeAction(a int) any { return c.log.ActionNames[a] }

// DecodeAction takes an action that the log lacks as unknown, not as an error:
// a short log may simply not have needed it.
func (c logCodec) DecodeAction(raw json.RawMessage) (int, error) {
	name, ok := word(raw)
	if !ok {
		return 0, fmt.Errorf("expected a name such as %q, not %.40s", c.log.ActionNames[0], raw)
	}
	return learn.Find(c.log.ActionNames, name), nil
}

func (c logCodec) EncodeObservation(readings []float64) any {
	object := map[string]any{}
	for i, x := range readings {
		switch column := &c.log.Columns[i]; {
		case column.Kind == learn.Boolean:
			object[column.Name] = x != 0
		case column.Kind == learn.Number:
			object[column.Name], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64) // without rounding's tail
		case int(x) < len(column.Labels):
			object[column.Name] = column.Labels[int(x)]
		}
	}
	return object
}

func (c logCodec) DecodeObservation(raw json.RawMessage) ([]float64, error) {
	names := c.log.ColumnNames()
	readings := make([]float64, len(names))
	for i := range readings {
		readings[i] = math.NaN()
	}
	if protocol.IsNull(raw) {
		return readings, nil
	}
	object, err := protocol.ParseObject(raw, fmt.Sprintf(`{%q:...}`, names[0]))
	if err != nil {
		return nil, err
	}
	for _, key := range object.Keys() {
		i := learn.Find(names, key)
		if i < 0 {
			return nil, suggest.Unknown("column", key, names)
		}
		if object.Has(key) {
			if readings[i], err = decodeReading(&c.log.Columns[i], object[key]); err != nil {
				return nil, err
			}
		}
	}
	return readings, nil
}

func decodeReading(c *learn.Column, raw json.RawMessage) (x float64, err error) {
	var truth bool
	switch label, isWord := word(raw); {
	case c.Kind == learn.Text && isWord:
		// A label that the log lacks is the one after its last.
		return float64(min(uint(learn.Find(c.Labels, label)), uint(len(c.Labels)))), nil
	case c.Kind == learn.Boolean && json.Unmarshal(raw, &truth) == nil:
		return map[bool]float64{true: 1}[truth], nil
	case c.Kind != learn.Text && json.Unmarshal(raw, &x) == nil && math.Abs(x) <= learn.MaxReading && (c.Kind == learn.Number || x == 0 || x == 1):
		return x, nil
	}
	return 0, fmt.Errorf("%q must be %s, not %.40s", c.Name, [...]string{learn.Number: "a number", learn.Boolean: "true or false", learn.Text: "a string"}[c.Kind], raw)
}
