package problem

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/internal/suggest"
)

// Param describes a setting: its Name, its Help, the Placeholder for its value, and the
// Planners that take it.
type Param = param.Param

// Params returns the planner's parameters.
func (p Planner[S, A, O]) Params() []Param {
	// A planner's Config embeds the effort, which all planners take.
	params := slices.DeleteFunc(slices.Clone(p.params), func(p Param) bool { return indexOf(effortParams, p.Name) >= 0 })
	for i := range params {
		params[i].Planners = []string{p.name}
	}
	return params
}

// Params returns the settings that a planner takes in this problem: its own, the
// effort and the model's.
func (p *Problem[S, A, O]) Params(planner string) []Param {
	return slices.Concat(effortParams, p.family.params, p.planners[planner].Params())
}

// Params returns the settings of all built-in planners and families of models, and
// some more, with one entry for each name.
func Params(more ...Param) []Param {
	var merged []Param
	for _, p := range slices.Concat(effortParams, builtin().params, more) {
		if i := indexOf(merged, p.Name); i >= 0 {
			merged[i] = merged[i].Union(p)
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

func indexOf(params []Param, name string) int {
	return slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
}

// checkNames refuses a setting that a planner would ignore.
func checkNames(settings map[string]string, planner string, taken []Param) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if indexOf(taken, name) >= 0 {
			continue
		}
		known := Params()
		switch i := indexOf(known, name); {
		case i < 0:
			var names []string
			for _, p := range taken {
				names = append(names, p.Name)
			}
			return suggest.Unknown("setting of the planner "+planner, name, names)
		case len(known[i].Planners) == 0:
			return fmt.Errorf("--%s does not apply to this world (%s)", name, known[i].Help)
		default:
			return fmt.Errorf("--%s is not a setting of the planner %s; choose another with --planner", name, planner)
		}
	}
	return nil
}
