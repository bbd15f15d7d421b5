package reproduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// contestant is a learner, a member of auto if member is set, or with no
// config the filter that knows the maze.
type contestant struct {
	name   string
	config *learn.Config
	member string
}

var (
	odometer = map[string]learn.Tolerance{"distance": {Relative: maze.PaperNoise.Odometry / maze.CellSize}}
	auto     = &learn.Config{}

	paperBigram = contestant{name: "bigram, as in the paper", config: &learn.Config{Learner: "bigram", Tolerance: odometer}}
	paperNSMP   = contestant{name: "NSMP, as in the paper", config: &learn.Config{Learner: "nsmp", Tolerance: odometer}}
	everyone    = []contestant{
		paperBigram, paperNSMP,
		{"context tree", auto, "tree"},
		{"cloned HMM", auto, "hmm"},
		{"auto, no geometry", &learn.Config{NoGeometry: true}, ""},
		{"map", auto, "map"},
		{"auto", auto, ""},
		{name: "a filter that knows the maze"},
	}
	// againstAliasing compare distances by their levels, and not within the paper's tolerance.
	againstAliasing = []contestant{{"bigram", auto, "bigram"}, {"NSMP", auto, "nsmp"}, {"auto", auto, ""}}
)

// setting is one place on an experiment's x axis.
type setting struct {
	experiment     string
	x              float64
	plan           maze.Plan
	train, test, k int
	contestants    []contestant
}

func settings() (list []setting, err error) {
	cubicle1, err1 := mazefile.Builtin("cubicle1")
	cubicle2, err2 := mazefile.Builtin("cubicle2")
	for _, n := range []int{5, 10, 15, 20, 30, 40, 50} {
		list = append(list, setting{"cubicle1", float64(n), cubicle1, n, 50, 4, everyone})
	}
	for _, n := range []int{5, 10, 25, 50, 100, 150, 200} {
		list = append(list, setting{"cubicle2", float64(n), cubicle2, n, 100, 4, everyone})
	}
	for _, k := range []int{1, 2, 4, 8, 16, 32} {
		list = append(list, setting{"k", float64(k), cubicle2, 200, 100, k, []contestant{paperBigram, paperNSMP}})
	}
	for extra := range 4 {
		plan := stretch(cubicle2, extra)
		m, err := maze.New(plan)
		if err != nil {
			return nil, err
		}
		list = append(list, setting{"aliasing", m.Aliasing(), plan, 200, 100, 4, againstAliasing})
	}
	return list, errors.Join(err1, err2)
}

// stretch lengthens the corridors across some of the gaps between a plan's
// columns, the first by one cell, the second by two, and so on. The maze keeps
// its turns, but its distances tell more places apart.
func stretch(plan maze.Plan, gaps int) (wider maze.Plan) {
	for _, row := range plan {
		var cells []maze.Cell
		for x, c := range row {
			cells = append(cells, c)
			if x%2 == 0 && x/2 < gaps {
				through := maze.Cell{Open: [4]bool{maze.East: c.Open[maze.East], maze.West: c.Open[maze.East]}}
				cells = append(cells, slices.Repeat([]maze.Cell{through}, x/2+1)...)
			}
		}
		wider = append(wider, cells)
	}
	return wider
}

// Predicted is the [Report] on the Ratbert paper.
type Predicted []point

// point is one contestant's results in one setting.
type point struct {
	place
	walks     int
	estimates map[measure]eval.Estimate
}

// place is where a result goes in the table.
type place struct {
	experiment, contestant string
	x                      float64
}

type measure int

const (
	rate measure = iota
	bits
	crossEntropy
	success
	detour
)

// result is what one walk gives for a place.
type result struct {
	place
	values map[measure]float64
}

// study is a part of the experiments that is repeated on so many walks. Its trial
// returns the same places each time.
type study struct {
	walks int
	trial func(context.Context, reckon.Rand) ([]result, error)
}

func studies(walks int) (list []study, err error) {
	all, err := settings()
	for _, s := range all {
		list = append(list, study{walks, s.trial})
	}
	return append(list, sequels(walks)...), err
}

// RatbertWalks returns how many times Ratbert calls progress.
func RatbertWalks(walks int) (n int) {
	list, _ := studies(walks) // Ratbert reports the error
	for _, s := range list {
		n += s.walks
	}
	return n
}

// Ratbert runs the experiments of "Ratbert: Nearest Sequence Memory Based
// Prediction Model Applied to Robot Navigation", each on so many pairs of a
// training and a test walk, and then those that it ends by asking for. With an
// error it returns the results so far.
func Ratbert(ctx context.Context, walks int, seed uint64, progress func()) (points Predicted, err error) {
	list, err := studies(walks)
	if err != nil {
		return nil, err
	}
	for _, s := range slices.DeleteFunc(list, func(s study) bool { return s.walks == 0 }) {
		found, err := s.run(ctx, seed, progress)
		if err != nil {
			return points, err
		}
		points = append(points, found...)
	}
	return points, nil
}

// run repeats the study's trial on all cores, and returns the means.
func (s study) run(ctx context.Context, seed uint64, progress func()) (points []point, err error) {
	trials := make([][]result, s.walks)
	errs := make([]error, s.walks)
	parallel.For(0, s.walks, func(_, i int) {
		if ctx.Err() == nil {
			trials[i], errs[i] = s.trial(ctx, reckon.NewRand(seed).Fork(uint64(i)))
			progress()
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(errs...)); err != nil {
		return nil, err
	}
	for i, first := range trials[0] {
		p := point{first.place, s.walks, map[measure]eval.Estimate{}}
		for m := range first.values {
			var samples []float64
			for _, t := range trials {
				samples = append(samples, t[i].values[m])
			}
			p.estimates[m] = m.mean(samples)
		}
		points = append(points, p)
	}
	return points, nil
}

// mean returns the samples' mean. The interval of a rate stays within 0 and 1.
func (m measure) mean(samples []float64) eval.Estimate {
	e := eval.Mean(samples)
	if (m == rate || m == success) && e.Bounded() {
		e.Low = max(e.Low, 0)
		e.High = min(e.High, 1)
	}
	return e
}

func (s setting) trial(ctx context.Context, r reckon.Rand) (results []result, err error) {
	m, err := maze.New(s.plan)
	if err != nil {
		return nil, err
	}
	train := mazelog.New(mazelog.Walk(m, s.train, r.Fork(0)))
	test := mazelog.Walk(m, s.test, r.Fork(1))
	fitted := map[*learn.Config]*learn.Model{}
	for _, c := range s.contestants {
		at := place{s.experiment, c.name, s.x}
		if c.config == nil {
			results = append(results, result{at, map[measure]float64{rate: mazelog.Ceiling(m, test)}})
			continue
		}
		if fitted[c.config] == nil {
			config := *c.config
			config.K = s.k
			if fitted[c.config], err = learn.Fit(ctx, train, config); err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
		}
		values, err := c.score(fitted[c.config], test)
		if err != nil {
			return nil, err
		}
		results = append(results, result{at, values})
	}
	return results, nil
}

// score measures the contestant on a walk, given the model of its config.
func (c contestant) score(model *learn.Model, test iter.Seq[mazelog.Move]) (_ map[measure]float64, err error) {
	if c.member != "" {
		if model, err = model.Member(c.member); err != nil {
			return nil, err
		}
	}
	score, err := model.Score(mazelog.New(test))
	if err != nil {
		return nil, err
	}
	values := map[measure]float64{bits: score.Bits}
	credit := 0.0
	if paper := score.Paper; paper != nil {
		credit = paper.GuessCredit
		values[crossEntropy] = paper.CrossEntropy
	}
	values[rate] = mazelog.Accuracy(model, test, credit)
	return values, nil
}
