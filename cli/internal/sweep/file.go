package sweep

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/problem"
)

// The limits of a sweep, beside [yamlfile.MaxBytes] for its file.
const (
	MaxCells     = 10_000
	MaxEpisodes  = 1_000_000_000 // in all cells
	maxFileBytes = 1 << 30       // of all its worlds and policies
	maxText      = 500           // the length of a name or a value
)

// reader reads a sweep file.
type reader struct {
	*yamlfile.File
	plan   *Plan
	params []problem.Param
	// The keys of each world and planner, for errors, by their names.
	worldKeys, plannerKeys map[string]string
}

// Read reads a sweep file, takes the files that it needs from source, and checks
// that each planner suits each world.
func Read(ctx context.Context, name string, r io.Reader, source files.Source) (*Plan, error) {
	f, err := yamlfile.Parse(name, r, "sweep", "worlds: [room1, room2]")
	if err != nil {
		return nil, err
	}
	p := &Plan{Sweep: Sweep{Episodes: 100, Seed: 1, Files: map[string]string{}}, Contents: map[string][]byte{}}
	p.code.dir = filepath.Dir(name)
	d := reader{f, p, worlds.Params(), map[string]string{}, map[string]string{}}
	f.Hints = map[string]string{}
	for _, setting := range d.params {
		f.Hints[settingKey(setting.Name)] = "a setting goes with its planner, as in {name: pomcp, iterations: 1000}"
	}
	err = f.Mapping(
		yamlfile.Key("worlds", d.list(d.world)),
		yamlfile.Key("planners", d.list(d.planner)),
		yamlfile.Key("episodes", d.count(&p.Episodes)),
		yamlfile.Key("steps", d.count(&p.Steps)),
		yamlfile.Key("seed", d.seed),
	)("", f.Top)
	switch {
	case err != nil:
		return nil, err
	case len(p.Worlds) == 0:
		return nil, f.Errorf("worlds", "a sweep needs some, such as [room1, kitchen.yaml]")
	case len(p.Planners) == 0:
		return nil, f.Errorf("planners", "a sweep needs some, such as [auto, {name: pomcp, iterations: [1000, 10000]}]")
	case p.Cells() > MaxCells:
		return nil, f.Errorf("", "%d worlds times %d planners is past the limit of %d", len(p.Worlds), len(p.Planners), MaxCells)
	case p.Episodes > MaxEpisodes/p.Cells():
		return nil, f.Errorf("episodes", "with all the worlds and planners, this is past the limit of %d", MaxEpisodes)
	}
	return p, d.check(ctx, p.recording(source))
}

// list reads a list, or one item in place of a list.
func (d reader) list(item yamlfile.Reader) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		if !yamlfile.IsList(n) {
			return item(key, n)
		}
		if len(n.Content) > MaxCells {
			return d.Errorf(key, "the list is past the limit of %d", MaxCells)
		}
		return d.Each(key, yamlfile.Items(n), item)
	}
}

// text reads one short line, by Text or by Path.
func (d reader) text(read func(*string) yamlfile.Reader, to *string) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		err := read(to)(key, n)
		if err == nil && (*to == "" || len(*to) > maxText || strings.ContainsFunc(*to, unicode.IsControl)) {
			return d.Expected(key, n, "one line of 1 to "+strconv.Itoa(maxText)+" characters")
		}
		return err
	}
}

func (d reader) count(to *int) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		if d.Whole(to)(key, n) != nil || *to < 1 || *to > MaxEpisodes {
			return d.Expected(key, n, "a whole number from 1 to "+strconv.Itoa(MaxEpisodes))
		}
		return nil
	}
}

func (d reader) seed(key string, n *yamlfile.Node) (err error) {
	if d.plan.Seed, err = strconv.ParseUint(strings.TrimSpace(n.Value), 10, 64); err != nil {
		return d.Expected(key, n, "one whole number, 0 or more")
	}
	return nil
}

func (d reader) world(key string, n *yamlfile.Node) error {
	var name string
	if err := d.text(d.Path, &name)(key, n); err != nil {
		return err
	}
	if d.worldKeys[name] != "" {
		return d.Errorf(key, "%s is listed twice", name)
	}
	d.worldKeys[name] = key
	d.plan.Worlds = append(d.plan.Worlds, name)
	return nil
}

// axis is a setting, with the values to try.
type axis struct {
	name   string
	values []string
}

// settingKey is a flag's key in a sweep file.
func settingKey(flag string) string {
	if flag == plannerSetting {
		return "name"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

// planner reads a name, or a set of settings.
func (d reader) planner(key string, n *yamlfile.Node) error {
	var (
		label string
		axes  []axis
	)
	name := d.axis(plannerSetting, func(name string) (string, error) { return strings.ToLower(name), nil }, &axes)
	fields := []yamlfile.Field{yamlfile.Key(settingKey(plannerSetting), name)}
	for _, p := range d.params {
		fields = append(fields, yamlfile.Key(settingKey(p.Name), d.axis(p.Name, canonical(p), &axes)))
	}
	read := d.Mapping(append(fields, yamlfile.Key("label", d.text(d.Text, &label)))...)
	if yamlfile.IsScalar(n) {
		read = name
	}
	if err := read(key, n); err != nil {
		return err
	}
	size := 1
	for _, a := range axes {
		size *= len(a.values)
		if len(d.plan.Planners)+size > MaxCells {
			return d.Errorf(key, "this takes the sweep past its limit of %d planners", MaxCells)
		}
	}
	for _, p := range grid(label, axes) {
		if d.plannerKeys[p.Label] != "" {
			return d.Errorf(key, "%q is listed twice", p.Label)
		}
		d.plannerKeys[p.Label] = key
		d.plan.Planners = append(d.plan.Planners, p)
	}
	return nil
}

// canonical returns a function that checks a value of p, and spells a switch in one way.
func canonical(p problem.Param) func(string) (string, error) {
	return func(value string) (string, error) {
		if p.Placeholder == "" {
			on, err := param.Switch(value)
			return strconv.FormatBool(on), err
		}
		return value, p.Check(value)
	}
}

// axis reads a setting's values, and adds them to axes.
func (d reader) axis(name string, canonical func(string) (string, error), axes *[]axis) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		a := axis{name: name}
		err := d.list(func(key string, n *yamlfile.Node) error {
			var text string
			if err := d.text(d.Path, &text)(key, n); err != nil {
				return err
			}
			value, err := canonical(text)
			if err != nil {
				return d.Errorf(key, "%q: %v", text, err)
			}
			a.values = append(a.values, value)
			return nil
		})(key, n)
		*axes = append(*axes, a)
		if err == nil && a.values == nil {
			return d.Errorf(key, "the list is empty")
		}
		return err
	}
}

// grid returns every combination of values; the last axis varies fastest. A
// planner is labelled by its name and settings, or by label and those that vary.
func grid(label string, axes []axis) []Planner {
	list := []Planner{{Settings: map[string]string{plannerSetting: "auto"}}}
	for _, a := range axes {
		var next []Planner
		for _, p := range list {
			for _, value := range a.values {
				q := Planner{p.Label, maps.Clone(p.Settings)}
				q.Settings[a.name] = value
				if len(a.values) > 1 && label != "" || label == "" && a.name != plannerSetting {
					q.Label += " " + a.name + strings.TrimSuffix("="+value, "=true")
				}
				next = append(next, q)
			}
		}
		list = next
	}
	for i, p := range list {
		list[i].Label = cmp.Or(label, p.Settings[plannerSetting]) + p.Label
	}
	return list
}
