package course

import (
	"math/bits"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/macrostep"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// status is where a step leaves a leg.
type status uint8

const (
	underWay status = iota
	finished
	bump
	terminal // the episode has ended
	statuses
)

// after returns the leg's status after a step between two contacts. An event is a
// step that drives into a wall, unless it is one of a push that may yet come free.
func (l Leg) after(from, to geom.Contact, last bool) status {
	switch {
	case to > geom.Wall:
		return terminal
	case to == geom.Wall && l.Action.V > 0 && (!l.Push || from == geom.Clear || last):
		return bump
	case to == geom.Clear && l.Push || last:
		return finished
	}
	return underWay
}

// Run follows a leg.
func (w *World) Run(s robot.State, l Leg, r *reckon.Rand) (next robot.State, reward float64, event, done bool) {
	now := underWay
	for steps := l.Steps; now == underWay; steps-- {
		next, gain, _ := w.room.Model.Move(s, l.Action, r)
		reward += gain
		now = l.after(s.Contact, next.Contact, steps <= 1)
		s = next
	}
	return s, reward, now == bump, now == terminal
}

// NewRunner returns Run and Nearest for many states at once, for one thread.
func (w *World) NewRunner() macrostep.Runner[robot.State, Leg] {
	return (&runner{World: w, moves: new(kernel.Moves)}).run
}

const blockSize = kernel.BlockSize

type results = macrostep.Results[robot.State]

// runner follows a leg from a block of states at a time.
type runner struct {
	*World
	moves *kernel.Moves
	// origins has the index of the state that each move began from.
	origins [blockSize]int32
}

// selection has a bit for some of a block's moves.
type selection uint64

func (s selection) first() int { return bits.TrailingZeros64(uint64(s)) % blockSize }

func (s selection) rest() selection { return s & (s - 1) }

func (u *runner) run(out *results, states []robot.State, l Leg, r *reckon.Rand) {
	for from := 0; from < len(states); from += blockSize {
		n := min(blockSize, len(states)-from)
		u.load(states[from:][:n], from)
		for steps := l.Steps; n > 0; steps-- {
			u.room.MoveBlock(u.moves, n, l.Action, r)
			moves := u.settle(out, n, l, steps <= 1)
			u.list(&out.Moving, moves[finished])
			u.list(&out.Stopped, moves[bump])
			u.locate(out, moves[bump])
			n = u.reload(moves[underWay])
		}
	}
}

// load readies the first step from some states, of which the first has the given index.
func (u *runner) load(states []robot.State, first int) {
	poses := &u.moves.From
	for i := range states {
		robot.Put(poses, i, states[i])
		u.origins[uint(i)%blockSize] = int32(first + i)
	}
}

// settle adds the rewards of n moves, and sorts the moves by where they leave the leg.
func (u *runner) settle(out *results, n int, l Leg, last bool) (moves [statuses]selection) {
	m, table := u.moves, u.room.Rewards
	var before, after [2]uint64 // by contact
	before[geom.Clear], before[geom.Wall] = kernel.Classify(&m.From.Contact, n)
	after[geom.Clear], after[geom.Wall] = kernel.Classify(&m.To.Contact, n)
	total := out.Total
	for from := range geom.Wall + 1 {
		for to := range geom.Wall + 1 {
			these := before[from] & after[to]
			moves[l.after(from, to, last)] |= selection(these)
			total += table[from][to] * float64(bits.OnesCount64(these))
		}
	}
	reward := func(i int) float64 { return table[m.From.Contact[i]&1][m.To.Contact[i]&7] }
	ended := selection(1<<n-1) &^ selection(after[geom.Clear]|after[geom.Wall])
	for ; ended != 0; ended = ended.rest() {
		total += reward(ended.first())
	}
	out.Total = total
	if rewards := out.Rewards; len(rewards) > 0 {
		for i, origin := range u.origins[:n] {
			rewards[origin] += reward(i)
		}
	}
	return moves
}

// list appends the states in which some moves ended.
func (u *runner) list(l *macrostep.List[robot.State], moves selection) {
	k, poses := len(l.States), &u.moves.To
	states := l.States[:k+bits.OnesCount64(uint64(moves))]
	origins := l.Origins[:len(states)]
	for ; k < len(states); k++ {
		i := moves.first()
		states[k] = robot.Get(poses, i)
		origins[k] = u.origins[i]
		moves = moves.rest()
	}
	l.States, l.Origins = states, origins
}

// locate appends the grid points at which some moves bumped.
func (u *runner) locate(out *results, moves selection) {
	for ; moves != 0; moves = moves.rest() {
		i := moves.first()
		out.Points = append(out.Points, u.nearestOn(robot.Get(&u.moves.To, i), int32(u.moves.Wall[i])))
	}
}

// reload readies the next step of some moves, and returns their number.
func (u *runner) reload(moves selection) (n int) {
	for m := u.moves; moves != 0; moves = moves.rest() {
		i := moves.first()
		robot.Put(&m.From, n, robot.Get(&m.To, i))
		u.origins[uint(n)%blockSize] = u.origins[i]
		n++
	}
	return n
}
