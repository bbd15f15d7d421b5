package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/tabular"
)

var (
	learned = kind{
		magic: learn.Magic,
		read: func(name string, r io.Reader, _ Files) (World, error) {
			return readLearned(name, r)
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

// OpenLearned opens a file that has to be a learned model.
func OpenLearned(name string) (Learned, error) {
	f, err := Disk(name)
	if err != nil {
		return Learned{}, err
	}
	defer f.Close()
	return readLearned(name, f)
}

func readLearned(name string, r io.Reader) (Learned, error) {
	m, err := learn.Read(r)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return Learned{m}, err
}

// Facts implements [World].
func (l Learned) Facts() []Fact {
	facts := append([]Fact{{"kind", "learned model"}, {"learner", l.Learner()}}, logFacts(l.Log())...)
	for i, c := range l.Log().Columns {
		if s := l.Scales()[i]; c.Kind == learn.Number {
			const shown = 8
			levels := strings.Trim(fmt.Sprintf("%.4g", s.Values[:min(len(s.Values), shown)]), "[]")
			if levels = strings.Replace(levels, "NaN", "none", 1); len(s.Values) > shown {
				levels += " ..."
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

func (l Learned) table(grid [3]int) (*tabular.Model, error) {
	if grid != [3]int{} {
		return nil, Usage(errors.New("--grid applies to rooms only"))
	}
	m, err := l.Tabular(context.Background())
	return m, hinted(err)
}

// hinted adds the command line's remedy to an error.
func hinted(err error) error {
	if errors.Is(err, learn.ErrNoGoal) {
		return fmt.Errorf("%w: name a goal with --goal COLUMN=VALUE, or learn from a log that has rewards", err)
	}
	return err
}

// Prepare implements [World]. Without a planner's options the model acts in its
// learner's own way, and needs no table until it is run.
func (l Learned) Prepare(ctx context.Context, o Options) (Player, error) {
	if o.Planner = cmp.Or(o.Planner, "auto"); Plain(o) {
		return &learnedPlayer{Learned: l, options: o}, nil
	}
	inside, err := l.inside(ctx, o)
	return &learnedPlayer{Learned: l, inside: inside}, err
}

// Plain reports whether options leave all choices to a learned model.
func Plain(o Options) bool {
	return strings.EqualFold(o.Planner, "auto") && o.check(nil) == nil && o.Iterations == 0 && o.Budget == 0 && o.Particles == 0 &&
		!o.Paper && o.Override == nil && o.OdometryError == nil && o.WallErrors == nil
}

// inside prepares a planner in the world as the model imagines it.
func (l Learned) inside(ctx context.Context, o Options) (Player, error) {
	w, err := tabularWorld(l.table([3]int{}))
	if err != nil {
		return nil, err
	}
	return w.Prepare(ctx, o)
}

type learnedPlayer struct {
	Learned
	inside  Player // nil if the options are plain
	options Options

	// If the options are plain, the first run prepares a planner for all.
	once     sync.Once
	prepared Player
	err      error
}

func (p *learnedPlayer) Run(ctx context.Context, c eval.Config) (eval.Summary, error) {
	p.once.Do(func() {
		if p.prepared = p.inside; p.inside == nil {
			p.prepared, p.err = p.Learned.inside(ctx, p.options)
		}
	})
	if p.err != nil {
		return eval.Summary{}, p.err
	}
	return p.prepared.Run(ctx, c)
}

func (p *learnedPlayer) Drive(ctx context.Context, seed uint64, in io.Reader, out io.Writer) (err error) {
	var conduct learn.Conduct
	if inside, ok := p.inside.(*player[int, int, int]); ok {
		if conduct.Planner, err = inside.newPlanner(); err != nil {
			return err
		}
	}
	agent, err := p.NewAgent(conduct)
	if err != nil {
		return err
	}
	return Serve(ctx, agent, seed, in, out)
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
	switch {
	case raw[0] == '{' || raw[0] == '[' || protocol.IsNull(raw):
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
