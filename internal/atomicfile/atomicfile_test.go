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
