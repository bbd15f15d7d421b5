package maze

import "github.com/reckon/reckon/tabular"

// Table is a maze as a [tabular.Abstraction], with the same states and actions.
// Its observations are the three walls, without errors, and an action that is
// not legal changes nothing.
type Table struct{ model *tabular.Model }

// NewTable tabulates m.
func NewTable(m *Maze) (Table, error) {
	model, err := tabular.New(tabular.Spec{
		States:       tabular.Set{Len: len(m.runs)},
		Actions:      tabular.Named(ActionNames()...),
		Observations: tabular.Set{Len: 8},
		Discount:     m.Discount(),
		Start: func(start *tabular.Outcomes) {
			for _, s := range m.starts {
				start.Add(int(s), 1/float64(len(m.starts)))
			}
		},
		Transition: func(s, a int, next *tabular.Outcomes) (reward float64) {
			to := State(s)
			if m.Legal(to, Action(a)) {
				to, reward, _ = m.Move(to, Action(a), nil)
			}
			next.Add(int(to), 1)
			return reward
		},
		Observation: func(_, s int, o *tabular.Outcomes) {
			v := m.view(State(s))
			o.Add(int(v.Left<<2|v.Front<<1|v.Right), 1)
		},
		Terminal: func(s int) bool { return m.AtGoal(State(s)) },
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
