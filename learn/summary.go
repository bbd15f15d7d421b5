package learn

import (
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/mazemap"
	"github.com/reckon/reckon/learn/internal/predict"
	"github.com/reckon/reckon/learn/internal/reckoning"
)

// Summary says what a model has found.
type Summary struct {
	Learner string
	// Levels has the typical reading of each level of each column. NaN is the level of no
	// reading, in a column that seldom has one. Callers do not modify them.
	Levels [][]float64
	// Observations counts the different combinations of levels in the log.
	Observations int
	// Stops counts those that [Model.Stops] would return.
	Stops int
	// Members is what auto weighs, and nil for another learner.
	Members []Member
	// Goals counts the log's steps that reach a goal, or otherwise end an episode.
	Goals int
	// Plans is whether the log shows any way to act to be better than another.
	Plans bool
	// Notes says where the model falls short of its settings.
	Notes []string
}

// Member is one of the learners that auto weighs.
type Member struct {
	Name string
	// Weight is its share of the blend, and Bits how surprised it was, for each
	// step, by the end of the log when trained on the rest.
	Weight, Bits float64
}

// Summary returns what the model has found.
func (m *Model) Summary() Summary {
	t := m.task
	s := Summary{Learner: m.name, Observations: len(t.Percepts), Goals: t.Reward.Endings(), Plans: t.Reward.Varies}
	for _, q := range t.Quantizers {
		s.Levels = append(s.Levels, q.Values)
	}
	if mixture, ok := m.learner.(*predict.Mixture); ok {
		for _, weight := range mixture.Weights {
			s.Members = append(s.Members, Member(weight))
		}
	}
	if mapper, ok := learner.As[*mazemap.Learner](m.learner); ok {
		s.Stops = mapper.Stops()
	}
	if m.learnerErr != nil {
		s.Notes = append(s.Notes, "auto stands in, since "+m.learnerErr.Error())
	}
	switch {
	case m.goalErr != nil:
		s.Notes = append(s.Notes, "it can only predict and explore, for this fault in its "+m.goalErr.Error())
	case s.Plans:
	case t.Reward.HasGoal():
		s.Notes = append(s.Notes, "no move in the log reaches the goal, so all that it can do is explore")
	case t.Log.Rewards != nil:
		s.Notes = append(s.Notes, "every reward in the log is the same, so all that it can do is explore")
	}
	return s
}

// Stop is a place on a learned map, in cells. The axes are the map's own: the
// robot faced along x after the log's first step.
type Stop struct {
	X, Y int
	// Ways lead along x and then anticlockwise from it.
	Ways [4]Way
	// Goal is whether arriving here ends an episode.
	Goal bool
	// States has, for facing along each of the Ways, the states of [Model.Tabular] in which the robot does.
	States [4][]int
}

// Way is one side of a Stop.
type Way struct {
	Open bool
	// Cells is the length of its corridor, or 0 if the robot never took it.
	Cells int
}

// Stops returns the largest part of the map that the model has learned of a
// maze, or nil if it has no map. The first call maps the log again, with its rewards.
func (m *Model) Stops() (stops []Stop) {
	mapper, ok := learner.As[*mazemap.Learner](m.learner)
	if !ok {
		return nil
	}
	mdp := mapper.MDP()
	for i, s := range mdp.LargestPart() {
		stop := Stop{X: int(s.X), Y: int(s.Y)}
		for direction, side := range s.Sides {
			stop.Ways[direction] = Way{side.Open > 0, int(side.Cells)}
			states, goal := mdp.At(reckoning.PoseAt(int32(i), direction))
			stop.States[direction] = states
			stop.Goal = stop.Goal || goal
		}
		stops = append(stops, stop)
	}
	return stops
}
