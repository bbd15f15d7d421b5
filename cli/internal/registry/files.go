package registry

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/tabular"
)

// The limits of a file's size. A policy may be as large as a solver's memory allows.
const (
	maxModelBytes = 2 << 30
	maxFileBytes  = 16 << 30
	maxPipeBytes  = 64 << 20 // since its size shows only once it has been read
)

// Disk opens this machine's files, as inputs that no output may replace.
func Disk(path string) (io.ReadCloser, error) {
	f, err := atomicfile.Open(path)
	if err != nil {
		return nil, err
	}
	most := int64(maxFileBytes)
	if slices.Contains(modelSuffixes, suffix(path)) {
		most = maxModelBytes
	} else if suffix(path) == ".trace" {
		most = trace.MaxBytes
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder, not a file", path)
	case !info.Mode().IsRegular():
		return &pipe{ReadCloser: f}, nil
	case info.Size() > most:
		err = fmt.Errorf("%s is larger than the limit of %d GB", path, most>>30)
	default:
		return f, nil
	}
	return nil, errors.Join(err, f.Close())
}

// pipe is a file that may never end.
type pipe struct {
	io.ReadCloser
	read int
}

func (p *pipe) Read(to []byte) (int, error) {
	n, err := p.ReadCloser.Read(to)
	if p.read += n; p.read > maxPipeBytes {
		return 0, fmt.Errorf("a pipe or a device can give at most %d MB; save it to a file first", maxPipeBytes>>20)
	}
	return n, err
}

var modelFormats = map[string]struct {
	read  func(string, io.Reader) (*tabular.Model, error)
	write func(io.Writer, *tabular.Model) error
}{
	".pomdp":  {pomdp.Read, pomdp.Write},
	".mdp":    {pomdp.Read, pomdp.Write},
	".pomdpx": {pomdpx.Read, pomdpx.Write},
}

var (
	modelSuffixes  = slices.Sorted(maps.Keys(modelFormats))
	policySuffixes = []string{".policy", ".alpha", ".pg"}
)

func suffix(path string) string { return strings.ToLower(filepath.Ext(path)) }

// alphaOf returns the path of the vectors that go with a graph.
func alphaOf(graph string) string { return strings.TrimSuffix(graph, filepath.Ext(graph)) + ".alpha" }

// IsGraph reports whether path names a policy graph.
func IsGraph(path string) bool { return suffix(path) == ".pg" }

func readTabular(name string, r io.Reader, files Files) (World, error) {
	if format, ok := modelFormats[suffix(name)]; ok {
		return tabularWorld(format.read(name, r))
	}
	// APPL gives a policy any name, and an editor may save a model as .xml.
	start := bufio.NewReader(r)
	if text, _ := start.Peek(start.Size()); bytes.Contains(text, []byte("<pomdpx")) { // a read error recurs below
		return tabularWorld(pomdpx.Read(name, start))
	}
	p, err := readPolicy(name, start, files)
	return policyFile{name, p}, err
}

// readPolicy takes any other suffix for APPL's format, as APPL does.
func readPolicy(name string, r io.Reader, files Files) (*tabular.Policy, error) {
	switch suffix(name) {
	case ".alpha":
		return policy.ReadAlpha(name, r)
	case ".pg":
		alpha, err := OpenPolicy(files, alphaOf(name))
		if err != nil {
			return nil, fmt.Errorf("%s needs its vectors, which say where to start: %w", name, err)
		}
		return policy.ReadGraph(name, r, alpha)
	}
	return policy.ReadAPPL(name, r)
}

// OpenPolicy reads a saved policy from files or, if that is nil, from [Disk].
func OpenPolicy(files Files, path string) (*tabular.Policy, error) {
	if files == nil {
		files = Disk
	}
	if slices.Contains(modelSuffixes, suffix(path)) {
		return nil, fmt.Errorf("%s is a model, not a policy; get one with: reckon solve %[1]s", path)
	}
	f, err := files(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readPolicy(path, f, files)
}

// policyFile is a policy that was opened in place of a world.
type policyFile struct {
	name   string
	policy *tabular.Policy
}

func (f policyFile) Facts() []Fact {
	visible, hidden := f.policy.Size()
	vectors := f.policy.Vectors()
	return []Fact{{"kind", "policy"}, {"vectors", len(vectors)}, {"vector_length", hidden}, {"visible_values", visible}, {"graph", vectors[0].Next != nil}}
}

func (f policyFile) Prepare(context.Context, Options) (Player, error) {
	return nil, Usage(fmt.Errorf("%s is a policy, not a world: name its model, and add --policy %[1]s", f.name))
}

// Table returns a world's tabular model. For a room that is a grid of the given size.
func Table(name string, w World, grid [3]int) (*tabular.Model, error) {
	if w, ok := w.(interface {
		table(grid [3]int) (*tabular.Model, error)
	}); ok {
		return w.table(grid)
	}
	return nil, fmt.Errorf("%s is not a model: give a .pomdp or .pomdpx file, a room, a maze, a learned model or a built-in world", name)
}

// CheckPolicyPath refuses a path whose format cannot hold a policy for m.
func CheckPolicyPath(path string, m *tabular.Model) error {
	if slices.Contains(modelSuffixes, suffix(path)) {
		return Usage(fmt.Errorf("%s is named as a model: end a policy's name with %s", path, strings.Join(policySuffixes, ", ")))
	}
	if visible, _ := m.Visible(); visible.Len > 1 && slices.Contains(policySuffixes[1:], suffix(path)) {
		return Usage(policy.ErrVisible)
	}
	return nil
}

// SavePolicy writes a policy as its suffix says. A graph's vectors go beside it.
func SavePolicy(path string, p *tabular.Policy, model string) error {
	var files []atomicfile.File
	for _, path := range PolicyFiles(path) {
		files = append(files, atomicfile.File{Path: path, Write: func(w io.Writer) error {
			switch suffix(path) {
			case ".alpha":
				return policy.WriteAlpha(w, p)
			case ".pg":
				return policy.WriteGraph(w, p)
			}
			return policy.WriteAPPL(w, p, model)
		}})
	}
	return atomicfile.WriteAll(files...)
}

// Convert writes a model or a policy, which open opens, in the format of another
// suffix. It returns a note of anything that the output does not keep.
func Convert(open func(name string) (World, error), in, out string, grid [3]int) (note string, err error) {
	format, isModel := modelFormats[suffix(out)]
	if !isModel && !slices.Contains(policySuffixes, suffix(out)) {
		return "", Usage(fmt.Errorf("the suffix of %s names no format: use one of %s", out, strings.Join(slices.Concat(modelSuffixes, policySuffixes), ", ")))
	}
	w, err := open(in)
	if err = cmp.Or(err, atomicfile.Check(PolicyFiles(out)...)); err != nil {
		return "", err
	}
	f, isPolicy := w.(policyFile)
	switch {
	case isPolicy && isModel:
		return "", Usage(errors.New("a policy cannot become a model"))
	case isPolicy:
		return "", SavePolicy(out, f.policy, "")
	case !isModel:
		return "", Usage(fmt.Errorf("to get a policy from a model, run: reckon solve %s -o %s", in, out))
	}
	m, err := Table(in, w, grid)
	if err != nil {
		return "", err
	}
	switch w.(type) {
	case Maze:
		note = "this maze has perfect sensors, and no reading before the first move"
	case Learned, *world[int, int, int]:
		if m.Costs() && suffix(out) == ".pomdpx" {
			note = ".pomdpx has no costs, so they are written as negative rewards; reckon reads them back as costs"
		}
	default:
		note = "this is the room's grid, which has a bumper and no motion noise"
	}
	err = atomicfile.Write(out, func(w io.Writer) error { return format.write(w, m) })
	if info, _ := os.Stat(out); info != nil && info.Size() > maxModelBytes {
		note = strings.TrimPrefix(fmt.Sprintf("%s; %s is past the %d GB that reckon reads", note, out, maxModelBytes>>30), "; ")
	}
	return note, err
}
