package maze_test

import (
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/world/maze"
)

// A robot that is put down anywhere narrows down where it is.
func Example() {
	r := reckon.NewRand(1)
	m, err := maze.New(maze.Random(8, 0, r))
	if err != nil {
		log.Fatal(err)
	}
	belief := maze.NewBelief(m)
	s := m.Initial(&r)
	for range 4 {
		a := reckon.OpenActions(nil, m, m.Actions(), s)[0]
		next, o, _, _ := m.Step(s, a, &r)
		if _, err := belief.Update(a, o); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v, %.0f cm: %d possible states\n", a, o.Distance, len(belief.Distribution().States))
		s = next
	}
	// Output:
	// left, 31 cm: 6 possible states
	// left, 32 cm: 2 possible states
	// right, 40 cm: 2 possible states
	// left, 28 cm: 2 possible states
}
