// Package maze is the world of Alexandrov, "Ratbert: Nearest Sequence Memory
// Based Prediction Model Applied to Robot Navigation". A robot runs along the
// corridors of a maze, and stops only where it has a turn to make. There it
// senses which ways are open, and roughly how far it ran.
package maze

import (
	"errors"
	"slices"

	"github.com/reckon/reckon"
)

// CellSize is the side of a cell, in centimetres.
const CellSize = 33

// Compass directions, in anticlockwise order.
const (
	East = iota
	North
	West
	South
)

// Cell is one square of a Plan.
type Cell struct {
	Open        [4]bool // by compass direction
	Start, Goal bool
}

// Plan is the rows of a maze, from north to south and each from west to east.
type Plan [][]Cell

// Action is a turn, after which the robot runs to the next stop.
type Action uint8

// The actions, as quarter turns to the left.
const (
	Forward Action = iota
	Left
	Back
	Right
)

// ActionNames returns the name of each action, at its own index.
func ActionNames() []string {
	return []string{Forward: "forward", Left: "left", Back: "back", Right: "right"}
}

func (a Action) String() string { return ActionNames()[a&3] }

// State is a stop and a heading: 4·stop + the compass direction.
type State int32

// Maze is a [reckon.Model]. Arriving at a goal pays 1 and ends the episode.
type Maze struct {
	noise  Noise
	plan   Plan
	places [][2]int // the row and column of each stop
	stops  []Cell
	runs   []run   // from each stop, in each compass direction
	starts []State // as if just arrived at a stop that is no goal
	goals  int
}

type run struct {
	to    State
	cells int32 // 0 into a wall
}

var offsets = [4][2]int{East: {0, 1}, North: {-1, 0}, West: {0, -1}, South: {1, 0}}

// New builds a maze with the paper's noise. It keeps only the part that is
// connected to the start cell or, without one, the largest part.
func New(plan Plan) (*Maze, error) {
	if err := plan.check(); err != nil {
		return nil, err
	}
	m, stopAt := &Maze{noise: PaperNoise}, map[[2]int]State{}
	var places [][2]int
	for _, p := range plan.part() {
		c := plan[p[0]][p[1]]
		if straight := c.Open[East] == c.Open[West] && c.Open[North] == c.Open[South] && c.Open[East] != c.Open[North]; c.Goal || !straight {
			stopAt[p], places, m.stops = State(4*len(places)), append(places, p), append(m.stops, c)
		}
	}
	m.plan, m.places = plan, places
	for stop, from := range places {
		c := m.stops[stop]
		if c.Goal {
			m.goals++
		}
		for d, offset := range offsets {
			var r run
			for p, arrived := from, !c.Open[d]; !arrived; r.cells++ {
				p = [2]int{p[0] + offset[0], p[1] + offset[1]}
				r.to, arrived = stopAt[p]
			}
			r.to += State(d)
			if m.runs = append(m.runs, r); c.Open[d^2] && !c.Goal {
				m.starts = append(m.starts, State(4*stop+d))
			}
		}
	}
	if len(m.starts) == 0 {
		return nil, errors.New("the robot has nowhere to start: it needs a corridor that leads to a cell that is no goal")
	}
	if m.goals == 0 && slices.ContainsFunc(slices.Concat(plan...), func(c Cell) bool { return c.Goal }) {
		return nil, errors.New("no goal can be reached from the start")
	}
	return m, nil
}

func (plan Plan) check() error {
	for y, row := range plan {
		if len(row) != len(plan[0]) {
			return errors.New("the rows of a maze must be equally long")
		}
		for x, c := range row {
			for d, offset := range offsets {
				if ny, nx := y+offset[0], x+offset[1]; c.Open[d] && (ny < 0 || ny >= len(plan) || nx < 0 || nx >= len(plan[ny]) || !plan[ny][nx].Open[d^2]) {
					return errors.New("an opening must lead to a cell that is open on that side too")
				}
			}
		}
	}
	return nil
}

// part returns the row and column of each cell that the robot can be in.
func (plan Plan) part() (best [][2]int) {
	seen := map[[2]int]bool{}
	for y, row := range plan {
		for x := range row {
			if seen[[2]int{y, x}] {
				continue
			}
			part, start := [][2]int{{y, x}}, false
			seen[part[0]] = true
			for i := 0; i < len(part); i++ {
				c := plan[part[i][0]][part[i][1]]
				start = start || c.Start
				for d, offset := range offsets {
					if p := [2]int{part[i][0] + offset[0], part[i][1] + offset[1]}; c.Open[d] && !seen[p] {
						seen[p], part = true, append(part, p)
					}
				}
			}
			if start {
				return part
			}
			if len(part) > len(best) {
				best = part
			}
		}
	}
	return best
}

// Size returns the number of stops, of those that are goals, and of the states
// that an episode can start in.
func (m *Maze) Size() (stops, goals, starts int) { return len(m.stops), m.goals, len(m.starts) }

// Discount implements [reckon.Model].
func (*Maze) Discount() float64 { return 0.95 }

// Initial implements [reckon.Model].
func (m *Maze) Initial(r *reckon.Rand) State { return m.starts[r.IntN(len(m.starts))] }

// AtGoal implements [reckon.Goal].
func (m *Maze) AtGoal(s State) bool { return m.stops[s>>2].Goal }

var actions = []Action{Left, Forward, Right, Back}

// Actions implements [reckon.ActionSpace].
func (*Maze) Actions() []Action { return actions }

func (m *Maze) toward(s State, a Action) run { return m.runs[s&^3|(s+State(a))&3] }
func (m *Maze) open(s State, a Action) bool  { return m.toward(s, a).cells > 0 }

// Legal implements [reckon.Restricted]: any open way, but back only at a dead end.
func (m *Maze) Legal(s State, a Action) bool {
	if a == Back {
		return !m.open(s, Left) && !m.open(s, Forward) && !m.open(s, Right)
	}
	return m.open(s, a)
}

// Run returns where an action leads and how many cells it runs. A move into a
// wall changes nothing.
func (m *Maze) Run(s State, a Action) (next State, cells int) {
	if r := m.toward(s, a); r.cells > 0 && !m.AtGoal(s) {
		return r.to, int(r.cells)
	}
	return s, 0
}

// Move implements [reckon.Mover].
func (m *Maze) Move(s State, a Action, _ *reckon.Rand) (next State, reward float64, done bool) {
	next, cells := m.Run(s, a)
	if done = m.AtGoal(next); done && cells > 0 {
		reward = 1
	}
	return next, reward, done
}

// Step implements [reckon.Model].
func (m *Maze) Step(s State, a Action, r *reckon.Rand) (next State, o Observation, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.noise.disturb(m.Truth(s, a), r), reward, done
}

// UpperBound implements [reckon.Bounded].
func (m *Maze) UpperBound(State) float64 { return float64(min(m.goals, 1)) }
