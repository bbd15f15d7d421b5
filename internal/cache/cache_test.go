package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/testkit"
)

// computes gets the result for n, and reports whether that took computing.
func computes(t *testing.T, n float32) (computed bool) {
	want := []float32{n, 1 / n}
	got, err := Get(NewKey("test", n), func() ([]float32, error) {
		computed = true
		return want, nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	return computed
}

func entryOf(n float32) entry {
	e, _ := locate(NewKey("test", n))
	return e
}

func TestComputesOnceAndAgainAfterAnyDamage(t *testing.T) {
	t.Setenv(Variable, filepath.Join(t.TempDir(), "new"))
	if !computes(t, 1) || !computes(t, 2) || computes(t, 1) {
		t.Fatal("each key must be computed once")
	}
	whole := testkit.Must(os.ReadFile(entryOf(1).path()))
	damaged := [][]byte{testkit.Must(os.ReadFile(entryOf(2).path())), append(slices.Clone(whole), 0)}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, whole[:i])
	}
	for _, data := range damaged {
		testkit.Must(0, os.WriteFile(entryOf(1).path(), data, 0o600))
		if !computes(t, 1) || computes(t, 1) {
			t.Fatalf("%q was not made again", data)
		}
	}
}

func TestWorksWithoutAFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	testkit.Must(0, os.WriteFile("file", nil, 0o600))
	for _, setting := range []string{"", "off", "OFF", "file/unwritable"} {
		t.Setenv(Variable, setting)
		computes(t, 1)
		if !computes(t, 1) || len(testkit.Must(os.ReadDir(dir))) != 1 {
			t.Errorf("%s=%s stored something", Variable, setting)
		}
	}
}

func TestStoresNeitherFailuresNorWhatGobRefuses(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(Variable, dir)
	failure := errors.New("cut short")
	if _, err := Get(NewKey("a"), func() (int, error) { return 1, failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	type private struct{ n int }
	if got, err := Get(NewKey("b"), func() (private, error) { return private{3}, nil }); got.n != 3 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if files := testkit.Must(os.ReadDir(dir)); len(files) > 0 {
		t.Errorf("it stored %v", files)
	}
}

func TestKeysTellInputsApart(t *testing.T) {
	seen := map[Key]bool{NewKey("other", 1): true}
	for _, inputs := range [][]any{{1}, {1.0}, {"1"}, {1, 1}, {11}, {"a", "b"}, {"ab"}, {0.3}, {0.30000000000000004}} {
		key := NewKey("test", inputs...)
		if seen[key] {
			t.Errorf("%#v has another's key", inputs)
		}
		seen[key] = true
	}
}

func TestTrimsTheLeastRecentlyUsedAndOnlyItsOwn(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(Variable, dir)
	thesis := filepath.Join(dir, "thesis.entry")
	testkit.Must(0, os.WriteFile(thesis, make([]byte, 1e4), 0o600))
	for _, n := range []float32{1, 2, 4} {
		computes(t, n)
		testkit.Must(0, os.Chtimes(entryOf(n).path(), time.Time{}, time.Unix(int64(n)*1e6, 0)))
	}
	computes(t, 1)
	trim(dir, testkit.Must(os.Stat(entryOf(1).path())).Size()*5/2)
	if computes(t, 1) || computes(t, 4) || !computes(t, 2) {
		t.Error("it must drop 2 alone")
	}
	testkit.Must(os.Stat(thesis))
}

func TestWritersShareAFolder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(Variable, dir)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for n := range 20 {
				computes(t, float32(n+1))
			}
		})
	}
	wg.Wait()
	if files := testkit.Must(os.ReadDir(dir)); len(files) != 20 {
		t.Errorf("the folder has %d files", len(files))
	}
}

// FuzzEntry holds that any file gives the right result, and that any payload is a value or an error.
func FuzzEntry(f *testing.F) {
	f.Setenv(Variable, f.TempDir())
	payload := encode([]float32{1, 1})
	f.Add(slices.Concat([]byte(header), entryOf(1).checksum(payload), payload), payload)
	f.Fuzz(func(t *testing.T, file, payload []byte) {
		testkit.Must(0, os.WriteFile(entryOf(1).path(), file, 0o600))
		computes(t, 1)
		_, _ = decode[[]float32](payload)
	})
}
