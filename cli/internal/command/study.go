package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/learn"
)

// studyFlags say what to make of a log. Commands that open a learned model take
// them too, and then learn from its log anew.
type studyFlags struct {
	learner    string
	noGeometry bool
	goal       []string
	discount   float64
}

// oneOf is a flag that takes one of some names, in any letter case.
func oneOf(to *string, kind, what string, names []string) *value {
	return &value{kind, *to, func(s string) error {
		*to = strings.ToLower(s)
		if !slices.Contains(names, *to) {
			return suggest.Unknown(what, s, names)
		}
		return nil
	}}
}

func (s *studyFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.Var(oneOf(&s.learner, "L", "learner", learn.Learners()), "learner",
		"learning: one of "+strings.Join(learn.Learners(), ", ")+" (default auto)")
	f.BoolVar(&s.noGeometry, "no-geometry", false, "learning: do not treat a maze's log as one")
	f.Var(&value{kind: "COLUMN=VALUE,...", set: s.addGoal}, "goal",
		"learning: the readings to seek, in place of the log's rewards")
	f.Var(&value{kind: "X", set: s.setDiscount}, "discount", "learning: the worth of a reward one step later (default 0.95)")
}

func (s *studyFlags) addGoal(text string) error {
	for condition := range strings.SplitSeq(text, ",") {
		if strings.Index(condition, "=") < 1 {
			return errors.New("it must be like charger=true, or left=false,front=false")
		}
		s.goal = append(s.goal, condition)
	}
	return nil
}

func (s *studyFlags) setDiscount(text string) (err error) {
	s.discount, err = strconv.ParseFloat(text, 64)
	if err != nil || !(s.discount > 0 && s.discount < 1) {
		return errors.New("it must be a number above 0 and below 1")
	}
	return nil
}

// apply returns some settings, changed by the flags that were given.
func (s *studyFlags) apply(c learn.Config) learn.Config {
	c.Learner = cmp.Or(s.learner, c.Learner)
	c.NoGeometry = c.NoGeometry || s.noGeometry
	c.Discount = cmp.Or(s.discount, c.Discount)
	if s.goal != nil {
		c.Goal = s.goal
	}
	return c
}

// open is [files.Open], with the flags applied to a learned model.
func (s *studyFlags) open(ctx context.Context, name string) (files.Document, error) {
	world, err := files.Open(ctx, files.Disk, name)
	if err != nil || reflect.ValueOf(*s).IsZero() {
		return world, err
	}
	model, ok := world.(worlds.Learned)
	if !ok {
		return nil, usage.Errorf("--learner, --no-geometry, --goal and --discount apply to a learned model, which %s is not", name)
	}
	if config := s.apply(model.Config()); !reflect.DeepEqual(config, model.Config()) {
		if model.Model, err = learn.Fit(ctx, model.Log(), config); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return model, nil
}

// openWorld is open for what has to be a world.
func (s *studyFlags) openWorld(ctx context.Context, name string) (worlds.World, error) {
	document, err := s.open(ctx, name)
	if err != nil {
		return nil, err
	}
	return files.AsWorld(name, document)
}
