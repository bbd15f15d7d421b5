// Package learn learns a robot's world from a log of its actions and observations,
// to predict and to act in it. It builds on Alexandrov, "Ratbert: Nearest Sequence
// Memory Based Prediction Model Applied to Robot Navigation" (2003).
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
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/predict"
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
const MaxK = predict.MaxK

// ErrNoGoal is the error for acting or planning on a log without rewards.
var ErrNoGoal = learner.ErrNoGoal

// complete fills in the defaults, and checks the settings that need no log.
func (c *Config) complete() error {
	c.Learner = cmp.Or(c.Learner, auto)
	c.Discount = cmp.Or(c.Discount, 0.95)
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

// Fit learns from a log, which it keeps, on all cores. The result depends only
// on the log and on c. When ctx ends, it cuts training short and returns the
// best model so far.
func Fit(ctx context.Context, log *Log, c Config) (*Model, error) {
	m, err := newModel(log, c)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(m.learnerErr, m.goalErr); err != nil {
		return nil, err
	}
	if len(c.Goal) > 0 && !m.task.Reward.Varies {
		return nil, fmt.Errorf("no move in the log reaches the goal %s; record a longer one, or choose readings that it has",
			strings.Join(c.Goal, ","))
	}
	m.train(ctx)
	return m, nil
}
