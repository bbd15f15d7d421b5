package maze

import (
	"fmt"

	"github.com/reckon/reckon/tabular"
)

// NewTable returns a maze as a table, with perfect sensors. Its states are the maze's,
// and then each again after a move that went nowhere, as does any that is not legal.
func NewTable(m *Maze) (tabular.Abstraction[State, Action], error) {
	n := len(m.ahead)
	observations, seenIn := m.observations()
	model, err := tabular.New(tabular.Spec{
		States:       tabular.Set{Len: 2 * n},
		Actions:      tabular.Named(actionNames...),
		Observations: tabular.Named(observations...),
		Discount:     m.Discount(),
		Start: func(start *tabular.Outcomes) {
			for _, s := range m.starts {
				start.Add(int(s), 1/float64(len(m.starts)))
			}
		},
		Transition: func(s, a int, next *tabular.Outcomes) float64 {
			from := State(s % n)
			if !m.Legal(from, Action(a)) || !m.open(from, Action(a)) {
				next.Add(n+int(from), 1)
				return 0
			}
			to, reward, _ := m.Move(from, Action(a), nil)
			next.Add(int(to), 1)
			return reward
		},
		Observation: func(_, s int, o *tabular.Outcomes) { o.Add(seenIn[s], 1) },
		Terminal:    func(s int) bool { return m.AtGoal(State(s % n)) },
	})
	if err != nil {
		return nil, err
	}
	return table{model}, nil
}

// observations returns the names of the table's, and which is seen in each of its states.
func (m *Maze) observations() (names []string, seenIn []int) {
	numbers := map[Observation]int{}
	for _, moved := range [...]bool{true, false} {
		for s := range State(len(m.ahead)) {
			o := m.view(s, 0)
			if moved {
				o = m.view(s, int(m.toward(s, Back).cells))
			}
			if _, ok := numbers[o]; !ok {
				numbers[o] = len(names)
				names = append(names, fmt.Sprintf("left-%t_front-%t_right-%t_distance-%g", o.Left, o.Front, o.Right, o.Distance))
			}
			seenIn = append(seenIn, numbers[o])
		}
	}
	return names, seenIn
}

// table numbers states and actions as the maze does.
type table struct{ model *tabular.Model }

func (t table) Model() *tabular.Model  { return t.model }
func (table) StateIndex(s State) int   { return int(s) }
func (table) ActionIndex(a Action) int { return int(a) }
func (table) Action(i int) Action      { return Action(i) }
