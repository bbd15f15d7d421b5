package learn

import (
	"context"
	"errors"
	"io"

	"github.com/reckon/reckon/learn/internal/wire"
)

// Steps returns the length of the agent's log, with the one that it began with. That is
// 0 until it knows of an action and a column, since until then it has nothing to learn from.
func (a *Agent) Steps() int {
	if !a.hasLog() {
		return 0
	}
	return a.log.Len()
}

// Fit returns the model of all that the agent has lived through, and of the log that it
// began with. Unlike [Fit] it takes a log that does not yet fit the learner or the goal,
// and says so in the model's [Summary.Notes]. It fails if ctx ends.
func (a *Agent) Fit(ctx context.Context) (*Model, error) {
	return fitLived(ctx, a.snapshot(), a.config)
}

func fitLived(ctx context.Context, log *Log, c Config) (*Model, error) {
	m, err := newModel(log, c)
	if err != nil {
		return nil, err
	}
	m.train(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

// Checkpoint writes the agent's log and settings, without training, as a file for [Read].
//
// Each call of extend then writes the steps since, in a time that does not depend on the
// log's length, to be appended to that file. A file that is cut within those still opens,
// with the steps before the cut. extend fails if a column is new or has changed its kind,
// or once it has written some 64 MB. After any failure it takes a new checkpoint to go on.
func (a *Agent) Checkpoint(w io.Writer) (extend func(io.Writer) error, err error) {
	if !a.hasLog() {
		return nil, errors.New("the agent has nothing to save yet")
	}
	file := wire.File{Log: logToWire(a.log), Config: configToWire(a.config), Draft: true}
	if err := file.Write(w); err != nil {
		return nil, err
	}
	journal := wire.NewJournal(file.Log)
	return func(w io.Writer) error { return journal.Append(w, logToWire(a.log)) }, nil
}
