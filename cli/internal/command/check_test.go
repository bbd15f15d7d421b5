package command

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestOnlyTheWorldInUseIsWarnedOf(t *testing.T) {
	for words, want := range map[string]bool{
		"run tiger --planner random": true,
		"run tag --planner random":   false,
		"check tiger":                false,
	} {
		root := New()
		WarnOfFaults(root, map[string]func() error{"tiger": func() error { return errors.New("it cheats") }})
		var warnings strings.Builder
		root.SetOut(io.Discard)
		root.SetErr(&warnings)
		root.SetArgs(strings.Fields(words))
		if err := root.Execute(); err != nil || strings.Contains(warnings.String(), "may be wrong: it cheats") != want {
			t.Errorf("%s gives %v, and warns %q", words, err, &warnings)
		}
	}
}
