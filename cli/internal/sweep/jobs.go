package sweep

import (
	"time"

	"github.com/reckon/reckon/internal/build"
)

const (
	// A job should last so long that its messages cost nothing beside it.
	jobTime = 250 * time.Millisecond
	// maxJob keeps the results that are under way small, in memory and as messages.
	maxJob = 1024
)

// Job is the episodes of a cell from First up to End.
type Job struct{ Cell, First, End int }

// Len is their number.
func (j Job) Len() int { return j.End - j.First }

// Result is what became of some of a job's episodes.
type Result struct {
	Job
	// Cause says why they failed. If they did not, there are Records.
	Cause   string
	Records []byte
	Took    time.Duration
	Origin  build.Origin
}

// Left is the number of episodes that have neither been played nor failed.
func (f *Folder) Left() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.left
}

// Next cuts a job from the episodes that are left, in their order, for one of
// so many threads. It returns false when they have all been given out.
func (f *Folder) Next(threads int) (Job, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.cursor < f.size() && f.settled.has(f.cursor) {
		f.cursor++
	}
	if f.cursor == f.size() {
		return Job{}, false
	}
	cell, first := f.cursor/f.each, f.first+f.cursor%f.each
	// Jobs grow with what is known of their cost, and shrink towards the end
	// so that all threads finish together.
	known := f.cells[cell]
	affordable := float64(known.played) * min(4, float64(jobTime)/float64(known.took+1))
	size := min(int(min(affordable, maxJob)), min(f.left, f.size()-f.cursor)/(4*threads))
	j := f.clip(Job{cell, first, first + max(1, size)})
	for j.End, size = first, j.Len(); j.Len() < size && !f.settled.has(f.cursor); j.End++ {
		f.cursor++
	}
	return j, true
}

// StartAfter makes Next go on from the end of a job or, for the zero Job, from
// the first episode that is left.
func (f *Folder) StartAfter(j Job) {
	f.mu.Lock()
	defer f.mu.Unlock()
	j = f.clip(j)
	f.cursor = min(max(0, f.place(j.Cell, j.End)), f.size())
}

// Rest returns a job without those of its first episodes that are settled.
func (f *Folder) Rest(j Job) Job {
	f.mu.Lock()
	defer f.mu.Unlock()
	for j = f.clip(j); j.Len() > 0 && f.settled.has(f.place(j.Cell, j.First)); {
		j.First++
	}
	return j
}
