package solve

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/tabular"
)

// Restore makes a policy that was read from a file ready to act in m, or returns
// an error if it is for another model. An .alpha file has room for only the first
// step of a policy with a horizon, so Restore solves for the later steps again.
func Restore(ctx context.Context, m *tabular.Model, saved *tabular.Policy) (*tabular.Policy, error) {
	if err := saved.Check(m); err != nil {
		return nil, fmt.Errorf("this policy is for another model: %w; solve this one for its own", err)
	}
	p := *saved
	p.Origin.Model = m
	missing := p.Origin.Steps - 1
	if missing <= len(p.Later) {
		return &p, nil
	}
	r, err := Exact(ctx, m, Options{Horizon: missing})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if r.Stopped == OutOfMemory {
		return nil, fmt.Errorf("%w to solve for the policy's later steps; a .policy file holds them", memory.ErrFull)
	}
	p.Later = append([]*tabular.Policy{r.Policy}, r.Policy.Later...)
	return &p, nil
}
