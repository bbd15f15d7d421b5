package classic

import "github.com/reckon/reckon/tabular"

// Tiger's actions.
const (
	Listen = iota
	OpenLeft
	OpenRight
)

// Tiger's states, which are also its observations.
const (
	TigerLeft = iota
	TigerRight
)

// Tiger returns the problem of two doors with a tiger behind one. Listening
// costs 1 and is right 85% of the time. Opening the tiger's door costs 100,
// the other pays 10, and then the tiger is placed anew.
func Tiger() *tabular.Model {
	return must(tabular.New(tabular.Spec{
		States:       tabular.Named("tiger-left", "tiger-right"),
		Actions:      tabular.Named("listen", "open-left", "open-right"),
		Observations: tabular.Named("obs-left", "obs-right"),
		Discount:     0.95,
		Transition: func(s, a int, next *tabular.Outcomes) float64 {
			if a == Listen {
				next.Add(s, 1)
				return -1
			}
			next.Add(TigerLeft, 0.5)
			next.Add(TigerRight, 0.5)
			if (a == OpenLeft) == (s == TigerLeft) {
				return -100
			}
			return 10
		},
		Observation: func(a, next int, o *tabular.Outcomes) {
			right := 0.5
			if a == Listen {
				right = 0.85
			}
			o.Add(next, right)
			o.Add(1-next, 1-right)
		},
	}))
}
