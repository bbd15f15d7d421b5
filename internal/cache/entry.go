package cache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

const (
	// header has the format's version. After it come a checksum and the payload.
	header = "reckon cache 1\n"
	suffix = ".entry"
	// capacity bounds the entries' bytes in all. It holds some 60 rooms.
	capacity = 256 << 20
)

// ours matches entries and their drafts. The user may name a folder that holds
// other files, and those are never removed.
var ours = regexp.MustCompile(`^[0-9a-f]{64}\` + suffix + `(\.[A-Z2-7]+)?$`)

// entry is a file of the cache. Its time of modification is that of its last use.
type entry struct{ dir, name string }

func (e entry) path() string { return filepath.Join(e.dir, e.name) }

// checksum covers the name too, so that one entry cannot pass for another.
func (e entry) checksum(payload []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(e.name))
	hash.Write(payload)
	return hash.Sum(nil)
}

// read returns the payload, or nil if the entry is missing or damaged.
func (e entry) read() []byte {
	info, err := os.Stat(e.path())
	if err != nil || !info.Mode().IsRegular() || info.Size() > capacity {
		return nil
	}
	data, err := os.ReadFile(e.path())
	if err != nil {
		return nil
	}
	data, known := bytes.CutPrefix(data, []byte(header))
	if !known || len(data) < sha256.Size {
		return nil
	}
	sum, payload := data[:sha256.Size], data[sha256.Size:]
	if !bytes.Equal(sum, e.checksum(payload)) {
		return nil
	}
	_ = os.Chtimes(e.path(), time.Time{}, time.Now()) // a read-only folder still serves
	return payload
}

// write stores the payload if it can. It does not wait for the disk, since the
// checksum finds an entry that a crash has torn.
func (e entry) write(payload []byte) {
	data := slices.Concat([]byte(header), e.checksum(payload), payload)
	if len(data) > capacity || os.MkdirAll(e.dir, 0o700) != nil {
		return
	}
	draft := e.path() + "." + rand.Text()
	if os.WriteFile(draft, data, 0o600) != nil || os.Rename(draft, e.path()) != nil {
		_ = os.Remove(draft) // or else trim does, in time
	}
	trim(e.dir, capacity)
}

// trim removes the least recently used files until the rest take at most limit
// bytes. The drafts of writers that were killed go the same way.
func trim(dir string, limit int64) {
	listing, _ := os.ReadDir(dir) // it trims what it can list
	var files []fs.FileInfo
	for _, item := range listing {
		if info, err := item.Info(); err == nil && ours.MatchString(item.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		total += file.Size()
		if total > limit {
			_ = os.Remove(filepath.Join(dir, file.Name())) // another process may have been first
		}
	}
}
