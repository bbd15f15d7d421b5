package symbols

import (
	"math"
	"slices"
)

// Context is what an outcome is conditioned on: up to four symbols, levels, actions or the like.
type Context [4]int32

// Any stands in a Context for a part that it does not look at.
const Any = -2

// Event is an outcome in a context.
type Event struct {
	Context Context
	Outcome int32
}

// Counts counts outcomes by context.
type Counts struct {
	rows   map[Context]row
	events map[Event]int32
}

// row has a context's outcomes in all, the different ones, and the commonest with its count.
type row struct{ total, kinds, top, most int32 }

// NewCounts returns counts of nothing.
func NewCounts() Counts { return Counts{map[Context]row{}, map[Event]int32{}} }

// Add counts an outcome.
func (t Counts) Add(c Context, outcome int32) {
	t.events[Event{c, outcome}]++
	n := t.Count(c, outcome)
	r := t.rows[c]
	r.total++
	if n == 1 {
		r.kinds++
	}
	if n > r.most {
		r.top = outcome
		r.most = n
	}
	t.rows[c] = r
}

// Count returns how often an outcome came in a context.
func (t Counts) Count(c Context, outcome int32) int32 { return t.events[Event{c, outcome}] }

// Total returns how often a context came.
func (t Counts) Total(c Context) int32 { return t.rows[c].total }

// Mode returns the commonest outcome in a context, if it has any.
func (t Counts) Mode(c Context) (outcome int32, ok bool) {
	r, ok := t.rows[c]
	return r.top, ok
}

// Smooth blends an outcome's share in a context with its chance otherwise, by
// Witten-Bell smoothing: the more kinds were seen, the likelier a new one.
func (t Counts) Smooth(c Context, outcome int32, otherwise float64) float64 {
	r, ok := t.rows[c]
	if !ok {
		return otherwise
	}
	return (float64(t.Count(c, outcome)) + float64(r.kinds)*otherwise) / float64(r.total+r.kinds)
}

// Entropy returns the nats that it takes to say which items of a whole are in a part.
func Entropy(part, whole float64) float64 {
	xlogx := func(x float64) float64 { return x * math.Log(max(x, 1e-300)) }
	return xlogx(whole) - xlogx(part) - xlogx(whole-part)
}

// Prior is what can be said of a percept without any history. It gives every
// combination of levels some chance, so each learner falls back on it.
type Prior struct {
	Marginals [][]float64 // by column and level
	Modes     []int16     // each column's commonest level
	byAction  Counts
}

func newPrior(d *Data) *Prior {
	p := &Prior{byAction: NewCounts()}
	for step, symbol := range d.Symbols {
		if symbol != Missing {
			p.byAction.Add(Context{int32(d.Log.Actions[step])}, symbol)
		}
	}
	for column := range d.Quantizers {
		shares := d.marginal(column)
		p.Marginals = append(p.Marginals, shares)
		p.Modes = append(p.Modes, int16(slices.Index(shares, slices.Max(shares))))
	}
	return p
}

// marginal returns the share of each of a column's levels, with one step's worth spread evenly.
func (d *Data) marginal(column int) []float64 {
	q := &d.Quantizers[column]
	shares := slices.Repeat([]float64{1 / float64(len(q.Values))}, len(q.Values))
	total := 1.0
	for step := range d.Symbols {
		if level := q.Level(d.Log.Reading(step)[column]); level != Missing {
			shares[level]++
			total++
		}
	}
	for level := range shares {
		shares[level] /= total
	}
	return shares
}

// Independent returns o's chance if the columns had nothing to do with each other.
func (p *Prior) Independent(o *Percept) float64 {
	chance := 1.0
	for i, level := range o.Levels {
		if level != Missing {
			chance *= p.Marginals[i][level]
		}
	}
	return chance
}

// After returns o's chance after an action.
func (p *Prior) After(action int, o *Percept) float64 {
	return p.byAction.Smooth(Context{int32(action)}, o.Symbol, p.Independent(o))
}

// Usual returns the commonest percept after an action, or nil if the log never has it.
func (d *Data) Usual(action int) *Percept {
	if symbol, ok := d.Prior.byAction.Mode(Context{int32(action)}); ok {
		return &d.Percepts[symbol]
	}
	return nil
}
