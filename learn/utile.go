package learn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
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

// growTree splits leaves for as long as any way on their fringe passes a test.
// Before each round it calls prepare. The test returns how strongly some groups
// of steps, each in the order that prepare left them in, differ.
func growTree(d *data, f fringe, prepare func(*utile), test func(steps, groups []int32, n int) float64) *utile {
	t := &utile{past: past{alphabet: d.alphabet}, actions: len(d.log.ActionNames)}
	root := t.add(nil)
	for step, action := range d.log.Actions {
		if t.past.add(int(action), d.symbols[step], d.log.begins(step)); t.steps[step].age > 0 || action != NoAction && d.episodic() {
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
func (t *utile) split(n *node, ways [][]distinction, test func(steps, groups []int32, n int) float64) bool {
	var chosen []distinction
	var groups []int32
	const significant = 8 // nats
	most, numbers := significant+math.Log(float64(len(ways)+1)), map[uint64]int32{}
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
				score += max(0, test(steps, groups, len(numbers)))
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

// utileAgent acts by the Q-values of a tree's leaves.
type utileAgent struct {
	descent
	instances *instances
}

func (f fringe) agent(d *data, _ *parameters, pay *payoff) mind {
	in := newInstances(d, pay, mostInstances)
	after := make([]int32, len(in.q))
	tree := growTree(in.data, f, func(t *utile) {
		voters := make([][]int32, len(t.nodes)*t.actions)
		for step := range after {
			n := t.find(&t.past, step)
			after[step] = n.number
			copy(voters[int(n.number)*t.actions:], n.voters)
		}
		in.iterate(after, voters)
		for _, steps := range voters {
			slices.SortFunc(steps, func(a, b int32) int { return cmp.Compare(in.q[a], in.q[b]) })
		}
	}, in.differ)
	return &utileAgent{descent{utile: tree}, in}
}

func (a *utileAgent) observe(action int, o *percept) { a.follow(action, a.instances.fill(o)) }

func (a *utileAgent) choose(_ context.Context, open []int, r *reckon.Rand) (int, float64) {
	for n := a.here(); n != nil; n = n.parent {
		if action, q := best(open, r, func(action int) float64 { return a.instances.vote(n.voters[action]) }); action != NoAction {
			return action, q
		}
	}
	return NoAction, 0
}

// differ returns the evidence, in nats, that some groups' Q-values are distributed
// unlike the rest. The steps are in the order of their values. It is McCallum's
// Kolmogorov-Smirnov test in Berk and Jones's form, which weighs a gap between two
// distributions by its likelihood, and so also notices a reward that is rare.
func (in *instances) differ(steps, groups []int32, n int) (nats float64) {
	const accident, alike = 3, 2e-3 // nats for each group; relative difference
	sizes, below, gaps := make([]float64, n), make([]float64, n), make([]float64, n)
	for _, g := range groups {
		sizes[g]++
	}
	all := float64(len(steps))
	// A group is farthest from the rest just before or after one of its own values.
	measure := func(ties []int32, passed float64) {
		for _, g := range ties {
			gaps[g] = max(gaps[g], entropy(passed, all)-entropy(below[g], sizes[g])-entropy(passed-below[g], all-sizes[g]))
		}
	}
	var ties []int32
	for from, to := 0, 0; from < len(steps); from = to {
		for q := in.q[steps[from]]; to < len(steps) && in.q[steps[to]] <= q+alike*math.Abs(q); {
			to++
		}
		ties = append(ties[:0], groups[from:to]...)
		slices.Sort(ties)
		ties = slices.Compact(ties)
		measure(ties, float64(from))
		for _, g := range groups[from:to] {
			below[g]++
		}
		measure(ties, float64(to))
	}
	for _, gap := range gaps {
		nats += max(0, gap-accident)
	}
	return nats
}

// utilePredictor blends what followed in each node on the way to a leaf.
type utilePredictor struct {
	descent
	data   *data
	counts table // by node and action
	action int
	node   *node
}

func (f fringe) predictor(d *data, _ *parameters) func() tracker {
	if n := len(d.symbols); n > mostInstances {
		d = d.slice(n-mostInstances, n)
	}
	tree, counts := growTree(d, f, func(*utile) {}, d.foretells), newTable()
	for _, n := range tree.nodes {
		for action, steps := range n.voters {
			for _, step := range steps {
				if d.symbols[step] != missing {
					counts.add(context4{n.number, int32(action)}, d.symbols[step])
				}
			}
		}
	}
	return func() tracker { return &utilePredictor{descent: descent{utile: tree}, data: d, counts: counts} }
}

// foretells returns how many nats it saves to predict each step's symbol from the
// earlier steps of its own group, rather than from all of them.
func (d *data) foretells(steps, groups []int32, n int) (saved float64) {
	sizes, counts := make([]float64, n), map[[2]int32]float64{}
	for i, step := range steps {
		own, all := [2]int32{groups[i], d.symbols[step]}, [2]int32{-1, d.symbols[step]}
		together := (counts[all] + 1/float64(len(d.percepts)+1)) / float64(i+1)
		saved += math.Log((counts[own] + together) / (sizes[groups[i]] + 1) / together)
		counts[own], counts[all], sizes[groups[i]] = counts[own]+1, counts[all]+1, sizes[groups[i]]+1
	}
	return saved
}

func (p *utilePredictor) expect(action int) { p.action, p.node = action, p.here() }

func (p *utilePredictor) observe(o *percept) { p.follow(p.action, o.symbol) }

func (p *utilePredictor) probability(o *percept) float64 { return p.chance(p.node, o) }

func (p *utilePredictor) chance(n *node, o *percept) float64 {
	if n == nil {
		return p.data.prior.independent(o)
	}
	return p.counts.smooth(context4{n.number, int32(p.action)}, o.symbol, p.chance(n.parent, o))
}

func (p *utilePredictor) guess() *percept {
	var candidates []*percept
	for n := p.node; n != nil; n = n.parent {
		if r, ok := p.counts.rows[context4{n.number, int32(p.action)}]; ok {
			candidates = append(candidates, &p.percepts[r.top])
		}
	}
	return likeliest(p, candidates)
}
