package mazemap

import (
	"slices"

	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

type pose = reckoning.Pose

const noPose = reckoning.NoPose

// trajectory is steps in a maze, with what each paid.
type trajectory struct {
	steps []reckoning.Step
	paid  []payment
}

// payment is a reward, and whether it ends the episode.
type payment struct {
	reward float64
	ends   bool
}

func (l *Learner) trajectory() trajectory {
	t := trajectory{steps: l.layout.walk(l.task.Data)}
	for step, reward := range l.task.Reward.Rewards {
		t.paid = append(t.paid, payment{reward, l.task.Reward.Ends[step]})
	}
	return t
}

// MDP is a map with what is paid on it.
type MDP struct {
	*reckoning.Map
	task   *learner.Task
	layout *Layout
	backs  bool // whether the robot may turn back anywhere
	// visits and arrival are by pose. The visits count each direction that it was left in.
	visits  []poseVisits
	arrival []payment
	// states lists the poses that a move can end in and go on from. stateOf finds
	// a pose there, or is -1.
	states  []pose
	stateOf []int32
}

type poseVisits [reckoning.Directions]learner.Visits

// arrivals sums up what was paid at a pose or a stop.
type arrivals struct{ count, rewards, ends float64 }

func (a *arrivals) add(p payment) {
	a.count++
	a.rewards += p.reward
	if p.ends {
		a.ends++
	}
}

// newMDP maps a trajectory. A pose that it never arrived in pays what its stop does.
func (l *Learner) newMDP(t trajectory, backs bool) *MDP {
	built, path := reckoning.Build(t.steps, l.layout.Variance)
	// An agent's own choice of a move says nothing about where it is.
	built.Blocked = 1
	built.Backed = 1
	m := &MDP{Map: built, task: l.task, layout: l.layout, backs: backs}
	m.visits = make([]poseVisits, reckoning.Directions*len(m.Stops))
	byPose, byStop := m.retrace(t, path)
	for p := range pose(len(byPose)) {
		seen := byPose[p]
		if seen.count == 0 {
			seen = byStop[p.Stop()]
		}
		paid := payment{l.task.Reward.Usual, seen.ends > seen.count/2}
		if seen.count > 0 {
			paid.reward = seen.rewards / seen.count
		}
		m.arrival = append(m.arrival, paid)
		m.stateOf = append(m.stateOf, -1)
		if m.IsOpen(p.Turned(reckoning.Back)) && !paid.ends {
			m.stateOf[p] = int32(len(m.states))
			m.states = append(m.states, p)
		}
	}
	return m
}

// retrace follows a trajectory along its path of stops, and counts its visits and arrivals.
func (m *MDP) retrace(t trajectory, path []int32) (byPose, byStop []arrivals) {
	byPose = make([]arrivals, len(m.visits))
	byStop = make([]arrivals, len(m.Stops))
	at := noPose
	for i, stop := range path {
		moved := t.steps[i].Turn != reckoning.NoTurn
		if moved && t.steps[i].Blocked() {
			continue
		}
		from := at
		at = noPose
		if stop < 0 || !moved && !t.paid[i].ends {
			continue
		}
		byStop[stop].add(t.paid[i])
		if !moved {
			continue
		}
		for direction := range reckoning.Directions {
			side := reckoning.PoseAt(stop, direction)
			if to := m.Side(side).To; to >= 0 && to == path[i-1] {
				at = side.Turned(reckoning.Back)
				byPose[at].add(t.paid[i])
			}
		}
		if from != noPose && at != noPose {
			m.visits[from][at.Heading()].Add(i)
		}
	}
	return byPose, byStop
}

// way returns the side by which an action leaves a pose, and whether it can.
func (m *MDP) way(from pose, action int) (side pose, ok bool) {
	turn := m.layout.Turns[action]
	side = from.Turned(turn)
	if turn == reckoning.Back && !m.backs {
		if slices.ContainsFunc(reckoning.WayTurns[:], func(other int) bool { return m.IsOpen(from.Turned(other)) }) {
			return side, false
		}
	}
	return side, m.IsOpen(side)
}
