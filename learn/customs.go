package learn

import (
	"slices"
)

// customs knows which actions a log shows to be possible after an observation.
type customs struct {
	actions []int
	// In a maze the walls say, and turning back is for dead ends unless backs is set.
	maze  *mazeLayout
	backs bool
	// Elsewhere taken counts the actions after each symbol, and after each level
	// of each column.
	taken table
}

func newCustoms(m *Model) *customs {
	c, log := &customs{maze: m.parameters.Maze, taken: newTable()}, m.Log()
	for action := range log.ActionNames {
		c.actions = append(c.actions, action)
	}
	if c.maze != nil {
		c.backs = c.maze.backs(log)
		return c
	}
	var o percept
	for step := 1; step < log.Len(); step++ {
		if action := log.Actions[step]; action != NoAction && !log.Begins(step) {
			m.data.encode(&o, log.Reading(step-1))
			eachContext(&o, func(context context4) { c.taken.add(context, int32(action)) })
		}
	}
	return c
}

func eachContext(o *percept, do func(context4)) {
	if o.symbol != missing {
		do(context4{missing, o.symbol})
	}
	for i, level := range o.levels {
		if level != missing && len(o.levels) > 1 {
			do(context4{int32(i), int32(level)})
		}
	}
}

// doubt returns how strongly the log speaks against an action: away from a maze,
// the most times that it was passed over in a context in which it was never taken.
func (c *customs) doubt(o *percept, action int) (doubt int32) {
	if c.maze == nil {
		eachContext(o, func(context context4) {
			if c.taken.cells[context.with(int32(action))] == 0 {
				doubt = max(doubt, c.taken.rows[context].total)
			}
		})
		return doubt
	}
	const unread, shut = 1 << 20, 1 << 21
	s := c.maze.step(int16(action), o.values)
	switch {
	case s.Turn != 2:
		return [...]int32{shut, unread, 0}[s.Ways[(1-s.Turn)&3]+1]
	case c.backs || s.Ways == [3]int8{-1, -1, -1}:
		return 0
	}
	return shut
}

// possible returns the least doubtful of the actions offered or, if there are
// none, of all. A learner has to try things, so it takes an offer at its word, and
// needs more than a few cases to rule an action out.
func (c *customs) possible(o *percept, offered []int, learning bool) []int {
	if learning && len(offered) > 0 && c.maze == nil {
		return offered
	}
	if len(offered) == 0 {
		offered = c.actions
	}
	doubts := make([]int32, len(offered))
	for i, action := range offered {
		doubts[i] = c.doubt(o, action)
	}
	var open []int
	least := slices.Min(doubts)
	for i, action := range offered {
		if doubts[i] == least || learning && int(doubts[i]) < 5*len(c.actions) {
			open = append(open, action)
		}
	}
	return open
}

// backs reports whether a log's robot turns back even where another way is open,
// more often than wrong readings would make it seem to.
func (m *mazeLayout) backs(log *Log) bool {
	count := 0
	for step := 1; step < log.Len(); step++ {
		from, move := m.step(NoAction, log.Reading(step-1)), m.step(log.Actions[step], log.Reading(step))
		if move.Turn == 2 && !move.Blocked() && !log.Begins(step) && slices.Contains(from.Ways[:], 1) {
			count++
		}
	}
	return 12*count > log.Len()+12
}
