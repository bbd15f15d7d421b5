package learn_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/learn"
)

// lampLog is of a lamp with two switches. One toggles it, and the other does nothing.
func lampLog() *learn.Log {
	csv := "action,lit\n" + strings.Repeat("toggle,true\nwait,true\ntoggle,false\nwait,false\nwait,false\n", 20)
	steps, _, err := steplog.Read("lamp.csv", strings.NewReader(csv), learn.Layout{})
	if err != nil {
		log.Fatal(err)
	}
	return steps
}

func ExampleFit() {
	steps := lampLog()
	model, err := learn.Fit(context.Background(), steps, learn.Config{})
	if err != nil {
		log.Fatal(err)
	}
	tracker := model.NewTracker()
	tracker.Observe(learn.Find(steps.ActionNames, "wait"), []float64{1})
	readings, p := tracker.Predict(learn.Find(steps.ActionNames, "toggle"))
	fmt.Println(steps.Observation(readings), p > 0.9)
	// Output: map[lit:false] true
}

func ExampleModel_NewAgent() {
	ctx := context.Background()
	model, err := learn.Fit(ctx, lampLog(), learn.Config{Goal: []string{"lit=true"}})
	if err != nil {
		log.Fatal(err)
	}
	agent, err := model.NewAgent(learn.Conduct{})
	if err != nil {
		log.Fatal(err)
	}
	if err := agent.Sense(learn.Observation{"lit": false}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(agent.Act(ctx, nil))
	// Output: toggle <nil>
}
