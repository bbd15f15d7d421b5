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
	blocks := t.link(steps)
	t.exits = t.index()
	var alpha int32
	for i, s := range steps {
		m := move{block: -1, alpha: alpha, clones: clones[s.Symbol], stride: padded(clones[s.Symbol])}
		if b := blocks[i]; b >= 0 {
			m.block = t.offsets[b]
			m.transposed = t.transposed[b]
		}
		t.moves = append(t.moves, m)
		alpha += m.stride
	}
	t.Counts = make([]float32, t.offsets[len(t.Links)])
	t.forward = make([]float32, len(t.Counts))
	t.backward = make([]float32, t.transposed[len(t.Links)])
	t.alphas = make([]float32, alpha)
	t.beta, t.spare = make([]float32, MaxClones), make([]float32, MaxClones)
	return t
}

// link lists the links that the steps have. It returns each step's block, which is
// -1 at the start of a sequence.
func (t *trainer) link(steps []Step) (blocks []int32) {
	blocks = make([]int32, len(steps))
	number := map[Link]int32{}
	for i, s := range steps {
		if i == 0 || s.Action < 0 {
			blocks[i] = -1
			continue
		}
		l := Link{steps[i-1].Symbol, s.Action, s.Symbol}
		b, ok := number[l]
		if !ok {
			b = int32(len(t.Links))
			number[l] = b
			t.Links = append(t.Links, l)
			t.transposed = append(t.transposed, t.transposed[b]+t.Clones[l.To]*padded(t.Clones[l.From]))
		}
		blocks[i] = b
	}
	return blocks
}

func (t *trainer) randomise(r *reckon.Rand) {
	for b := range int32(len(t.Links)) {
		_, columns, stride := t.shape(b)
		counts := t.in(t.Counts, b)
		for i := range counts {
			if int32(i)%stride < columns {
				counts[i] = float32(r.Float64())
			}
		}
	}
}

// Round drops the counts that say next to nothing, and the digits of the others that say
// as little. A file then has them in a few bits each.
func (m *Model) Round() {
	const leastCount, keptBits = 1e-3, 3
	for i, count := range m.Counts {
		m.Counts[i] = 0
		if count >= leastCount {
			fraction, exponent := math.Frexp(float64(count))
			m.Counts[i] = float32(math.Ldexp(math.Round(math.Ldexp(fraction, keptBits)), exponent-keptBits))
		}
	}
	for _, e := range m.leaving {
		m.total(e)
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
			counts, forward := t.in(t.Counts, b), t.in(t.forward, b)
			backward := t.backward[t.transposed[b]:]
			across := int(padded(t.Clones[e.from]))
			for i, total := range e.totals {
				scale := 1 / (total + pseudocount*columns)
				row := forward[i*int(stride):][:n]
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
	logLikelihood = t.passForward()
	t.passBackward()
	return logLikelihood
}

func (t *trainer) passForward() (logLikelihood float64) {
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
		block := t.forward[m.block:][:last.clones*m.stride]
		p := kernel.Combine(alpha, t.alphas[last.alpha:][:last.clones], block, t.scales[i-1])
		t.scales[i] = 1 / p
		product *= float64(p)
		if product < 1e-200 {
			logLikelihood += math.Log(product)
			product = 1
		}
	}
	return logLikelihood + math.Log(product)
}

func (t *trainer) passBackward() {
	clear(t.Counts)
	beta, spare := t.beta, t.spare
	ends := true // whether step i is the last of its sequence
	for i := len(t.moves) - 1; i > 0; i-- {
		m, last := &t.moves[i], &t.moves[i-1]
		if ends {
			for k := range m.stride {
				beta[k] = 1
			}
		}
		ends = m.block < 0
		if ends {
			continue
		}
		counts := t.Counts[m.block:][:last.clones*m.stride]
		kernel.Accumulate(counts, t.alphas[last.alpha:][:last.clones], beta[:m.stride], t.scales[i-1]*t.scales[i])
		transposed := t.backward[m.transposed:][:m.clones*last.stride]
		kernel.Combine(spare[:last.stride], beta[:m.clones], transposed, t.scales[i])
		beta, spare = spare, beta
	}
	// Every step of a block has the same factor of its probabilities.
	for i, p := range t.forward {
		t.Counts[i] *= p
	}
}
