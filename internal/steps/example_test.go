package steps_test

import (
	"fmt"

	"github.com/reckon/reckon/internal/steps"
)

func ExampleLog_Row() {
	log := &steps.Log{Columns: []steps.Column{{Name: "ranges[0]"}, {Name: "ranges[1]"}, {Name: "bump", Kind: steps.Boolean}}}
	row, err := log.Row(steps.Observation{"ranges": []any{0.4, "inf"}, "bump": true})
	fmt.Println(row, err)
	fmt.Println(log.Observation(row))
	// Output:
	// [0.4 +Inf 1] <nil>
	// map[bump:true ranges[0]:0.4 ranges[1]:inf]
}

func ExampleLog_FindAction() {
	log := &steps.Log{ActionNames: []string{"left", "1", "[0.2,0]"}}
	fmt.Println(log.FindAction("Left"), log.FindAction("1.0"), log.FindAction("(0.20, 0.0)"), log.FindAction("2"))
	// Output: 0 1 2 -1
}
