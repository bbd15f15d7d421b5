package symbols

import (
	"iter"
	"slices"
	"sync"

	"github.com/reckon/reckon/internal/steps"
)

// Data is a log in symbols. It is immutable.
type Data struct {
	Log *steps.Log
	*Alphabet
	Symbols []int32 // of each step
	Prior   *Prior
	// Text indexes the log when it is first asked to.
	Text    func() *Text
	extents func() []extent
}

// New returns a log in the levels of some quantizers. A step that lacks only some
// readings gets the symbol that a predictor finds likeliest, since one dropped cell
// would otherwise cut a history in two.
func New(log *steps.Log, quantizers []Quantizer, newPredictor func(*Data) Predictor) *Data {
	a := newAlphabet(quantizers)
	symbols := make([]int32, log.Len())
	partial := false
	var o Percept
	for step := range symbols {
		a.Encode(&o, log.Reading(step))
		if o.Complete() {
			symbols[step] = a.add(&o)
		} else {
			symbols[step] = Missing
			partial = partial || !o.Blank()
		}
	}
	d := newData(log, a, symbols)
	if partial {
		return newData(log, a, d.imputed(newPredictor(d)))
	}
	return d
}

func newData(log *steps.Log, a *Alphabet, symbols []int32) *Data {
	d := &Data{Log: log, Alphabet: a, Symbols: symbols}
	d.Prior = newPrior(d)
	d.Text = sync.OnceValue(func() *Text { return newText(d) })
	d.extents = sync.OnceValue(func() []extent { return newExtents(d) })
	return d
}

func (d *Data) imputed(p Predictor) []int32 {
	symbols := slices.Clone(d.Symbols)
	for step, o := range d.Replay(p, 0) {
		if o.Complete() || o.Blank() {
			continue
		}
		if likeliest, _ := d.Impute(o, p.Probability); likeliest != nil {
			o.Symbol = likeliest.Symbol
			symbols[step] = likeliest.Symbol
		}
	}
	return symbols
}

// Len returns the number of steps.
func (d *Data) Len() int { return len(d.Symbols) }

// Episodic reports whether the log has enough episodes to tell how one starts.
func (d *Data) Episodic() bool { return len(d.Log.Episodes) >= 5 }

// Slice returns the steps from one up to another.
func (d *Data) Slice(from, to int) *Data {
	if from == 0 && to == d.Len() {
		return d
	}
	return newData(d.Log.Slice(from, to), d.Alphabet, d.Symbols[from:to])
}

// Commonest returns o's symbol or, if it lacks some readings, the commonest that agrees with it.
func (d *Data) Commonest(o *Percept) int32 {
	if o.Symbol == Missing && !o.Blank() {
		if likeliest, _ := d.Impute(o, d.Prior.Independent); likeliest != nil {
			return likeliest.Symbol
		}
	}
	return o.Symbol
}

// Predictor is one learner's view of an episode. Each step is a call of Expect,
// any number of questions, and then Observe.
type Predictor interface {
	Reset()
	// Expect prepares for an action, and may be called again for another.
	// NoAction breaks off the history.
	Expect(action int)
	// Probability sums to 1 over all complete combinations of levels.
	Probability(o *Percept) float64
	// Guess returns the percept that it predicts, or nil.
	Guess() *Percept
	Observe(o *Percept)
}

// Replay takes a predictor through the log, from a step that it takes as an episode's
// first. It yields each step and its percept between Expect and Observe.
func (d *Data) Replay(p Predictor, from int) iter.Seq2[int, *Percept] {
	return func(yield func(int, *Percept) bool) {
		var o Percept
		for step := from; step < d.Len(); step++ {
			if step == from || d.Log.Begins(step) {
				p.Reset()
			}
			p.Expect(int(d.Log.Actions[step]))
			d.Encode(&o, d.Log.Reading(step))
			o.Symbol = d.Symbols[step]
			if !yield(step, &o) {
				return
			}
			p.Observe(&o)
		}
	}
}
