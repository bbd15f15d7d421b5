package predict

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
)

// Mixture is the learner that blends others, with the weights that best predicted
// the end of the log when they were trained on the rest.
type Mixture struct {
	task     *learner.Task
	kinds    []learner.Kind
	learners []learner.Learner
	// Weights has an element for each member.
	Weights []Weight
	// repeats is whether it guesses as [persistence] does, having failed to beat that.
	repeats bool
}

// Weight is a member's share of the blend, and the bits a step that it needed for the end of the log.
type Weight struct {
	Name         string
	Weight, Bits float64
}

// NewMixture returns the mixture of those of some learners that apply to a task.
func NewMixture(t *learner.Task, kinds []learner.Kind) *Mixture {
	m := &Mixture{task: t}
	for _, kind := range kinds {
		if member := kind.New(t); member != nil {
			m.kinds = append(m.kinds, kind)
			m.learners = append(m.learners, member)
		}
	}
	return m
}

// Members returns the learners that it blends.
func (m *Mixture) Members() []learner.Learner { return m.learners }

// Train implements [learner.Learner].
func (m *Mixture) Train(ctx context.Context) {
	var weighing sync.WaitGroup
	weighing.Go(func() { m.validate(ctx) })
	for _, member := range m.learners {
		member.Train(ctx)
	}
	weighing.Wait()
}

// validate trains the members on all but the end of the log, and sets by that end how to combine them.
func (m *Mixture) validate(ctx context.Context) {
	from := m.task.Len() - min(m.task.Len()/heldOutPart, heldOutSteps)
	rest := m.task.Slice(0, from)
	trials := make([]learner.Learner, len(m.kinds))
	chances := make([][]float64, len(m.kinds))
	m.Weights = make([]Weight, len(m.kinds))
	for i, kind := range m.kinds {
		trials[i] = kind.New(rest)
		trials[i].Train(ctx)
		chances[i] = heldOutChances(m.task.Data, trials[i].NewPredictor(), from)
		m.Weights[i].Name = kind.Name
		for _, p := range chances[i] {
			m.Weights[i].Bits -= math.Log2(p) / float64(len(chances[i]))
		}
	}
	for i, weight := range fitBlend(chances) {
		m.Weights[i].Weight = weight
	}
	m.repeats = persists(m.task.Data) && !beatsPersistence(m.task.Data, m.newExperts(trials), from)
}

// heldOutChances returns what p gives each complete step from some step on, where it
// has to find its bearings as in a new episode.
func heldOutChances(d *symbols.Data, p symbols.Predictor, from int) (chances []float64) {
	for step, o := range d.Replay(p, from) {
		if o.Complete() && d.Log.Actions[step] != steps.NoAction {
			chances = append(chances, max(p.Probability(o), 1e-300))
		}
	}
	return chances
}

// fitBlend returns the likeliest weights, given the chances by member and step. It is
// expectation-maximisation, with one step's worth of equal weights.
func fitBlend(chances [][]float64) []float64 {
	equal := 1 / float64(len(chances))
	weights := slices.Repeat([]float64{equal}, len(chances))
	shares := make([]float64, len(chances))
	for range blendIterations {
		clear(shares)
		for step := range chances[0] {
			total := 0.0
			for i, weight := range weights {
				total += weight * chances[i][step]
			}
			for i, weight := range weights {
				shares[i] += weight * chances[i][step] / total
			}
		}
		for i := range weights {
			weights[i] = (shares[i] + equal) / float64(len(chances[0])+1)
		}
	}
	return weights
}

// Save implements [learner.Learner].
func (m *Mixture) Save(to *wire.Parameters) {
	to.Members = wire.Each(m.Weights, func(w Weight) wire.Member { return wire.Member(w) })
	to.Repeats = m.repeats
	for _, member := range m.learners {
		member.Save(to)
	}
}

// Load implements [learner.Learner]. The mixture keeps only the members that were saved.
func (m *Mixture) Load(from *wire.Parameters) error {
	errMembers := errors.New("the members of its mixture are not valid")
	if len(from.Members) == 0 || len(from.Members) > len(m.kinds) {
		return errMembers
	}
	m.repeats = from.Repeats
	m.learners = nil
	for _, stored := range from.Members {
		i := slices.IndexFunc(m.kinds, func(kind learner.Kind) bool { return kind.Name == stored.Name })
		if i < 0 || !(stored.Weight >= 0 && stored.Weight <= 1 && stored.Bits > -1 && stored.Bits < 1e6) {
			return errMembers
		}
		member := m.kinds[i].New(m.task)
		if err := member.Load(from); err != nil {
			return err
		}
		m.learners = append(m.learners, member)
		m.Weights = append(m.Weights, Weight(stored))
	}
	return nil
}

// NewPredictor implements [learner.Learner].
func (m *Mixture) NewPredictor() symbols.Predictor {
	if m.repeats {
		return newPersistence(m.task.Alphabet, m.newExperts(m.learners))
	}
	return m.newExperts(m.learners)
}

func (m *Mixture) newExperts(members []learner.Learner) *experts {
	n := len(members) + 2
	e := &experts{alphabet: m.task.Alphabet, weights: make([]float64, n), chances: make([]float64, n)}
	for i, member := range members {
		e.members = append(e.members, member.NewPredictor())
		e.blend = append(e.blend, m.Weights[i].Weight)
	}
	return e
}
