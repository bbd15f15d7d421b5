package files

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/tabular"
)

// IsGraph reports whether path names a policy graph.
func IsGraph(path string) bool { return suffix(path) == ".pg" }

// PolicyFiles returns the paths that a policy is kept in: a graph has its vectors beside it.
func PolicyFiles(path string) []string {
	if IsGraph(path) {
		return []string{path, strings.TrimSuffix(path, filepath.Ext(path)) + ".alpha"}
	}
	return []string{path}
}

// HoldsController reports whether path names a format for a controller.
func HoldsController(path string) bool { return controller.IsNamed(path) || IsGraph(path) }

// CheckPolicyOutput is [CheckOutputs] for a policy's files, whose suffixes have to name their formats.
func CheckPolicyOutput(paths ...string) error {
	var all []string
	var outputs []Output
	for _, path := range paths {
		for _, file := range PolicyFiles(path) {
			kind := Policy
			if controller.IsNamed(file) {
				kind = cmp.Or(kindOfName(file), Exported)
			}
			all = append(all, file)
			outputs = append(outputs, Output{file, kind})
		}
	}
	if err := atomicfile.Check(all...); err != nil {
		return err
	}
	for _, path := range paths {
		if path != "" && kindOfName(path) != Policy && !controller.IsNamed(path) {
			return usage.Errorf("the suffix of %s names no format of policy: use .policy for APPL's, "+
				"or .alpha or .pg for pomdp-solve's; or for a controller .fsc, .c or .dot", path)
		}
	}
	return CheckOutputs(outputs...)
}

// CheckPolicyFormat refuses a path whose format cannot hold a policy for m.
func CheckPolicyFormat(path string, m *tabular.Model) error {
	if visible, _ := m.Visible(); visible.Len > 1 && (suffix(path) == ".alpha" || IsGraph(path)) {
		return usage.Mark(policy.ErrVisible)
	}
	return nil
}

// SavePolicy writes a policy as its suffix says.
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

// SaveController writes a controller as each suffix says. A .pg file gets its .alpha, if
// there are vectors.
func SaveController(paths []string, c *controller.Controller, vectors func() (*tabular.Policy, error)) error {
	if err := c.Check(); err != nil {
		return err
	}
	writers := map[string]func(io.Writer) error{
		controller.Suffix: c.Write, ".c": c.WriteC, ".dot": c.WriteDot, ".pg": c.WritePG,
	}
	if vectors != nil {
		writers[".alpha"] = func(w io.Writer) error {
			p, err := vectors()
			if err != nil {
				return err
			}
			return policy.WriteAlpha(w, p)
		}
	}
	var files []atomicfile.File
	for _, path := range paths {
		for _, file := range PolicyFiles(path) {
			if write := writers[suffix(file)]; write != nil {
				files = append(files, atomicfile.File{Path: file, Write: write})
			}
		}
	}
	return atomicfile.WriteAll(files...)
}

// ControllerFile is a saved controller.
type ControllerFile struct{ *controller.Controller }

// Facts implements [Document].
func (f ControllerFile) Facts() []worlds.Fact {
	return []worlds.Fact{
		fact("kind", "controller"),
		fact("world", f.World),
		fact("nodes", len(f.Nodes)),
		fact("actions", len(f.Actions)),
		fact("readings", len(f.Readings.Names)),
		fact("continuous_readings", f.Readings.Continuous()),
	}
}
