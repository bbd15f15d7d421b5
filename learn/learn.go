// Package learn learns a robot's world from a log of its actions and observations,
// to predict and to act in it. It builds on Alexandrov, "Ratbert: Nearest Sequence
// Memory Based Prediction Model Applied to Robot Navigation".
//
// [Fit] turns each row of readings into a symbol, and trains one of the
// [Learners] on those. The resulting [Model] is immutable. A [Tracker] follows
// one episode in it, and predicts. An [Agent] acts on it, and may go on learning.
// docs/learning.md describes the learners, and docs/acting.md the agents.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/baumwelch"
	"github.com/reckon/reckon/learn/internal/chmm"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

// Config says how to learn. A zero field takes its default.
type Config struct {
	// Learner is one of Learners; "auto" by default.
	Learner string
	// K is how many neighbours vote, up to MaxK; 4 by default. In NSM it grows
	// with the log, from 2 to 16.
	K int
	// NoGeometry stops reckon from treating a log with a maze's columns as one.
	NoGeometry bool
	// Bins gives the cuts between the levels of a column, by its name.
	Bins map[string][]float64
	// Tolerance gives the error of a column, by its name. Bigram and NSMP then
	// take two readings as equal if their ranges of error overlap, as the paper
	// does, at the cost of a scan of the log for each step.
	Tolerance map[string]Tolerance
	// Goal, unless empty, takes the place of the log's rewards: to get all of these
	// readings at once, each given as COLUMN=VALUE, pays 1 and ends the episode.
	Goal []string
	// Discount is the worth of a reward one step later, below 1; 0.95 by default.
	Discount float64
	// Seed decides Baum-Welch's random starts.
	Seed uint64
	// Progress, if set, is called now and then, from any thread.
	Progress func()
}

// Tolerance is the most that a reading is off by: Absolute, plus Relative
// times its size.
type Tolerance struct{ Absolute, Relative float64 }

// MaxK is the greatest Config.K.
const MaxK = 100

// Auto is the learner that weighs all those that only predict.
const Auto = "auto"

// learner is one way to predict.
type learner struct {
	name string
	// train is nil unless it has parameters that are slow to find, and so are saved.
	train func(ctx context.Context, d *data, c Config, p *parameters)
	// build returns a way to make trackers, or nil if it does not apply.
	build func(d *data, p *parameters) func() tracker
	// act is nil unless it has its own way to act, in place of planning in a table.
	act func(d *data, p *parameters, pay *payoff) mind
}

// predictors are the members of Auto.
var predictors = []learner{
	{name: "bigram", build: buildBigram},
	{name: "nsmp", build: buildNSMP},
	{name: "columns", build: buildColumns},
	{name: "tree", build: buildTree},
	{name: "hmm", train: trainHMM, build: buildHMM},
	{name: "map", train: trainMap, build: buildMap},
}

var learners = slices.Concat(predictors, []learner{
	{name: "nsm", build: buildNSMP, act: newNSM},
	{name: "usm", build: suffixes.predictor, act: suffixes.agent},
	{name: "utree", build: features.predictor, act: features.agent},
})

// named returns the learner of that name. Auto's is empty.
func named(name string) learner {
	if i := slices.IndexFunc(learners, func(l learner) bool { return l.name == name }); i >= 0 {
		return learners[i]
	}
	return learner{}
}

// Learners lists the names that Config.Learner takes.
func Learners() []string {
	names := []string{Auto}
	for _, l := range learners {
		names = append(names, l.name)
	}
	return names
}

// parameters is all that is saved besides the log.
type parameters struct {
	Learner string
	K       int
	Scales  []Quantizer
	Maze    *mazeLayout
	HMMs    []*chmm.Model
	Map     *reckoning.Map
	Members []Member
	// States is nil unless there is something to plan for, and no map to plan on.
	States *baumwelch.Model
}

// Member is one of the learners that Auto weighs.
type Member struct {
	Name string
	// Weight is its share of the blend, and Bits how surprised it was, for each
	// step, by the end of the log when trained on the rest.
	Weight, Bits float64
}

// Model is a learned predictor. It is safe for concurrent use.
type Model struct {
	data       *data
	config     Config
	parameters parameters
	payoff     *payoff
	newTracker func() tracker
}

// Fit learns from a log, which it keeps, on all cores. The result depends only
// on the log and on c. When ctx ends, it cuts training short and returns the
// best model so far.
func Fit(ctx context.Context, log *Log, c Config) (*Model, error) {
	m, err := untrained(log, c)
	switch {
	case err != nil:
		return nil, err
	case m.Learner() == "map" && !m.mapped():
		return nil, errors.New("the map needs geometry, and a maze's log: the actions left, forward, right and back, three true-or-false columns and a distance")
	case len(c.Goal) > 0 && !m.payoff.varies:
		return nil, fmt.Errorf("no move in the log reaches the goal %s; record a longer one, or choose readings that it has", strings.Join(c.Goal, ","))
	}
	return m.train(ctx)
}

func (c *Config) check() error {
	c.Learner, c.Discount = cmp.Or(c.Learner, Auto), cmp.Or(c.Discount, 0.95)
	switch {
	case !slices.Contains(Learners(), c.Learner):
		return suggest.Unknown("learner", c.Learner, Learners())
	case c.K < 0 || c.K > MaxK:
		return fmt.Errorf("k must be from 1 to %d", MaxK)
	case !(c.Discount > 0 && c.Discount < 1):
		return errors.New("the discount must be above 0 and below 1")
	}
	return nil
}

// untrained returns a model that has a log in symbols, and cannot yet predict.
func untrained(log *Log, c Config) (m *Model, err error) {
	if err := errors.Join(c.check(), log.Validate()); err != nil {
		return nil, err
	}
	p := parameters{Learner: c.Learner, K: cmp.Or(c.K, 4)}
	if c.Learner == "nsm" {
		p.K = cmp.Or(c.K, max(2, min(int(math.Sqrt(float64(log.Len()))/8), 16)))
	}
	if !c.NoGeometry {
		p.Maze = findMaze(log)
	}
	if p.Scales, err = findScales(log, c, p.Maze); err != nil {
		return nil, err
	}
	return assemble(log, c, p)
}

func assemble(log *Log, c Config, p parameters) (m *Model, err error) {
	m = &Model{data: newData(log, p.Scales), config: c, parameters: p}
	m.payoff, err = newPayoff(m.data, c, p.Maze != nil)
	return m, err
}

// mapped reports whether the model plans on a map.
func (m *Model) mapped() bool {
	return m.parameters.Maze != nil && (m.Learner() == Auto || m.Learner() == "map")
}

func (m *Model) train(ctx context.Context) (*Model, error) {
	p, trial := &m.parameters, m.parameters
	var others sync.WaitGroup
	if p.Learner == Auto {
		others.Go(func() { p.Members = weigh(ctx, m.data, m.config, &trial) })
	}
	if m.payoff.varies && !m.mapped() && named(p.Learner).act == nil {
		others.Go(func() { p.States = m.findStates(ctx, 1) })
	}
	p.train(ctx, m.data, m.config)
	others.Wait()
	return m.ready()
}

func (p *parameters) train(ctx context.Context, d *data, c Config) {
	for _, l := range learners {
		if l.train != nil && (p.Learner == Auto || p.Learner == l.name) {
			l.train(ctx, d, c, p)
		}
	}
}

// ready lets a model that has its parameters predict.
func (m *Model) ready() (*Model, error) {
	if m.Learner() == Auto {
		m.newTracker = buildMixture(m.data, &m.parameters)
	} else {
		m.newTracker = m.parameters.build(m.data, m.Learner())
	}
	if m.newTracker == nil {
		return nil, fmt.Errorf("the model has no learner %q", m.Learner())
	}
	return m, nil
}

func (p *parameters) build(d *data, name string) func() tracker {
	if l := named(name); l.build != nil {
		return l.build(d, p)
	}
	return nil
}

// Config returns how the model was learned. Callers do not modify its maps.
func (m *Model) Config() Config { return m.config }

// Learner returns the name of the model's learner.
func (m *Model) Learner() string { return m.parameters.Learner }

// Log returns what the model learned from. Callers do not modify it.
func (m *Model) Log() *Log { return m.data.log }

// Scales returns how each column's readings are told apart. Callers do not modify them.
func (m *Model) Scales() []Quantizer { return m.parameters.Scales }

// Members returns what Auto weighs, or nil for another learner.
func (m *Model) Members() []Member { return m.parameters.Members }

// Member returns one of Auto's members on its own, as Fit would have made it.
func (m *Model) Member(name string) (*Model, error) {
	member := *m
	member.config.Learner, member.parameters.Learner, member.parameters.Members = name, name, nil
	return member.ready()
}
