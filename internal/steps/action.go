package steps

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/cluster"
)

// Bins groups the values of a continuous action, such as a speed, so that they recur.
type Bins struct {
	Column string
	// Cuts ascend, and Values has the action that stands for each bin. With no
	// Cuts, every value stands for itself.
	Cuts, Values []float64
}

// NewBins returns the bins of a column's finite values, which are in time order.
// Without cuts it finds them as for a sensor's readings.
func NewBins(column string, cuts, values []float64) Bins {
	if cuts == nil {
		cuts = cluster.Find(values)
		// To stand still is unlike any slow move, so a common 0 keeps a bin of its own.
		moving := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x == 0 })
		if len(moving) > 0 && 10*len(moving) <= 9*len(values) {
			cuts = cluster.Find(moving)
			if slices.Min(moving) < 0 {
				cuts = append(cuts, 0)
			}
			if slices.Max(moving) > 0 {
				cuts = append(cuts, math.SmallestNonzeroFloat64)
			}
		}
	}
	cuts = slices.Compact(slices.Sorted(slices.Values(cuts)))
	b := Bins{Column: column, Cuts: cuts, Values: cluster.Means(values, cuts)}
	for bin, mean := range b.Values {
		// A value is a name too, so it gets the fewest digits that keep it in its bin.
		for digits := 2; digits <= 17; digits++ {
			b.Values[bin], _ = strconv.ParseFloat(strconv.FormatFloat(mean, 'g', digits, 64), 64)
			if cluster.Level(cuts, b.Values[bin]) == bin {
				break
			}
		}
	}
	return b
}

func (b Bins) valid() bool {
	return len(b.Cuts) == 0 || len(b.Values) == len(b.Cuts)+1 && slices.IsSorted(b.Cuts)
}

// Name returns the name of the action that stands for a value.
func (b Bins) Name(value string) string {
	v, ok := cell.Parse(value)
	if !ok || len(b.Cuts) == 0 {
		return cell.Canonical(value)
	}
	return cell.Format(b.Values[cluster.Level(b.Cuts, v.X)])
}

// FindAction returns the index of an action, or NoAction. Letter case and the
// spelling of numbers make no difference, and a continuous action is that of its bin.
func (l *Log) FindAction(name string) int {
	if i := Find(l.ActionNames, name); i >= 0 {
		return i
	}
	key := cell.Key(l.ActionName(name))
	return slices.IndexFunc(l.ActionNames, func(known string) bool { return cell.Key(known) == key })
}

// ActionName returns the name that an action has in the log, or would have.
func (l *Log) ActionName(name string) string {
	name = strings.TrimSpace(name)
	parts, isList := cell.List(name)
	if !isList {
		parts = []string{name}
	}
	if len(parts) != len(l.Layout.ActionBins) {
		return name
	}
	for i, bins := range l.Layout.ActionBins {
		parts[i] = bins.Name(parts[i])
	}
	return cell.Join(parts)
}
