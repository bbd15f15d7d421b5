package learn

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/reckon/reckon/learn/internal/baumwelch"
	"github.com/reckon/reckon/learn/internal/chmm"
	"github.com/reckon/reckon/learn/internal/reckoning"
	"github.com/reckon/reckon/learn/internal/wire"
)

// Magic begins a learned file.
const Magic = wire.Magic

// Write saves the model.
func (m *Model) Write(w io.Writer) error {
	file := wire.File{Log: logToWire(m.Log()), Config: configToWire(m.config), Parameters: m.parameters.toWire()}
	return file.Write(w)
}

// Read loads what a Model or a [Draft] wrote, in this or any earlier release.
func Read(r io.Reader) (*Model, error) {
	file, err := wire.Read(r)
	if err != nil {
		return nil, err
	}
	log, config := logFromWire(file.Log), configFromWire(file.Config)
	if err := log.Validate(); err != nil {
		return nil, wire.Damaged(err)
	}
	if file.Draft {
		return Draft{log, config}.Fit(context.Background())
	}
	p, err := parametersFromWire(file.Parameters, log)
	if err != nil {
		return nil, wire.Damaged(err)
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	m, err := assemble(log, config, p)
	if err != nil {
		return nil, err
	}
	for _, stored := range file.Parameters.HMMs {
		hmm, err := chmm.FromWire(stored, m.Observations())
		if err != nil {
			return nil, wire.Damaged(err)
		}
		m.parameters.HMMs = append(m.parameters.HMMs, hmm)
	}
	if stored := file.Parameters.States; stored != nil {
		if m.parameters.States, err = baumwelch.FromWire(stored, len(log.ActionNames), m.Observations()); err != nil {
			return nil, wire.Damaged(err)
		}
	}
	return m.ready()
}

// Draft is what an [Agent] has lived through, before any training on it.
type Draft struct {
	log    *Log
	config Config
}

// Len returns the number of steps in its log.
func (d Draft) Len() int { return d.log.Len() }

// Write saves the draft, which is quick. [Read] then does the training.
func (d Draft) Write(w io.Writer) error {
	file := wire.File{Log: logToWire(d.log), Config: configToWire(d.config), Draft: true}
	return file.Write(w)
}

// Fit is [Fit] for a log that may not yet show a goal, or that it is of a maze.
func (d Draft) Fit(ctx context.Context) (*Model, error) {
	m, err := untrained(d.log, d.config)
	if err != nil && d.config.Goal != nil { // a goal that does not fit must not cost the log
		d.config.Goal = nil
		return d.Fit(ctx)
	} else if err != nil {
		return nil, err
	}
	if m.Learner() == "map" && !m.mapped() {
		m.parameters.Learner = Auto
	}
	return m.train(ctx)
}

func (p *parameters) toWire() wire.Parameters {
	stored := wire.Parameters{
		Learner: p.Learner,
		K:       p.K,
		Scales:  wire.Each(p.Scales, scaleToWire),
		Maze:    (*wire.Maze)(p.Maze),
		HMMs:    wire.Each(p.HMMs, (*chmm.Model).ToWire),
		Members: wire.Each(p.Members, func(m Member) wire.Member { return wire.Member(m) }),
	}
	if p.Map != nil {
		stored.Map = p.Map.ToWire()
	}
	if p.States != nil {
		stored.States = p.States.ToWire()
	}
	return stored
}

// parametersFromWire restores those that can be checked before the log is in symbols.
func parametersFromWire(stored wire.Parameters, log *Log) (p parameters, err error) {
	p = parameters{
		Learner: stored.Learner,
		K:       stored.K,
		Scales:  wire.Each(stored.Scales, scaleFromWire),
		Maze:    (*mazeLayout)(stored.Maze),
		Members: wire.Each(stored.Members, func(m wire.Member) Member { return Member(m) }),
	}
	valid := p.K >= 1 && p.K <= MaxK && len(p.Scales) == len(log.Columns) && len(p.Members) <= len(predictors) &&
		(p.Maze == nil && stored.Map == nil || p.Maze != nil && p.Maze.valid(log)) &&
		!slices.ContainsFunc(p.Members, func(m Member) bool { return !(m.Weight >= 0 && m.Weight <= 1 && m.Bits < 1e6 && m.Bits > -1) })
	for i := 0; valid && i < len(p.Scales); i++ {
		valid = p.Scales[i].valid() && (log.Columns[i].Kind != Boolean || len(p.Scales[i].Cuts) == 1)
	}
	if !valid {
		return p, errors.New("its parameters do not fit its log")
	}
	if stored.Map != nil {
		p.Map, err = reckoning.FromWire(stored.Map)
	}
	return p, err
}
