package policy

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// ErrVisible is the error for a policy that pomdp-solve's formats cannot hold.
var ErrVisible = errors.New(".alpha and .pg files have no place for fully observed variables: write .policy instead")

const maxAlphas = 1 << 22

// ReadAlpha reads an .alpha file.
func ReadAlpha(name string, r io.Reader) (p *tabular.Policy, err error) {
	defer source.Catch(&err)
	s := source.NewScanner(name, r)
	var vectors []tabular.Vector
	var origin tabular.Origin
	for s.Word != "" {
		first := s.Line
		if len(vectors) == maxAlphas {
			s.Fail(first, "there are more vectors than the limit of %d", maxAlphas)
		}
		v := tabular.Vector{Action: s.Count(first, s.Next(), "an action", 0, sparse.MaxLen)}
		line := s.Line
		if s.Word == "" || line == first {
			s.Fail(first, "expected an action alone on this line, and its vector on the next")
		}
		if len(vectors) == 0 {
			s.Word, origin = splitMark(s.File, line, s.Word)
		}
		for s.Word != "" && s.Line == line {
			v.Values = append(v.Values, s.Number(line, s.Next(), "a number"))
		}
		vectors = append(vectors, v)
		if len(v.Values) != len(vectors[0].Values) {
			s.Fail(line, "this vector has %s, but the first has %d",
				source.Plural(len(v.Values), "value"), len(vectors[0].Values))
		}
	}
	p, err = tabular.NewPolicy(1, vectors)
	if err != nil {
		s.Fail(s.Line, "%w", err)
	}
	p.Origin = origin
	return p, nil
}

// ReadGraph reads a .pg file, and returns the policy of its .alpha file with
// the graph added.
func ReadGraph(name string, r io.Reader, alpha *tabular.Policy) (p *tabular.Policy, err error) {
	defer source.Catch(&err)
	s := source.NewScanner(name, r)
	vectors, observations := slices.Clone(alpha.Vectors()), 0
	for i := range vectors {
		vectors[i].Next = nil
	}
	for s.Word != "" {
		line := s.Line
		node := func() int {
			return s.Count(line, s.Next(), "a node, one for each vector of the .alpha file,", 0, len(vectors)-1)
		}
		v := &vectors[node()]
		if v.Next != nil {
			s.Fail(line, "this node was already given")
		}
		if a := s.Count(line, s.Next(), "an action", 0, sparse.MaxLen); a != v.Action {
			s.Fail(line, "this node takes action %d, but its vector in the .alpha file takes %d", a, v.Action)
		}
		for s.Word != "" && s.Line == line {
			if s.Accept("-") || s.Accept("X") {
				v.Next = append(v.Next, tabular.Missing)
			} else {
				v.Next = append(v.Next, node())
			}
		}
		if observations == 0 {
			observations = max(1, len(v.Next))
		}
		if len(v.Next) != observations {
			s.Fail(line, "this node has %s, but needs %d: one for each observation",
				source.Plural(len(v.Next), "successor"), observations)
		}
	}
	if i := slices.IndexFunc(vectors, func(v tabular.Vector) bool { return v.Next == nil }); i >= 0 {
		s.Fail(s.Line, "node %d is missing: the .alpha file has %s", i, source.Plural(len(vectors), "vector"))
	}
	visible, _ := alpha.Size()
	p, err = tabular.NewPolicy(visible, vectors)
	if err == nil {
		p.Origin = alpha.Origin
	}
	return p, err
}

// WriteAlpha writes an .alpha file. Of a policy with a horizon it holds the first
// step, and solve.Restore makes the rest again.
func WriteAlpha(to io.Writer, p *tabular.Policy) error {
	if visible, _ := p.Size(); visible > 1 {
		return ErrVisible
	}
	w := source.NewWriter(to)
	for i, v := range p.Vectors() {
		w.Print(strconv.Itoa(v.Action), "\n")
		values := v.Values
		if i == 0 {
			w.Print(marked(values[0], p.Origin), " ")
			values = values[1:]
		}
		w.Numbers(values...)
		w.Print("\n\n")
	}
	return w.Flush()
}

// WriteGraph writes a .pg file, which goes with the policy's .alpha file.
func WriteGraph(to io.Writer, p *tabular.Policy) error {
	w := source.NewWriter(to)
	for i, v := range p.Vectors() {
		if v.Next == nil {
			return errors.New("the policy has no graph for a .pg file: only the exact solver without a horizon gives one")
		}
		w.Print(strconv.Itoa(i), " ", strconv.Itoa(v.Action), " ")
		for _, next := range v.Next {
			if next == tabular.Missing {
				w.Print(" -")
			} else {
				w.Print(" ", strconv.Itoa(next))
			}
		}
		w.Print("\n")
	}
	return w.Flush()
}
