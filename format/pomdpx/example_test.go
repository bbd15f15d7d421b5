package pomdpx_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/world/classic"
)

func Example() {
	var file bytes.Buffer
	if err := pomdpx.Write(&file, classic.Tiger()); err != nil {
		log.Fatal(err)
	}
	model, err := pomdpx.Read("tiger.pomdpx", &file)
	if err != nil {
		log.Fatal(err)
	}
	states, actions, _ := model.Sets()
	fmt.Println(states.Len, "states and", actions.Len, "actions, discounted by", model.Discount())
	// Output: 2 states and 3 actions, discounted by 0.95
}
