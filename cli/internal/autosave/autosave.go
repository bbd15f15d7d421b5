// Package autosave keeps what an agent learns in a file, however its process ends.
//
// Each step is appended to the file before the call that brought it returns, so a
// process that is killed loses none. It is on the disk within a second.
package autosave

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/learn"
)

// syncDelay is the longest that a step waits to be flushed to the disk, and
// retryDelay the pause after a failure to save.
const syncDelay, retryDelay = time.Second, time.Second

var errClosed = errors.New("the agent has stopped learning")

// Agent is a [learn.Agent] that saves itself. It is safe for concurrent use, so that
// a signal can close it while it waits for a request.
type Agent struct {
	path string
	warn func(error)

	mutex sync.Mutex
	agent *learn.Agent
	// first and saved are numbers of steps: when it began, and in the file.
	first, saved int
	// file and extend are nil unless there is a checkpoint to append to.
	file              *os.File
	extend            func(io.Writer) error
	nextSync, nextTry time.Time
	failing, closed   bool
}

// New returns an agent that saves to a path, which the caller has locked, once it has a
// new step. If saving fails it goes on acting, tells warn, and tries again.
func New(agent *learn.Agent, path string, warn func(error)) *Agent {
	return &Agent{path: path, warn: warn, agent: agent, first: agent.Steps(), saved: agent.Steps()}
}

// Reset implements [reckon.Agent].
func (a *Agent) Reset(r reckon.Rand) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.agent.Reset(r)
}

// Sense implements [reckon.Agent].
func (a *Agent) Sense(o learn.Observation) error {
	return a.change(func() error { return a.agent.Sense(o) })
}

// Observe implements [reckon.Agent].
func (a *Agent) Observe(action string, o learn.Observation, reward float64) error {
	return a.change(func() error { return a.agent.Observe(action, o, reward) })
}

// Act implements [reckon.Agent]. The first actions that it hears of make a log worth saving.
func (a *Agent) Act(ctx context.Context, open []string) (action string, err error) {
	err = a.change(func() error {
		action, err = a.agent.Act(ctx, open)
		return err
	})
	return action, err
}

// Predict is [learn.Agent.Predict].
func (a *Agent) Predict(ctx context.Context, action string) (learn.Observation, float64, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.agent.Predict(ctx, action)
}

// change does something that may add to the log, and saves that.
func (a *Agent) change(do func() error) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.closed {
		return errClosed
	}
	if err := do(); err != nil {
		return err
	}
	if a.failing && time.Now().Before(a.nextTry) {
		return nil
	}
	err := a.save()
	if err != nil {
		if !a.failing {
			a.warn(fmt.Errorf("%w; it will keep trying", err))
		}
		a.nextTry = time.Now().Add(retryDelay)
	}
	a.failing = err != nil
	return nil
}

// save brings the file up to date: by appending if it can, and else by replacing it.
func (a *Agent) save() error {
	if a.agent.Steps() == a.saved {
		return nil
	}
	if a.file != nil && a.extend(a.file) == nil {
		a.syncSoon()
	} else if err := a.checkpoint(); err != nil {
		return err
	}
	a.saved = a.agent.Steps()
	return nil
}

func (a *Agent) checkpoint() error {
	_ = a.closeFile() // the checkpoint has all that it had
	err := atomicfile.Update(a.path, func(w io.Writer) (err error) {
		a.extend, err = a.agent.Checkpoint(w)
		return err
	})
	if err != nil {
		return err
	}
	a.file, err = os.OpenFile(a.path, os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func (a *Agent) syncSoon() {
	if now := time.Now(); now.After(a.nextSync) {
		a.nextSync = now.Add(syncDelay)
		file := a.file
		time.AfterFunc(syncDelay, func() { _ = file.Sync() }) // it may be closed by then, which syncs too
	}
}

func (a *Agent) closeFile() error {
	if a.file == nil {
		return nil
	}
	err := cmp.Or(a.file.Sync(), a.file.Close())
	a.file = nil
	a.nextSync = time.Time{}
	return err
}

// Close refuses further steps, and saves any that are left. If it has had any it then
// saves the trained model, which opens at once, unless ctx has ended or ends first.
func (a *Agent) Close(ctx context.Context) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.closed = true
	if err := cmp.Or(a.save(), a.closeFile()); err != nil {
		return err
	}
	if a.saved == a.first || ctx.Err() != nil {
		return nil
	}
	model, err := a.agent.Fit(ctx)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	for _, note := range model.Summary().Notes {
		a.warn(errors.New(note))
	}
	return atomicfile.Update(a.path, model.Write)
}
