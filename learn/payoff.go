package learn

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
)

// payoff is what there is to plan for: the reward of each step of a log, and
// whether it ended its episode, as opposed to the log's being cut there.
type payoff struct {
	rewards  []float64
	ends     []bool
	discount float64
	// goal, unless nil, has the levels that replace the log's rewards.
	goal *percept
	// varies is whether any way to act is better than another.
	varies             bool
	worst, usual, best float64
}

func newPayoff(d *data, c Config, maze bool) (p *payoff, err error) {
	if len(c.Goal) == 0 {
		p = rewarded(d, maze)
	} else if p, err = aimed(d, c.Goal); err != nil {
		return nil, err
	}
	p.discount = c.Discount
	return p, nil
}

func blankPayoff(steps int) *payoff {
	return &payoff{rewards: make([]float64, steps), ends: make([]bool, steps)}
}

func (p *payoff) summarise(log *Log) {
	var sorted []float64
	for step, r := range p.rewards {
		if log.Actions[step] != NoAction {
			sorted = append(sorted, r)
		}
	}
	if slices.Sort(sorted); len(sorted) > 0 {
		p.worst, p.usual, p.best = sorted[0], sorted[(len(sorted)-1)/2], sorted[len(sorted)-1]
	}
	p.varies = p.worst < p.best || p.best != 0 && slices.Contains(p.ends, true)
}

// rewarded returns the payoff of a log's own rewards. A step ends its episode if
// most steps like it are the last of theirs. In a maze whose log shows no such
// steps, an unusual gain does.
func rewarded(d *data, maze bool) *payoff {
	p := blankPayoff(d.log.Len())
	if d.log.Rewards == nil {
		return p
	}
	for step, r := range d.log.Rewards {
		if !math.IsNaN(r) {
			p.rewards[step] = max(-maxReward, min(r, maxReward))
		}
	}
	type kind struct {
		reward         float64
		action, symbol int32
	}
	// Where actions follow their rows' readings, no episode's last step has any. That
	// says nothing of why it ended, so steps are then alike by the readings before them.
	lag := 0
	if d.log.Layout.ActionAfter {
		lag = 1
	}
	kinds := func(step int) [2]kind {
		symbol := d.symbols[max(step-lag, 0)]
		return [...]kind{{p.rewards[step], NoAction, missing}, {p.rewards[step], int32(d.log.Actions[step]), symbol}}
	}
	// A rare observation may come last by chance, so it needs a lead of two.
	lead := map[kind]int{}
	for step := 0; step < d.log.Len()-1 && len(d.log.Episodes) > 0; step++ {
		vote := -1
		if d.log.Begins(step + 1) {
			vote = 1
		}
		for _, k := range kinds(step) {
			lead[k] += vote
		}
	}
	for step := range p.ends {
		if d.log.Actions[step] != NoAction && (step+1 == d.log.Len() || d.log.Begins(step+1)) {
			k := kinds(step)
			p.ends[step] = lead[k[0]] > 0 || lead[k[1]] > 1
		}
	}
	if p.summarise(d.log); maze && !slices.Contains(p.ends, true) {
		for step, r := range p.rewards {
			p.ends[step] = p.gain(r)
		}
	}
	return p
}

// maxReward keeps a table's rewards within its limit.
const maxReward = 1e17

// gain reports whether a reward is one to seek out.
func (p *payoff) gain(reward float64) bool { return reward > max(0, p.usual) }

// transition is an action between two symbols.
type transition struct{ from, action, to int32 }

// paying returns the transitions that have been seen to gain, and leave the episode to go on.
func (p *payoff) paying(d *data) map[transition]bool {
	paying := map[transition]bool{}
	for step := 1; step < len(p.rewards); step++ {
		if p.gain(p.rewards[step]) && !p.ends[step] && !d.log.Begins(step) {
			paying[transition{d.symbols[step-1], int32(d.log.Actions[step]), d.symbols[step]}] = true
		}
	}
	return paying
}

// aimed returns the payoff of a goal that is given as readings.
func aimed(d *data, goal []string) (*payoff, error) {
	p := blankPayoff(d.log.Len())
	p.goal = &percept{levels: slices.Repeat([]int16{missing}, len(d.scales))}
	for _, condition := range goal {
		name, text, ok := strings.Cut(condition, "=")
		i := Find(d.log.ColumnNames(), name)
		if !ok {
			return nil, fmt.Errorf("goal: %q must be like COLUMN=VALUE", condition)
		} else if i < 0 {
			return nil, fmt.Errorf("goal: %w", suggest.Unknown("column", name, d.log.ColumnNames()))
		}
		var err error
		if p.goal.levels[i], err = d.levelOf(i, strings.TrimSpace(text)); err != nil {
			return nil, fmt.Errorf("goal: %w", err)
		}
	}
	var o percept
	for step, action := range d.log.Actions {
		if d.encode(&o, d.log.Reading(step)); action != NoAction && p.goal.agrees(&o) {
			p.rewards[step], p.ends[step] = 1, true
		}
	}
	p.summarise(d.log)
	return p, nil
}

// levelOf returns the level of a reading that a user wrote. If the log has none
// like it, that is a level which no reading has.
func (d *data) levelOf(column int, text string) (int16, error) {
	const unseen = MaxLevels + 1
	c, s := &d.log.Columns[column], &d.scales[column]
	x, err := c.Reading(text)
	if _, notNumber := strconv.ParseFloat(text, 64); err != nil && notNumber == nil { // the column has had only 0 and 1
		return unseen, nil
	} else if err != nil {
		return 0, err
	}
	if math.IsInf(x, 0) && !d.unseen(column, x) {
		return s.level(x), nil
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, y := range d.log.Values(column) {
		if s.level(y) == s.level(x) {
			low, high = min(low, y), max(high, y)
		}
	}
	if spread := high - low; x < low-spread || x > high+spread {
		return unseen, nil
	}
	return s.level(x), nil
}

// of returns what a new step pays, and whether it looks like reaching a goal.
func (p *payoff) of(o *percept, reward float64) (_ float64, goal bool) {
	switch {
	case p.goal == nil:
		return reward, p.gain(reward)
	case p.goal.agrees(o):
		return 1, true
	}
	return 0, false
}

// Goals returns how many of the log's steps reach a goal, or otherwise end an
// episode, and whether it shows any way to act to be better than another.
func (m *Model) Goals() (reached int, plans bool) {
	for _, ends := range m.payoff.ends {
		if ends {
			reached++
		}
	}
	return reached, m.payoff.varies
}
