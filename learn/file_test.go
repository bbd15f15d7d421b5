package learn_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
)

// packed returns a learned file with these contents.
func packed(format int, value []byte) []byte {
	file := bytes.NewBufferString(fmt.Sprintf("%s%d\n", learn.Magic, format))
	zw := testkit.Must(gzip.NewWriterLevel(file, gzip.BestSpeed))
	testkit.Must(zw.Write(value))
	testkit.Must(0, zw.Close())
	return file.Bytes()
}

func unpacked(file []byte) []byte {
	_, rest, _ := bytes.Cut(file, []byte("\n"))
	return testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(rest)))))
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	file := packed(3, append(unpacked(save(fit(t, walk(10, 1), onlyMap))), make([]byte, 256<<20)...))
	if _, err := learn.Read(t.Context(), bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "at most 256 MB") {
		t.Errorf("got %v", err)
	}
}

// It changes what is inside the compression, whose checksum would stop all else.
func FuzzRead(f *testing.F) {
	f.Add(3, unpacked(save(fit(f, walk(6, 1), learn.Config{Goal: []string{"left=true"}}))))
	f.Add(3, unpacked(testkit.Must(os.ReadFile("testdata/format3.learned"))))
	f.Add(2, unpacked(testkit.Must(os.ReadFile("testdata/format2.learned"))))
	f.Fuzz(func(t *testing.T, format int, value []byte) {
		m, err := learn.Read(t.Context(), bytes.NewReader(packed(format, value)))
		if err != nil {
			return
		}
		predictions(m, m.Log())
		if table, err := m.Tabular(t.Context()); err == nil && table == nil {
			t.Error("it has no table, and no error")
		}
	})
}

// checkpoint is a file that follows an agent.
type checkpoint struct {
	bytes.Buffer
	extend func(io.Writer) error
}

func (c *checkpoint) update(agent *learn.Agent) {
	if agent.Steps() > 0 && (c.extend == nil || c.extend(c) != nil) {
		c.Reset()
		c.extend = testkit.Must(agent.Checkpoint(c))
	}
}

// lamp returns the checkpoint of so many steps, and its size after each.
func lamp(steps int, c learn.Config) (file []byte, sizes []int) {
	agent := testkit.Must(learn.NewAgent(nil, c, learn.Conduct{}))
	var saved checkpoint
	for step := range steps {
		seen := learn.Observation{"lit": step%2 == 0, "room": fmt.Sprint("room ", step/4)}
		testkit.Must(0, agent.Observe(fmt.Sprint("switch ", step/3), seen, float64(step/5)))
		saved.update(agent)
		sizes = append(sizes, saved.Len())
	}
	return saved.Bytes(), sizes
}

func TestACheckpointOpensWhereverItIsTorn(t *testing.T) {
	file, sizes := lamp(12, learn.Config{})
	for size := sizes[0]; size <= len(file); size++ {
		want, _ := slices.BinarySearch(sizes, size+1)
		for _, zeros := range []int{0, 4096} {
			torn := append(slices.Clip(file[:size]), make([]byte, zeros)...)
			// Zeros complete a record that was to end in them.
			if log, _, err := learn.ReadLog(bytes.NewReader(torn)); err != nil || log.Len() < want || log.Len() > want+min(zeros, 1) {
				t.Fatalf("its first %d bytes have %d steps, but it gives %v: %v", size, want, log, err)
			}
		}
	}
	file[sizes[5]-2]++
	if _, _, err := learn.ReadLog(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "after step 5") {
		t.Errorf("with a damaged sixth step: %v", err)
	}
}

func FuzzJournal(f *testing.F) {
	file, sizes := lamp(6, learn.Config{Learner: "tree"})
	f.Add(file[sizes[0]+8 : sizes[1]])
	f.Fuzz(func(t *testing.T, entry []byte) {
		record := binary.LittleEndian.AppendUint32(nil, uint32(len(entry)))
		record = binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(entry))
		if m, err := learn.Read(t.Context(), bytes.NewReader(slices.Concat(file[:sizes[0]], record, entry))); err == nil {
			predictions(m, m.Log())
		}
	})
}

func TestOnlyTheCallersContextTrainsACheckpoint(t *testing.T) {
	file, _ := lamp(12, learn.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := learn.Read(ctx, bytes.NewReader(file)); !errors.Is(err, context.Canceled) {
		t.Errorf("reading gives %v", err)
	}
	log, config, _ := learn.ReadLog(bytes.NewReader(file))
	agent := testkit.Must(learn.NewAgent(log, config, learn.Conduct{}))
	if _, _, err := agent.Predict(ctx, "switch 0"); !errors.Is(err, context.Canceled) {
		t.Errorf("predicting gives %v", err)
	}
}

func TestSettingsThatALogDoesNotFitAreKeptAndNamed(t *testing.T) {
	file, _ := lamp(12, learn.Config{Learner: "map", Goal: []string{"lti=true"}})
	m := reload(read(file))
	notes := strings.Join(m.Summary().Notes, "\n")
	if c := m.Config(); c.Learner != "map" || len(c.Goal) != 1 || m.Log().Len() != 12 ||
		!strings.Contains(notes, "auto stands in") || !strings.Contains(notes, `"lti"`) {
		t.Errorf("it has %+v, and says %q", c, notes)
	}
	_, err := testkit.Must(m.NewAgent(learn.Conduct{})).Act(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), `"lti"`) {
		t.Errorf("acting gives %v", err)
	}
}

func TestFormat3StillOpens(t *testing.T) {
	bits := testkit.Must(sample("format3-maze").Score(walk(100, 2))).Bits
	testkit.Near(t, "the bits a step", bits, 0.17365, 1e-4)
	// Its HMMs are trained as it opens, which differs a little between CPUs.
	testkit.Near(t, "the short file's bits a step", testkit.Must(sample("format3-short").Score(walk(100, 2))).Bits, bits, 0.02)
	log := sample("format3-journal").Log()
	last := log.Observation(log.Reading(11))
	if log.Len() != 12 || log.ActionNames[log.Actions[11]] != "switch 3" || last["room"] != "room 2" || log.Rewards[11] != 2 {
		t.Errorf("the journal gives %+v", log)
	}
}

// Format 2 took 470 KB for the shorter walk.
func TestAFileIsSmallAndPredictsAsItsModelDid(t *testing.T) {
	for steps, most := range map[int]int{200: 4000, 1000: 80_000} {
		m := fit(t, walk(steps, 1), learn.Config{})
		if size := len(save(m)); size > most {
			t.Errorf("%d steps take %d bytes", steps, size)
		}
		before, after := testkit.Must(m.Score(walk(100, 2))), testkit.Must(reload(m).Score(walk(100, 2)))
		if before.Bits != after.Bits {
			t.Errorf("%d steps: %v bits a step become %v", steps, before.Bits, after.Bits)
		}
	}
}

func TestAFileKeepsEveryDigitOfItsReadings(t *testing.T) {
	for _, odd := range []float64{0.3, -1234.56789, math.Pi, 1e-300, 1e18, math.Inf(1), math.NaN()} {
		log := walk(10, 1)
		log.Reading(5)[3] = odd
		kept := reload(fit(t, log, learn.Config{Learner: "bigram"})).Log()
		if got, want := fmt.Sprint(kept.Readings), fmt.Sprint(log.Readings); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
