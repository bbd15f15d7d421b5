package maze_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/maze"
)

func TestJSON(t *testing.T) {
	var onlyFront maze.Observation
	onlyFront.Missing.Left, onlyFront.Missing.Right, onlyFront.Missing.Distance = true, true, true
	type step struct {
		A maze.Action
		O maze.Observation
	}
	for text, want := range map[string]step{
		`{"A":"back","O":{"distance":64.1,"front":false,"left":true,"right":true}}`: {
			maze.Back, maze.Observation{Left: true, Right: true, Distance: 64.1},
		},
		`{"A":"left","O":{"front":false}}`: {
			maze.Left, onlyFront,
		},
	} {
		var got step
		if err := json.Unmarshal([]byte(text), &got); err != nil || got != want {
			t.Errorf("%s is read as %+v: %v", text, got, err)
		}
		if written := string(testkit.Must(json.Marshal(want))); written != text {
			t.Errorf("%s is written as %s", text, written)
		}
	}
	for text, want := range map[string]string{
		`{"A":"lfet"}`:             `did you mean "left"`,
		`{"A":1}`:                  `a name such as "forward", not 1`,
		`{"O":[1]}`:                "expected an object",
		`{"O":{"frnt":true}}`:      `did you mean "front"`,
		`{"O":{"left":1}}`:         `"left" must be true or false, not 1`,
		`{"O":{"distance":"far"}}`: `"distance" must be a number`,
		`{"O":{"distance":-1}}`:    "cannot be negative",
	} {
		if err := json.Unmarshal([]byte(text), new(step)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
