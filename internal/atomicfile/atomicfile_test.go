package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/testkit"
)

func TestAFailedWriteLeavesTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path, full := filepath.Join(dir, "out"), errors.New("disk full")
	for _, failure := range []error{nil, full} {
		text := map[error]string{nil: "first", full: strings.Repeat("second", 10_000)}[failure]
		if err := atomicfile.Write(path, func(w io.Writer) error {
			testkit.Must(io.WriteString(w, text))
			return failure
		}); !errors.Is(err, failure) {
			t.Errorf("got %v, want %v", err, failure)
		}
		if got, files := testkit.Must(os.ReadFile(path)), testkit.Must(os.ReadDir(dir)); string(got) != "first" || len(files) != 1 {
			t.Errorf("the file has %.10q, among %v", got, files)
		}
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func TestFilesThatBelongTogetherFailTogether(t *testing.T) {
	a, b := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	if err := atomicfile.Write(a, text("first")); err != nil {
		t.Fatal(err)
	}
	err := atomicfile.WriteAll(atomicfile.File{Path: a, Write: text("second")}, atomicfile.File{Path: b, Write: func(io.Writer) error { return io.ErrShortWrite }})
	if got := testkit.Must(os.ReadFile(a)); !errors.Is(err, io.ErrShortWrite) || string(got) != "first" {
		t.Errorf("got %v, and the file has %q", err, got)
	}
}

func TestOnlyUpdateReplacesAnInput(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "in"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, []byte("input"), 0o600), os.Link(path, link)); err != nil {
		t.Fatal(err)
	}
	mode := testkit.Must(os.Stat(path)).Mode()
	for _, output := range []string{path, link} {
		err := atomicfile.Write(output, func(io.Writer) error { return testkit.Must(atomicfile.Open(path)).Close() })
		if got := testkit.Must(os.ReadFile(output)); err == nil || string(got) != "input" {
			t.Errorf("got %v, and %s has %q", err, output, got)
		}
	}
	err := atomicfile.Update(path, text("new"))
	if got, now := testkit.Must(os.ReadFile(path)), testkit.Must(os.Stat(path)).Mode(); err != nil || string(got) != "new" || now != mode {
		t.Errorf("got %v, and the file has %q and the mode %v, not %v", err, got, now, mode)
	}
}
