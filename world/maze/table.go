package maze

import (
	"fmt"

	"github.com/reckon/reckon/tabular"
)

// Table is a maze as a [tabular.Abstraction], with perfect sensors. Its states
// are the maze's, and then each again after a move that went nowhere, as does
// any that is not legal.
type Table struct{ model *tabular.Model }

// NewTable tabulates m.
func NewTable(m *Maze) (Table, error) {
	n := len(m.ahead)
	var names []string
	seen, numbers := make([]int, 2*n), map[Observation]int{}
	for s := range seen {
		o := m.view(State(s % n))
		if s < n {
			o.Distance = float64(CellSize * m.toward(State(s), Back).cells)
		}
		if _, ok := numbers[o]; !ok {
			numbers[o] = len(names)
			names = append(names, fmt.Sprintf("left-%t_front-%t_right-%t_distance-%g", o.Left == Open, o.Front == Open, o.Right == Open, o.Distance))
		}
		seen[s] = numbers[o]
	}
	model, err := tabular.New(tabular.Spec{
		States:       tabular.Set{Len: 2 * n},
		Actions:      tabular.Named(ActionNames()...),
		Observations: tabular.Named(names...),
		Discount:     m.Discount(),
		Start: func(start *tabular.Outcomes) {
			for _, s := range m.starts {
				start.Add(int(s), 1/float64(len(m.starts)))
			}
		},
		Transition: func(s, a int, next *tabular.Outcomes) (reward float64) {
			to, from := State(n+s%n), State(s%n)
			if m.Legal(from, Action(a)) && m.open(from, Action(a)) {
				to, reward, _ = m.Move(from, Action(a), nil)
			}
			next.Add(int(to), 1)
			return reward
		},
		Observation: func(_, s int, o *tabular.Outcomes) { o.Add(seen[s], 1) },
		Terminal:    func(s int) bool { return m.AtGoal(State(s % n)) },
	})
	return Table{model}, err
}

// Model implements [tabular.Abstraction].
func (t Table) Model() *tabular.Model { return t.model }

// StateIndex implements [tabular.Abstraction].
func (Table) StateIndex(s State) int { return int(s) }

// ActionIndex implements [tabular.Abstraction].
func (Table) ActionIndex(a Action) int { return int(a) }

// Action implements [tabular.Abstraction].
func (Table) Action(i int) Action { return Action(i) }
