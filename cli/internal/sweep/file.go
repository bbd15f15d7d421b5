package sweep

import (
	"cmp"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/internal/yamlfile"
)

// The limits of a sweep, beside [yamlfile.MaxBytes] for its file.
const (
	MaxCells     = 10_000
	MaxEpisodes  = 1_000_000_000 // in all cells
	maxFileBytes = 1 << 30       // of all its worlds and policies
	maxText      = 500           // the length of a name or a value
)

func parse(name string, r io.Reader) (*yamlfile.File, error) {
	return yamlfile.Parse(name, r, "sweep", "worlds: [room1, room2]")
}

// IsFile reports whether path is meant as a sweep file, valid or not.
func IsFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // a pipe can be read only once
	}
	r, err := os.Open(path)
	if err != nil {
		return false
	}
	defer r.Close()
	f, err := parse(path, r)
	return err == nil && (yamlfile.Holds(f.Top, "worlds") || yamlfile.Holds(f.Top, "planners"))
}

// reader reads a sweep file.
type reader struct {
	*yamlfile.File
	plan *Plan
	// The keys of each world and planner, for errors, by their names.
	worldKeys, plannerKeys map[string]string
}

// Read reads a sweep file, takes the files that it needs from files, and checks
// that each planner suits each world.
func Read(name string, r io.Reader, files registry.Files, flags Flags) (*Plan, error) {
	f, err := parse(name, r)
	if err != nil {
		return nil, err
	}
	p := &Plan{Sweep{Episodes: 100, Steps: 100, Seed: 1, Files: map[string]string{}}, map[string][]byte{}, flags}
	d := reader{f, p, map[string]string{}, map[string]string{}}
	f.Hints = map[string]string{}
	flags(new(registry.Options)).Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "planner" {
			f.Hints[settingKey(flag.Name)] = "a setting goes with its planner, as in {name: pomcp, iterations: 1000}"
		}
	})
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
	return p, d.check(p.recording(files))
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
	d.worldKeys[name], d.plan.Worlds = key, append(d.plan.Worlds, name)
	return nil
}

// axis is a setting, with the values to try.
type axis struct {
	flag   *pflag.Flag
	values []string
}

// settingKey is a flag's key in a sweep file.
func settingKey(flag string) string {
	if flag == "planner" {
		return "name"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

// planner reads a name, or a set of settings.
func (d reader) planner(key string, n *yamlfile.Node) error {
	var (
		flags  = d.plan.Flags(new(registry.Options)).Flags()
		label  string
		axes   []axis
		fields []yamlfile.Field
	)
	flags.VisitAll(func(flag *pflag.Flag) {
		fields = append(fields, yamlfile.Key(settingKey(flag.Name), d.axis(flag, &axes)))
	})
	read := d.Mapping(append(fields, yamlfile.Key("label", d.text(d.Text, &label)))...)
	if yamlfile.IsScalar(n) {
		read = d.axis(flags.Lookup("planner"), &axes)
	}
	if err := read(key, n); err != nil {
		return err
	}
	size := 1
	for _, a := range axes {
		if size *= len(a.values); len(d.plan.Planners)+size > MaxCells {
			return d.Errorf(key, "this takes the sweep past its limit of %d planners", MaxCells)
		}
	}
	for _, p := range grid(label, axes) {
		if d.plannerKeys[p.Label] != "" {
			return d.Errorf(key, "%q is listed twice", p.Label)
		}
		d.plannerKeys[p.Label], d.plan.Planners = key, append(d.plan.Planners, p)
	}
	return nil
}

// YAML's words for the two values of a switch.
var switches = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}

// axis reads a flag's values, and adds them to axes.
func (d reader) axis(flag *pflag.Flag, axes *[]axis) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		a := axis{flag: flag}
		err := d.list(func(key string, n *yamlfile.Node) error {
			var value string
			if err := d.text(d.Path, &value)(key, n); err != nil {
				return err
			}
			if flag.Name == "planner" {
				value = strings.ToLower(value)
			} else if flag.NoOptDefVal == "true" {
				if value = switches[strings.ToLower(value)]; value == "" {
					return d.Expected(key, n, "true or false")
				}
			}
			if err := flag.Value.Set(value); err != nil {
				return d.Errorf(key, "%q: %v", value, err)
			}
			a.values = append(a.values, value)
			return nil
		})(key, n)
		if *axes = append(*axes, a); err == nil && a.values == nil {
			return d.Errorf(key, "the list is empty")
		}
		return err
	}
}

// grid returns every combination of values; the last axis varies fastest. A
// planner is labelled by its name and settings, or by label and those that vary.
func grid(label string, axes []axis) []Planner {
	list := []Planner{{Settings: map[string]string{"planner": "auto"}}}
	for _, a := range axes {
		var next []Planner
		for _, p := range list {
			for _, value := range a.values {
				q := Planner{p.Label, maps.Clone(p.Settings)}
				q.Settings[a.flag.Name] = value
				if len(a.values) > 1 && label != "" || label == "" && a.flag.Name != "planner" {
					q.Label += " " + a.flag.Name + strings.TrimSuffix("="+value, "=true")
				}
				next = append(next, q)
			}
		}
		list = next
	}
	for i, p := range list {
		list[i].Label = cmp.Or(label, p.Settings["planner"]) + p.Label
	}
	return list
}
