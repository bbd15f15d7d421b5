package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/build"
)

// Format is the version of the folders that this reckon writes.
const Format = 2

// format1Steps is where format 1 cut every episode, unless the sweep file said otherwise.
const format1Steps = 100

const (
	manifestFile = "manifest.json"
	recordsFile  = "episodes.bin"
	maxManifest  = 32 << 20 // bytes
)

// Shard is part I of N, from 1. It has the same range of episodes of every cell.
type Shard struct {
	I int `json:"i"`
	N int `json:"n"`
}

// Whole is the Shard that is all of a sweep.
var Whole = Shard{1, 1}

func (s Shard) String() string {
	if s == Whole {
		return "the whole sweep"
	}
	return fmt.Sprintf("shard %d/%d", s.I, s.N)
}

// Manifest says what a folder's records are of.
type Manifest struct {
	Format int   `json:"format"`
	Shard  Shard `json:"shard"`
	// Origins are all that have played an episode in it.
	Origins []build.Origin `json:"origins"`
	Sweep
}

func readManifest(dir string) (m Manifest, err error) {
	path := filepath.Join(dir, manifestFile)
	r, err := os.Open(path)
	if err != nil {
		return m, err
	}
	defer r.Close()
	text := transform.NewReader(io.LimitReader(r, maxManifest), unicode.BOMOverride(transform.Nop))
	err = json.NewDecoder(text).Decode(&m)
	switch {
	case m.Format > Format:
		return m, fmt.Errorf("%s has format %d, and this reckon reads up to %d; use a later one", path, m.Format, Format)
	case err != nil:
		return m, fmt.Errorf("%s is damaged, over %d MB or not a sweep's: %w", path, maxManifest>>20, err)
	case m.Format < 1 || m.Cells() < 1 || m.Cells() > MaxCells || m.Episodes < 1 || m.Episodes > MaxEpisodes/m.Cells() ||
		m.Shard.I < 1 || m.Shard.I > m.Shard.N || m.Shard.N > MaxEpisodes:
		return m, fmt.Errorf("%s is damaged, or not a sweep's", path)
	}
	return m, nil
}

func (m Manifest) write(dir string) error {
	return atomicfile.Write(filepath.Join(dir, manifestFile), func(w io.Writer) error {
		text, err := json.MarshalIndent(m, "", "  ")
		if err != nil {
			return err
		}
		if len(text) >= maxManifest {
			return fmt.Errorf("it would pass its limit of %d MB; split the sweep", maxManifest>>20)
		}
		_, err = w.Write(append(text, '\n'))
		return err
	})
}

// store is a file with a place for each episode of a shard, cell after cell.
type store struct {
	Manifest
	file *os.File
	// Of every cell, the shard has the episodes from first up to first+each.
	first, each int
}

func openStore(dir string, m Manifest, mode int) (store, error) {
	edge := func(i int) int { return int(int64(m.Episodes) * int64(i) / int64(m.Shard.N)) }
	file, err := os.OpenFile(filepath.Join(dir, recordsFile), mode, 0o666)
	return store{m, file, edge(m.Shard.I - 1), edge(m.Shard.I) - edge(m.Shard.I-1)}, err
}

// size is the number of places.
func (s *store) size() int { return s.Cells() * s.each }

func (s *store) place(cell, index int) int { return cell*s.each + index - s.first }

// clip returns the part of a job that is in the shard.
func (s *store) clip(j Job) Job {
	if j.Cell < 0 || j.Cell >= s.Cells() {
		return Job{}
	}
	first := max(j.First, s.first)
	return Job{j.Cell, first, max(first, min(j.End, s.first+s.each))}
}

// blocks calls visit with all of the shard in order, in pieces that fit a block.
func (s *store) blocks(visit func(Job) error) error {
	for cell := range s.Cells() {
		for first := s.first; first < s.first+s.each; first += maxJob {
			if err := visit(s.clip(Job{cell, first, first + maxJob})); err != nil {
				return err
			}
		}
	}
	return nil
}

// block has the places of a job's episodes, any of which may be empty.
type block struct {
	Job
	data []byte
}

func (b *block) at(index int) (record, bool) {
	return decode(b.data[min(len(b.data), (index-b.First)*recordSize):], b.Cell, index)
}

// stored returns the end of the places that the file reaches.
func (b *block) stored() int { return min(b.End, b.First+len(b.data)/recordSize) }

// all yields the records that are there.
func (b *block) all(yield func(record) bool) {
	for i := b.First; i < b.stored(); i++ {
		if r, ok := b.at(i); ok && !yield(r) {
			return
		}
	}
}

// read fills b with a job's places.
func (s *store) read(j Job, b *block) error {
	if b.data == nil {
		b.data = make([]byte, maxJob*recordSize)
	}
	n, err := s.file.ReadAt(b.data[:j.Len()*recordSize], int64(s.place(j.Cell, j.First))*recordSize)
	b.Job = j
	b.data = b.data[:n]
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
