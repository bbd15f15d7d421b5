package yamlfile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Text reads a word as it is written.
func (f *File) Text(to *string) Reader {
	return func(key string, n *Node) error {
		if !IsScalar(n) {
			return f.Expected(key, n, "one word")
		}
		*to = strings.TrimSpace(n.Value)
		return nil
	}
}

// Path reads a path, whose folders may be parted as on Windows.
func (f *File) Path(to *string) Reader {
	return func(key string, n *Node) error {
		err := f.Text(to)(key, n)
		*to = strings.ReplaceAll(*to, `\`, "/")
		return err
	}
}

// Word reads a word into lower case.
func (f *File) Word(to *string) Reader {
	return func(key string, n *Node) error {
		err := f.Text(to)(key, n)
		*to = strings.ToLower(*to)
		return err
	}
}

// notANumber matches NaN as YAML and as the C libraries spell it.
var notANumber = regexp.MustCompile(`^[+-]?\.?nan(\(\w*\))?$`)

// Number reads a decimal number, which may be NaN or infinite.
func (f *File) Number(to *float64) Reader {
	return func(key string, n *Node) error {
		word := strings.ToLower(strings.TrimSpace(n.Value))
		// Not YAML's own reading, in which 010 is eight.
		x, err := strconv.ParseFloat(strings.Replace(word, ".inf", "inf", 1), 64)
		if notANumber.MatchString(word) {
			x = math.NaN()
		} else if err != nil {
			if strings.Contains(word, ",") {
				return f.Expected(key, n, "a number such as -1.5, with a point for decimals")
			}
			return f.Expected(key, n, "a number such as -1.5, without a unit")
		}
		*to = x
		return nil
	}
}

// Whole reads a whole number.
func (f *File) Whole(to *int) Reader {
	return func(key string, n *Node) (err error) {
		*to, err = strconv.Atoi(strings.TrimSpace(n.Value))
		if err != nil {
			return f.Expected(key, n, "a whole number")
		}
		return nil
	}
}

// Numbers reads a list of just so many numbers, whose form an error shows.
func (f *File) Numbers(form string, to ...*float64) Reader {
	return func(key string, n *Node) error {
		if !IsList(n) || len(n.Content) != len(to) {
			return f.Expected(key, n, form+" in square brackets, with a point for decimals")
		}
		for i, item := range n.Content {
			if err := f.Number(to[i])(key, resolve(item)); err != nil {
				return err
			}
		}
		return nil
	}
}
