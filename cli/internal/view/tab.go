package view

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/roomfile"
)

// maxRequest holds a floor plan of the most points that a room may have.
const maxRequest = 1 << 20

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

// tab is one page. Only its job uses the fields after conn, and it has one at a time.
type tab struct {
	*Viewer
	// life ends when the tab closes.
	life context.Context
	conn *websocket.Conn

	// What takes long outlasts a job, so that another seed starts at once.
	name     string
	opened   worlds.Simulation
	solving  task
	prepared preparation
}

func serveTab(ctx context.Context, v *Viewer, conn *websocket.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	t := &tab{Viewer: v, life: ctx, conn: conn}
	var (
		running  task
		steering chan int
	)
	defer func() {
		cancel()
		running.stop()
		t.leaveWorld()
	}()
	conn.SetReadLimit(maxRequest)
	c := v.config
	if t.send(message{Menu: &menu{v.names(), c.Name, c.Options.Planner, c.Seed, c.Steps, trace.MaxSteps}}) != nil {
		return
	}
	for {
		var r request
		if wsjson.Read(ctx, conn, &r) != nil {
			return
		}
		if r.Op == "steer" {
			select {
			case steering <- r.Control:
			default: // the last move is not over, or nobody drives
			}
			continue
		}
		steering = make(chan int, 1)
		running.start(ctx, (&job{t, r, steering}).run)
	}
}

// send does not take a job's context, whose end would close the socket.
func (t *tab) send(m message) error { return wsjson.Write(t.life, t.conn, m) }

func (t *tab) leaveWorld() {
	t.solving.stop()
	t.prepared.stop()
	t.name, t.opened, t.prepared = "", nil, preparation{}
}

// job answers one request.
type job struct {
	*tab
	request
	steering <-chan int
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
		last = message{Error: err.Error()}
	}
	_ = j.answer(ctx, last) // if that fails, nobody is listening
}

func (j *job) do(ctx context.Context) error {
	if j.Op != "show" && j.Op != "check" {
		return fmt.Errorf("unknown op %.40q", j.Op)
	}
	if j.World == j.config.Name && j.folder != nil {
		j.leaveWorld()
		contents, err := readFolder(j.folder)
		if err != nil {
			return err
		}
		return j.answer(ctx, message{Folder: contents})
	}
	if _, isTrace := j.given.(files.TraceFile); isTrace && j.World == j.config.Name {
		j.leaveWorld()
		if j.Op == "check" {
			return errNoRoom
		}
		return j.replay(ctx)
	}
	world, err := j.enterWorld(j.World)
	if err != nil {
		return err
	}
	if j.Op == "check" {
		return j.check(ctx, world)
	}
	return j.play(ctx, world)
}

// enterWorld returns a world with the request's edits.
func (j *job) enterWorld(name string) (worlds.Simulation, error) {
	if j.opened == nil || j.name != name {
		j.leaveWorld()
		world, err := j.open(name)
		if err != nil {
			return nil, err
		}
		j.name, j.opened = name, world
		j.solving.start(j.life, func(ctx context.Context) { j.sendBounds(ctx, name, world) })
	}
	if j.Plan == nil {
		return j.opened, nil
	}
	spec, ok := worlds.RoomSpec(j.opened)
	if !ok {
		return nil, errNoRoom
	}
	return worlds.WithFloorPlan(spec, *j.Plan)
}

var errNoRoom = errors.New("only a room can be edited or driven by hand")

// check sends the file of a room.
func (j *job) check(ctx context.Context, world worlds.Simulation) error {
	spec, ok := worlds.RoomSpec(world)
	if !ok {
		return errNoRoom
	}
	var file strings.Builder
	if err := roomfile.Write(&file, spec, j.mapPath); err != nil {
		return err
	}
	return j.answer(ctx, message{RoomFile: file.String()})
}

// frames returns the function that sends an episode's frames.
func (j *job) frames(ctx context.Context, kind trace.Kind) func(*trace.Frame) error {
	var student student
	return func(f *trace.Frame) error {
		shown := &frame{Frame: f}
		if kind == trace.Maze {
			shown.Lesson = student.learn(ctx, f)
		}
		return j.answer(ctx, message{Frame: shown})
	}
}
