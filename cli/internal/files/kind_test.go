package files

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/reckon/reckon/internal/testkit"
)

func TestAFileIsKnownByItsContentsUnderAnyName(t *testing.T) {
	for text, want := range map[string]Kind{
		"# a kitchen\nWalls: [[0, 0], [1, 0], [0, 1]]\n":             Room,
		`{"goals": [], "map": "m.yaml"}`:                             Room,
		"image: map.pgm\nresolution: 0.05\n":                         Map,
		"{worlds: tiger, planners: random}":                          Sweep,
		"discount: 0.95\nvalues: reward\nstates: 2\n":                Model,
		"<?xml version=\"1.0\"?>\n<!-- a -->\n<pomdpx version='1'>":  Model,
		"<?xml version=\"1.0\"?>\n<Policy model=\"Tiger.pomdpx\">\n": Policy,
		"o---o\n|   |\no---o\n":                                      Maze,
		"action,left\nforward,true\n":                                Log,
		"Dear reader,\nthe walls are high.\n":                        Unknown,
		"# goals: none\n":                                            Unknown,
		"<html><body></body></html>":                                 Unknown,
	} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		utf16 := testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows))
		for _, saved := range []string{text, "\ufeff" + windows, utf16} {
			if got := kindOf("file.txt", []byte(saved)); got != want {
				t.Errorf("%q is %q, not %q", saved, got, want)
			}
		}
	}
}
