package mazemap

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/reckoning"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
	"github.com/reckon/reckon/tabular"
)

// Learner is the [learner.Learner] that makes a map. It is a [learner.World] too.
type Learner struct {
	task    *learner.Task
	layout  *Layout
	trained *reckoning.Map
	// MDP is the map of the whole log, with its rewards. It is built when first asked for.
	MDP func() *MDP
}

// NewLearner returns a *Learner, or nil if the log is no maze's.
func (l *Layout) NewLearner(t *learner.Task) learner.Learner {
	if l == nil {
		return nil
	}
	mapper := &Learner{task: t, layout: l}
	mapper.MDP = sync.OnceValue(func() *MDP { return mapper.newMDP(mapper.trajectory(), l.backsAnywhere(t.Log)) })
	return mapper
}

// Train implements [learner.Learner].
func (l *Learner) Train(context.Context) {
	l.trained, _ = reckoning.Build(l.layout.walk(l.task.Data), l.layout.Variance)
}

// Save implements [learner.Learner].
func (l *Learner) Save(to *wire.Parameters) { to.Map = l.trained.ToWire() }

// Load implements [learner.Learner].
func (l *Learner) Load(from *wire.Parameters) (err error) {
	if from.Map == nil {
		return errors.New("it has no map")
	}
	l.trained, err = reckoning.FromWire(from.Map)
	return err
}

// Stops returns how many the largest part of the trained map has.
func (l *Learner) Stops() int { return len(l.trained.LargestPart()) }

// Online implements [learner.Actor].
func (*Learner) Online() bool { return true }

// Tabular implements [learner.World].
func (l *Learner) Tabular(context.Context) (*tabular.Model, error) {
	return l.MDP().table(l.task.Discount, 0, l.task.Reward.Unit)
}

// NewPredictor implements [learner.Learner].
func (l *Learner) NewPredictor() symbols.Predictor {
	return &predictor{data: l.task.Data, layout: l.layout, errors: l.trained.Errors, tracker: l.trained.NewTracker()}
}

// predictor predicts the maze's columns from a map, and any others by how common they are.
type predictor struct {
	data     *symbols.Data
	layout   *Layout
	errors   float64
	tracker  *reckoning.Tracker
	action   int
	outcomes []reckoning.Pattern // by the cells run; nil until they are asked for
	best     symbols.Percept
}

func (p *predictor) Reset() {
	p.tracker.Reset()
	p.outcomes = nil
}

func (p *predictor) Expect(action int) {
	if action != p.action {
		p.action = action
		p.outcomes = nil
	}
}

func (p *predictor) Observe(o *symbols.Percept) {
	p.tracker.Observe(p.layout.step(p.action, o.Values))
	p.outcomes = nil
}

func (p *predictor) expected() []reckoning.Pattern {
	if p.outcomes == nil {
		p.outcomes = p.tracker.Expect(p.layout.Turns[p.action])
	}
	return p.outcomes
}

// distanceChance returns the chance that a run of so many cells reads in a level.
func (p *predictor) distanceChance(cells int, level int16) float64 {
	cuts := p.data.Quantizers[p.layout.Distance].Cuts
	below := func(cut int) float64 {
		switch {
		case cut < 0:
			return 0
		case cut >= len(cuts):
			return 1
		}
		spread := math.Sqrt(2 * p.layout.Variance * max(float64(cells), 0.01))
		return math.Erfc((float64(cells)-cuts[cut]/p.layout.Unit)/spread) / 2
	}
	return below(int(level)) - below(int(level)-1)
}

func (p *predictor) Probability(o *symbols.Percept) float64 {
	if p.action == steps.NoAction {
		return p.data.Prior.Independent(o)
	}
	seen := reckoning.Likelihood(p.layout.step(p.action, o.Values).Ways, p.errors)
	chance := 0.0
	for cells, outcome := range p.expected() {
		if ways := outcome.Dot(&seen); ways > 0 {
			chance += ways * p.distanceChance(cells, o.Levels[p.layout.Distance])
		}
	}
	for column, level := range o.Levels {
		if column != p.layout.Distance && !slices.Contains(p.layout.Ways[:], column) {
			chance *= p.data.Prior.Marginals[column][level]
		}
	}
	return (1-offMapChance)*chance + offMapChance*p.data.Prior.Independent(o)
}

func (p *predictor) Guess() *symbols.Percept {
	if p.action == steps.NoAction {
		return nil
	}
	p.best.Levels = append(p.best.Levels[:0], p.data.Prior.Modes...)
	most := 0.0
	for cells, outcome := range p.expected() {
		for set, chance := range outcome {
			if chance > most {
				most = chance
				p.setBest(cells, set)
			}
		}
	}
	p.data.Decode(&p.best)
	return &p.best
}

// setBest sets the maze's columns of the guess, to a run and a set of open ways.
func (p *predictor) setBest(cells, set int) {
	l := p.layout
	p.best.Levels[l.Distance] = p.data.Quantizers[l.Distance].Level(float64(cells) * l.Unit)
	for i, column := range l.Ways {
		p.best.Levels[column] = int16(l.reading(reckoning.IsOpen(set, i)))
	}
}
