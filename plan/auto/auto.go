// Package auto plans in any simulator, with nothing to tune.
//
// A model needs Initial, Step, Discount, its actions (listed or sampled) and, if
// its readings are continuous, a likelihood. [Prepare] works out the rest from the
// simulator, by one of these methods:
//
//   - [States] lists the states and samples their transitions into a table, which
//     it solves by point-based backups. An agent tracks the exact belief, and looks
//     one step ahead onto the alpha vectors.
//   - [Cells] does the same with cells of similar states, under a particle filter.
//   - [Network] learns a small neural value function of the belief from simulated
//     episodes, and searches a belief tree with it.
//
// Where more than one could be best, they race on the same simulated episodes, and
// against the best blind policy.
//
// Effort is counted, so a seed decides the result whatever the threads. The result
// is kept in the user's cache folder. docs/auto.md has the details.
package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/panics"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// Method is a way to plan.
type Method string

// The methods.
const (
	States  Method = "states"
	Cells   Method = "cells"
	Network Method = "network"
	// Blind repeats one action. It is chosen only where the others do worse.
	Blind Method = "blind"
)

// UnmarshalText reads a method's name.
func (m *Method) UnmarshalText(text []byte) error {
	names := []string{string(States), string(Cells), string(Network), string(Blind)}
	if !slices.Contains(names, string(text)) {
		return suggest.Unknown("method", string(text), names)
	}
	*m = Method(text)
	return nil
}

// Config holds the settings of a preparation. A zero field takes its default.
type Config struct {
	// Effort scales the work. At 1, the default, it takes about a minute on two cores,
	// and half as long again if nothing beats the blind policy.
	Effort float64
	// Method, if set, is the only one tried.
	Method Method
	// Seed decides the preparation's samples.
	Seed uint64
	// Threads is GOMAXPROCS by default. It changes no result.
	Threads int
	// Progress, if set, is called often, from one thread at a time, with what is being done.
	Progress func(stage string)
}

func (c *Config) check() error {
	if !(c.Effort >= 0 && c.Effort <= mostEffort) || c.Threads < 0 {
		return fmt.Errorf("auto: the effort must lie between 0 and %d, and threads cannot be negative", mostEffort)
	}
	if c.Method == "" {
		return nil
	}
	return c.Method.UnmarshalText([]byte(c.Method))
}

// Prepared is all that has been worked out about a model. Threads share it.
type Prepared[S, A, O any] struct {
	probe *probe.Probe[S, A, O]
	seed  reckon.Rand
	outcome

	// These are set if there is a table.
	tables *tables[S, A, O]
	table  func() (*Table[S, A, O], error)
}

// Prepare works out how to act in m, or takes that from the cache. A panic in
// the model is returned as an error.
//
// It calls a [reckon.Exclusive] model on one thread. That copy must stay open for
// as long as the result is used, and is not called again.
func Prepare[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], c Config) (_ *Prepared[S, A, O], err error) {
	defer panics.Recover(&err)
	w, err := newPreparation(m, c)
	if err != nil {
		return nil, err
	}
	result, err := w.cached(ctx, "auto", w.choose)
	if err != nil {
		return nil, err
	}
	return w.open(result)
}

// open makes an outcome ready for use.
func (w *preparation[S, A, O]) open(o outcome) (*Prepared[S, A, O], error) {
	p := &Prepared[S, A, O]{probe: w.probe, seed: w.rand.Fork(listingStream), outcome: o}
	p.table = sync.OnceValues(p.export)
	if o.Listing == nil {
		return p, nil
	}
	var err error
	p.tables, err = newTables(w.probe, &o, p.seed)
	return p, err
}

// Method returns the one that was chosen.
func (p *Prepared[S, A, O]) Method() Method { return p.Chosen }

// NewAgent returns an agent for one thread. m is the model, or that thread's copy
// of a [reckon.Exclusive] one.
func (p *Prepared[S, A, O]) NewAgent(m reckon.Model[S, A, O]) *reckon.BeliefAgent[S, A, O] {
	return reckon.NewAgent(p.NewBelief(m), p.NewPlanner(m, reckon.Effort{}))
}

// NewBelief returns the belief of such an agent: exact if the states are listed and their
// steps well sampled, and else a particle filter as large as the model's speed allows.
func (p *Prepared[S, A, O]) NewBelief(m reckon.Model[S, A, O]) reckon.Belief[S, A, O] {
	return p.newBelief(m, acting)
}

// NewPlanner returns the planner of such an agent, which takes any belief and runs
// on one thread. The effort limits the search of [Network]; a table needs none.
func (p *Prepared[S, A, O]) NewPlanner(m reckon.Model[S, A, O], effort reckon.Effort) reckon.Planner[S, A] {
	s := acting
	s.effort = effort
	return p.newPlanner(m, s)
}

// ErrNoTable is the error of [Prepared.Table] when the chosen method has none.
var ErrNoTable = errors.New("this simulator has too many states, or too many numbers in a state, for a table")

// Table returns the table of the methods [States] and [Cells].
func (p *Prepared[S, A, O]) Table() (*Table[S, A, O], error) { return p.table() }
