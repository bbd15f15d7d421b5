package roomfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/world/room"
)

// decoder reads YAML nodes into a spec, and notes the line of each key.
type decoder struct {
	lines map[string]int
	// read counts points as they come, since aliases can repeat them without end.
	read int
}

// reader reads the value of a key, named as [room.SpecError] has it.
type reader func(key string, n *yaml.Node) error

type field struct {
	name string
	read reader
}

func (d *decoder) faultf(key string, n *yaml.Node, format string, args ...any) error {
	d.lines[key] = n.Line
	return &room.SpecError{Key: key, Reason: fmt.Sprintf(format, args...)}
}

func null(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// items returns a list's items, without the empty ones.
func items(n *yaml.Node) (list []*yaml.Node) {
	for _, item := range n.Content {
		if !null(resolve(item)) {
			list = append(list, resolve(item))
		}
	}
	return list
}

// describe names what the user wrote.
func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return fmt.Sprintf("a list of %d", len(n.Content))
	case yaml.MappingNode:
		return "a set of keys"
	default:
		return fmt.Sprintf("%.40q", n.Value)
	}
}

var spelling = strings.NewReplacer(" ", "_", "-", "_")

// mapping reads known keys, in any letter case. One without a value keeps its default.
func (d *decoder) mapping(fields ...field) reader {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	return func(parent string, n *yaml.Node) error {
		if n.Kind != yaml.MappingNode {
			return d.faultf(parent, n, "expected keys such as {%s: ...}, but found %s", names[0], describe(n))
		}
		for pair := range slices.Chunk(n.Content, 2) {
			name, value := resolve(pair[0]), resolve(pair[1])
			i := slices.Index(names, spelling.Replace(strings.ToLower(name.Value)))
			if i < 0 {
				return d.faultf(parent, name, "%v%s", suggest.Unknown("key", name.Value, names), hint(name.Value))
			}
			key := strings.TrimPrefix(parent+"."+names[i], ".")
			if line := d.lines[key]; line > 0 {
				return d.faultf(key, name, "it was already given on line %d", line)
			}
			if d.lines[key] = name.Line; null(value) {
				continue
			}
			if err := fields[i].read(key, value); err != nil {
				return err
			}
		}
		return nil
	}
}

// hint explains the unknown keys that come of slips other than spelling.
func hint(key string) string {
	if _, err := strconv.Atoi(key); err == nil {
		return "; write decimals with a point, not a comma"
	}
	switch {
	case strings.Contains(key, ":"):
		return "; put a space after each colon"
	case key == "radius" || key == "max_speed" || key == "max_turn_rate":
		return "; it belongs under robot"
	}
	return ""
}

func (d *decoder) word(to *string) reader {
	return func(key string, n *yaml.Node) error {
		if n.Kind != yaml.ScalarNode {
			return d.faultf(key, n, "expected one word, but found %s", describe(n))
		}
		*to = strings.ToLower(strings.TrimSpace(n.Value))
		return nil
	}
}

func (d *decoder) number(to *float64) reader {
	return func(key string, n *yaml.Node) (err error) {
		// Not YAML's own reading, in which 010 is eight.
		if *to, err = strconv.ParseFloat(strings.TrimSpace(n.Value), 64); err != nil {
			return d.faultf(key, n, "expected a number such as -1.5, without a unit, but found %s", describe(n))
		}
		return nil
	}
}

// pair reads a list of two numbers, whose form the error shows.
func (d *decoder) pair(key string, n *yaml.Node, form string, a, b *float64) error {
	if n.Kind != yaml.SequenceNode || len(n.Content) != 2 {
		return d.faultf(key, n, "expected %s in square brackets, with a point for decimals, but found %s", form, describe(n))
	}
	if err := d.number(a)(key, resolve(n.Content[0])); err != nil {
		return err
	}
	return d.number(b)(key, resolve(n.Content[1]))
}

// interval reads [low, high], or one number for both.
func (d *decoder) interval(to *[2]float64) reader {
	return func(key string, n *yaml.Node) error {
		if n.Kind != yaml.ScalarNode {
			return d.pair(key, n, "[low, high]", &to[0], &to[1])
		}
		err := d.number(&to[0])(key, n)
		to[1] = to[0]
		return err
	}
}

func (d *decoder) points(to *[]room.Point) reader {
	return func(key string, n *yaml.Node) error {
		if n.Kind != yaml.SequenceNode {
			return d.faultf(key, n, "expected a list of points such as [[0, 0], [8, 0]], but found %s", describe(n))
		}
		if d.read += len(n.Content); d.read > room.MaxPoints {
			return d.faultf(key, n, "takes the room past its limit of %d points", room.MaxPoints)
		}
		for _, item := range items(n) {
			var p room.Point
			if err := d.pair(key, item, "a point [x, y]", &p.X, &p.Y); err != nil {
				return err
			}
			*to = append(*to, p)
		}
		return nil
	}
}

// shapes reads a list of lists of points, or just one list of points.
func (d *decoder) shapes(to *[][]room.Point) reader {
	return func(key string, n *yaml.Node) error {
		list := items(n)
		if n.Kind != yaml.SequenceNode || len(list) > 0 && len(list[0].Content) > 0 && resolve(list[0].Content[0]).Kind == yaml.ScalarNode {
			list = []*yaml.Node{n}
		}
		for i, item := range list {
			var shape []room.Point
			itemKey := fmt.Sprintf("%s[%d]", key, i+1)
			d.lines[itemKey] = item.Line
			if err := d.points(&shape)(itemKey, item); err != nil {
				return err
			}
			*to = append(*to, shape)
		}
		return nil
	}
}
