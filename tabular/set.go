package tabular

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reckon/reckon/internal/sparse"
)

// Set is a numbered set of states, actions or observations.
type Set struct {
	Len int
	// Names is nil, or has a name for each member.
	Names []string
	// Label, if set, names the variable whose values these are, in a [Product].
	Label string

	prefix  string
	factors []Set
	index   func() map[string]int // of many Names, made when first asked
}

// Named returns the set with these names.
func Named(names ...string) Set {
	const few = 32
	if len(names) <= few {
		return Set{Len: len(names), Names: names}
	}
	return Set{Len: len(names), Names: names, index: sync.OnceValue(func() map[string]int {
		index := make(map[string]int, len(names))
		for i, name := range slices.Backward(names) {
			index[name] = i
		}
		return index
	})}
}

// Counted returns the set of n members whose names are a prefix and a number.
func Counted(prefix string, n int) Set { return Set{Len: n, prefix: prefix} }

// Product returns the set of all ways to take a member from each factor, the
// last changing fastest. A name is the members' names with commas between. If
// there are more ways than a model may have states, Len is some number past that.
func Product(factors ...Set) Set {
	if len(factors) == 1 {
		return factors[0]
	}
	product := Set{Len: 1, factors: factors}
	for _, f := range factors {
		product.Len = int(min(int64(product.Len)*int64(f.Len), sparse.MaxLen+1))
	}
	return product
}

// Factors returns the sets of a [Product] of two or more, or else nil. Callers do not modify them.
func (s Set) Factors() []Set { return s.factors }

// Numbered reports whether the members have no names but their numbers.
func (s Set) Numbered() bool { return s.Names == nil && s.prefix == "" && len(s.factors) == 0 }

// Name returns the i'th name, or its number if the set has no names.
func (s Set) Name(i int) string {
	switch {
	case s.Names != nil:
		return s.Names[i]
	case len(s.factors) == 0:
		return s.prefix + strconv.Itoa(i)
	}
	names := make([]string, len(s.factors))
	for k, f := range slices.Backward(s.factors) {
		names[k] = f.Name(i % f.Len)
		i /= f.Len
	}
	return strings.Join(names, ",")
}

// Index returns the member with that name or, failing that, that number.
func (s Set) Index(name string) (i int, ok bool) {
	if s.index != nil {
		i, ok = s.index()[name]
	} else {
		i = slices.Index(s.Names, name)
		ok = i >= 0
	}
	if ok {
		return i, true
	}
	if names := strings.Split(name, ","); len(names) == len(s.factors) {
		i = 0
		for k, f := range s.factors {
			member, ok := f.Index(names[k])
			if !ok {
				return 0, false
			}
			i = i*f.Len + member
		}
		return i, true
	}
	i, err := strconv.Atoi(strings.TrimPrefix(name, s.prefix))
	return i, err == nil && i >= 0 && i < s.Len
}

// Last returns the product of the set's last factors that has n members or,
// if there is none, n numbered members.
func (s Set) Last(n int) Set {
	for k := range s.factors {
		if last := Product(s.factors[k:]...); last.Len == n {
			return last
		}
	}
	return Set{Len: n}
}
