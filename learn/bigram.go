package learn

import "github.com/reckon/reckon/learn/internal/suffix"

// bigram predicts what most often followed the last action, its observation
// and the next action.
type bigram struct {
	*data
	*frequencies
	last, context suffix.State // Root if the log does not have it
	action        int
}

func buildBigram(d *data, _ *parameters) func() tracker {
	if d.tolerant {
		return func() tracker { return &ballot{data: d, memory: newScan(d, 0, true)} }
	}
	f := d.text().frequencies()
	return func() tracker { return &bigram{data: d, frequencies: f} }
}

func (b *bigram) reset() { b.last = suffix.Root }

func (b *bigram) then(s suffix.State, token int32) suffix.State {
	if s == suffix.Root {
		return s
	}
	return b.Next(s, token)
}

func (b *bigram) expect(action int) {
	b.action, b.context = action, b.then(b.last, actionToken(action))
}

func (b *bigram) observe(o *percept) {
	b.last = b.then(b.Next(suffix.Root, actionToken(b.action)), o.symbol)
}

func (b *bigram) votes(o *percept) (own, all float64) {
	if b.context == suffix.Root {
		return 0, 0
	}
	return float64(b.count(b.context, o.symbol)), float64(b.total[b.context])
}

func (b *bigram) share(o *percept) float64 {
	own, all := b.votes(o)
	return own / max(all, 1)
}

// probability gives the prior one more vote.
func (b *bigram) probability(o *percept) float64 {
	own, all := b.votes(o)
	return (own + b.prior.after(b.action, o)) / (all + 1)
}

func (b *bigram) guess() *percept {
	if b.context == suffix.Root {
		return nil
	}
	return &b.percepts[b.top[b.context]]
}
