package main

import (
	"testing"

	"github.com/reckon/reckon/reckontest"
)

func TestModel(t *testing.T) {
	if err := reckontest.CheckModel(Tiger{}); err != nil {
		t.Fatal(err)
	}
}

func Example() {
	main()
	// Output:
	// listen: heard it on the right
	// listen: heard it on the left
	// listen: heard it on the left
	// listen: heard it on the left
	// listen: heard it on the right
	// listen: heard it on the right
	// listen: heard it on the left
	// listen: heard it on the left
	// listen: heard it on the left
	// open right: reward 10, the tiger was on the left
}
