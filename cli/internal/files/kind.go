package files

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/mcap"
	"github.com/reckon/reckon/learn"
)

// Kind is what a file holds, as a message names it.
type Kind string

// The kinds of file that reckon reads or writes, and some that it is often given.
const (
	Unknown     Kind = ""
	Model       Kind = "a model"
	Policy      Kind = "a policy"
	Controller  Kind = "a controller"
	Exported    Kind = "a controller's C code or drawing"
	Room        Kind = "a room"
	Map         Kind = "a ROS map"
	Maze        Kind = "a maze"
	Log         Kind = "a log"
	Learned     Kind = "a learned model"
	Trace       Kind = "a trace"
	Sweep       Kind = "a sweep file"
	GIF         Kind = "a GIF"
	Image       Kind = "an image"
	GoSource    Kind = "Go source"
	PythonModel Kind = "a Python model"
	Bag         Kind = "a ROS bag"
	Carmen      Kind = "a CARMEN log"
	Poses       Kind = "a TUM file of poses"
)

// suffixes names the kind of a file that its first bytes do not.
var suffixes = map[string]Kind{
	".pomdp": Model, ".mdp": Model, ".pomdpx": Model,
	".policy": Policy, ".alpha": Policy, ".pg": Policy,
	controller.Suffix: Controller,
	".yaml":           Room, ".yml": Room,
	".csv": Log, ".tsv": Log, ".log": Log, ".data": Log,
	".learned": Learned, ".trace": Trace, ".gif": GIF, ".go": GoSource, ".py": PythonModel,
	".mcap": Bag, ".db3": Bag, ".bag": Bag, ".clf": Carmen, ".tum": Poses,
	".maze": Maze, ".maz": Maze,
	".pgm": Image, ".png": Image, ".bmp": Image, ".jpg": Image,
}

// magics are the first bytes of every file of some kinds.
var magics = map[Kind]string{Learned: learn.Magic, Trace: trace.Magic, GIF: "GIF8"}

// sniffBytes is how much of a file decides its kind.
const sniffBytes = 64 << 10

// key matches one of some YAML keys at the top level, or in a mapping in braces.
func key(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(?:[^#\n]*[{,])?[ \t\x{a0}]*["']?(?:` + names + `)["']?[ \t]*:`)
}

// signs tell the kinds of text apart. They are compiled on demand, to keep start-up short.
var signs = sync.OnceValue(func() (s struct{ pomdpx, policy, pomdp, sweep, rosMap, room, log, carmen, poses *regexp.Regexp }) {
	s.pomdpx = regexp.MustCompile(`(?is)^\s*(<[?!].*?)?<pomdpx\b`)
	s.policy = regexp.MustCompile(`(?is)^\s*(<[?!].*?)?<Policy\b`)
	s.pomdp = key("states")
	s.sweep = key("worlds|planners")
	s.rosMap = key("image")
	s.room = key("walls|map|goals")
	s.log = regexp.MustCompile(`(?i)^(?:[^\n]*[,;\t])?"?action"?[,;\t\r\n]`)
	s.carmen = regexp.MustCompile(`(?im)^(FLASER|ROBOTLASER1)[ \t]+\d+[ \t]`)
	s.poses = regexp.MustCompile(`^(\S+ ){3}0 0 0 \S+ \S+\n`)
	return s
})

func suffix(path string) string { return strings.ToLower(filepath.Ext(path)) }

func kindOfName(path string) Kind { return suffixes[suffix(path)] }

// kindOf tells a file's kind from its name and its first bytes.
func kindOf(path string, start []byte) Kind {
	text := decoded(start)
	for kind, magic := range magics {
		if bytes.HasPrefix(start, []byte(magic)) || bytes.HasPrefix(text, []byte(magic)) {
			return kind
		}
	}
	if mcap.Detect(path, start) {
		return Bag
	}
	if firstLine, _, _ := bytes.Cut(text, []byte("\n")); bytes.Contains(firstLine, []byte(controller.Signature)) {
		return Exported
	}
	named := kindOfName(path)
	// A CARMEN log is often named .log, or compressed.
	if (named == Log || named == Unknown) && signs().carmen.Match(text) || packedCarmen(path) {
		return Carmen
	}
	if named != Unknown && named != Room {
		return named
	}
	switch sign := signs(); {
	case mazefile.Detect(path, start):
		return Maze
	case sign.policy.Match(text):
		return Policy
	case sign.pomdpx.Match(text):
		return Model
	case sign.sweep.Match(text):
		return Sweep
	case sign.rosMap.Match(text):
		return Map
	case named == Room, sign.room.Match(text):
		return Room
	case sign.pomdp.Match(text):
		return Model
	case sign.poses.Match(text):
		return Poses
	case sign.log.Match(text):
		return Log
	}
	return Unknown
}

func packedCarmen(path string) bool {
	inner := suffix(strings.TrimSuffix(path, filepath.Ext(path)))
	return (suffix(path) == ".gz" || suffix(path) == ".bz2") && (inner == ".clf" || inner == ".log")
}

// decoded returns the start of a file as UTF-8, without its byte order mark.
func decoded(start []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), start) // bad bytes are replaced
	return text
}

// KindOf returns the kind of a file on disk. That of a pipe is Unknown, since a look
// would use it up.
func KindOf(path string) Kind {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Unknown
	}
	f, err := os.Open(path)
	if err != nil {
		return Unknown
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, sniffBytes))
	kind := kindOf(path, start)
	// A name alone does not show that a file is of a kind that has a magic number.
	if err != nil || magics[kind] != "" && kindOf("", start) != kind {
		return Unknown
	}
	return kind
}
