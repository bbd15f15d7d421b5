package mazefile_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/world/maze"
)

func ExampleRead() {
	const drawing = `
o---o---o---o
| S         |
o   o---o   o
|       | G |
o---o---o---o`

	plan, err := mazefile.Read("office.txt", strings.NewReader(drawing))
	if err != nil {
		log.Fatal(err)
	}
	corner := plan[1][2]
	fmt.Println("goal:", corner.Goal, "north:", corner.Open[maze.North], "west:", corner.Open[maze.West])
	// Output: goal: true north: true west: false
}
