package view

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/reckon/reckon/cli/internal/files"
)

// recording is a trace whose file is open only while an episode is read. So a
// run can replace it meanwhile, which Windows does not allow of an open file.
type recording struct {
	sync.Mutex
	index   files.TraceFile
	indexed fs.FileInfo
}

// indexOf returns the index of the file as it is now.
func (r *recording) indexOf(ctx context.Context, f *os.File) (files.TraceFile, error) {
	r.Lock()
	defer r.Unlock()
	now, err := f.Stat()
	if err != nil || now.Size() == r.indexed.Size() && now.ModTime().Equal(r.indexed.ModTime()) {
		return r.index, err
	}
	document, err := files.Open(ctx, files.Disk, f.Name())
	if t, ok := document.(files.TraceFile); ok && err == nil {
		r.index = t
		r.indexed = now
	} else if err == nil {
		err = fmt.Errorf("%s is no longer a trace", f.Name())
	}
	return r.index, err
}

func (j *job) replay(ctx context.Context) error {
	f, err := os.Open(j.config.Name)
	if err != nil {
		return err
	}
	defer f.Close()
	t, err := j.recording.indexOf(ctx, f)
	if err != nil {
		return err
	}
	if j.Episode < 0 || j.Episode >= len(t.Episodes) {
		return fmt.Errorf("the trace has only %d episodes", len(t.Episodes))
	}
	s := &stage{Scene: t.Scene, Planner: t.Planner, Episodes: t.Episodes, Warning: t.Warning()}
	s.Title = fmt.Sprintf("%s, planner %s, seed %d", t.World, t.Planner, t.Seed)
	if err := j.answer(ctx, message{Stage: s}); err != nil {
		return err
	}
	return t.Frames(f, j.Episode, j.frames(ctx, s))
}
