package fitted

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/neural"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// The learner's constants.
const (
	rounds = 160
	// actors play side by side in a round, however many threads there are.
	actors = 4
	// trainingShare is the most of the work that trains, while the actors play with the rest.
	trainingShare = 0.45
	// reuse is the most times that a sample is trained on, on average. More would fit its noise.
	reuse     = 32
	batchSize = 128
	// firstRate is Adam's, which falls to a tenth along a cosine.
	firstRate = 2e-3
	// memory is the share of all samples so far that are kept, since old targets are stale.
	memory = 0.3
	// mostKept is the most numbers in the samples that are kept.
	mostKept = 32 << 20
)

// hidden has the widths of a network's layers.
var hidden = []int{128, 64}

// Config says how to learn.
type Config struct {
	Work probe.Work
	// Sparse is whether to learn as for a reward that takes a long way to reach.
	Sparse   bool
	Rand     reckon.Rand
	Progress func()
}

// LearnStates learns the values of states that can be seen: the MDP's.
func LearnStates[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], c Config) *Learned {
	// narrowest keeps an input that seldom varies from being magnified.
	const narrowest = 0.3
	r := c.Rand.Fork(0)
	e := newExpander(p.NewStepper(p.Model), nil)
	states := make([]S, 1024)
	for i := range states {
		states[i] = p.States[r.IntN(len(p.States))]
	}
	e.describeMeans(e.encode(nil, states), len(states))
	inputs := e.encoder.inputs()
	first := &Learned{Network: neural.New(inputs, hidden, &r), Scale: 1}
	for i := range inputs {
		mean, deviation := moments(e.inputs[i:], inputs)
		first.Centres = append(first.Centres, float32(mean))
		first.Gains = append(first.Gains, float32(1/max(deviation, narrowest)))
	}
	from, to := e.encoder.spread()
	first.Network.Ignore(from, to)
	for i := from; i < to; i++ {
		first.Centres[i] = 0
		first.Gains[i] = 1
	}
	return learn(ctx, p, first, true, c)
}

// LearnBeliefs learns the values of beliefs. It goes on from those of states, which
// are too high, so that what has not been tried looks worth trying.
func LearnBeliefs[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], states *Learned, c Config) *Learned {
	c.Rand = c.Rand.Fork(1 << 32)
	return learn(ctx, p, states, false, c)
}

// samples are a network's inputs, with a target for each row.
type samples struct{ inputs, targets []float32 }

// learner trains on the samples so far while its actors play with the average of the
// recent networks. They meet only between rounds, so threads change nothing.
type learner struct {
	Learned
	trainer *neural.Trainer
	kept    samples // with standardised inputs
	batch   samples
	rand    reckon.Rand
	// steps and work are those of all training so far.
	steps int
	work  probe.Work
}

func learn[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], current *Learned, seen bool, c Config) *Learned {
	var team [actors]*actor[S, A, O]
	for i := range team {
		team[i] = newActor(p.NewStepper(p.Model), seen, c.Sparse, c.Rand.Fork(uint64(2+i)))
	}
	l := &learner{Learned: *current, trainer: neural.NewTrainer(current.Network.Clone()), rand: c.Rand.Fork(1)}
	l.Network = current.Network.Clone()
	l.Samples = 0
	for round := 1; round <= rounds && ctx.Err() == nil; round++ {
		c.Progress()
		progress := float64(round) / float64(rounds)
		steps := l.allot(trainingShare * c.Work * progress)
		played := (c.Work*progress - l.work) / actors
		p.For(1+actors, func(_, job int) {
			if job == 0 {
				l.train(steps, progress)
			} else {
				team[job-1].playUntil(ctx, current, played, progress)
			}
		})
		for _, a := range team {
			l.keep(a.samples, a.misses)
		}
		l.rescale(p.BestReward - p.WorstReward)
		published := l.Learned
		published.Network = l.Network.Clone()
		current = &published
	}
	return current
}

// keep adds fresh samples, and forgets the oldest.
func (l *learner) keep(fresh samples, misses float64) {
	const (
		recent = 2000 // samples, of which the residual is a mean
		fewest = 4096
	)
	n := len(fresh.targets)
	l.Residual = (recent*l.Residual + misses) / float64(recent+n)
	l.Samples += n
	l.standardise(fresh.inputs)
	width := len(l.Gains)
	most := min(max(fewest, int(memory*float64(l.Samples))), mostKept/width)
	old := min(max(0, len(l.kept.targets)+n-most), len(l.kept.targets))
	l.kept.inputs = append(l.kept.inputs[old*width:], fresh.inputs...)
	l.kept.targets = append(l.kept.targets[old:], fresh.targets...)
}

// rescale keeps the network's outputs standard, without changing any value, as in van
// Hasselt and others, "Learning values across many orders of magnitude" (2016).
func (l *learner) rescale(rewardRange float64) {
	const leastScale = 0.01 // of the range of rewards
	mean, deviation := moments(l.kept.targets, 1+len(l.kept.targets)/4096)
	scale := float32(max(deviation, leastScale*rewardRange, 1e-30))
	for _, n := range []*neural.Network{l.Network, l.trainer.Network} {
		n.Rescale(l.Scale/scale, (l.Mean-float32(mean))/scale)
	}
	l.Mean = float32(mean)
	l.Scale = scale
}

// allot returns the steps that bring training up to a total of work, or to its limit of reuse.
func (l *learner) allot(total probe.Work) (steps int) {
	cost := probe.Work(l.Network.Size()) * (3*multiplyCost*probe.Work(batchSize) + updateCost)
	steps = int(min(total/cost, reuse*float64(l.Samples)/float64(batchSize))) - l.steps
	l.steps += steps
	l.work += cost * probe.Work(steps)
	return steps
}

func (l *learner) train(steps int, progress float64) {
	const averaging = 4 // steps between updates of the average
	width, n := len(l.Gains), len(l.kept.targets)
	rate := firstRate * (0.55 + 0.45*math.Cos(math.Pi*progress))
	for left := steps - 1; left >= 0; left-- {
		l.batch = samples{l.batch.inputs[:0], l.batch.targets[:0]}
		for range batchSize {
			i := l.rand.IntN(n)
			l.batch.inputs = append(l.batch.inputs, l.kept.inputs[i*width:][:width]...)
			l.batch.targets = append(l.batch.targets, (l.kept.targets[i]-l.Mean)/l.Scale)
		}
		l.trainer.Step(l.batch.inputs, l.batch.targets, rate)
		if left%averaging == 0 {
			l.Network.Approach(l.trainer.Network, min(1, 2*averaging/float32(steps)))
		}
	}
}
