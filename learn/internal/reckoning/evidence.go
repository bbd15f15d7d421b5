package reckoning

import "math"

// judge weighs whether two nodes are one. Its scores are log likelihood ratios,
// in nats, against their being unrelated.
type judge struct {
	*graph
	walls    [2*decisive + 1][2*decisive + 1]float64 // by each port's votes
	surprise [16]float64                             // of each length in cells
	pairs    []pair
	work     int // pairs compared so far
}

// pair is two nodes, reached through the port of a in the direction back, or -1.
type pair struct {
	a, b int32
	back int
}

// outlier is the least score of one comparison, since a map may have faults.
const outlier = -8

func newJudge(g *graph) *judge {
	j, rate := &judge{graph: g}, max(g.errorRate(), 0.002)
	const open = 0.6 // the share of ports that are
	odds := func(i int) float64 { return math.Pow((1-rate)/rate, float64(i-decisive)) }
	for a := range j.walls {
		for b := range j.walls {
			same := (open*odds(a)*odds(b) + 1 - open) / ((open*odds(a) + 1 - open) * (open*odds(b) + 1 - open))
			j.walls[a][b] = max(outlier, math.Log(same))
		}
	}
	counts, total := [len(j.surprise)]float64{}, 0.0
	for i := range g.nodes {
		for _, p := range g.nodes[i].ports[:2] {
			if p.runs > 0 {
				counts[j.class(&p)]++
				total++
			}
		}
	}
	for k, n := range counts {
		j.surprise[k] = min(3, -math.Log((n+1)/(total+2)))
	}
	return j
}

func (j *judge) class(p *port) int { return min(int(p.sum/p.runs+0.5), len(j.surprise)-1) }

// compare scores the ports of two nodes, when b is turned by so many quarters.
func (j *judge) compare(p pair, turn int) (score float64) {
	const rarity = 3 // of a goal among stops
	if j.work++; j.nodes[p.a].goal != j.nodes[p.b].goal {
		score = outlier
	} else if j.nodes[p.a].goal {
		score = rarity
	}
	for d := range 4 {
		if d == p.back {
			continue
		}
		a, b := &j.nodes[p.a].ports[d], &j.nodes[p.b].ports[(d-turn)&3]
		score += j.walls[a.votes()+decisive][b.votes()+decisive]
		if a.runs > 0 && b.runs > 0 {
			x, y := float64(a.sum/a.runs), float64(b.sum/b.runs)
			variance := j.variance * (x + y) / 2 * (1/float64(a.runs) + 1/float64(b.runs) + 0.1)
			score += max(outlier, j.surprise[j.class(a)]+0.4-(x-y)*(x-y)/(2*variance))
		}
	}
	return score
}

// look returns which of a node's ports are open.
func (j *judge) look(i int32) (open int) {
	for d := range 4 {
		if j.nodes[i].ports[d].votes() > 0 {
			open |= 1 << d
		}
	}
	return open
}

// evidence scores two nodes together with the neighbours that would then be one
// too, nearest first.
func (j *judge) evidence(start pair, turn int) (score float64) {
	const most, hopeless = 48, -12
	j.pairs = append(j.pairs[:0], start)
	var looks [16]float64
	for i := 0; i < len(j.pairs) && i < most && score > hopeless; i++ {
		p := j.pairs[i]
		gain := j.compare(p, turn)
		if look := j.look(p.a); gain > 0 {
			// Along a staircase or a ladder the same stops recur, and agree with a
			// shifted copy too, so each repeat counts for less.
			gain /= 1 + 2*looks[look]
			looks[look]++
		}
		score += gain
		for d := range 4 {
			if a, b := j.next(p.a, d), j.next(p.b, d-turn); d != p.back && a != 0 && b != 0 && (a != b || turn != 0) {
				j.pairs = append(j.pairs, pair{a, b, d ^ 2})
			}
		}
	}
	return score
}
