package registry

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/suggest"
)

// Options choose a planner and its settings, under the names of the command
// line's flags. A zero or nil field takes its default. A field with a setting
// tag is only for the planners that take that name.
type Options struct {
	Planner string
	// Policy is the path of a saved policy.
	Policy string `setting:"policy"`
	Paper  bool
	reckon.Effort
	Particles int
	Override  *bool
	// OdometryError and WallErrors are those of a maze's sensors.
	OdometryError, WallErrors *float64

	Preparation    float64  `setting:"preparation"`
	Depth          int      `setting:"depth"`
	Exploration    float64  `setting:"exploration"`
	Discrete       bool     `setting:"discrete"`
	RandomRollouts bool     `setting:"random-rollouts"`
	Scenarios      int      `setting:"scenarios"`
	Lambda         *float64 `setting:"lambda"`
	Lower          string   `setting:"lower"`
	Upper          string   `setting:"upper"`
	Grid           [3]int   `setting:"grid"`

	// Lenient drops the settings that the planner does not take, which are
	// otherwise refused.
	Lenient bool
	// Files, if set, opens the Policy in place of [Disk].
	Files Files
	// CheckOnly makes Prepare return before its work, with no Player to use.
	CheckOnly bool
	// Progress, if set, is called now and then during offline work.
	Progress func()
}

// check refuses, or drops, a setting that the planner would ignore.
func (o *Options) check(takes []string) error {
	for field, value := range reflect.ValueOf(o).Elem().Fields() {
		name := field.Tag.Get("setting")
		if name == "" || value.IsZero() || slices.Contains(takes, name) {
			continue
		}
		if !o.Lenient {
			return Usage(fmt.Errorf("--%s is not a setting of the planner %s; choose another with --planner", name, o.Planner))
		}
		value.SetZero()
	}
	return nil
}

func (o *Options) refuseRoomSettings() error {
	if o.Paper || o.Override != nil || o.Grid != [3]int{} {
		return Usage(errors.New("--paper, --override and --grid apply to rooms only"))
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
