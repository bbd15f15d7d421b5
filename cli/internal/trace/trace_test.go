package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
)

// Releases wrote these, so they must open for ever.
var samples = []string{
	"format1-room.trace", "format1-maze.trace", "format1-model.trace",
	"format2-drawing.trace", "format2-room.trace", "format2-model.trace",
}

func sample(name string) []byte { return testkit.Must(os.ReadFile("testdata/" + name)) }

// rewrite reads a trace, and writes it again.
func rewrite(data []byte) (*Index, []byte, error) {
	index, err := Read("t", bytes.NewReader(data))
	if err != nil {
		return nil, nil, err
	}
	var out bytes.Buffer
	w := NewWriter(&out, index.Header)
	for i, e := range index.Episodes {
		if err := index.Frames(bytes.NewReader(data), i, w.Add); err != nil {
			panic(err) // Read has passed these
		}
		w.Commit(e.Index)
	}
	_, err = w.Close()
	return index, out.Bytes(), err
}

func TestStoredTracesOpenWhole(t *testing.T) {
	for _, name := range samples {
		clean := sample(name)
		want := bytes.Replace(clean, []byte(Magic+"1"), []byte(Magic+"2"), 1)
		for form, data := range map[string][]byte{
			"as written":       clean,
			"from Windows":     append([]byte("\uFEFF"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))...),
			"with blank lines": bytes.ReplaceAll(clean, []byte("\n"), []byte("\n \n")),
			"without its EOL":  bytes.TrimSpace(clean),
		} {
			if index, again, err := rewrite(data); err != nil || index.Cut || !bytes.Equal(again, want) {
				t.Errorf("%s %s: %v, and it reads as\n%s", name, form, err, again)
			}
		}
	}
}

func TestACutTraceOpensUpToItsLastWholeStep(t *testing.T) {
	whole := sample(samples[0])
	for size := range len(whole) - 1 {
		steps := max(0, bytes.Count(whole[:size+1], []byte("\n"))-1)
		index, _, err := rewrite(whole[:size])
		if steps == 0 {
			if err == nil {
				t.Fatalf("%d bytes have no step, but opened", size)
			}
			continue
		}
		if err != nil || !index.Cut {
			t.Fatalf("%d bytes: %v, %+v", size, err, index)
		}
		for _, e := range index.Episodes {
			steps -= e.Steps + 1
		}
		if steps != 0 {
			t.Fatalf("%d bytes: %d whole steps are missing", size, steps)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	room, model := string(sample(samples[0])), string(sample(samples[2]))
	drawing := string(sample(samples[3]))
	edit := func(text, old, with string) io.Reader { return strings.NewReader(strings.Replace(text, old, with, 1)) }
	for want, r := range map[string]io.Reader{
		"t:1: this is not a trace":                      strings.NewReader("walls: []"),
		"t:1: this trace has format 3":                  strings.NewReader(`{"reckon_trace":3,"scene":7}`),
		"t:1: the trace's first line is damaged":        strings.NewReader(room[:50]),
		`t:1: the scene's kind is "cave"`:               edit(room, `"room"`, `"cave"`),
		"t:1: the scene needs a box":                    edit(room, `"box"`, `"boxes"`),
		"t:3: this is not a step":                       edit(room, `"step":1`, `"step:1`),
		"t:3: expected step 1 of episode 0":             edit(room, `"step":1`, `"step":2`),
		"t:2: the step has no pose":                     edit(room, `"pose"`, `"place"`),
		"t:2: the belief needs 5 bytes":                 edit(room, `"poses":"`, `"poses":"AAAA","x":"`),
		"t:2: a step can show at most 10000":            edit(room, `"poses":"`, `"poses":"`+strings.Repeat("A", 20*maxStates)),
		"t:2: the belief needs a probability":           edit(model, `[0.5,0.5]`, `[1]`),
		"t:2: the belief's probabilities":               edit(model, `[0.5,0.5]`, `[-1,2]`),
		`t:5: "badly" is no way`:                        edit(model, `out of steps`, `badly`),
		`t:2: a shape's kind is "ring"`:                 edit(drawing, `"disc"`, `"ring"`),
		`t:2: a disc has the colour "pink"`:             edit(drawing, `"orange"`, `"pink"`),
		"t:2: a line has 1 points, but needs 2":         edit(drawing, `"disc"`, `"line"`),
		"t:7: there is more after the end":              strings.NewReader(model + model),
		"t:1: a trace must be saved as UTF-8":           strings.NewReader("\xff\xfe{\x00"),
		"t:2: a step of a trace can have at most 4 MB":  edit(model, `"step":0`, `"step":0`+strings.Repeat(" ", maxFrame)),
		"t:1: a line of a trace can have at most 32 MB": strings.NewReader(strings.Repeat("[", maxLine+1)),
	} {
		if _, err := Read("t", r); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAStepThatCouldNotBeReadIsNotWritten(t *testing.T) {
	for _, f := range []Frame{{Total: math.NaN()}, {State: strings.Repeat("x", maxFrame)}} {
		if NewWriter(io.Discard, Header{}).Add(&f) == nil {
			t.Errorf("it wrote a total of %v and a state of %d bytes", f.Total, len(f.State))
		}
	}
}

func TestAChangedFileIsNoticed(t *testing.T) {
	index := testkit.Must(Read("t", bytes.NewReader(sample(samples[0]))))
	err := index.Frames(bytes.NewReader(sample(samples[1])), 0, func(*Frame) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Error(err)
	}
}

func TestWriterOrdersEpisodesAndKeepsThoseThatFit(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out, Header{Scene: Scene{Kind: Model}})
	w.space = 2 * (len(testkit.Must(json.Marshal(Frame{}))) + len(testkit.Must(json.Marshal(Frame{End: Ended}))) + 3)
	for _, f := range []Frame{{Episode: 1}, {}, {Episode: 2}, {Episode: 2, Step: 1, End: Ended}, {Episode: 1, Step: 1, End: Ended}, {Step: 1, End: Ended}} {
		if err := w.Add(&f); err != nil {
			t.Fatal(err)
		}
	}
	for episode := range 3 {
		w.Commit(episode)
	}
	kept := testkit.Must(w.Close())
	if index := testkit.Must(Read("t", &out)); kept != 2 || index.Cut || len(index.Episodes) != 2 || index.Episodes[1].Index != 1 {
		t.Errorf("it kept %d, and reads as %+v", kept, index)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestAFailedWriteStopsTheRun(t *testing.T) {
	if err := NewWriter(fullDisk{}, Header{}).Add(&Frame{}); !errors.Is(err, io.ErrShortWrite) {
		t.Error(err)
	}
}

func TestPosesSurvivePacking(t *testing.T) {
	s := Scene{Box: [2]Point{{-25, -20}, {15, 5}}}
	if got := s.AppendPose(nil, Pose{15, -20, -math.Pi / 2}); !bytes.Equal(got, []byte{255, 255, 0, 0, 192}) {
		t.Errorf("a corner packs to %v", got)
	}
	testkit.Property(t, 200, func(t *testing.T, r *reckon.Rand) {
		want := Pose{40*r.Float64() - 25, 25*r.Float64() - 20, 2 * math.Pi * (r.Float64() - 0.5)}
		got := s.Pose(s.AppendPose(nil, want))
		testkit.Near(t, "x", got[0], want[0], 20.0/65535)
		testkit.Near(t, "y", got[1], want[1], 12.5/65535)
		testkit.Near(t, "the heading's error", math.Remainder(got[2]-want[2], 2*math.Pi), 0, math.Pi/256)
	})
}

func FuzzRead(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, again, err := rewrite(data)
		if err != nil {
			return
		}
		if second, _, err := rewrite(again); err != nil || len(second.Episodes) != len(first.Episodes) {
			t.Errorf("written again, it gives %v", err)
		}
	})
}
