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

func TestALinkIsFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("runs/new", 0o777), os.Symlink("runs/new", "latest")); err != nil {
		t.Skip(err)
	}
	// The first write is through a link that leads to no file yet.
	testkit.Must(0, errors.Join(os.Symlink("../out", "runs/new/link"), os.Symlink("latest/link", "link")))
	for _, want := range []string{"first", "second"} {
		testkit.Must(0, errors.Join(atomicfile.Check("link"), atomicfile.Write("link", text(want))))
		if got := testkit.Must(os.ReadFile("runs/out")); string(got) != want || testkit.Must(os.Readlink("link")) != "latest/link" {
			t.Errorf("the file has %q, not %q", got, want)
		}
	}
}

func TestCheckFindsWhatCannotBeWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Symlink("loop", "loop"), os.Symlink("gone/out", "astray"), os.Symlink("new", "alias")); err != nil {
		t.Skip(err)
	}
	testkit.Must(0, errors.Join(os.Mkdir("closed", 0o555), os.WriteFile("kept", nil, 0o444)))
	cases := [][]string{{strings.Repeat("n", 300)}, {"loop"}, {"astray"}, {"gone/out"}, {"kept/out"}, {"closed"}, {"new", "alias"}}
	if os.Geteuid() > 0 { // root may write anywhere
		cases = append(cases, []string{"closed/out"}, []string{"kept"})
	}
	for _, outputs := range cases {
		if err := atomicfile.Check(outputs...); err == nil || !strings.Contains(err.Error(), outputs[0]) {
			t.Errorf("%.20q: got %v", outputs, err)
		}
	}
	if err := atomicfile.Check("", strings.Repeat("n", 250)); err != nil || len(testkit.Must(os.ReadDir("."))) != 5 {
		t.Errorf("got %v, and the folder has %v", err, testkit.Must(os.ReadDir(".")))
	}
}
