package learn

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// mind follows an episode, and values what could be done next.
type mind interface {
	reset()
	// observe takes NoAction for a reading that follows no known move.
	observe(action int, o *percept)
	// choose returns the best of some actions, with its value, or NoAction if it cannot tell.
	choose(ctx context.Context, open []int, r *reckon.Rand) (action int, value float64)
}

// best returns an action with the greatest value, at random among equals, or
// NoAction if all are worth -∞.
func best(open []int, r *reckon.Rand, value func(action int) float64) (choice int, most float64) {
	choice, most = NoAction, math.Inf(-1)
	equals := 0
	for _, action := range open {
		if v := value(action); v > most {
			choice, most, equals = action, v, 1
		} else if v == most && choice != NoAction {
			if equals++; r.IntN(equals) == 0 {
				choice = action
			}
		}
	}
	return choice, most
}

// pilot chooses actions by one model: those that a mind values most, where it
// has an opinion, and otherwise those that explore.
type pilot struct {
	*Model
	conduct Conduct
	customs *customs
	scout   *scout
	// There is a navigator if there is a map, and else a mind if there is anything to seek.
	navigator *navigator
	mind      mind
	seek      func(ctx context.Context, open []int, r *reckon.Rand) (action int, value float64) // of either, or nil
	// patience is the share by which the log may grow before a new pilot is due.
	patience float64

	seen percept
	// ruts counts how often the mind has made each choice since it last gained. It
	// is nil unless there is something to gain, and a random move can do no harm.
	ruts map[rut]int
	last rut
	// paying stands in for rewards, which only an agent that keeps learning is sure to be told.
	paying map[transition]bool
}

type rut struct {
	symbol, action int32
	value          uint32 // to three digits, since a belief may never quite repeat
}

// newPilot returns one that has followed the recent moves. If the agent keeps
// learning, those are the end of the model's log.
func newPilot(ctx context.Context, m *Model, c Conduct, recent []move) (p *pilot, err error) {
	p = &pilot{Model: m, conduct: c, customs: newCustoms(m), scout: newScout(m.data, c), patience: 0.1}
	if m.mapped() {
		p.navigator = newNavigator(m, c, p.customs)
		if m.Log().Len() > 300 { // by then the size of a cell is settled, and it does its own mapping
			p.patience = 0.5
		}
	}
	switch act := named(m.Learner()).act; {
	case c.Explore != "":
	case m.Log().Rewards == nil && m.payoff.goal == nil && !c.KeepLearning:
		return nil, ErrNoGoal
	case !m.payoff.varies:
	case p.navigator != nil:
		p.seek = p.navigator.choose
	case act != nil && c.Planner == nil:
		p.mind = act(m.data, &m.parameters, m.payoff)
	default:
		if p.mind, err = newPlanner(ctx, m, c); err != nil {
			return nil, err
		}
		p.patience = 0.5
	}
	if pay := m.payoff; pay.worst == pay.usual && (pay.gain(pay.best) || slices.Contains(pay.ends, true)) {
		if p.ruts = map[rut]int{}; !c.KeepLearning {
			p.paying = pay.paying(m.data)
		}
	}
	if p.mind != nil {
		p.mind.reset()
		p.seek = p.mind.choose
	}
	if !c.KeepLearning || len(recent) == 0 {
		p.reset()
	}
	for _, move := range recent {
		if c.KeepLearning {
			p.follow(move)
		} else {
			p.observe(move)
		}
	}
	return p, nil
}

func (p *pilot) reset() {
	clear(p.ruts)
	p.data.encode(&p.seen, slices.Repeat([]float64{math.NaN()}, len(p.data.scales)))
	if p.scout.reset(); p.navigator != nil {
		p.navigator.reset()
	} else if p.mind != nil {
		p.mind.reset()
	}
}

// follow passes on a move to all that keep no record of it.
func (p *pilot) follow(m move) {
	p.data.encode(&p.seen, m.readings)
	if p.mind != nil {
		p.mind.observe(m.action, &p.seen)
	}
}

func (p *pilot) observe(m move) {
	before := p.seen.symbol
	p.follow(m)
	p.scout.observe(m.action, p.seen.symbol)
	reward, goal := p.payoff.of(&p.seen, m.reward)
	if p.navigator != nil {
		p.navigator.observe(m.action, &p.seen, reward, goal)
	}
	if reward > p.payoff.best && m.action != NoAction { // news like this should not wait
		if p.patience /= 8; !p.payoff.varies {
			p.patience = 0
		}
	}
	if goal || p.paying[transition{before, int32(m.action), p.seen.symbol}] {
		clear(p.ruts)
	} else if p.ruts != nil && int32(m.action) == p.last.action {
		p.ruts[p.last]++
	}
}

// act picks one of the actions offered or, if there are none, of the log's.
func (p *pilot) act(ctx context.Context, offered []int, r *reckon.Rand) int {
	open := p.customs.possible(&p.seen, offered, p.conduct.KeepLearning)
	// A map knows where it has gaps. Without one, a share of the steps explores.
	curious := p.conduct.KeepLearning && p.navigator == nil && p.scout.curious(open, r)
	if p.seek != nil && !curious {
		action, value := p.seek(ctx, open, r)
		// A model that is wrong can lead round in circles for ever.
		if p.last = (rut{p.seen.symbol, int32(action), math.Float32bits(float32(value)) >> 13}); p.ruts[p.last]%3 == 2 {
			return open[r.IntN(len(open))]
		}
		if action != NoAction {
			return action
		}
	}
	if p.conduct.Explore == "random" {
		return open[r.IntN(len(open))]
	}
	if p.navigator != nil {
		if action := p.navigator.explore(open, r); action != NoAction {
			return action
		}
	}
	return p.scout.choose(open, r)
}
