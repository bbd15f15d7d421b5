package chmm

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
)

// Config says how to train.
type Config struct {
	// Clones has the number of each symbol's, from 1 to MaxClones.
	Clones []int32
	// Iterations is the most that are made. Training ends sooner when ten of
	// them together gain less than Tolerance nats a step.
	Iterations int
	Tolerance  float64
	Rand       reckon.Rand
}

// Train fits a model to some steps, from a random start. It also returns their
// log likelihood before each iteration. When ctx ends it returns what it has.
func Train(ctx context.Context, steps []Step, c Config) (*Model, []float64) {
	t := newTrainer(steps, c.Clones)
	t.randomise(&c.Rand)
	var history []float64
	for n := 0; n < max(c.Iterations, 1) && (n == 0 || ctx.Err() == nil); n++ {
		t.maximise()
		history = append(history, t.expect())
		if n >= 20 && c.Tolerance > 0 && history[n]-history[n-10] < c.Tolerance*float64(len(steps)) {
			break
		}
	}
	for _, e := range t.exits {
		t.total(e)
	}
	return t.Model, history
}

type trainer struct {
	*Model
	exits []*exit
	moves []move
	// forward has the transition probabilities, laid out like Counts, and
	// backward has each block transposed.
	forward, backward []float32
	transposed        []int32   // the offsets into backward
	alphas            []float32 // each step's forward message, not normalised
	scales            []float32 // the reciprocal of its sum
	beta, spare       []float32
}

// move is a step, with all that the inner loops need to hand.
type move struct {
	block, transposed int32 // offsets; block is -1 at the start of a sequence
	alpha             int32
	clones, stride    int32
}

func newTrainer(steps []Step, clones []int32) *trainer {
	t := &trainer{Model: &Model{Clones: clones}, transposed: []int32{0}, scales: make([]float32, len(steps))}
	blocks, number := make([]int32, len(steps)), map[Link]int32{}
	for i, s := range steps {
		if blocks[i] = -1; i == 0 || s.Action < 0 {
			continue
		}
		l := Link{steps[i-1].Symbol, s.Action, s.Symbol}
		b, ok := number[l]
		if !ok {
			b, number[l], t.Links = int32(len(t.Links)), int32(len(t.Links)), append(t.Links, l)
			t.transposed = append(t.transposed, t.transposed[b]+clones[l.To]*padded(clones[l.From]))
		}
		blocks[i] = b
	}
	t.exits = t.index()
	var alpha int32
	for i, s := range steps {
		m := move{block: -1, alpha: alpha, clones: clones[s.Symbol], stride: padded(clones[s.Symbol])}
		if b := blocks[i]; b >= 0 {
			m.block, m.transposed = t.offsets[b], t.transposed[b]
		}
		t.moves, alpha = append(t.moves, m), alpha+m.stride
	}
	size := t.offsets[len(t.Links)]
	t.Counts, t.forward, t.backward = make([]float32, size), make([]float32, size), make([]float32, t.transposed[len(t.Links)])
	t.alphas, t.beta, t.spare = make([]float32, alpha), make([]float32, MaxClones), make([]float32, MaxClones)
	return t
}

func (t *trainer) randomise(r *reckon.Rand) {
	for b := range int32(len(t.Links)) {
		_, columns, stride := t.shape(b)
		for i, counts := 0, t.in(t.Counts, b); i < len(counts); i++ {
			if int32(i)%stride < columns {
				counts[i] = float32(r.Float64())
			}
		}
	}
}

// pseudocount is added to every transition. It keeps messages within the range
// of a float32, and lets a transition that was given up come back.
const pseudocount = 3e-4

// maximise turns the counts into probabilities.
func (t *trainer) maximise() {
	for _, e := range t.exits {
		t.total(e)
		var columns float32
		for _, b := range e.blocks {
			columns += float32(t.Clones[t.Links[b].To])
		}
		for _, b := range e.blocks {
			_, n, stride := t.shape(b)
			counts, forward, backward := t.in(t.Counts, b), t.in(t.forward, b), t.backward[t.transposed[b]:]
			across := int(padded(t.Clones[e.from]))
			for i, total := range e.totals {
				scale, row := 1/(total+pseudocount*columns), forward[i*int(stride):][:n]
				for j, count := range counts[i*int(stride):][:n] {
					p := (count + pseudocount) * scale
					row[j], backward[j*across+i] = p, p
				}
			}
		}
	}
}

// expect sets the counts by the forward-backward algorithm, and returns the log likelihood.
func (t *trainer) expect() (logLikelihood float64) {
	product := 1.0 // a logarithm for each step would cost as much as the step
	for i, m := range t.moves {
		alpha := t.alphas[m.alpha:][:m.stride]
		if m.block < 0 {
			for k := range m.clones {
				alpha[k] = 1
			}
			t.scales[i] = 1 / float32(m.clones)
			continue
		}
		last := &t.moves[i-1]
		p := kernel.Combine(alpha, t.alphas[last.alpha:][:last.clones], t.forward[m.block:][:last.clones*m.stride], t.scales[i-1])
		t.scales[i] = 1 / p
		if product *= float64(p); product < 1e-200 {
			logLikelihood, product = logLikelihood+math.Log(product), 1
		}
	}

	clear(t.Counts)
	beta, spare := t.beta, t.spare
	for i, ends := len(t.moves)-1, true; i > 0; i-- {
		m, last := &t.moves[i], &t.moves[i-1]
		for k := 0; ends && k < int(m.stride); k++ {
			beta[k] = 1
		}
		if ends = m.block < 0; ends {
			continue
		}
		kernel.Accumulate(t.Counts[m.block:][:last.clones*m.stride], t.alphas[last.alpha:][:last.clones], beta[:m.stride], t.scales[i-1]*t.scales[i])
		kernel.Combine(spare[:last.stride], beta[:m.clones], t.backward[m.transposed:][:m.clones*last.stride], t.scales[i])
		beta, spare = spare, beta
	}
	// Every step of a block has the same factor of its probabilities.
	for i, p := range t.forward {
		t.Counts[i] *= p
	}
	return logLikelihood + math.Log(product)
}
