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

// Action is a turn, after which the robot runs to the next stop.
type Action uint8

// The actions, as quarter turns to the left.
const (
	Forward Action = iota
	Left
	Back
	Right
)

var actionNames = []string{Forward: "forward", Left: "left", Back: "back", Right: "right"}

func (a Action) String() string { return actionNames[a%directions] }

// State is a stop and a heading: 4·stop + the compass direction.
type State int32

func stateOf(stop, heading int) State { return State(directions*stop + heading) }

func (s State) stop() int    { return int(uint32(s) / directions) }
func (s State) heading() int { return int(uint32(s) % directions) }

// Maze is a [reckon.Model]. Arriving at a goal pays 1 and ends the episode.
type Maze struct {
	noise  Noise
	plan   Plan
	places []place // of each stop
	isGoal []bool  // of each stop
	ahead  []run   // of each state
	starts []State // as if just arrived at a stop that is no goal
	goals  int
}

// run is the corridor from one stop to the next.
type run struct {
	to    State
	cells int32 // 0 into a wall
}

// New builds a maze with the paper's noise. It keeps only the part that is
// connected to the start cell or, without one, the largest part.
func New(plan Plan) (*Maze, error) {
	if err := plan.check(); err != nil {
		return nil, err
	}
	m := &Maze{noise: PaperNoise, plan: plan}
	stopAt := map[place]int{}
	for _, p := range plan.reachable() {
		if plan.at(p).isStop() {
			stopAt[p] = len(m.places)
			m.places = append(m.places, p)
		}
	}
	for stop, p := range m.places {
		cell := plan.at(p)
		m.isGoal = append(m.isGoal, cell.Goal)
		if cell.Goal {
			m.goals++
		}
		for heading := range directions {
			m.ahead = append(m.ahead, plan.runFrom(p, heading, stopAt))
			if cell.Open[opposite(heading)] && !cell.Goal {
				m.starts = append(m.starts, stateOf(stop, heading))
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

func (plan Plan) runFrom(p place, heading int, stopAt map[place]int) run {
	if !plan.at(p).Open[heading] {
		return run{}
	}
	for cells := int32(1); ; cells++ {
		p = p.neighbour(heading)
		if stop, ok := stopAt[p]; ok {
			return run{stateOf(stop, heading), cells}
		}
	}
}

// Plan returns what the maze was built from. Callers do not modify it.
func (m *Maze) Plan() Plan { return m.plan }

// Place returns the cell of the Plan that s is in, and its compass direction.
func (m *Maze) Place(s State) (row, column, heading int) {
	p := m.places[s.stop()]
	return p.row, p.column, s.heading()
}

// Size returns the number of stops, of those that are goals, and of the states
// that an episode can start in.
func (m *Maze) Size() (stops, goals, starts int) { return len(m.places), m.goals, len(m.starts) }

// Discount implements [reckon.Model].
func (*Maze) Discount() float64 { return 0.95 }

// Initial implements [reckon.Model].
func (m *Maze) Initial(r *reckon.Rand) State { return m.starts[r.IntN(len(m.starts))] }

// AtGoal implements [reckon.Goal].
func (m *Maze) AtGoal(s State) bool { return m.isGoal[s.stop()] }

var actions = []Action{Left, Forward, Right, Back}

// Actions implements [reckon.ActionSpace].
func (*Maze) Actions() []Action { return actions }

// toward returns the corridor that an action leads into.
func (m *Maze) toward(s State, a Action) run {
	return m.ahead[stateOf(s.stop(), turned(s.heading(), int(a)))]
}

func (m *Maze) open(s State, a Action) bool { return m.toward(s, a).cells > 0 }

// Legal implements [reckon.Restricted]: any open way, but back only at a dead end.
func (m *Maze) Legal(s State, a Action) bool {
	if a == Back {
		return !m.open(s, Left) && !m.open(s, Forward) && !m.open(s, Right)
	}
	return m.open(s, a)
}

// Lacks implements [reckon.Dynamic]. A maze whose walls can be misread is not
// [reckon.Restricted], since the legal actions would give the true walls away.
func (m *Maze) Lacks(method string) bool { return method == "Legal" && m.noise.Walls > 0 }

// travel returns where an action leads and how many cells it runs. A move into a
// wall changes nothing.
func (m *Maze) travel(s State, a Action) (next State, cells int) {
	if r := m.toward(s, a); r.cells > 0 && !m.AtGoal(s) {
		return r.to, int(r.cells)
	}
	return s, 0
}

// Move implements [reckon.Mover].
func (m *Maze) Move(s State, a Action, _ *reckon.Rand) (next State, reward float64, done bool) {
	next, cells := m.travel(s, a)
	done = m.AtGoal(next)
	if done && cells > 0 {
		reward = 1
	}
	return next, reward, done
}

// Step implements [reckon.Model].
func (m *Maze) Step(s State, a Action, r *reckon.Rand) (next State, o Observation, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.noise.disturb(m.view(m.travel(s, a)), r), reward, done
}

// UpperBound implements [reckon.Bounded].
func (m *Maze) UpperBound(State) float64 { return float64(min(m.goals, 1)) }

// EpisodeSteps returns where an episode is cut by default: after time for the robot
// to find out where it is, and then to take several times the longest way to a goal.
func (m *Maze) EpisodeSteps() int {
	const toLocalise, detour = 100, 5
	return toLocalise + detour*slices.Max(m.Shortest())
}

// Shortest returns the fewest legal moves from each state to a goal, which is 0
// at a goal and where there is no way.
func (m *Maze) Shortest() []int {
	predecessors := make([][]State, len(m.ahead))
	var queue []State
	for s := range State(len(m.ahead)) {
		if m.AtGoal(s) {
			queue = append(queue, s)
		}
		for _, a := range actions {
			if next, cells := m.travel(s, a); cells > 0 && m.Legal(s, a) {
				predecessors[next] = append(predecessors[next], s)
			}
		}
	}
	moves := make([]int, len(m.ahead))
	for ; len(queue) > 0; queue = queue[1:] {
		for _, s := range predecessors[queue[0]] {
			if moves[s] == 0 {
				moves[s] = moves[queue[0]] + 1
				queue = append(queue, s)
			}
		}
	}
	return moves
}
