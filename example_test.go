package reckon_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/plan/random"
	"github.com/reckon/reckon/reckontest"
)

// Corridor has a robot that is to stop in cell 0, of those from -3 to 3. It reads
// its place with a noise that grows with the distance from a lamp in cell 3.
// States are cells, actions are steps of -1 or 1 or else 0 to stop, and
// observations are readings.
type Corridor struct{}

func noise(cell int) float64 { return 0.1 + 0.3*float64(3-cell) }

func (Corridor) Initial(r *reckon.Rand) int { return r.IntN(5) - 3 }
func (Corridor) Discount() float64          { return 0.95 }

func (Corridor) Step(cell, move int, r *reckon.Rand) (next int, reading, reward float64, done bool) {
	switch {
	case move == 0 && cell == 0:
		return cell, 0, 20, true
	case move == 0:
		return cell, 0, -20, true
	}
	next = max(-3, min(cell+move, 3))
	return next, float64(next) + noise(next)*r.NormFloat64(), -1, false
}

// Every planner needs Actions, and DESPOT an UpperBound.
func (Corridor) Actions() []int              { return []int{-1, 0, 1} }
func (Corridor) UpperBound(cell int) float64 { return 20 - math.Abs(float64(cell)) }

// Readings are continuous, so the filter needs Likelihood and the planners Coarsen.
func (Corridor) Likelihood(_, cell int, reading float64) float64 {
	z := (reading - float64(cell)) / noise(cell)
	return math.Exp(-z*z/2) / (noise(cell) * math.Sqrt(2*math.Pi))
}
func (Corridor) Coarsen(reading float64) float64 { return math.Round(reading) }

type Planner = reckon.Planner[int, int]

// This defines a model as a simulator, checks it, and compares planners in it.
func Example() {
	if err := reckontest.CheckModel(Corridor{}); err != nil {
		log.Fatal(err)
	}
	measure := func(newPlanner func() (Planner, error)) eval.Estimate {
		newAgent := func() (reckon.Agent[int, float64], error) { // one for each core
			planner, err := newPlanner()
			return reckon.NewAgent(particle.New(Corridor{}, particle.Config{Particles: 500}), planner), err
		}
		summary, err := eval.Run(context.Background(), Corridor{}, newAgent, eval.Config{Episodes: 40, Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		return summary.Return
	}
	effort := reckon.Effort{Iterations: 3000}
	chance := measure(func() (Planner, error) { return random.New(Corridor{}, nil) })
	for name, newPlanner := range map[string]func() (Planner, error){
		"POMCP": func() (Planner, error) { return pomcp.New(Corridor{}, pomcp.Config[int, int]{Effort: effort}) },
		"POMCPOW": func() (Planner, error) {
			return pomcp.New(Corridor{}, pomcp.Config[int, int]{Effort: effort, Widen: true})
		},
		"DESPOT": func() (Planner, error) { return despot.New(Corridor{}, despot.Config[int, int]{}) },
	} {
		fmt.Println(name, "beats chance, with 95% intervals:", measure(newPlanner).Low > chance.High)
	}
	// Unordered output:
	// POMCP beats chance, with 95% intervals: true
	// POMCPOW beats chance, with 95% intervals: true
	// DESPOT beats chance, with 95% intervals: true
}
