package problem_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/classic"
	"github.com/reckon/reckon/world/room"
)

func TestASettingThatWouldBeIgnoredIsRefused(t *testing.T) {
	tiger := problem.New(classic.Tiger())
	for _, c := range []struct{ planner, setting, want string }{
		{"qmdp", "depth", "--depth is not a setting of the planner qmdp"},
		{"pomcp", "paper", "--paper does not apply to this world"},
		{"pomcp", "dept", `did you mean "depth"`},
		{"pomdp", "depth", `did you mean "pomcp"`},
	} {
		err := tiger.Check(problem.Options{Planner: c.planner, Settings: map[string]string{c.setting: "1"}})
		if !usage.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s gives %v", c.planner, c.setting, err)
		}
	}
}

func TestPresetsLeaveTheCallersSettingsAlone(t *testing.T) {
	rooms := problem.New(room.Bumper{Room: testkit.Must(roomfile.Builtin("room1"))})
	settings := map[string]string{"paper": "true"}
	testkit.Must(0, rooms.Check(problem.Options{Planner: "despot", Settings: settings}))
	if len(settings) != 1 {
		t.Errorf("they now have %v", slices.Sorted(maps.Keys(settings)))
	}
}

func TestEachParameterIsListedOnceWithItsPlanners(t *testing.T) {
	planners := map[string][]string{}
	for _, p := range problem.Params(constantPlanner.Params()...) {
		if _, twice := planners[p.Name]; twice || p.Help == "" {
			t.Errorf("%s is listed twice, or has no help", p.Name)
		}
		planners[p.Name] = p.Planners
	}
	if !slices.Equal(planners["always"], []string{"constant"}) || !slices.Contains(planners["depth"], "forward") || planners["budget"] != nil {
		t.Errorf("%v", planners)
	}
}
