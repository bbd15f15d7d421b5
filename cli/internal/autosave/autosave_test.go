package autosave_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/reckon/reckon/cli/internal/autosave"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
)

func TestStepsThatCouldNotBeSavedAreSavedLater(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "unmounted")
	path := filepath.Join(dir, "lamp.learned")
	warnings := 0
	blank := testkit.Must(learn.NewAgent(nil, learn.Config{Learner: "bigram"}, learn.Conduct{}))
	agent := autosave.New(blank, path, func(error) { warnings++ })
	for step := range 5 {
		testkit.Must(0, agent.Observe("toggle", learn.Observation{"lit": step%2 == 0}, 0))
	}
	testkit.Must(0, os.Mkdir(dir, 0o700))
	testkit.Must(0, agent.Close(t.Context()))
	log, _, err := learn.ReadLog(bytes.NewReader(testkit.Must(os.ReadFile(path))))
	if err != nil || log.Len() != 5 || warnings != 1 {
		t.Errorf("after %d warnings it saved %+v: %v", warnings, log, err)
	}
	if agent.Observe("toggle", learn.Observation{"lit": true}, 0) == nil {
		t.Error("it took a step that it cannot save")
	}
}
