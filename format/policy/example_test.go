package policy_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/world/classic"
)

// A saved policy knows its horizon, and the model that it was solved for.
func Example() {
	ctx := context.Background()
	result, err := solve.Exact(ctx, classic.Tiger(), solve.Options{Horizon: 3})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := policy.WriteAlpha(&file, result.Policy); err != nil {
		log.Fatal(err)
	}
	saved, err := policy.ReadAlpha("tiger.alpha", &file)
	if err != nil {
		log.Fatal(err)
	}
	restored, err := solve.Restore(ctx, classic.Tiger(), saved)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(restored.Horizon(), "steps; for Tag too:", restored.Check(classic.Tag()) == nil)
	// Output: 3 steps; for Tag too: false
}
