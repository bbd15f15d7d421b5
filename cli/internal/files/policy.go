package files

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/internal/atomicfile"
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

// CheckPolicyOutput is [CheckOutputs] for a policy, whose suffix has to name its format.
func CheckPolicyOutput(path string) error {
	var outputs []Output
	for _, path := range PolicyFiles(path) {
		outputs = append(outputs, Output{path, Policy})
	}
	if err := atomicfile.Check(PolicyFiles(path)...); err != nil {
		return err
	}
	if path != "" && kindOfName(path) != Policy {
		return usage.Errorf("the suffix of %s names no format of policy: use .policy for APPL's, or .alpha or .pg for pomdp-solve's", path)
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
