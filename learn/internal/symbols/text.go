package symbols

import (
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/suffix"
)

// Text is a log as one string of tokens, each action before its symbol, with the
// suffix automaton of that string.
type Text struct {
	*suffix.Automaton
	Tokens []int32
	// Start is the match of an episode's empty history.
	Start suffix.Match
	// Frequencies counts when it is first asked to.
	Frequencies func() *Frequencies
}

// LongestContext is the most tokens of history that a context tree or NSM looks at.
const LongestContext = 48

// gap is the token between stretches that no history may span.
const gap = math.MinInt32

// ActionToken returns an action's token, which is below every symbol's.
func ActionToken(action int) int32 { return int32(Missing - 1 - action) }

// IsAction reports whether a token is an action's.
func IsAction(token int32) bool { return token < Missing && token != gap }

func newText(d *Data) *Text {
	tokens := make([]int32, 0, 2*d.Len()+len(d.Log.Episodes)+1)
	for step, symbol := range d.Symbols {
		action := int(d.Log.Actions[step])
		if d.Log.Begins(step) || action == steps.NoAction || symbol == Missing {
			tokens = append(tokens, gap)
		}
		if symbol != Missing && action != steps.NoAction {
			tokens = append(tokens, ActionToken(action))
		}
		if symbol != Missing {
			tokens = append(tokens, symbol)
		}
	}
	t := &Text{Tokens: tokens, Automaton: suffix.New(len(tokens), slices.Values(tokens))}
	if d.Episodic() {
		t.Start = t.Extend(suffix.Match{}, gap)
	}
	t.Frequencies = sync.OnceValue(func() *Frequencies { return newFrequencies(t.Automaton) })
	return t
}

// Frequencies says how often each token follows the contexts of a state.
type Frequencies struct {
	*suffix.Automaton
	Total []int32
	Top   []int32 // the token that follows most often
}

func newFrequencies(a *suffix.Automaton) *Frequencies {
	f := &Frequencies{a, a.Counts(), make([]int32, a.Len())}
	for s := range f.Top {
		var most int32
		for token, to := range a.Edges(suffix.State(s)) {
			if f.Total[to] > most {
				f.Top[s] = token
				most = f.Total[to]
			}
		}
	}
	return f
}

// Count returns how often a token follows a state.
func (f *Frequencies) Count(s suffix.State, token int32) int32 {
	if to := f.Next(s, token); to != suffix.Root {
		return f.Total[to]
	}
	return 0
}

// Index has, for each state of a Text that ends in an action, the K latest places
// where it does. A history's nearest neighbours are those of its own state, and then
// of the states of its ever shorter suffixes. Each of those ends in more places than
// the last, so about K states are enough.
type Index struct {
	*Text
	K      int
	starts []int32 // of each state's list in latest, and then the end
	latest []int32
}

// NewIndex returns an index for k neighbours, of which there are fewer than 256.
func (t *Text) NewIndex(k int) *Index {
	x := &Index{Text: t, K: k, starts: make([]int32, t.Len()+1)}
	// Going from the latest place to the earliest, a state that is full has only
	// full states above it, so the work is k for each state whatever the log.
	sizes := make([]uint8, t.Len())
	fill := func(add func(s suffix.State, at int32)) {
		clear(sizes)
		for prefix := range t.Prefixes() {
			at := t.Length(prefix) - 1
			if !IsAction(t.Tokens[at]) {
				continue
			}
			for s := prefix; s != suffix.Root && int(sizes[s]) < k; s = t.Link(s) {
				add(s, at)
				sizes[s]++
			}
		}
	}
	fill(func(suffix.State, int32) {}) // only to find the sizes
	for s, size := range sizes {
		x.starts[s+1] = x.starts[s] + int32(size)
	}
	x.latest = make([]int32, x.starts[len(sizes)])
	fill(func(s suffix.State, at int32) { x.latest[x.starts[s]+int32(sizes[s])] = at })
	return x
}

// Latest returns the places in Tokens at which a state last ended, the latest first.
func (x *Index) Latest(s suffix.State) []int32 { return x.latest[x.starts[s]:x.starts[s+1]] }
