package pomdp_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/reckon/reckon/format/pomdp"
)

func ExampleRead() {
	const tiger = `
discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: hear-left hear-right

T: * uniform
T: listen identity
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100`

	model, err := pomdp.Read("tiger.pomdp", strings.NewReader(tiger))
	if err != nil {
		log.Fatal(err)
	}
	_, actions, _ := model.Sets()
	for a := range actions.Len {
		fmt.Println(actions.Name(a), model.Reward(0, a))
	}
	// Output:
	// listen -1
	// open-left -100
	// open-right 10
}
