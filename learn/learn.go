// Package learn builds a predictor of a robot's next observation from a log of
// its actions and observations, as in Alexandrov, "Ratbert: Nearest Sequence
// Memory Based Prediction Model Applied to Robot Navigation".
//
// [Fit] turns each row of readings into a symbol, and trains one of the
// [Learners] on those. The resulting [Model] is immutable. A [Tracker] follows
// one episode in it, and predicts. docs/learning.md describes the learners.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/chmm"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

// Config says how to learn. A zero field takes its default.
type Config struct {
	// Learner is one of Learners; "auto" by default.
	Learner string
	// K is how many neighbours vote in NSMP, up to MaxK; 4 by default.
	K int
	// NoGeometry stops reckon from treating a log with a maze's columns as one.
	NoGeometry bool
	// Bins gives the cuts between the levels of a column, by its name.
	Bins map[string][]float64
	// Tolerance gives the error of a column, by its name. Bigram and NSMP then
	// take two readings as equal if their ranges of error overlap, as the paper
	// does, at the cost of a scan of the log for each step.
	Tolerance map[string]Tolerance
	// Seed decides the cloned HMM's random starts.
	Seed uint64
	// Progress, if set, is called now and then, from any thread.
	Progress func()
}

// Tolerance is the most that a reading is off by: Absolute, plus Relative
// times its size.
type Tolerance struct{ Absolute, Relative float64 }

// MaxK is the greatest Config.K.
const MaxK = 100

// Auto is the learner that weighs all others.
const Auto = "auto"

// learner is one way to predict.
type learner struct {
	name string
	// train is nil unless it has parameters that are slow to find, and so are saved.
	train func(ctx context.Context, d *data, c Config, p *parameters)
	// build returns a way to make trackers, or nil if it does not apply.
	build func(d *data, p *parameters) func() tracker
}

var learners = []learner{
	{"bigram", nil, buildBigram},
	{"nsmp", nil, buildNSMP},
	{"columns", nil, buildColumns},
	{"tree", nil, buildTree},
	{"hmm", trainHMM, buildHMM},
	{"map", trainMap, buildMap},
}

// Learners lists the names that Config.Learner takes.
func Learners() []string {
	names := []string{Auto}
	for _, l := range learners {
		names = append(names, l.name)
	}
	return names
}

// parameters is all that is saved besides the log. The file format depends on
// its fields' names and types.
type parameters struct {
	Learner string
	K       int
	Scales  []Scale
	Maze    *mazeLayout
	HMMs    []*chmm.Model
	Map     *reckoning.Map
	Members []Member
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
	parameters parameters
	newTracker func() tracker
}

// Fit learns from a log, which it keeps, on all cores. The result depends only
// on the log and on c. When ctx ends, it cuts training short and returns the
// best model so far.
func Fit(ctx context.Context, log *Log, c Config) (*Model, error) {
	c.Learner, c.K = cmp.Or(c.Learner, Auto), cmp.Or(c.K, 4)
	if !slices.Contains(Learners(), c.Learner) {
		return nil, suggest.Unknown("learner", c.Learner, Learners())
	}
	if c.K < 1 || c.K > MaxK {
		return nil, fmt.Errorf("k must be from 1 to %d", MaxK)
	}
	if err := log.check(); err != nil {
		return nil, err
	}
	p := parameters{Learner: c.Learner, K: c.K}
	if !c.NoGeometry {
		p.Maze = findMaze(log)
	}
	if c.Learner == "map" && p.Maze == nil {
		return nil, errors.New("the map needs geometry, and a maze's log: the actions left, forward, right and back, three true-or-false columns and a distance")
	}
	var err error
	if p.Scales, err = findScales(log, c, p.Maze); err != nil {
		return nil, err
	}
	d := newData(log, p.Scales)
	if c.Learner == Auto {
		trial := p
		weighed := make(chan []Member)
		go func() { weighed <- weigh(ctx, d, c, &trial) }()
		p.train(ctx, d, c)
		p.Members = <-weighed
	} else {
		p.train(ctx, d, c)
	}
	return newModel(d, p)
}

func (p *parameters) train(ctx context.Context, d *data, c Config) {
	for _, l := range learners {
		if l.train != nil && (p.Learner == Auto || p.Learner == l.name) {
			l.train(ctx, d, c, p)
		}
	}
}

func newModel(d *data, p parameters) (*Model, error) {
	m := &Model{data: d, parameters: p}
	if p.Learner == Auto {
		m.newTracker = buildMixture(d, &m.parameters)
	} else {
		m.newTracker = m.parameters.build(d, p.Learner)
	}
	if m.newTracker == nil {
		return nil, fmt.Errorf("the model has no learner %q", p.Learner)
	}
	return m, nil
}

func (p *parameters) build(d *data, name string) func() tracker {
	i := slices.IndexFunc(learners, func(l learner) bool { return l.name == name })
	if i < 0 {
		return nil
	}
	return learners[i].build(d, p)
}

// Learner returns the name of the model's learner.
func (m *Model) Learner() string { return m.parameters.Learner }

// Log returns what the model learned from. Callers do not modify it.
func (m *Model) Log() *Log { return m.data.log }

// Scales returns how each column's readings are told apart. Callers do not modify them.
func (m *Model) Scales() []Scale { return m.parameters.Scales }

// Members returns what Auto weighs, or nil for another learner.
func (m *Model) Members() []Member { return m.parameters.Members }

// Member returns one of Auto's members on its own, as Fit would have made it.
func (m *Model) Member(name string) (*Model, error) {
	p := m.parameters
	p.Learner, p.Members = name, nil
	return newModel(m.data, p)
}
