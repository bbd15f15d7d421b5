package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/reckon/reckon/internal/testkit"
)

// A small module stands in for reckon, and is built for this machine alone.
func TestRelease(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs git, and a system whose archive is a tar file")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	testkit.Must(0, os.CopyFS(".", fstest.MapFS{
		"go.mod":             {Data: []byte("module example.com/small\ngo 1.26\n")},
		".gitignore":         {Data: []byte("/dist\n*.prof\n")},
		"docs/a page.md":     {Data: []byte("words")},
		"docs/ignored.prof":  {},
		"cmd/reckon/main.go": {Data: []byte("package main\nfunc main() { print(`it runs`) }\n")},
	}))
	git := func(words string) { testkit.Must(run(nil, "git", strings.Fields(words)...)) }
	git("init -q -b main")
	host := []string{runtime.GOOS + "/" + runtime.GOARCH}
	if err := release(host); err == nil || !strings.Contains(err.Error(), "commit these changes") {
		t.Errorf("with nothing committed: %v", err)
	}
	git("add .")
	git("-c user.name=test -c user.email=test@example.com commit -q -m first")
	git("tag v1.2.3")

	top := "reckon-v1.2.3-" + runtime.GOOS + "-" + runtime.GOARCH
	var archives [2][]byte
	for i := range archives {
		testkit.Must(0, release(host))
		archives[i] = testkit.Must(os.ReadFile("dist/" + top + ".tar.gz"))
	}
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("one commit gave two archives")
	}
	if sums := testkit.Must(os.ReadFile("dist/SHA256SUMS")); string(sums) != fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archives[1]), top) {
		t.Errorf("the checksums are %s", sums)
	}

	files, r := fstest.MapFS{}, tar.NewReader(testkit.Must(gzip.NewReader(bytes.NewReader(archives[0]))))
	for header, err := r.Next(); err != io.EOF; header, err = r.Next() {
		files[testkit.Must(header, err).Name] = &fstest.MapFile{Data: testkit.Must(io.ReadAll(r)), Mode: header.FileInfo().Mode()}
	}
	if files[top+"/docs/a page.md"] == nil || files[top+"/docs/ignored.prof"] != nil {
		t.Errorf("the docs are %v", testkit.Must(files.Glob(top+"/docs/*")))
	}
	unpacked := t.TempDir()
	testkit.Must(0, os.CopyFS(unpacked, files))
	if out, err := exec.CommandContext(t.Context(), filepath.Join(unpacked, top, "reckon")).CombinedOutput(); string(out) != "it runs" {
		t.Errorf("the binary prints %q: %v", out, err)
	}
}

func TestZip(t *testing.T) {
	data := testkit.Must(zipped([]file{{"top/reckon.exe", 0o755, time.Now(), []byte("MZ")}}))
	r := testkit.Must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	if got, err := fs.ReadFile(r, "top/reckon.exe"); string(got) != "MZ" {
		t.Errorf("got %q, %v", got, err)
	}
}
