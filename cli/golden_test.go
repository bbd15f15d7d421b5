package cli_test

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/build"
	"github.com/reckon/reckon/internal/testkit"
)

var update = flag.Bool("update", false, "record the golden episodes anew")

// Each file of testdata/golden is a shell command and, after its first line, what
// that prints. A seed decides every result, so a change that is meant to keep
// behaviour keeps these files, bit for bit.
func TestGoldenEpisodes(t *testing.T) {
	const recordedOn = "amd64+fma+avx2+avx512"
	if here := testkit.Must(build.Here()); here.CPU != recordedOn || runtime.GOOS != "linux" {
		t.Skipf("they were recorded with the kernels for %s, and others round differently", recordedOn)
	}
	for _, path := range testkit.Must(filepath.Glob("testdata/golden/*.txt")) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			command, want, _ := strings.Cut(string(testkit.Must(os.ReadFile(path))), "\n")
			sh := shell{t, t.TempDir()}
			testkit.Must(0, os.CopyFS(filepath.Join(sh.dir, "examples"), os.DirFS("../examples")))
			got := sh.run(command) + "\n"
			if *update {
				testkit.Must(0, os.WriteFile(path, []byte(command+"\n"+got), 0o600))
			} else if got != want {
				t.Errorf("%s prints\n%s\nand not\n%s", command, got, want)
			}
		})
	}
}
