// Tiger defines the classic two-door problem and plans in it.
//
//	go run ./examples/tiger
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/despot"
)

// Tiger has a tiger behind the "left" or the "right" door, which are its
// states and its observations.
type Tiger struct{}

var other = map[string]string{"left": "right", "right": "left"}

func (Tiger) Initial(r *reckon.Rand) string { return []string{"left", "right"}[r.IntN(2)] }
func (Tiger) Actions() []string             { return []string{"listen", "open left", "open right"} }
func (Tiger) Discount() float64             { return 0.95 }
func (Tiger) UpperBound(string) float64     { return 10 }

func (Tiger) Step(s, a string, r *reckon.Rand) (next, heard string, reward float64, done bool) {
	switch {
	case a == "open "+s:
		return s, "", -100, true
	case a != "listen":
		return s, "", 10, true
	case r.Float64() < 0.85:
		return s, s, -1, false
	}
	return s, other[s], -1, false
}

func main() {
	planner, err := despot.New(Tiger{}, despot.Config[string, string]{})
	if err != nil {
		log.Fatal(err)
	}
	agent := reckon.NewAgent(particle.New(Tiger{}, particle.Config{}), planner)
	agent.Reset(reckon.NewRand(1))

	// The world below has the true state. The agent only hears of it.
	world := reckon.NewRand(2)
	s := Tiger{}.Initial(&world)
	for {
		a, err := agent.Act(context.Background(), nil)
		if err != nil {
			log.Fatal(err)
		}
		next, heard, reward, done := Tiger{}.Step(s, a, &world)
		if done {
			fmt.Printf("%s: reward %g, the tiger was on the %s\n", a, reward, s)
			return
		}
		fmt.Printf("%s: heard it on the %s\n", a, heard)
		if err := agent.Observe(a, heard, reward); err != nil {
			log.Fatal(err)
		}
		s = next
	}
}
