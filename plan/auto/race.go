package auto

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

const (
	// roundEpisodes is how many episodes are played between looks at the work spent.
	roundEpisodes = 16
	mostEpisodes  = 1024
	// fewActions is how many of a pool of actions the simplest policies choose from.
	fewActions = 16
)

// score is a mean discounted return, and its standard error.
type score struct {
	Method      Method
	Mean, Error float64
}

func scoreOf(returns []float64) (s score) {
	n := float64(len(returns))
	for _, x := range returns {
		s.Mean += x / n
	}
	for _, x := range returns {
		s.Error += (x - s.Mean) * (x - s.Mean) / (n * (n - 1))
	}
	s.Error = math.Sqrt(s.Error)
	return s
}

// lead returns how far a score is above the blind policy's, less the uncertainty of that.
func (s score) lead(blind blindPolicy) float64 {
	return s.Mean - blind.Mean - math.Hypot(s.Error, blind.Error)
}

// race compares methods on common random numbers.
type race[S, A, O any] struct {
	*preparation[S, A, O]
	blind   blindPolicy
	entries []outcome
	returns [][]float64
}

func (w *preparation[S, A, O]) newRace() *race[S, A, O] {
	return &race[S, A, O]{preparation: w, blind: w.bestBlind()}
}

// enter plays a method's episodes, with a lighter filter and search than it will have.
func (r *race[S, A, O]) enter(ctx context.Context, o outcome) error {
	prepared, err := r.open(o)
	if err != nil {
		return err
	}
	returns, err := r.simulate(ctx, prepared, raceWork, func() planner[S, A] { return prepared.newPlanner(r.probe.Model, racing) })
	r.entries = append(r.entries, o)
	r.returns = append(r.returns, returns)
	return err
}

// simulate returns the returns of a planner, in as many episodes as the work allows.
func (w *preparation[S, A, O]) simulate(
	ctx context.Context, p *Prepared[S, A, O], work probe.Work, newPlanner func() planner[S, A],
) (returns []float64, err error) {
	players := make([]player[S, A, O], min(roundEpisodes, w.probe.Threads))
	for i := range players {
		planner := newPlanner()
		players[i] = player[S, A, O]{w.probe, planner, reckon.NewAgent(p.newBelief(w.probe.Model, racing), planner)}
	}
	progress := w.stage("racing the methods")
	for left := w.Effort * work; left > 0 && len(returns) < mostEpisodes; progress() {
		var results [roundEpisodes]result
		w.probe.For(roundEpisodes, func(worker, i int) {
			results[i] = players[worker].play(ctx, w.rand.Fork(racingStream).Fork(uint64(2+len(returns)+i)))
		})
		for _, result := range results {
			if err := cmp.Or(ctx.Err(), result.err); err != nil {
				return nil, err
			}
			returns = append(returns, result.total)
			left -= result.work
		}
	}
	return returns, nil
}

func (r *race[S, A, O]) last() score { return scoreOf(r.returns[len(r.returns)-1]) }

func (r *race[S, A, O]) beatsBlind() bool {
	return slices.ContainsFunc(r.returns, func(returns []float64) bool { return scoreOf(returns).lead(r.blind) > 0 })
}

// winner compares the methods on the episodes that all have played. The blind policy
// wins only by a clear margin, since the others played with less work a step.
func (r *race[S, A, O]) winner() outcome {
	common := mostEpisodes
	for _, returns := range r.returns {
		common = min(common, len(returns))
	}
	winner, best := outcome{Chosen: Blind}, score{Mean: math.Inf(-1)}
	var scores []score
	for i, entry := range r.entries {
		s := scoreOf(r.returns[i][:common])
		s.Method = entry.Chosen
		scores = append(scores, s)
		if s.Mean > best.Mean {
			winner, best = entry, s
		}
	}
	if r.Method == "" && best.Mean+2*math.Hypot(best.Error, r.blind.Error) < r.blind.Mean {
		winner = outcome{Chosen: Blind}
	}
	winner.Blind = r.blind
	winner.Scores = scores
	return winner
}

// player plays episodes on one thread.
type player[S, A, O any] struct {
	probe   *probe.Probe[S, A, O]
	planner planner[S, A]
	agent   *reckon.BeliefAgent[S, A, O]
}

type result struct {
	total float64
	work  probe.Work
	err   error
}

// play ends an episode early if the agent loses track, which costs it what was to come.
func (p *player[S, A, O]) play(ctx context.Context, seed reckon.Rand) (r result) {
	m, world := p.probe.Model, seed.Fork(0)
	restricted, restricts := reckon.Optional[reckon.Restricted[S, A]](m)
	p.agent.Reset(seed.Fork(1))
	state := m.Initial(&world)
	if sensor, ok := reckon.Optional[reckon.Sensor[S, O]](m); ok {
		r.err = p.agent.Sense(sensor.Sense(state, &world))
	}
	var open []A
	for step := 0; step < p.probe.Horizon && r.err == nil && ctx.Err() == nil; step++ {
		if restricts {
			open = reckon.OpenActions(open[:0], restricted, p.probe.Actions, state)
		}
		var a A
		if a, r.err = p.agent.Act(ctx, open); r.err != nil {
			break
		}
		r.work += p.planner.LastWork() + racing.filter
		next, o, reward, done := m.Step(state, a, &world)
		r.total += math.Pow(p.probe.Discount, float64(step)) * reward
		if done || reward <= ruin || p.agent.Observe(a, o, reward) != nil {
			break
		}
		state = next
	}
	return r
}
