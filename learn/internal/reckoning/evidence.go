package reckoning

import "math"

// judge weighs whether two nodes are one. Its scores are log likelihood ratios,
// in nats, against their being unrelated.
type judge struct {
	*graph
	walls    [2*decisiveVotes + 1][2*decisiveVotes + 1]float64 // by each port's votes
	surprise [16]float64                                       // of each length in cells
	pairs    []pair
	work     int // pairs compared so far
}

// pair is two nodes, reached through the port of a in the direction back, or noPort.
type pair struct {
	a, b int32
	back int
}

const noPort = -1

func newJudge(g *graph) *judge {
	j := &judge{graph: g}
	rate := max(g.errorRate(), leastErrorRate)
	odds := func(i int) float64 { return math.Pow((1-rate)/rate, float64(i-decisiveVotes)) }
	for a := range j.walls {
		for b := range j.walls {
			together := openShare*odds(a)*odds(b) + 1 - openShare
			apart := (openShare*odds(a) + 1 - openShare) * (openShare*odds(b) + 1 - openShare)
			j.walls[a][b] = max(outlier, math.Log(together/apart))
		}
	}
	var counts [len(j.surprise)]float64
	total := 0.0
	for i := range g.nodes {
		for _, p := range g.nodes[i].ports[:2] { // each corridor once
			if p.runs > 0 {
				counts[j.lengthClass(&p)]++
				total++
			}
		}
	}
	for k, n := range counts {
		j.surprise[k] = min(3, -math.Log((n+1)/(total+2)))
	}
	return j
}

func (j *judge) lengthClass(p *port) int { return min(int(p.sum/p.runs+0.5), len(j.surprise)-1) }

// compare scores the ports of two nodes, when b is turned by so many quarters.
func (j *judge) compare(p pair, turn int) (score float64) {
	j.work++
	if j.nodes[p.a].goal != j.nodes[p.b].goal {
		score = outlier
	} else if j.nodes[p.a].goal {
		score = goalRarity
	}
	for d := range Directions {
		if d == p.back {
			continue
		}
		a, b := &j.nodes[p.a].ports[d], &j.nodes[p.b].ports[compass(d-turn)]
		score += j.walls[a.votes()+decisiveVotes][b.votes()+decisiveVotes]
		if a.runs > 0 && b.runs > 0 {
			x, y := float64(a.sum/a.runs), float64(b.sum/b.runs)
			variance := j.variance * (x + y) / 2 * (1/float64(a.runs) + 1/float64(b.runs) + 0.1)
			score += max(outlier, j.surprise[j.lengthClass(a)]+0.4-(x-y)*(x-y)/(2*variance))
		}
	}
	return score
}

// shape returns which of a node's ports are open, as a bit for each direction.
func (j *judge) shape(i int32) (open int) {
	for d := range Directions {
		if j.nodes[i].ports[d].votes() > 0 {
			open |= 1 << d
		}
	}
	return open
}

// evidence scores two nodes together with the neighbours that would then be one
// too, nearest first.
func (j *judge) evidence(start pair, turn int) (score float64) {
	j.pairs = append(j.pairs[:0], start)
	var repeats [1 << Directions]float64 // of each shape
	for i := 0; i < len(j.pairs) && i < mostPairs && score > hopeless; i++ {
		p := j.pairs[i]
		gain := j.compare(p, turn)
		if gain > 0 {
			// Along a staircase or a ladder the same stops recur, and agree with a
			// shifted copy too, so each repeat counts for less.
			shape := j.shape(p.a)
			gain /= 1 + 2*repeats[shape]
			repeats[shape]++
		}
		score += gain
		for d := range Directions {
			a, b := j.next(p.a, d), j.next(p.b, d-turn)
			if d != p.back && a != 0 && b != 0 && (a != b || turn != 0) {
				j.pairs = append(j.pairs, pair{a, b, opposite(d)})
			}
		}
	}
	return score
}
