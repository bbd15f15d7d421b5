package tabular_test

import (
	"fmt"
	"log"

	"github.com/reckon/reckon/tabular"
)

// A machine wears out with a chance of 0.1 a step, and then makes more faulty parts.
func Example() {
	const sound, worn, good, faulty = 0, 1, 0, 1
	machine, err := tabular.New(tabular.Spec{
		States:       tabular.Named("sound", "worn"),
		Actions:      tabular.Named("make"),
		Observations: tabular.Named("good", "faulty"),
		Discount:     0.9,
		Start:        func(s *tabular.Outcomes) { s.Add(sound, 1) },
		Transition: func(s, _ int, next *tabular.Outcomes) (reward float64) {
			next.Add(s, 0.9)
			next.Add(worn, 0.1)
			return 1
		},
		Observation: func(_, next int, part *tabular.Outcomes) {
			p := [...]float64{sound: 0.05, worn: 0.45}[next]
			part.Add(faulty, p)
			part.Add(good, 1-p)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	belief := tabular.NewBelief(machine)
	if _, err := belief.Update(0, faulty); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("after a faulty part it is worn with a probability of %.2f\n", belief.P(worn))
	// Output: after a faulty part it is worn with a probability of 0.50
}
