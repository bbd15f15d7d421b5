package ros

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Limits on a definition, once the types that it uses are written out.
const (
	maxFields = 10_000
	maxDepth  = 32
	// maxText bounds a message's cells.
	maxText = 1 << 20
)

// Definition is a type of message that is known only from its text in a bag.
type Definition struct{ fields []field }

type field struct {
	name string
	// A field is of a primitive type, or has fields of its own.
	primitive primitive
	fields    []field
	// length is that of an array, or else single or sequence.
	length int
	// stamp marks a header or a time, which tell nothing of the robot.
	stamp bool
}

const single, sequence = -1, -2

type primitive struct {
	kind byte // bool, int, uint, float or string, by its initial
	size int
}

var primitives = map[string]primitive{
	"bool": {'b', 1}, "byte": {'u', 1}, "char": {'u', 1}, "string": {'s', 1},
	"int8": {'i', 1}, "int16": {'i', 2}, "int32": {'i', 4}, "int64": {'i', 8},
	"uint8": {'u', 1}, "uint16": {'u', 2}, "uint32": {'u', 4}, "uint64": {'u', 8},
	"float32": {'f', 4}, "float64": {'f', 8},
}

// parser writes out the types of a definition.
type parser struct {
	sections map[string][]string // the lines of each type
	line     *regexp.Regexp
	fields   int
}

// ParseDefinition reads the .msg text of a type, followed by those of the types
// that it uses, as MCAP's schema encoding ros2msg has them.
func ParseDefinition(typeName, text string) (*Definition, error) {
	p := parser{
		// Recorders leave out the built-in types at times.
		sections: map[string][]string{
			"builtin_interfaces/Time":     {"int32 sec", "uint32 nanosec"},
			"builtin_interfaces/Duration": {"int32 sec", "uint32 nanosec"},
		},
		// A type, a string's bound, an array's brackets, a name, and a constant's equals sign.
		line: regexp.MustCompile(`^([\w/]+)(?:<=\d+)?(\[(<=)?(\d*)\])?\s+(\w+)\s*(=)?`),
	}
	shorten := func(name string) string { return strings.Replace(strings.TrimSpace(name), "/msg/", "/", 1) }
	section := shorten(typeName)
	p.sections[section] = nil
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if name, ok := strings.CutPrefix(line, "MSG:"); ok {
			section = shorten(name)
			p.sections[section] = nil
		} else if line != "" && line[0] != '#' && line[0] != '=' {
			p.sections[section] = append(p.sections[section], line)
		}
	}
	fields, err := p.parse(shorten(typeName), 0)
	return &Definition{fields}, err
}

func (p *parser) parse(typeName string, depth int) (fields []field, err error) {
	lines, ok := p.sections[typeName]
	if !ok {
		return nil, fmt.Errorf("the type %s is not defined in the bag", typeName)
	}
	for _, line := range lines {
		p.fields++
		if p.fields > maxFields || depth > maxDepth {
			return nil, fmt.Errorf("its type has over %d fields, or over %d levels", maxFields, maxDepth)
		}
		parts := p.line.FindStringSubmatch(line)
		if parts == nil {
			return nil, fmt.Errorf("the definition of %s has the line %.60q, which is no field", typeName, line)
		}
		kind, brackets, bounded, length, name, constant := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
		if constant != "" {
			continue
		}
		f := field{name: name, length: single, primitive: primitives[kind]}
		if brackets != "" && (bounded != "" || length == "") {
			f.length = sequence
		} else if brackets != "" {
			if f.length, err = strconv.Atoi(length); err != nil || f.length == 0 {
				return nil, fmt.Errorf("the field %s of %s has a bad length", name, typeName)
			}
		}
		if f.primitive.size == 0 {
			kind = qualify(kind, typeName)
			f.stamp = kind == "builtin_interfaces/Time" || kind == "std_msgs/Header" && depth == 0
			if f.fields, err = p.parse(kind, depth+1); err != nil {
				return nil, err
			}
		}
		fields = append(fields, f)
	}
	if fields == nil {
		// CDR has no empty structures, so ROS gives them a byte.
		fields = []field{{name: "data", primitive: primitives["uint8"], length: single}}
	}
	return fields, nil
}

// qualify returns the full name of a type that another uses.
func qualify(name, user string) string {
	switch {
	case name == "Header":
		return "std_msgs/Header"
	case !strings.Contains(name, "/"):
		return path.Dir(user) + "/" + name
	}
	return strings.Replace(name, "/msg/", "/", 1)
}

// Columns returns the path of each value but the header and the times, such as
// linear/x. An array is one value.
func (d *Definition) Columns() []string { return columns("", d.fields) }

func columns(prefix string, fields []field) (names []string) {
	for _, f := range fields {
		switch {
		case f.stamp:
		case f.fields != nil && f.length == single:
			names = append(names, columns(prefix+f.name+"/", f.fields)...)
		default:
			names = append(names, prefix+f.name)
		}
	}
	return names
}

// Cells decodes a message in CDR into a text for each of the Columns. An array of
// numbers is like [1,2]. Any other array is one label, made of all its values.
func (d *Definition) Cells(message []byte) ([]string, error) {
	if len(message) > maxText {
		return nil, errors.New("it has over 1 MB, which is too much for a step of a log")
	}
	c, err := newCDR(message)
	if err != nil {
		return nil, err
	}
	cells := c.cells(nil, d.fields)
	if c.short {
		return nil, errShort
	}
	return cells, nil
}

func (c *cdr) cells(to []string, fields []field) []string {
	for _, f := range fields {
		if f.stamp {
			c.fieldCells(nil, f)
		} else {
			to = c.fieldCells(to, f)
		}
	}
	return to
}

func (c *cdr) fieldCells(to []string, f field) []string {
	if f.length == single {
		return c.itemCells(to, f)
	}
	n := f.length
	if n == sequence {
		n = c.count(1)
	}
	var items []string
	for i := 0; i < n && !c.short; i++ {
		items = c.itemCells(items, f)
	}
	switch {
	case f.fields == nil && f.primitive.kind != 's':
		return append(to, "["+strings.Join(items, ",")+"]")
	case len(items) == 0:
		return append(to, "nothing")
	}
	return append(to, "("+strings.Join(items, " ")+")")
}

func (c *cdr) itemCells(to []string, f field) []string {
	switch size := f.primitive.size; f.primitive.kind {
	case 'b':
		return append(to, strconv.FormatBool(c.unsigned(size) != 0))
	case 'u':
		return append(to, strconv.FormatUint(c.unsigned(size), 10))
	case 'i':
		return append(to, strconv.FormatInt(c.signed(size), 10))
	case 'f':
		return append(to, strconv.FormatFloat(c.float(size), 'g', -1, 8*size))
	case 's':
		return append(to, c.string())
	}
	return c.cells(to, f.fields)
}
