package search

import (
	"context"
	"time"
)

// Within returns ctx with a budget, or as it is if that is 0, for a search that
// polls Err. [context.WithTimeout] would not do: its timer fires tens of
// milliseconds late when every thread is busy.
func Within(ctx context.Context, budget time.Duration) context.Context {
	if budget == 0 {
		return ctx
	}
	return within{ctx, time.Now().Add(budget)}
}

type within struct {
	context.Context
	deadline time.Time
}

func (w within) Err() error {
	if time.Until(w.deadline) <= 0 {
		return context.DeadlineExceeded
	}
	return w.Context.Err()
}
