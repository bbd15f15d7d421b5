package view

import (
	"context"
	"net"
	"reflect"
	"sync"

	"github.com/reckon/reckon/cli/internal/trace"
)

// Live shows a real robot as it drives. A page only watches it, and misses the frames that
// it is too slow for.
type Live struct {
	name string

	mutex sync.Mutex
	scene trace.Scene
	frame *trace.Frame // the newest
	// changed is closed, and replaced, when there is a newer frame.
	changed chan struct{}
}

// NewLive returns a viewer of the robot in the named room, which shows nothing yet.
func NewLive(name string) *Live { return &Live{name: name, changed: make(chan struct{})} }

// Show makes f the newest frame, and keeps it. Its State says what the robot is doing.
// Show never waits for a page.
func (l *Live) Show(scene trace.Scene, f *trace.Frame) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.scene = scene
	l.frame = f
	close(l.changed)
	l.changed = make(chan struct{})
}

// Serve answers on a listener until ctx ends.
func (l *Live) Serve(ctx context.Context, listener net.Listener) error {
	v := &Viewer{config: Config{Name: l.name}, live: l}
	return v.Serve(ctx, listener)
}

func (l *Live) newest() (trace.Scene, *trace.Frame, <-chan struct{}) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.scene, l.frame, l.changed
}

// follow sends a live robot's frames, and its scene whenever that has changed.
func (j *job) follow(ctx context.Context) error {
	var shown trace.Scene
	for {
		scene, f, changed := j.live.newest()
		if !reflect.DeepEqual(scene, shown) {
			shown = scene
			if err := j.answer(ctx, message{Stage: &stage{Scene: scene, Following: true}}); err != nil {
				return err
			}
		}
		if f != nil {
			if err := j.answer(ctx, message{Frame: &frame{Frame: f}}); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}
