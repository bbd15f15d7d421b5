// Package suffix indexes a sequence of tokens by its suffix automaton, which
// finds every earlier occurrence of the recent past in constant time.
//
// A State stands for the substrings that end at the same set of positions.
// Its link leads to the state of their longest suffix that ends at more, so
// the links form the sequence's context tree, with unbranching paths merged.
// A sequence of n tokens has at most 2n states and 3n edges.
package suffix

import "iter"

// State is a set of substrings. Root is the empty one.
type State int32

// Root has no link.
const Root State = 0

type state struct {
	length int32 // of its longest substring
	link   State
	edges  int32 // the first of a list; negated if the state is wide
}

// wide reports whether the state has so many edges that a hash table finds them.
func (s *state) wide() bool { return s.edges < 0 }

func (s *state) firstEdge() int32 { return max(s.edges, -s.edges) }

// mostNarrow is the most edges that are quicker to find in a list than in a hash table.
const mostNarrow = 12

// bitset is a set of states.
type bitset []uint64

func (b bitset) add(s State)      { b[s/64] |= 1 << (s % 64) }
func (b bitset) has(s State) bool { return b[s/64]&(1<<(s%64)) != 0 }

type edge struct {
	token int32
	to    State
	next  int32
}

// Automaton is the index of one sequence.
type Automaton struct {
	states []state
	edges  []edge
	// wide finds the edges of the few states that have many.
	wide map[[2]int32]int32
	// prefixes has the states that were made for a prefix of the sequence.
	prefixes bitset
}

// New indexes the tokens, of which there are at most n.
func New(n int, tokens iter.Seq[int32]) *Automaton {
	a := &Automaton{
		states:   make([]state, 1, 2*n+1),
		edges:    make([]edge, 1, 3*n+1),
		wide:     map[[2]int32]int32{},
		prefixes: make(bitset, 2*n/64+1),
	}
	a.states[Root].link = -1
	last := Root
	for token := range tokens {
		last = a.extend(last, token)
	}
	return a
}

func (a *Automaton) newState(length int32, link State) State {
	a.states = append(a.states, state{length: length, link: link})
	return State(len(a.states) - 1)
}

// extend is the online construction of Blumer and others, "The smallest automaton
// recognizing the subwords of a text" (1985).
func (a *Automaton) extend(last State, token int32) State {
	now := a.newState(a.states[last].length+1, Root)
	a.prefixes.add(now)
	s := last
	var e int32
	for ; s >= 0; s = a.states[s].link {
		if e = a.find(s, token); e != 0 {
			break
		}
		a.add(s, token, now)
	}
	if s < 0 {
		return now
	}
	old := a.edges[e].to
	if a.states[old].length == a.states[s].length+1 {
		a.states[now].link = old
		return now
	}
	// Only the shorter of old's substrings end here too, so they split off.
	clone := a.newState(a.states[s].length+1, a.states[old].link)
	for token, to := range a.Edges(old) {
		a.add(clone, token, to)
	}
	for a.edges[e].to == old {
		a.edges[e].to = clone
		if s = a.states[s].link; s < 0 {
			break
		}
		e = a.find(s, token)
	}
	a.states[old].link = clone
	a.states[now].link = clone
	return now
}

// find returns the index of the edge that leaves s by a token, or 0.
func (a *Automaton) find(s State, token int32) int32 {
	if a.states[s].wide() {
		return a.wide[[2]int32{int32(s), token}]
	}
	e := a.states[s].edges
	for e != 0 && a.edges[e].token != token {
		e = a.edges[e].next
	}
	return e
}

func (a *Automaton) add(s State, token int32, to State) {
	from := &a.states[s]
	added := int32(len(a.edges))
	a.edges = append(a.edges, edge{token, to, from.firstEdge()})
	if from.wide() {
		from.edges = -added
		a.wide[[2]int32{int32(s), token}] = added
		return
	}
	earlier := 0
	for e := from.edges; e != 0; e = a.edges[e].next {
		earlier++
	}
	from.edges = added
	if earlier == mostNarrow {
		from.edges = -added
		for e := added; e != 0; e = a.edges[e].next {
			a.wide[[2]int32{int32(s), a.edges[e].token}] = e
		}
	}
}

// Len returns the number of states.
func (a *Automaton) Len() int { return len(a.states) }

// Link returns the state of s's next shorter suffixes, or -1 for Root.
func (a *Automaton) Link(s State) State { return a.states[s].link }

// Length returns the length of s's longest substring.
func (a *Automaton) Length(s State) int32 { return a.states[s].length }

// Next returns the state of s's substrings followed by token, or Root if they never are.
func (a *Automaton) Next(s State, token int32) State { return a.edges[a.find(s, token)].to }

// Edges yields each token that follows s, and where it leads.
func (a *Automaton) Edges(s State) iter.Seq2[int32, State] {
	return func(yield func(int32, State) bool) {
		for e := a.states[s].firstEdge(); e != 0; e = a.edges[e].next {
			if !yield(a.edges[e].token, a.edges[e].to) {
				return
			}
		}
	}
}

// Prefixes yields the state of each prefix of the sequence, longest first. The
// prefix ends at Length(s)-1, which is an end position of s and of all that
// its links lead to.
func (a *Automaton) Prefixes() iter.Seq[State] {
	return func(yield func(State) bool) {
		for s := State(len(a.states) - 1); s > Root; s-- {
			if a.prefixes.has(s) && !yield(s) {
				return
			}
		}
	}
}

// Counts returns the number of positions at which each state ends.
func (a *Automaton) Counts() []int32 {
	counts, children := make([]int32, len(a.states)), make([]int32, len(a.states))
	for _, s := range a.states[1:] {
		children[s.link]++
	}
	for s := range a.Prefixes() {
		counts[s]++
	}
	// A state passes its count up once all its children have passed theirs.
	for s := range a.Prefixes() {
		for s != Root && children[s] == 0 {
			link := a.states[s].link
			counts[link] += counts[s]
			children[s] = -1 // so that it passes its count only once
			children[link]--
			s = link
		}
	}
	return counts
}

// Match is the longest suffix of some text that occurs in the sequence. The
// zero Match is that of the empty text.
type Match struct {
	State  State
	Length int32
}

// Extend returns the match of the text with one more token.
func (a *Automaton) Extend(m Match, token int32) Match {
	for {
		if next := a.Next(m.State, token); next != Root {
			return Match{next, m.Length + 1}
		}
		if m.State == Root {
			return Match{}
		}
		m = a.Shorten(m)
	}
}

// Slide is Extend for a match that is kept to at most so many tokens.
func (a *Automaton) Slide(m Match, token, most int32) Match {
	m = a.Extend(m, token)
	if m.Length > most {
		m.Length = most
		if a.Length(a.Link(m.State)) >= most {
			m.State = a.Link(m.State)
		}
	}
	return m
}

// Shorten returns the longest suffix of m that ends at more positions.
func (a *Automaton) Shorten(m Match) Match {
	link := a.states[m.State].link
	return Match{link, a.states[link].length}
}
