package fitted

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/plan/auto/internal/neural"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

func knob(name string, v float64) float64 {
	if x, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return x
	}
	return v
}

var (
	rounds = int(knob("ROUNDS", 160))
	// trainingShare of a round's work trains, while the actors play with the rest.
	trainingShare = knob("TSHARE", 0.3)
	batchSize     = int(knob("BATCH", 128))
	firstRate     = knob("RATE", 2e-3)
	// memory is the share of all samples so far that are kept: the latest.
	memory = knob("MEMORY", 0.4)
	// mostPasses is how often a round may train on each sample that is kept.
	mostPasses = knob("PASSES", 4)
	hidden     = []int{int(knob("H1", 128)), int(knob("H2", 64))}
)

const (
	actors = 4
	// mostKept is the most numbers in the samples that are kept.
	mostKept = 32 << 20
)

// Config says how to learn.
type Config struct {
	Work     probe.Work
	Rand     reckon.Rand
	Progress func()
}

// LearnStates learns the values of states that can be seen: the MDP's.
func LearnStates[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], c Config) *Learned {
	inputs := newEncoder(p.StateSpace).inputs()
	zero := &Learned{Network: neural.New(inputs, nil, nil), Centres: make([]float32, inputs), Gains: make([]float32, inputs)}
	return learn(ctx, p, zero, true, c)
}

// LearnBeliefs learns the values of beliefs. It starts from those of states, which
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
	kept    samples // standardised
	batch   samples
	rand    reckon.Rand
}

func learn[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], teacher *Learned, seen bool, c Config) *Learned {
	var team [actors]*actor[S, A, O]
	for i := range team {
		team[i] = newActor(p.NewStepper(p.Model), seen, c.Rand.Fork(uint64(1+i)))
	}
	l := &learner{rand: c.Rand.Fork(0)}
	current, roundWork := teacher, c.Work/probe.Work(rounds)
	const opening = 4 // rounds are played as one, with the teacher's values
	for round := opening; round <= rounds && (ctx.Err() == nil || round == opening); round++ {
		c.Progress()
		progress := float64(round) / float64(rounds)
		parallel.For(p.Threads, 1+actors, func(_, job int) {
			if job > 0 {
				team[job-1].playUntil(ctx, current, (1-trainingShare)*c.Work*progress/actors, progress)
			} else if round > opening {
				l.train(trainingShare*roundWork, progress)
			}
		})
		var fresh samples
		misses := 0.0
		for _, a := range team {
			fresh.inputs = append(fresh.inputs, a.samples.inputs...)
			fresh.targets = append(fresh.targets, a.targets...)
			misses += a.misses
		}
		if round == opening {
			l.start(fresh, team[0].encoder.inputs(), p.BestReward-p.WorstReward)
			if seen {
				from, to := team[0].encoder.spread()
				clear(l.Gains[from:to])
			}
		}
		l.keep(fresh, misses)
		if round == opening {
			l.train(opening*trainingShare*roundWork, progress)
		}
		if os.Getenv("TRACE") != "" && round%(rounds/8) == 0 {
			v, n := 0.0, 0.0
			for _, a := range team {
				v += a.startSum
				n += a.startN
				a.startSum, a.startN = 0, 0
			}
			fmt.Printf("seen=%v round %d samples %d episodes %.0f return %.2f V0 %.2f residual %.3f\n", seen, round, l.Samples, n, v/n, team[0].v0, l.Residual)
		}
		published := l.Learned
		published.Network = l.Network.Clone()
		current = &published
	}
	return current
}

// start fixes the scales of the inputs and of the values by the first samples.
func (l *learner) start(first samples, inputs int, rewardRange float64) {
	const (
		// narrowest keeps an input that has hardly varied yet from being magnified.
		narrowest  = 0.3
		leastScale = 0.05 // of the range of rewards
	)
	for i := range inputs {
		mean, deviation := moments(first.inputs[i:], inputs)
		l.Centres = append(l.Centres, float32(mean))
		l.Gains = append(l.Gains, float32(1/max(deviation, narrowest)))
	}
	mean, deviation := moments(first.targets, 1)
	l.Mean, l.Scale = float32(mean), float32(max(deviation, leastScale*rewardRange, 1e-30))
	l.Network = neural.New(inputs, hidden, &l.rand)
	l.trainer = neural.NewTrainer(l.Network.Clone())
}

// keep adds fresh samples, and forgets the oldest.
func (l *learner) keep(fresh samples, misses float64) {
	if len(fresh.targets) == 0 {
		return
	}
	const inertia = 0.8
	l.Residual = inertia*l.Residual + (1-inertia)*misses/float64(len(fresh.targets))
	l.Samples += len(fresh.targets)
	l.standardise(fresh.inputs)
	for i, target := range fresh.targets {
		fresh.targets[i] = (target - l.Mean) / l.Scale
	}
	width := len(l.Gains)
	most := min(int(memory*float64(l.Samples)), mostKept/width)
	old := min(max(0, len(l.kept.targets)+len(fresh.targets)-most), len(l.kept.targets))
	l.kept.inputs = append(l.kept.inputs[old*width:], fresh.inputs...)
	l.kept.targets = append(l.kept.targets[old:], fresh.targets...)
}

func (l *learner) train(work probe.Work, progress float64) {
	const averaging = 4 // steps between updates of the average
	width, n := len(l.Gains), len(l.kept.targets)
	stepCost := probe.Work(l.Network.Size()) * (3*multiplyCost*probe.Work(batchSize) + updateCost)
	steps := averaging + int(min(work/stepCost, mostPasses*float64(n)/float64(batchSize)))
	rate := firstRate * (0.55 + 0.45*math.Cos(math.Pi*progress))
	for step := 1; step <= steps; step++ {
		l.batch.inputs, l.batch.targets = l.batch.inputs[:0], slices.Grow(l.batch.targets[:0], batchSize)
		for range batchSize {
			i := l.rand.IntN(n)
			l.batch.inputs = append(l.batch.inputs, l.kept.inputs[i*width:][:width]...)
			l.batch.targets = append(l.batch.targets, l.kept.targets[i])
		}
		l.trainer.Step(l.batch.inputs, l.batch.targets, rate)
		if step%averaging == 0 {
			l.Network.Approach(l.trainer.Network, min(1, 2*averaging/float32(steps)))
		}
	}
}
