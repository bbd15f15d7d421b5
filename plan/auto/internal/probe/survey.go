package probe

import (
	"fmt"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
)

// Survey is what random walks have shown of a model.
type Survey[S, O any] struct {
	// States has the states that they visited, none of them terminal.
	States []S
	// Readings has some of their readings.
	Readings []O
	// ManyReadings is whether readings are too many for a search to branch on each, and
	// EndlessReadings whether new ones kept coming to the end, as continuous ones do.
	ManyReadings, EndlessReadings bool
	// Deterministic is whether an action always led from a state to the same next one.
	Deterministic bool
	// WorstReward and BestReward are the extremes that were seen.
	WorstReward, BestReward float64
	// Diverges is whether costs grow without bound on a random walk, as in an unstable
	// system. The survey then keeps to cheaper states, and so should all learning.
	Diverges bool
	// Sparse is whether the best rewards, or the ends of episodes, lie where random walks
	// seldom go. Half of the survey is then of the ways there.
	Sparse bool
	// Behaviour is a hash of all that the model returned.
	Behaviour uint64

	draws         float64 // from its Rand, in a mean step
	before, after []S     // the states of the steps that changed one
	rewards       []float64
	endings       int // of episodes
}

const (
	walkers         = 256
	initialStates   = 2 * walkers
	longestSurvey   = 512 // steps of each walker
	surveyWork      = 250 * Millisecond
	mostSetbacks    = 16
	keptReadings    = 2048
	weighedReadings = longestSurvey
)

func (p *Probe[S, A, O]) surveyLength() int {
	return int(min(max(surveyWork/(walkers*p.StepCost), 16), longestSurvey))
}

// survey walks at random. Walkers keep an action for runs of different lengths, so
// that they get far, and step back from the end of an episode, unless no action avoids
// it. Half of the walks start from the waypoints, if there are any. If the walks diverge
// it begins again, and restarts the costliest walkers at every step.
func (p *Probe[S, A, O]) survey(s *Stepper[S, A, O], seed reckon.Rand, waypoints []S) error {
	r := seed
	var growth divergence
	p.Sparse = len(waypoints) > 0
	length := p.surveyLength()
	starts := make([]S, initialStates)
	s.Initial(starts, r.Fork(0))
	for len(waypoints) > 0 && len(starts) < 2*initialStates {
		starts = append(starts, waypoints[r.IntN(len(waypoints))])
	}
	states, actions := make([]S, walkers), make([]int, walkers)
	ended := make([]bool, walkers)
	setbacks := make([]int, walkers)   // the steps back in a row
	seen, late := map[uint64]bool{}, 0 // readings, and how many the last step added
	hash := fingerprint.For[[5]uint64]()
	p.WorstReward, p.BestReward = math.Inf(1), math.Inf(-1)
	for step := range length {
		if step%8 == 7 {
			s.Initial(starts[:initialStates], r.Fork(uint64(step)))
		}
		taken := make([]A, walkers)
		for i := range states {
			if step == 0 || r.Float64() < 2/float64(min(p.Horizon, length)) || setbacks[i] == mostSetbacks {
				setbacks[i] = 0
				states[i] = starts[r.IntN(len(starts))]
			}
			if run := 1 << (i % 5); step == 0 || ended[i] || r.IntN(run) == 0 || !s.Legal(states[i], p.Actions[actions[i]]) {
				actions[i] = s.RandomAction(states[i], &r)
			}
			taken[i] = p.Actions[actions[i]]
		}
		p.States = append(p.States, states...)
		streams := r.Fork(1)
		b := s.StepEach(states, taken, s.Streams(streams, walkers), true)
		if err := reckon.Err(p.Model); err != nil {
			return err
		}
		p.rewards = append(p.rewards, b.Rewards...)
		late = -len(seen)
		for i, reward := range b.Rewards {
			if math.IsNaN(reward) || math.IsInf(reward, 0) {
				return fmt.Errorf("the model gave the reward %v, for action %+v in state %+v", reward, taken[i], states[i])
			}
			p.WorstReward = min(p.WorstReward, reward)
			p.BestReward = max(p.BestReward, reward)
			outcome := [5]uint64{p.Behaviour, math.Float64bits(reward), p.ActionKey(taken[i])}
			ended[i] = b.Done[i]
			if ended[i] {
				p.endings++
				setbacks[i]++
			} else {
				setbacks[i] = 0
				outcome[3] = p.StateKey(b.Next[i])
				// Every change counts, since a flag may change once in a thousand steps.
				if outcome[3] != p.StateKey(states[i]) {
					p.before = append(p.before, states[i])
					p.after = append(p.after, b.Next[i])
				}
				states[i] = b.Next[i]
				outcome[4] = s.ReadingKey(b.Observations[i])
				seen[outcome[4]] = true
			}
			p.Behaviour = hash(outcome)
		}
		late += len(seen)
		if p.Diverges {
			for _, i := range costliest(b.Rewards) {
				states[i] = starts[r.IntN(len(starts))]
				ended[i] = true
			}
		} else if growth.shownBy(b.Rewards) {
			p.Survey = Survey[S, O]{Diverges: true}
			return p.survey(s, seed, waypoints)
		}
		for i := range keptReadings / length {
			if !b.Done[i] {
				p.Readings = append(p.Readings, b.Observations[i])
			}
			if !b.Done[i] && i < weighedReadings/length {
				p.Behaviour = hash([5]uint64{p.Behaviour, p.likelihoodKey(s, taken[i], b.Next[i], b.Observations[i])})
			}
			p.draws += float64(countDraws(streams.Fork(uint64(i)), b.Rands[i])) / keptReadings
		}
	}

	p.EndlessReadings = late > walkers/16
	p.Deterministic = p.repeats(s, r.Fork(2))
	distinct := map[uint64]bool{}
	for _, o := range p.Readings {
		distinct[s.ReadingKey(o)] = true
	}
	p.ManyReadings = len(distinct) > len(p.Readings)/4
	return nil
}

// repeats takes some steps twice, with other random numbers.
func (p *Probe[S, A, O]) repeats(s *Stepper[S, A, O], r reckon.Rand) bool {
	states, actions := make([]S, keptReadings), make([]A, keptReadings)
	for i := range states {
		states[i] = p.States[r.IntN(len(p.States))]
		actions[i] = p.Actions[s.RandomAction(states[i], &r)]
	}
	type step struct {
		next   uint64
		reward float64
		done   bool
	}
	var steps [2][keptReadings]step
	for turn := range steps {
		b := s.StepEach(states, actions, s.Streams(r.Fork(uint64(turn)), len(states)), false)
		for i, next := range b.Next {
			steps[turn][i] = step{reward: b.Rewards[i], done: b.Done[i]}
			if !b.Done[i] {
				steps[turn][i].next = p.StateKey(next)
			}
		}
	}
	return steps[0] == steps[1]
}

func (p *Probe[S, A, O]) likelihoodKey(s *Stepper[S, A, O], a A, next S, o O) uint64 {
	if !p.HasLikelihood {
		return 0
	}
	var weight, logScale [1]float64
	s.Weigh(weight[:], logScale[:], a, []S{next}, []O{o})
	return math.Float64bits(math.Log(weight[0]) + logScale[0])
}

// countDraws returns how many numbers were drawn between two states of a stream.
func countDraws(before, after reckon.Rand) (n int) {
	const most = 4096
	for ; before != after && n < most; n++ {
		before.Uint64()
	}
	return n
}
