package reckon_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/forward"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// This defines the tiger problem by its probabilities, solves it, and acts on
// the exact belief.
func Example_tabular() {
	const listen = 2 // the actions 0 and 1 open those doors
	model, err := tabular.New(tabular.Spec{
		States:       tabular.Named("left", "right"),
		Actions:      tabular.Named("open left", "open right", "listen"),
		Observations: tabular.Named("left", "right"),
		Discount:     0.95,
		Transition: func(tiger, action int, next *tabular.Outcomes) (reward float64) {
			if action == listen {
				next.Add(tiger, 1)
				return -1
			}
			next.Add(0, 0.5)
			next.Add(1, 0.5)
			if action == tiger {
				return -100
			}
			return 10
		},
		Observation: func(action, tiger int, heard *tabular.Outcomes) {
			p := 0.5
			if action == listen {
				p = 0.85
			}
			heard.Add(tiger, p)
			heard.Add(1-tiger, 1-p)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	solved, err := solve.SARSOP(ctx, model, solve.Options{Precision: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the optimal value is %.2f\n", solved.Lower)

	mdp, err := solve.QMDP(ctx, model, solve.Config{})
	if err != nil {
		log.Fatal(err)
	}
	search, err := forward.New(model, forward.Config{Depth: 1, Leaves: solved.Policy})
	if err != nil {
		log.Fatal(err)
	}
	_, actions, _ := model.Sets()
	for _, planner := range []reckon.Planner[int, int]{solved.Policy.Planner(), mdp.Policy.Planner(), search} {
		belief := tabular.NewBelief(model)
		agent := reckon.NewAgent(belief, planner)
		action, _ := agent.Act(ctx, nil)
		for action == listen {
			if err := agent.Observe(listen, 0, -1); err != nil { // it hears the tiger on the left
				log.Fatal(err)
			}
			action, _ = agent.Act(ctx, nil)
		}
		fmt.Printf("%s, at a belief of %.3f\n", actions.Name(action), belief.P(0))
	}
	// Output:
	// the optimal value is 19.37
	// open right, at a belief of 0.970
	// open right, at a belief of 0.970
	// open right, at a belief of 0.970
}
