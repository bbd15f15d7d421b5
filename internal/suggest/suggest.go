// Package suggest words the error for a name that is not known.
package suggest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns an error that offers the known name nearest to name, and
// lists them all if they are few. what is the kind of name, such as "key".
func Unknown(what, name string, known []string) error {
	const longest, few = 60, 16
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest], "") + "…"
	}
	message := fmt.Sprintf("unknown %s %q", what, name)
	if len(known) > 1 {
		distance := func(k string) int {
			a, b := strings.ToLower(name), strings.ToLower(k)
			d := 2 * levenshtein.ComputeDistance(a, b)
			if len(a) > 2 && len(b) > 2 && (strings.Contains(a, b) || strings.Contains(b, a)) {
				return min(d, 3) // a part, such as speed for max_speed, beats two slips
			}
			return d
		}
		nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(known) <= few {
		message += fmt.Sprintf(" (known: %s)", strings.Join(known, ", "))
	}
	return errors.New(message)
}
