package steplog_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/learn"
)

func ExampleRead() {
	const file = "action;range\nforward;0,4\nLEFT;inf\n"
	walk, _, err := steplog.Read("walk.csv", strings.NewReader(file), learn.Layout{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(walk.ActionNames, walk.Readings)
	// Output: [forward LEFT] [0.4 +Inf]
}

// A reader of another format gives a row to each message.
func ExampleTable() {
	table := steplog.NewTable("walk.bag", []string{"/cmd", "/sonar"})
	for i, message := range [][]string{{"left", ""}, {"", "0.4"}, {"right", ""}, {"", "1.2"}} {
		if err := table.Add(i+1, message); err != nil {
			log.Fatal(err)
		}
	}
	walk, _, err := table.Log(learn.Layout{})
	if err != nil {
		log.Fatal(err)
	}
	if err := steplog.Write(os.Stdout, walk); err != nil {
		log.Fatal(err)
	}
	// Output:
	// action,/sonar
	// left,0.4
	// right,1.2
}
