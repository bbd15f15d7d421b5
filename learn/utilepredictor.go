package learn

import "math"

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
	tree, counts := growTree(d, f, func(*utile) {}, test{d.foretells, 0}), newTable()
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
