package learn

import (
	"math"
	"slices"
)

// Utile Suffix Memory and U-Tree sort histories into the leaves of one kind of
// tree. A leaf splits when some further distinction, on its fringe, tells apart
// steps with different futures: different Q-values for an agent, and different
// next observations for a predictor.

// distinction is one thing to ask of a history: so many steps ago, what a column
// read, or the whole observation, or the action.
type distinction struct{ lag, column int }

const (
	wholeObservation = -1
	theAction        = -2
	longestLag       = 16
)

// fringe returns the ways to look beyond a leaf that some distinctions lead to.
// Each is a list of further ones to ask together.
type fringe func(path []distinction, columns int) [][]distinction

var (
	// suffixes is USM's: whole observations and actions, strictly from the latest back.
	suffixes fringe = func(path []distinction, _ int) (ways [][]distinction) {
		const depth = 4
		var way []distinction
		for i := len(path); i < min(len(path)+depth, 2*longestLag); i++ {
			way = append(way, distinction{i / 2, [...]int{wholeObservation, theAction}[i%2]})
			ways = append(ways, way)
		}
		return ways
	}
	// features is U-Tree's: any one column or action, from about as far back as the path has looked.
	features fringe = func(path []distinction, columns int) (ways [][]distinction) {
		reach := 2
		for _, d := range path {
			reach = max(reach, d.lag+3)
		}
		for lag := range min(reach, longestLag) {
			for column := theAction; column < columns; column++ {
				if d := (distinction{lag, column}); column != wholeObservation && !slices.Contains(path, d) {
					ways = append(ways, []distinction{d})
				}
			}
		}
		return ways
	}
)

// past is the steps of a log, or of an episode, as distinctions see them.
type past struct {
	*alphabet
	steps []pastStep
}

type pastStep struct {
	action, symbol int32
	age            int // steps before it in its episode
}

func (p *past) add(action int, symbol int32, first bool) {
	s := pastStep{int32(action), symbol, 0}
	if !first && action != NoAction {
		s.age = p.steps[len(p.steps)-1].age + 1
	}
	p.steps = append(p.steps, s)
}

// before returns the step before one in its episode, or -1.
func (p *past) before(step int32) int {
	if p.steps[step].age == 0 {
		return -1
	}
	return int(step) - 1
}

// answer returns what a distinction finds in the history that ends with a step.
func (p *past) answer(step int, d distinction) int32 {
	if step < 0 || d.lag > p.steps[step].age {
		return missing
	}
	switch s := p.steps[step-d.lag]; {
	case d.column == theAction:
		return s.action
	case d.column == wholeObservation || s.symbol == missing:
		return s.symbol
	default:
		return int32(p.percepts[s.symbol].levels[d.column])
	}
}

// node is a set of histories.
type node struct {
	parent *node
	path   []distinction // from the root; a node that has split has its own too
	// children is nil in a leaf.
	children map[int32]*node
	// voters has, for each action, the steps that took it after one of the histories.
	voters [][]int32
	number int32
}

// utile is a tree over a log.
type utile struct {
	past
	actions int
	nodes   []*node // the root first
}

// test says whether to split.
type test struct {
	// evidence returns the nats for there being a difference between the n groups
	// of some steps that took one action. Over all actions it takes enough of them.
	evidence func(steps, groups []int32, n int) float64
	enough   float64
}

// growTree splits leaves for as long as any way on their fringe passes a test.
// Before each round it calls prepare, which may reorder the voters.
func growTree(d *data, f fringe, prepare func(*utile), test test) *utile {
	t := &utile{past: past{alphabet: d.alphabet}, actions: len(d.log.ActionNames)}
	root := t.add(nil)
	for step, action := range d.log.Actions {
		if t.past.add(int(action), d.symbols[step], d.log.Begins(step)); t.steps[step].age > 0 || action != NoAction && d.episodic() {
			root.voters[action] = append(root.voters[action], int32(step))
		}
	}
	const mostRounds, mostVoters = 3 * longestLag, 1 << 22
	for round, grown := 0, true; ; round++ {
		if prepare(t); !grown || round == mostRounds {
			return t
		}
		grown = false
		for _, n := range t.nodes {
			if n.children == nil && len(t.nodes)*t.actions < mostVoters {
				grown = t.split(n, f(n.path, len(d.scales)), test) || grown
			}
		}
	}
}

func (t *utile) add(parent *node) *node {
	n := &node{parent: parent, voters: make([][]int32, t.actions), number: int32(len(t.nodes))}
	if t.nodes = append(t.nodes, n); parent != nil {
		n.path = parent.path
	}
	return n
}

// split makes the first distinction of the way that passes the test best, if any
// does. The recent past goes first, lest an older one scatter the evidence for it.
func (t *utile) split(n *node, ways [][]distinction, test test) bool {
	var chosen []distinction
	var groups []int32
	most, numbers := test.enough+math.Log(float64(len(ways)+1)), map[uint64]int32{}
	for _, way := range ways {
		if chosen != nil && way[0].lag > chosen[0].lag {
			break
		}
		score := 0.0
		for _, steps := range n.voters {
			clear(numbers)
			groups = groups[:0]
			for _, step := range steps {
				var key uint64
				for _, d := range way {
					key = key*0x9e3779b97f4a7c15 + uint64(t.answer(t.before(step), d)+2)
				}
				group, ok := numbers[key]
				if !ok {
					group = int32(len(numbers))
					numbers[key] = group
				}
				groups = append(groups, group)
			}
			if len(numbers) > 1 {
				score += max(0, test.evidence(steps, groups, len(numbers)))
			}
		}
		if score > most {
			chosen, most = way, score
		}
	}
	if chosen == nil {
		return false
	}
	n.path, n.children = append(slices.Clip(n.path), chosen[0]), map[int32]*node{}
	for action, steps := range n.voters {
		for _, step := range steps {
			answer := t.answer(t.before(step), chosen[0])
			if n.children[answer] == nil {
				n.children[answer] = t.add(n)
			}
			child := n.children[answer]
			child.voters[action] = append(child.voters[action], step)
		}
	}
	return true
}

// find returns the deepest node that has the history which ends with a step.
func (t *utile) find(p *past, step int) *node {
	for n := t.nodes[0]; ; {
		if n.children == nil {
			return n
		}
		child := n.children[p.answer(step, n.path[len(n.path)-1])]
		if child == nil {
			return n
		}
		n = child
	}
}

// descent follows an episode through a tree.
type descent struct {
	*utile
	episode past
}

func (d *descent) reset() { d.episode = past{d.alphabet, d.episode.steps[:0]} }

func (d *descent) follow(action int, symbol int32) {
	if steps := d.episode.steps; len(steps) == 4*longestLag {
		d.episode.steps = append(steps[:0], steps[3*longestLag:]...)
	}
	d.episode.add(action, symbol, len(d.episode.steps) == 0)
}

func (d *descent) here() *node { return d.find(&d.episode, len(d.episode.steps)-1) }

// mostInstances bounds the steps that a tree is grown from.
const mostInstances = 100_000
