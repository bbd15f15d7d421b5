package learn_test

import (
	"context"
	"math"
	"os"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

func readModel(tb testing.TB, name string) *tabular.Model {
	f := testkit.Must(os.Open(testkit.Corpus(tb, "models/"+name+".pomdp")))
	defer f.Close()
	return testkit.Must(pomdp.Read(name, f))
}

// play lets an agent, or with nil chance, act in a model, and returns the log.
func play(tb testing.TB, m *tabular.Model, agent *learn.Agent, length int, r reckon.Rand) (log *learn.Log) {
	_, actions, observations := m.Sets()
	log = &learn.Log{Columns: []steps.Column{{Name: "seen", Kind: steps.Text}}}
	for o := range observations.Len {
		log.Columns[0].Labels = append(log.Columns[0].Labels, observations.Name(o))
	}
	for a := range actions.Len {
		log.ActionNames = append(log.ActionNames, actions.Name(a))
	}
	if agent != nil {
		agent.Reset(r.Fork(0))
	}
	for s, done := m.Initial(&r), false; log.Len() < length && !done; {
		a, o, reward := r.IntN(actions.Len), 0, 0.0
		if agent != nil {
			a = learn.Find(log.ActionNames, testkit.Must(agent.Act(tb.Context(), log.ActionNames)))
		}
		s, o, reward, done = m.Step(s, a, &r)
		log.Actions, log.Readings, log.Rewards = append(log.Actions, int16(a)), append(log.Readings, float64(o)), append(log.Rewards, reward)
		if agent != nil {
			if err := agent.Observe(log.ActionNames[a], learn.Observation{"seen": observations.Name(o)}, reward); err != nil {
				tb.Fatal(err)
			}
		}
	}
	return log
}

// study is an experiment in a model that is no maze: a learner is given so many
// random steps or, if it is online, takes them itself.
type study struct {
	model   *tabular.Model
	learner string
	steps   int
	online  bool
}

// run returns the value of what was learned, as a percentage of that of SARSOP's
// policy for the true model in the same episodes, and the worst of those.
func (s study) run(tb testing.TB, first, seeds uint64, episodes int) (share eval.Estimate, worst float64) {
	const horizon = 100
	policy := testkit.Must(solve.SARSOP(tb.Context(), s.model, solve.Options{Threads: 1, Work: 1e8})).Policy
	config, worst := learn.Config{Learner: s.learner, Discount: s.model.Discount()}, math.Inf(1)
	var shares []float64
	for seed := first; seed < first+seeds; seed++ {
		r := reckon.NewRand(seed)
		log := play(tb, s.model, nil, s.steps, r.Fork(0))
		agent := testkit.Must(learn.NewAgent(log, config, learn.Conduct{}))
		if s.online {
			agent = testkit.Must(learn.NewAgent(nil, config, learn.Conduct{}))
			for episode := range s.steps / horizon {
				play(tb, s.model, agent, horizon, r.Fork(uint64(episode)))
			}
			agent = testkit.Must(testkit.Must(agent.Fit(tb.Context())).NewAgent(learn.Conduct{}))
		}
		c := eval.Config{Episodes: episodes, Steps: horizon, Seed: seed, Threads: 1}
		learned := testkit.Must(eval.Run(tb.Context(), s.model, func() (reckon.Agent[int, int], error) { return numbered{agent, log}, nil }, c))
		optimal := testkit.Must(eval.Run(tb.Context(), s.model, func() (reckon.Agent[int, int], error) {
			return reckon.NewAgent(tabular.NewBelief(s.model), policy.Planner()), nil
		}, c))
		shares = append(shares, 100*learned.Return.Value/optimal.Return.Value)
		worst = min(worst, shares[len(shares)-1])
	}
	return eval.Mean(shares), worst
}

// numbered is a learned agent in a tabular model. Like most robots, it is not told its rewards.
type numbered struct {
	*learn.Agent
	log *learn.Log
}

func (numbered) Sense(int) error { return nil }

func (n numbered) Act(ctx context.Context, _ []int) (int, error) {
	name, err := n.Agent.Act(ctx, nil)
	return learn.Find(n.log.ActionNames, name), err
}

func (n numbered) Observe(a, o int, _ float64) error {
	return n.Agent.Observe(n.log.ActionNames[a], learn.Observation{"seen": n.log.Columns[0].Labels[o]}, 0)
}
