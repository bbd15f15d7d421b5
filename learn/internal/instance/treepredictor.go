package instance

import (
	"math"

	"github.com/reckon/reckon/learn/internal/predict"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// treePredictor blends what followed in each node on the way to a leaf.
type treePredictor struct {
	descent
	data   *symbols.Data
	counts symbols.Counts // by node and action
	action int
	node   *node
}

func buildTreePredictor(d *symbols.Data, f fringe) func() symbols.Predictor {
	evidence := func(voters, groups []int32, n int) float64 { return codeLengthSaved(d, voters, groups, n) }
	t := growTree(d, f, func(*tree) {}, splitTest{evidence: evidence})
	counts := symbols.NewCounts()
	for _, n := range t.nodes {
		for action, voters := range n.voters {
			for _, step := range voters {
				if d.Symbols[step] != symbols.Missing {
					counts.Add(n.context(action), d.Symbols[step])
				}
			}
		}
	}
	return func() symbols.Predictor { return &treePredictor{descent: descent{tree: t}, data: d, counts: counts} }
}

func (n *node) context(action int) symbols.Context { return symbols.Context{n.number, int32(action)} }

// codeLengthSaved returns how many nats it saves to predict each voter's symbol from the
// earlier voters of its own group, rather than from all of them.
func codeLengthSaved(d *symbols.Data, voters, groups []int32, n int) (nats float64) {
	type key struct{ group, symbol int32 }
	sizes := make([]float64, n)
	counts := map[key]float64{}
	for i, step := range voters {
		own, all := key{groups[i], d.Symbols[step]}, key{symbols.Any, d.Symbols[step]}
		together := (counts[all] + 1/float64(len(d.Percepts)+1)) / float64(i+1)
		nats += math.Log((counts[own] + together) / (sizes[own.group] + 1) / together)
		counts[own]++
		counts[all]++
		sizes[own.group]++
	}
	return nats
}

func (p *treePredictor) Expect(action int) {
	p.action = action
	p.node = p.here()
}

func (p *treePredictor) Observe(o *symbols.Percept) { p.follow(p.action, o.Symbol) }

func (p *treePredictor) Probability(o *symbols.Percept) float64 { return p.chance(p.node, o) }

func (p *treePredictor) chance(n *node, o *symbols.Percept) float64 {
	if n == nil {
		return p.data.Prior.Independent(o)
	}
	return p.counts.Smooth(n.context(p.action), o.Symbol, p.chance(n.parent, o))
}

func (p *treePredictor) Guess() *symbols.Percept {
	var candidates []*symbols.Percept
	for n := p.node; n != nil; n = n.parent {
		if symbol, ok := p.counts.Mode(n.context(p.action)); ok {
			candidates = append(candidates, &p.data.Percepts[symbol])
		}
	}
	return predict.Likeliest(p, candidates)
}
