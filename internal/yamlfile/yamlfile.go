// Package yamlfile reads the YAML files that people type: keys in any letter
// case, and errors that name the file, the line and the key.
//
// A format is a tree of [Reader] functions, each of which stores one value.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/internal/suggest"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 2 << 20

const maxExpanded = 4 * MaxBytes

// Node is a value in a file.
type Node = yaml.Node

// Reader reads the value of a key, which is named by its path: "robot.radius",
// or "goals[2]" for the second item of a list.
type Reader func(key string, n *Node) error

// Field is a key that a mapping may have.
type Field struct {
	name string
	read Reader
}

// Key returns the field of that name, which is in lower case.
func Key(name string, read Reader) Field { return Field{name, read} }

// File is a file that is being read.
type File struct {
	// Top is its one mapping.
	Top *Node
	// Hints has advice for unknown keys that are no slips of spelling.
	Hints map[string]string
	// Lenient lets unknown keys pass.
	Lenient bool

	name  string
	lines map[string]int
}

// openCVDirective is the first line of the YAML that OpenCV writes. ROS ignores it.
var openCVDirective = regexp.MustCompile(`^%YAML:\S*`)

// Parse parses a file that holds one thing of a kind, such as "room". example
// is one of its lines.
func Parse(name string, r io.Reader, kind, example string) (*File, error) {
	f := &File{name: name, lines: map[string]int{}}
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, f.Errorf("", "%w", err)
	}
	if len(data) > MaxBytes {
		return nil, f.Errorf("", "a %s file can have at most %d MB", kind, MaxBytes>>20)
	}
	// A byte that is not UTF-8 becomes U+FFFD, which is harmless in a comment.
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, f.Errorf("", "%w", err)
	}
	data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" ")) // as text from a web page has
	data = openCVDirective.ReplaceAll(data, nil)
	for d := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc Node
		if err := d.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, f.Errorf("", "not valid YAML: %s "+
				"(check the brackets, indent with spaces, and begin a title or comment with #)",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		switch n := doc.Content[0]; {
		case null(n):
		case n.Kind != yaml.MappingNode:
			return nil, f.Errorf("", "line %d: not a %s file, which has lines such as %q", n.Line, kind, example)
		case f.Top != nil:
			return nil, f.Errorf("", "line %d: a second %s begins after ---; give each its own file", n.Line, kind)
		case expandedSize(n, map[*Node]int{}) > maxExpanded:
			return nil, f.Errorf("", "with its aliases written out, the file would pass the limit of %d MB", maxExpanded>>20)
		default:
			f.Top = n
		}
	}
	if f.Top == nil {
		return nil, f.Errorf("", "the file is empty; a %s has lines such as %q", kind, example)
	}
	return f, nil
}

// expandedSize is about the bytes that n would take without aliases, or more
// than maxExpanded if it holds itself.
func expandedSize(n *Node, anchors map[*Node]int) int {
	if n.Kind == yaml.AliasNode {
		return cmp.Or(anchors[n.Alias], maxExpanded+1)
	}
	size := 1 + len(n.Value)
	for _, part := range n.Content {
		size = min(size+expandedSize(part, anchors), maxExpanded+1)
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}

// Has reports whether a key has been read.
func (f *File) Has(key string) bool { return f.lines[key] > 0 }

// Where returns the file's name and, if the key has been read, its line.
func (f *File) Where(key string) string {
	if !f.Has(key) {
		return f.name
	}
	return fmt.Sprintf("%s:%d", f.name, f.lines[key])
}

// Errorf returns an error about a key, or about the file if key is empty.
func (f *File) Errorf(key, format string, args ...any) error {
	return fmt.Errorf("%s: %w", strings.TrimSuffix(f.Where(key)+": "+key, ": "), fmt.Errorf(format, args...))
}

// ErrorAt is Errorf at the line of n.
func (f *File) ErrorAt(key string, n *Node, format string, args ...any) error {
	f.lines[key] = n.Line
	return f.Errorf(key, format, args...)
}

// Expected returns the error for a value that is not what it should be.
func (f *File) Expected(key string, n *Node, what string) error {
	found := fmt.Sprintf("%.40q", n.Value)
	switch {
	case IsList(n):
		found = fmt.Sprintf("a list of %d", len(n.Content))
	case IsMapping(n):
		found = "a set of keys"
	}
	return f.ErrorAt(key, n, "expected %s, but found %s", what, found)
}

// IsList reports whether n is a list.
func IsList(n *Node) bool { return n.Kind == yaml.SequenceNode }

// IsMapping reports whether n is a set of keys.
func IsMapping(n *Node) bool { return n.Kind == yaml.MappingNode }

// IsScalar reports whether n is one word or number.
func IsScalar(n *Node) bool { return n.Kind == yaml.ScalarNode }

func null(n *Node) bool { return IsScalar(n) && n.Tag == "!!null" }

func resolve(n *Node) *Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Items returns a list's items, without the empty ones.
func Items(n *Node) (list []*Node) {
	for _, item := range n.Content {
		if !null(resolve(item)) {
			list = append(list, resolve(item))
		}
	}
	return list
}

var spelling = strings.NewReplacer(" ", "_", "-", "_")

func normal(name *Node) string { return spelling.Replace(strings.ToLower(resolve(name).Value)) }

// Holds reports whether n is a mapping with that key.
func Holds(n *Node, name string) bool {
	for i := 0; IsMapping(n) && i < len(n.Content); i += 2 {
		if normal(n.Content[i]) == name {
			return true
		}
	}
	return false
}

// Mapping reads known keys, in any letter case and with a blank or a hyphen for
// an underscore. One without a value keeps its default.
func (f *File) Mapping(fields ...Field) Reader {
	var names []string
	for _, field := range fields {
		names = append(names, field.name)
	}
	return func(parent string, n *Node) error {
		if !IsMapping(n) {
			return f.Expected(parent, n, fmt.Sprintf("keys such as {%s: ...}", names[0]))
		}
		for pair := range slices.Chunk(n.Content, 2) {
			name, value := resolve(pair[0]), resolve(pair[1])
			i := slices.Index(names, normal(name))
			if i < 0 && f.Lenient {
				continue
			} else if i < 0 {
				return f.ErrorAt(parent, name, "%v%s", suggest.Unknown("key", name.Value, names), f.hint(normal(name)))
			}
			key := strings.TrimPrefix(parent+"."+names[i], ".")
			if f.Has(key) {
				return f.ErrorAt(key, name, "it was already given on line %d", f.lines[key])
			}
			f.lines[key] = name.Line
			if null(value) {
				continue
			}
			if err := fields[i].read(key, value); err != nil {
				return err
			}
		}
		return nil
	}
}

func (f *File) hint(key string) string {
	switch _, err := strconv.Atoi(key); {
	case err == nil:
		return "; write decimals with a point, not a comma"
	case strings.Contains(key, ":"):
		return "; put a space after each colon"
	case f.Hints[key] != "":
		return "; " + f.Hints[key]
	}
	return ""
}

// Each reads items in turn, under the keys "key[1]", "key[2]" and so on.
func (f *File) Each(key string, items []*Node, read Reader) error {
	for i, item := range items {
		itemKey := fmt.Sprintf("%s[%d]", key, i+1)
		f.lines[itemKey] = item.Line
		if err := read(itemKey, item); err != nil {
			return err
		}
	}
	return nil
}
