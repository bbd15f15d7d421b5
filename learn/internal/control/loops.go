package control

import (
	"math"

	"github.com/reckon/reckon/learn/internal/learner"
)

// loopBreaker notices a choice that keeps coming round without gain.
type loopBreaker struct {
	// repeats counts each choice since the last gain. It is nil unless there is
	// something to gain, and a random move can do no harm.
	repeats map[choice]int
	last    choice
	// gainful stands in for rewards, which only an agent that keeps learning is sure to be told.
	gainful map[transition]bool
}

type choice struct {
	symbol, action int32
	value          uint32
}

// transition is an action between two symbols.
type transition struct{ from, action, to int32 }

func newLoopBreaker(t *learner.Task, o learner.Options) *loopBreaker {
	r := t.Reward
	if r.Worst != r.Usual || !r.Gain(r.Best) && r.Endings() == 0 {
		return &loopBreaker{}
	}
	b := &loopBreaker{repeats: map[choice]int{}}
	if !o.KeepLearning {
		b.gainful = gainfulTransitions(t)
	}
	return b
}

// gainfulTransitions returns those that have been seen to gain, and leave the episode to go on.
func gainfulTransitions(t *learner.Task) map[transition]bool {
	gainful := map[transition]bool{}
	for step := 1; step < t.Len(); step++ {
		if t.Reward.Gain(t.Reward.Rewards[step]) && !t.Reward.Ends[step] && !t.Log.Begins(step) {
			gainful[transition{t.Symbols[step-1], int32(t.Log.Actions[step]), t.Symbols[step]}] = true
		}
	}
	return gainful
}

func (b *loopBreaker) reset() { clear(b.repeats) }

// breaks notes a policy's choice after some symbol, and reports whether to take another.
func (b *loopBreaker) breaks(symbol int32, action int, value float64) bool {
	const mantissaBits = 23
	truncated := math.Float32bits(float32(value)) >> (mantissaBits - valueBits)
	b.last = choice{symbol, int32(action), truncated}
	return b.repeats[b.last]%loopPeriod == loopPeriod-1
}

// observe follows a step that was taken after some symbol.
func (b *loopBreaker) observe(before int32, s learner.Step) {
	if s.Goal || b.gainful[transition{before, int32(s.Action), s.Seen.Symbol}] {
		b.reset()
	} else if b.repeats != nil && int32(s.Action) == b.last.action {
		b.repeats[b.last]++
	}
}
