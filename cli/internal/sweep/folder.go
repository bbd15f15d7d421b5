package sweep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/build"
)

// Folder is a sweep's results so far. Only one process has it open, and its
// methods may be called from any thread.
type Folder struct {
	Dir string
	// Progress, if set, is told how many more episodes were played or failed.
	Progress func(n int)

	store
	lock *flock.Flock

	mu sync.Mutex
	// A place is settled once it is done or has failed. Failures are forgotten
	// when the folder is closed, so that a later run tries them again.
	done, settled bitset
	left          int // places that are not settled
	cursor        int // the first place that no job has been cut from
	cells         []cellState

	syncing *time.Timer // set while there are writes that the disk may not have
	syncErr error
}

type cellState struct {
	played int
	took   time.Duration
	failed int
	cause  string // of the first failure
}

// Open makes a folder for a shard of a sweep, or resumes the one that is there.
func Open(dir string, s Sweep, shard Shard) (*Folder, error) { return open(dir, s, shard, Format) }

// open gives a new folder a format.
func open(dir string, s Sweep, shard Shard, format int) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, name := range append(s.reportFiles(), manifestFile, recordsFile) {
		if err := atomicfile.Check(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir, lock: lock}
	if err := f.load(s, shard, format); err != nil {
		_ = f.Close() // the first error is the one to report
		return nil, err
	}
	return f, nil
}

// lockFolder keeps other processes out of a folder.
func lockFolder(dir string) (*flock.Flock, error) {
	// NFS gives an exclusive lock only on a file that is open for writing.
	lock := flock.New(filepath.Join(dir, ".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w; choose a folder on a file system that has locks", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another sweep is writing to %s; "+
			"wait for it, or give each sweep or shard a folder of its own", dir)
	}
	return lock, nil
}

func (f *Folder) load(s Sweep, shard Shard, format int) error {
	m, err := readManifest(f.Dir)
	if m.Format == 1 && m.Steps == format1Steps && s.Steps == 0 {
		s.Steps = format1Steps // so that the file that began the folder resumes it
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Join(f.Dir, recordsFile)); err == nil {
			return fmt.Errorf("%s has an %s but no %s to say of what; choose another folder",
				f.Dir, recordsFile, manifestFile)
		}
		m = Manifest{format, shard, []build.Origin{}, s}
		if err := m.write(f.Dir); err != nil {
			return err
		}
	case err != nil:
		return err
	case s.change(m.Sweep) != "":
		return fmt.Errorf("%s holds another sweep: %s; choose another folder, or delete this one", f.Dir, s.change(m.Sweep))
	case shard != m.Shard:
		return fmt.Errorf("%s is for %v, not %v; give each a folder of its own, and join shards with reckon merge",
			f.Dir, m.Shard, shard)
	default:
		atomicfile.Clean(f.Dir)
	}
	f.store, err = openStore(f.Dir, m, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	f.done = newBitset(f.size())
	f.left = f.size()
	f.cells = make([]cellState, f.Cells())
	var b block
	err = f.blocks(func(j Job) error {
		err := f.read(j, &b)
		for r := range b.all {
			f.done.add(f.place(r.cell, r.Index))
			f.left--
		}
		return err
	})
	f.settled = slices.Clone(f.done)
	return err
}

// Close leaves the records on the disk, and the folder free for another process.
func (f *Folder) Close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.syncing != nil {
		f.syncing.Stop()
	}
	if f.file != nil {
		err = errors.Join(f.syncErr, f.file.Sync(), f.file.Close())
	}
	return errors.Join(Unwritable(err), f.lock.Close())
}

// Unwritable adds the remedy to an error in writing to a folder, if there is one.
func Unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; if the disk is full, make room and run the same command again, "+
		"which goes on from the episodes that were saved", err)
}

// Record stores a result. Episodes that the folder already has are dropped, and
// so is all that does not belong in it.
func (f *Folder) Record(r Result) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	j := f.clip(r.Job)
	left := f.left
	if j.Len() == 0 || r.Cause == "" && len(r.Records)/recordSize != r.Len() {
		return nil
	}
	cell := &f.cells[j.Cell]
	if r.Cause == "" {
		if err := f.put(block{r.Job, r.Records}, r.Origin); err != nil {
			return Unwritable(err)
		}
		cell.played += j.Len()
		cell.took += r.Took
	} else {
		for i := j.First; i < j.End; i++ {
			f.settle(f.place(j.Cell, i))
		}
		cell.failed += left - f.left
		if cell.cause == "" {
			cell.cause = r.Cause
		}
	}
	if f.Progress != nil {
		f.Progress(left - f.left)
	}
	return nil
}

// settle notes that the episode at a place has been played or has failed.
func (f *Folder) settle(place int) {
	if !f.settled.has(place) {
		f.settled.add(place)
		f.left--
	}
}

// put writes each run of new records in b.
func (f *Folder) put(b block, origins ...build.Origin) error {
	isNew := func(i int) bool {
		_, whole := b.at(i)
		return whole && !f.done.has(f.place(b.Cell, i))
	}
	j := f.clip(Job{b.Cell, b.First, b.stored()})
	for first, end := j.First, 0; first < j.End; first = end + 1 {
		for end = first; end < j.End && isNew(end); {
			end++
		}
		if end == first {
			continue
		}
		if err := f.addOrigins(origins); err != nil {
			return err
		}
		run := b.data[(first-b.First)*recordSize : (end-b.First)*recordSize]
		if _, err := f.file.WriteAt(run, int64(f.place(b.Cell, first))*recordSize); err != nil {
			return err
		}
		for place := f.place(b.Cell, first); place < f.place(b.Cell, end); place++ {
			f.done.add(place)
			f.settle(place)
		}
		if f.syncing == nil {
			f.syncing = time.AfterFunc(time.Second/2, f.sync)
		}
	}
	return f.syncErr
}

// addOrigins adds origins to the manifest, before any of their records is written.
func (f *Folder) addOrigins(origins []build.Origin) error {
	for _, o := range origins {
		if !slices.Contains(f.Origins, o) {
			m := f.Manifest
			m.Origins = append(m.Origins, o)
			if err := m.write(f.Dir); err != nil {
				return err
			}
			f.Origins = m.Origins
		}
	}
	return nil
}

// sync guards against a loss of power. A write already outlives its process.
func (f *Folder) sync() {
	f.mu.Lock()
	f.syncing = nil
	f.mu.Unlock()
	if err := f.file.Sync(); err != nil {
		f.mu.Lock()
		f.syncErr = err
		f.mu.Unlock()
	}
}

// bitset has a bit for each place.
type bitset []uint64

const wordBits = 64

func newBitset(n int) bitset { return make(bitset, (n+wordBits-1)/wordBits) }

func bitOf(i int) uint64 { return 1 << (i % wordBits) }

func (b bitset) has(i int) bool { return b[i/wordBits]&bitOf(i) != 0 }

func (b bitset) add(i int) { b[i/wordBits] |= bitOf(i) }
