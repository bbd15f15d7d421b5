package view

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
)

const (
	// maxRequest holds a floor plan of the most points that a room may have.
	maxRequest = 1 << 20
	// maxJobs are a tab's two episodes, and two questions about them.
	maxJobs = 4
)

// task is work in the background. The zero value has none.
type task struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// start ends the task's work so far, and begins more.
func (t *task) start(ctx context.Context, work func(context.Context)) {
	t.stop()
	done := make(chan struct{})
	ctx, t.cancel = context.WithCancel(ctx)
	t.done = done
	go func() {
		defer close(done)
		work(ctx)
	}()
}

// stop returns once the work has ended.
func (t *task) stop() {
	if t.cancel != nil {
		t.cancel()
		<-t.done
	}
}

// tab is one page.
type tab struct {
	*Viewer
	// life ends when the tab closes.
	life context.Context
	conn *websocket.Conn

	// What takes long outlasts a job, so that another seed starts at once. The mutex guards it.
	mutex    sync.Mutex
	name     string
	opened   worlds.Simulation
	solving  task
	prepared map[string]*preparation // by planner
}

// job answers one request.
type job struct {
	*tab
	request
	task     task
	steering chan int
}

func serveTab(ctx context.Context, v *Viewer, conn *websocket.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	t := &tab{Viewer: v, life: ctx, conn: conn, prepared: map[string]*preparation{}}
	var jobs []*job
	defer func() {
		cancel()
		keepOnly(jobs, nil)
		t.leaveWorld()
	}()
	conn.SetReadLimit(maxRequest)
	if t.send(message{Menu: v.menu()}) != nil {
		return
	}
	for {
		var r request
		if wsjson.Read(ctx, conn, &r) != nil {
			return
		}
		if r.Op == "steer" {
			passOn(jobs, r)
			continue
		}
		j := &job{tab: t, request: r, steering: make(chan int, 1)}
		jobs = append(keepOnly(jobs, r.Keep), j)
		j.task.start(ctx, j.run)
	}
}

// keepOnly ends the jobs that have none of some IDs, and any that leave no room for one more.
func keepOnly(jobs []*job, ids []int) (kept []*job) {
	for _, j := range jobs {
		if slices.Contains(ids, j.ID) && len(kept) < maxJobs-1 {
			kept = append(kept, j)
		} else {
			j.task.stop()
		}
	}
	return kept
}

// passOn gives a control to the job that it steers.
func passOn(jobs []*job, r request) {
	if i := slices.IndexFunc(jobs, func(j *job) bool { return j.ID == r.ID }); i >= 0 {
		select {
		case jobs[i].steering <- r.Control:
		default: // the last move is not over, or nobody drives
		}
	}
}

// send does not take a job's context, whose end would close the socket.
func (t *tab) send(m message) error { return wsjson.Write(t.life, t.conn, m) }

// enterWorld opens a world, unless the tab is in it already.
func (t *tab) enterWorld(name string) (worlds.Simulation, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.opened != nil && t.name == name {
		return t.opened, nil
	}
	t.leaveWorld()
	world, err := t.open(name)
	if err != nil {
		return nil, err
	}
	t.name = name
	t.opened = world
	t.solving.start(t.life, func(ctx context.Context) { t.sendBounds(ctx, name, world) })
	return world, nil
}

// leaveWorld is called with the mutex held, or when the tab has no jobs.
func (t *tab) leaveWorld() {
	t.solving.stop()
	for _, p := range t.prepared {
		p.stop()
	}
	clear(t.prepared)
	t.opened = nil
}

func (j *job) answer(ctx context.Context, m message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.ID = j.ID
	return j.send(m)
}

func (j *job) run(ctx context.Context) {
	last := message{Done: true}
	if err := j.do(ctx); err != nil {
		last = message{Error: err.Error(), Where: whereIs(err)}
	}
	_ = j.answer(ctx, last) // if that fails, nobody is listening
}

func (j *job) do(ctx context.Context) error {
	if !slices.Contains([]string{"show", "tree", "check", "place"}, j.Op) {
		return fmt.Errorf("unknown op %.40q", j.Op)
	}
	if j.live != nil || j.World == j.config.Name && j.world == nil {
		return j.showResults(ctx)
	}
	original, err := j.enterWorld(j.World)
	if err != nil {
		return err
	}
	world, err := j.Edits.apply(original)
	if err != nil {
		return err
	}
	switch j.Op {
	case "check":
		return j.check(ctx, world)
	case "place":
		return world.CheckCarry(j.Carry)
	}
	return j.play(ctx, original, world)
}

// showResults answers with the trace, the folder or the robot that the viewer was given.
func (j *job) showResults(ctx context.Context) error {
	j.mutex.Lock()
	j.leaveWorld()
	j.mutex.Unlock()
	switch {
	case j.Op != "show":
		return errors.New("this can only be shown")
	case j.live != nil:
		return j.follow(ctx)
	case j.folder == nil:
		return j.replay(ctx)
	}
	contents, err := readFolder(j.folder)
	if err != nil {
		return err
	}
	return j.answer(ctx, message{Folder: contents})
}

// frames returns the function that sends an episode's frames.
func (j *job) frames(ctx context.Context, s *stage) func(*trace.Frame) error {
	var mapper onlineMapper
	return func(f *trace.Frame) error {
		shown := &frame{Frame: f, Searched: f.Tree != nil}
		if s.Scene.Kind == trace.Maze && !s.Learned {
			shown.Mapping = mapper.update(ctx, f)
		}
		return j.answer(ctx, message{Frame: shown})
	}
}
