package learn

import (
	"cmp"
	"errors"
	"slices"

	"github.com/reckon/reckon/learn/internal/instance"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/mazemap"
	"github.com/reckon/reckon/learn/internal/predict"
)

// auto is the default learner, a mixture.
const auto = "auto"

// kinds lists every learner. A new one needs only its line here.
func kinds(maze *mazemap.Layout) []learner.Kind {
	mixed := []learner.Kind{
		{Name: "bigram", New: predict.NewBigram},
		{Name: "nsmp", New: predict.NewNSMP},
		{Name: "columns", New: predict.NewColumns},
		{Name: "tree", New: predict.NewTree},
		{Name: "hmm", New: predict.NewHMM},
		{Name: "map", New: maze.NewLearner, Needs: errNoMaze},
	}
	mixture := learner.Kind{Name: auto, New: func(t *learner.Task) learner.Learner { return predict.NewMixture(t, mixed) }}
	return slices.Concat([]learner.Kind{mixture}, mixed, []learner.Kind{
		{Name: "nsm", New: instance.NewNSM},
		{Name: "usm", New: instance.NewUSM},
		{Name: "utree", New: instance.NewUTree},
	})
}

var errNoMaze = errors.New("the map needs geometry, and a maze's log: " +
	"the actions left, forward, right and back, three true-or-false columns and a distance")

// Learners lists the names that Config.Learner takes.
func Learners() (names []string) {
	for _, kind := range kinds(nil) {
		names = append(names, kind.Name)
	}
	return names
}

// neighbours returns how many vote, in a log of so many steps.
func (c Config) neighbours(steps int) int {
	const papers = 4
	if c.Learner == "nsm" {
		return cmp.Or(c.K, instance.NSMNeighbours(steps))
	}
	return cmp.Or(c.K, papers)
}
