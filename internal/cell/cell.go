// Package cell reads the text of one cell of a log, by the same rules in a file
// and over the line protocol.
package cell

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Value is what a cell says, if it is a number or a word for true or false.
type Value struct {
	X     float64
	Truth bool // whether it is such a word
	Mark  byte // its decimal mark, or 0
}

var (
	truths = map[string]float64{
		"true": 1, "yes": 1, "y": 1, "t": 1, "on": 1,
		"false": 0, "no": 0, "n": 0, "f": 0, "off": 0,
	}
	// Arduino prints ovf for a float that is too large, and Microsoft's C library -nan(ind).
	missing = []string{
		"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", ".nan", "-nan(ind)", "nat", "null", "none", "-", "?", "ovf",
		"#value!", "#div/0!", "#num!",
	}

	infinite = regexp.MustCompile(`(?i)^[+\-−]?(\.?inf|infinity|∞)$`)
	decimal  = regexp.MustCompile(`^[+\-−]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$`)
	// grouped has its thousands marked, beyond doubt.
	grouped = regexp.MustCompile(`^[+\-−]?[1-9]\d{0,2}` +
		`((,\d{3})+\.\d+|(\.\d{3})+,\d+|(,\d{3}){2,}|(\.\d{3}){2,}|([ '\x{a0}\x{202f}]\d{3})+([.,]\d+)?)$`)
)

// Missing reports whether a cell among numbers stands for no reading.
func Missing(text string) bool {
	return len(text) < 10 && slices.Contains(missing, strings.ToLower(text))
}

// Parse reads a number, with a decimal point or comma, an infinity, or true or false.
func Parse(text string) (v Value, ok bool) {
	if text == "" {
		return v, false
	}
	// This is the usual case. ParseFloat also takes hexadecimal, NaN, Inf and 1_000.
	if x, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "xXnN_") {
		if strings.Contains(text, ".") {
			v.Mark = '.'
		}
		v.X = x
		return v, true
	}
	if x, ok := truths[strings.ToLower(text)]; ok {
		return Value{X: x, Truth: true}, true
	}
	switch {
	case infinite.MatchString(text) && strings.ContainsAny(text, "-−"):
		return Value{X: math.Inf(-1)}, true
	case infinite.MatchString(text):
		return Value{X: math.Inf(1)}, true
	case decimal.MatchString(text), grouped.MatchString(text):
		return parseLocal(text)
	}
	return v, false
}

// parseLocal reads a number that has a decimal comma, thousands marks or a typeset minus.
func parseLocal(text string) (v Value, ok bool) {
	if i := strings.LastIndexAny(text, ".,"); i >= 0 && strings.Count(text, text[i:i+1]) == 1 {
		v.Mark = text[i]
	}
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == rune(v.Mark):
			return '.'
		case r == '−':
			return '-'
		case strings.ContainsRune("0123456789+-eE", r):
			return r
		}
		return -1
	}, text)
	x, err := strconv.ParseFloat(plain, 64)
	v.X = x
	return v, err == nil
}

// IsValue reports whether Parse takes a cell.
func IsValue(text string) bool {
	_, ok := Parse(text)
	return ok
}

// Format writes a number in its shortest form.
func Format(x float64) string {
	switch {
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case x == 0: // also -0
		return "0"
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// wrapper is what Python prints round numbers: np.float64(, array('f', and dtype=float32.
var wrapper = regexp.MustCompile(`[A-Za-z_][\w.]*\(('\w',)?|\w+=('[^']*'|[\w.]+)`)

// List returns the items of a list of values, such as (0.4, 1.2), [0.4 1.2],
// array('f', [0.4, 1.2]) or 0.4;1.2. Nested lists are flattened. An item may be
// Missing, or the ... with which NumPy shortens a long array.
func List(text string) (items []string, ok bool) {
	bracketed := strings.HasSuffix(text, "]") || strings.HasSuffix(text, ")") || strings.HasSuffix(text, "}")
	if !bracketed && (!strings.ContainsAny(text, " ,;|") || IsValue(text)) {
		return nil, false
	}
	if strings.Contains(text, "array(") || strings.Contains(text, "tensor(") || strings.Contains(text, "np.") {
		text = wrapper.ReplaceAllString(text, " ")
	}
	separators := "[](){};|"
	if !strings.ContainsAny(text, ";|") { // beside these a comma is a decimal mark
		separators += ","
	}
	items = strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
	isWord := func(item string) bool { return !IsValue(item) && !Missing(item) && item != "..." }
	return items, (bracketed || len(items) > 1) && !slices.ContainsFunc(items, isWord)
}

// Join names a list of items, as JSON would if they are numbers. One item is its own name.
func Join(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return "[" + strings.Join(items, ",") + "]"
}

// Canonical returns one spelling for all of a number's: 1.0 and 1e0 are 1. Other
// text, and a code of bare digits such as 010, is returned as it is.
func Canonical(text string) string {
	v, ok := Parse(text)
	if !ok || v.Truth || v.Mark == 0 && text != "-0" && !strings.ContainsAny(text, "+−") {
		return text
	}
	return Format(v.X)
}

// Key returns what is the same in two names of one action or label, whatever
// their letter case, spacing, Unicode form and spelling of numbers and lists.
func Key(name string) string {
	name = strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
	items, ok := List(name)
	if !ok {
		return Canonical(name)
	}
	for i, item := range items {
		items[i] = Canonical(item)
	}
	return Join(items)
}
