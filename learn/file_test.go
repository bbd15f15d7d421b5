package learn_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
)

// packed returns a learned file with these contents.
func packed(value []byte) []byte {
	file := bytes.NewBufferString(learn.Magic + "2\n")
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
	_, megabyte, _ := bytes.Cut(packed(make([]byte, 1<<20)), []byte("\n"))
	file := append(save(fit(t, walk(10, 1), onlyMap)), bytes.Repeat(megabyte, 2000)...)
	if _, err := learn.Read(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "at most 256 MB") {
		t.Errorf("got %v", err)
	}
}

// It changes what is inside the compression, whose checksum would stop all else.
func FuzzRead(f *testing.F) {
	f.Add(unpacked(save(fit(f, walk(6, 1), learn.Config{Goal: []string{"left=true"}}))))
	f.Add(unpacked(testkit.Must(os.ReadFile("testdata/format2.learned"))))
	f.Fuzz(func(t *testing.T, value []byte) {
		m, err := learn.Read(bytes.NewReader(packed(value)))
		if err != nil {
			return
		}
		predictions(m, m.Log())
		if table, err := m.Tabular(t.Context()); err == nil && table == nil {
			t.Error("it has no table, and no error")
		}
	})
}
