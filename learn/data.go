package learn

import (
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon/learn/internal/suffix"
)

// data is a log in symbols, with what several learners derive from it.
type data struct {
	log *Log
	*alphabet
	symbols []int32 // of each step
	prior   *prior
	text    func() *text
	extents func() []extent
}

func newData(log *Log, scales []Quantizer) *data {
	a := &alphabet{scales: scales, numbers: map[string]int32{}}
	a.tolerant = slices.ContainsFunc(scales, func(s Quantizer) bool { return s.Tolerance != Tolerance{} })
	symbols := make([]int32, log.Len())
	partial := false
	var o percept
	for step := range symbols {
		a.encode(&o, log.Reading(step))
		if o.complete() {
			symbols[step] = a.learn(&o)
		} else {
			symbols[step] = missing
			partial = partial || log.Sensed(step)
		}
	}
	d := symbolised(log, a, symbols)
	if partial {
		return symbolised(log, a, d.filled())
	}
	return d
}

func symbolised(log *Log, a *alphabet, symbols []int32) *data {
	d := &data{log: log, alphabet: a, symbols: symbols}
	d.prior = newPrior(d)
	d.text = sync.OnceValue(func() *text { return newText(d) })
	d.extents = sync.OnceValue(func() []extent { return newExtents(d) })
	return d
}

// episodic reports whether the log has enough episodes to tell how one starts.
func (d *data) episodic() bool { return len(d.log.Episodes) >= 5 }

// slice returns the steps from one up to another.
func (d *data) slice(from, to int) *data {
	return symbolised(d.log.Slice(from, to), d.alphabet, d.symbols[from:to])
}

// filled returns the symbols, with those of steps that lack only some readings
// guessed by a context tree. One dropped cell would otherwise cut a history in two.
func (d *data) filled() []int32 {
	symbols := slices.Clone(d.symbols)
	t := buildTree(d, nil)()
	var o percept
	for step, action := range d.log.Actions {
		if d.log.Begins(step) {
			t.reset()
		}
		t.expect(int(action))
		d.encode(&o, d.log.Reading(step))
		if !o.complete() && slices.Max(o.levels) != missing {
			if likeliest, _ := d.complete(&o, t.probability); likeliest != nil {
				o.symbol = likeliest.symbol
				symbols[step] = likeliest.symbol
			}
		}
		t.observe(&o)
	}
	return symbols
}

// text is the log as one string of tokens, each action before its symbol.
type text struct {
	tokens []int32
	*suffix.Automaton
	frequencies func() *frequencies
}

// gap is the token between stretches that no history may span.
const gap = math.MinInt32

func actionToken(action int) int32 { return int32(-2 - action) }
func isAction(token int32) bool    { return token < missing && token != gap }

func newText(d *data) *text {
	tokens := make([]int32, 0, 2*len(d.symbols)+len(d.log.Episodes)+1)
	for step, symbol := range d.symbols {
		action := int(d.log.Actions[step])
		if d.log.Begins(step) || action == NoAction || symbol == missing {
			tokens = append(tokens, gap)
		}
		if symbol != missing && action != NoAction {
			tokens = append(tokens, actionToken(action))
		}
		if symbol != missing {
			tokens = append(tokens, symbol)
		}
	}
	t := &text{tokens: tokens, Automaton: suffix.New(len(tokens), slices.Values(tokens))}
	t.frequencies = sync.OnceValue(func() *frequencies { return newFrequencies(t.Automaton) })
	return t
}

// frequencies says how often each token follows the contexts of a state.
type frequencies struct {
	*suffix.Automaton
	total []int32
	top   []int32 // the token that follows most often
}

func newFrequencies(a *suffix.Automaton) *frequencies {
	f := &frequencies{a, a.Counts(), make([]int32, a.Len())}
	for s := range f.top {
		var most int32
		for token, to := range a.Edges(suffix.State(s)) {
			if f.total[to] > most {
				f.top[s] = token
				most = f.total[to]
			}
		}
	}
	return f
}

func (f *frequencies) count(s suffix.State, token int32) int32 {
	if to := f.Next(s, token); to != suffix.Root {
		return f.total[to]
	}
	return 0
}
