package files_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/testkit"
)

func TestHugeAndEndlessFilesAreRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs sparse files and /dev/zero")
	}
	for name, gigabytes := range map[string]int64{"m.POMDPX": 2, "t.trace": 1, "p.policy": 16} {
		f := testkit.Must(os.Create(filepath.Join(t.TempDir(), name)))
		testkit.Must(0, f.Truncate(gigabytes<<30+1))
		testkit.Must(0, f.Close())
		if _, err := files.OpenSimulation(t.Context(), files.Disk, f.Name()); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
			t.Errorf("%s: %v", name, err)
		}
	}
	endless := testkit.Must(files.Disk("/dev/zero"))
	defer endless.Close()
	if _, err := io.CopyN(io.Discard, endless, 65<<20); err == nil || !strings.Contains(err.Error(), "at most 64 MB") {
		t.Errorf("got %v", err)
	}
}

func TestRockSampleSaysWhatFits(t *testing.T) {
	if _, err := files.OpenSimulation(t.Context(), files.Disk, "rocksample-15-15"); err != nil {
		t.Error(err)
	}
	if _, err := files.OpenSimulation(t.Context(), files.Disk, "rocksample-15-40"); err == nil || !strings.Contains(err.Error(), "1 to 32 rocks") {
		t.Errorf("got %v", err)
	}
}
