package instance

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// NewUSM returns Utile Suffix Memory.
func NewUSM(t *learner.Task) learner.Learner { return newTreeLearner(t, suffixes) }

// NewUTree returns U-Tree.
func NewUTree(t *learner.Task) learner.Learner { return newTreeLearner(t, features) }

func newTreeLearner(t *learner.Task, f fringe) learner.Learner {
	return actor{
		learner.Rebuilt(func() func() symbols.Predictor { return buildTreePredictor(t.Latest(treeSteps).Data, f) }),
		func() learner.Policy { return newTreePolicy(t.Latest(treeSteps), f) },
	}
}

// tree sorts a log's histories into leaves. A leaf splits when some further distinction,
// on its fringe, tells apart steps with different futures: different Q-values for a
// policy, and different next observations for a predictor.
type tree struct {
	log     history
	actions int
	nodes   []*node // the root first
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

// splitTest says whether to split.
type splitTest struct {
	// evidence returns the nats for there being a difference between the n groups
	// of some steps that took one action. Over all actions it takes enough of them.
	evidence func(steps, groups []int32, n int) float64
	enough   float64
}

// growTree splits leaves for as long as any way on their fringe passes a test. Before
// each round, and after the last, it calls prepare, which may reorder the voters.
func growTree(d *symbols.Data, f fringe, prepare func(*tree), test splitTest) *tree {
	t := &tree{log: history{percepts: d.Percepts}, actions: len(d.Log.ActionNames)}
	root := t.add(nil)
	for step, action := range d.Log.Actions {
		t.log.add(int(action), d.Symbols[step], d.Log.Begins(step))
		if t.log.steps[step].age > 0 || action != steps.NoAction && d.Episodic() {
			root.voters[action] = append(root.voters[action], int32(step))
		}
	}
	prepare(t)
	for range mostRounds {
		before := len(t.nodes)
		for _, n := range t.nodes {
			if n.children != nil || len(t.nodes)*t.actions >= mostVoterLists {
				continue
			}
			if way := t.bestWay(n, f(n.path, len(d.Quantizers)), test); way != nil {
				t.split(n, way[0])
			}
		}
		prepare(t)
		if len(t.nodes) == before {
			break
		}
	}
	return t
}

func (t *tree) add(parent *node) *node {
	n := &node{parent: parent, voters: make([][]int32, t.actions), number: int32(len(t.nodes))}
	if parent != nil {
		n.path = parent.path
	}
	t.nodes = append(t.nodes, n)
	return n
}

// bestWay returns the way that passes the test best, or nil if none does. The recent
// past goes first, lest an older distinction scatter the evidence for it.
func (t *tree) bestWay(n *node, ways [][]distinction, test splitTest) (best []distinction) {
	most := test.enough + math.Log(float64(len(ways)+1))
	var groups []int32
	numbers := map[uint64]int32{}
	for _, way := range ways {
		if best != nil && way[0].lag > best[0].lag {
			break
		}
		score := 0.0
		for _, voters := range n.voters {
			clear(numbers)
			groups = groups[:0]
			for _, step := range voters {
				key := t.log.answers(t.log.before(step), way)
				group, ok := numbers[key]
				if !ok {
					group = int32(len(numbers))
					numbers[key] = group
				}
				groups = append(groups, group)
			}
			if len(numbers) > 1 {
				score += max(0, test.evidence(voters, groups, len(numbers)))
			}
		}
		if score > most {
			best, most = way, score
		}
	}
	return best
}

func (t *tree) split(n *node, by distinction) {
	n.path = append(slices.Clip(n.path), by)
	n.children = map[int32]*node{}
	for action, voters := range n.voters {
		for _, step := range voters {
			answer := t.log.answer(t.log.before(step), by)
			if n.children[answer] == nil {
				n.children[answer] = t.add(n)
			}
			child := n.children[answer]
			child.voters[action] = append(child.voters[action], step)
		}
	}
}

// find returns the deepest node that has the history which ends with a step.
func (t *tree) find(h *history, step int) *node {
	n := t.nodes[0]
	for n.children != nil {
		child := n.children[h.answer(step, n.path[len(n.path)-1])]
		if child == nil {
			break
		}
		n = child
	}
	return n
}

// descent follows an episode through a tree.
type descent struct {
	tree    *tree
	episode history
}

func (d *descent) Reset() { d.episode = history{d.tree.log.percepts, d.episode.steps[:0]} }

func (d *descent) follow(action int, symbol int32) {
	if kept := d.episode.steps; len(kept) == 4*longestLag {
		d.episode.steps = slices.Delete(kept, 0, len(kept)-longestLag)
	}
	d.episode.add(action, symbol, len(d.episode.steps) == 0)
}

func (d *descent) here() *node { return d.tree.find(&d.episode, len(d.episode.steps)-1) }
