package format_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/tabular"
)

type modelFormat struct {
	read  func(string, io.Reader) (*tabular.Model, error)
	write func(io.Writer, *tabular.Model) error
}

var formats = map[string]modelFormat{
	".pomdp": {pomdp.Read, pomdp.Write}, ".mdp": {pomdp.Read, pomdp.Write}, ".pomdpx": {pomdpx.Read, pomdpx.Write},
}

var placed = regexp.MustCompile(`^[^:]+:[1-9]\d*: `)

// refused reports whether there is an error, which must name a file and a line.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !placed.MatchString(err.Error()) {
		t.Fatalf("the error has no file and line: %v", err)
	}
	return err != nil
}

// prepare seeds a fuzz target with files, and keeps what it reads small.
func prepare(f *testing.F, patterns ...string) {
	limit := source.MaxRows
	source.MaxRows = 1 << 8
	f.Cleanup(func() { source.MaxRows = limit })
	for _, pattern := range patterns {
		for _, path := range testkit.Must(filepath.Glob(pattern)) {
			f.Add(string(testkit.Must(os.ReadFile(path))))
		}
	}
}

// fuzzModel checks that any model that is read can be written and read again.
func fuzzModel(f *testing.F, suffix string) {
	prepare(f, "testdata/*"+suffix, "testdata/cases/*"+suffix)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := formats[suffix].read("f", strings.NewReader(text))
		if refused(t, err) {
			return
		}
		for _, to := range []string{".pomdp", ".pomdpx"} {
			var file bytes.Buffer
			if err = formats[to].write(&file, m); err == nil {
				_, err = formats[to].read("written", &file)
			}
			if err != nil && !errors.Is(err, pomdp.ErrVisibleStart) && !strings.Contains(err.Error(), "limit") {
				t.Fatal(err)
			}
		}
	})
}

func FuzzPOMDP(f *testing.F)  { fuzzModel(f, ".pomdp") }
func FuzzPOMDPX(f *testing.F) { fuzzModel(f, ".pomdpx") }

func FuzzPolicy(f *testing.F) {
	prepare(f, "testdata/stored/*")
	alpha := testkit.Must(policy.ReadAlpha("f", strings.NewReader("0\n1 2\n\n1\n2 1\n")))
	f.Add("0 0  1 -\n1 1  X 0\n")
	f.Add("0\n1 2\n\n1\n2 1\n")
	f.Add(`<Policy><AlphaVector vectorLength="2" numObsValue="2"><Vector action="0" obsValue="0">1 2</Vector>
		<SparseVector action="1" obsValue="1"><Entry>1 3</Entry></SparseVector></AlphaVector></Policy>`)
	readGraph := func(name string, r io.Reader) (*tabular.Policy, error) { return policy.ReadGraph(name, r, alpha) }
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(string, io.Reader) (*tabular.Policy, error){policy.ReadAPPL, policy.ReadAlpha, readGraph} {
			if p, err := read("f", strings.NewReader(text)); !refused(t, err) {
				p.Evaluator()
			}
		}
	})
}
