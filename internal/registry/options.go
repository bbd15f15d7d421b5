package registry

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/suggest"
)

// Options choose a planner and its settings, under the names of the command
// line's flags. A zero or nil field takes its default.
type Options struct {
	Planner string
	// Policy is the path of a saved policy.
	Policy string
	Paper  bool
	reckon.Effort
	Particles int
	Override  *bool
	// OdometryError and WallErrors are those of a maze's sensors.
	OdometryError, WallErrors *float64

	Preparation    float64
	Depth          int
	Exploration    float64
	Discrete       bool
	RandomRollouts bool
	Scenarios      int
	Lambda         *float64
	Lower, Upper   string
	Grid           [3]int

	// Files, if set, opens the Policy in place of [Disk].
	Files Files
	// CheckOnly makes Prepare return before its work, with no Player to use.
	CheckOnly bool
	// Progress, if set, is called now and then during offline work.
	Progress func()
}

// check refuses a setting that the planner would ignore.
func (o *Options) check(takes []string) error {
	for _, setting := range []struct {
		name  string
		given bool
	}{
		{"policy", o.Policy != ""},
		{"random-rollouts", o.RandomRollouts},
		{"preparation", o.Preparation != 0},
		{"depth", o.Depth != 0},
		{"exploration", o.Exploration != 0},
		{"discrete", o.Discrete},
		{"scenarios", o.Scenarios != 0},
		{"lambda", o.Lambda != nil},
		{"lower", o.Lower != ""},
		{"upper", o.Upper != ""},
		{"grid", o.Grid != [3]int{}},
	} {
		if setting.given && !slices.Contains(takes, setting.name) {
			return Usage(fmt.Errorf("--%s is not a setting of the planner %s; choose another with --planner", setting.name, o.Planner))
		}
	}
	return nil
}

// constantBound reads a --lower or --upper that is a number or one of names.
func constantBound(flag, value string, names ...string) (v float64, constant bool, err error) {
	if slices.Contains(names, value) {
		return 0, false, nil
	}
	if v, err = strconv.ParseFloat(value, 64); err != nil || !(v >= -1e15 && v <= 1e15) {
		return 0, false, Usage(fmt.Errorf("--%s: %w, or give a number", flag, suggest.Unknown("bound", value, names)))
	}
	return v, true, nil
}
