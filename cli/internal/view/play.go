package view

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/world/room"
)

// preparation is a planner that is ready, once its task is done.
type preparation struct {
	task
	planner string
	plan    *trace.Plan
	player  worlds.Player
	err     error
}

// play sends one live episode: the first of reckon run with the same seed.
func (j *job) play(ctx context.Context, world worlds.Simulation) error {
	scene := world.Scene()
	s := &stage{Scene: scene, Planner: j.Planner, Planners: world.Planners(), Steps: cmp.Or(j.Steps, min(world.EpisodeSteps(), trace.MaxSteps))}
	if !slices.Contains(s.Planners, s.Planner) {
		s.Planner = "auto" // it was the last world's own
	}
	if scene.Kind == trace.Maze {
		s.Steps = cmp.Or(j.Steps, max(s.Steps, 200)) // a map takes longer to grow
	}
	if spec, ok := worlds.RoomSpec(world); ok {
		s.Controls, s.Mapped = controls(spec.Robot), spec.Map != nil
	} else if j.ByHand {
		return errNoRoom
	}
	config := eval.Config{Episodes: 1, Steps: s.Steps}
	var err error
	if config.Seed, err = strconv.ParseUint(j.Seed, 10, 64); err != nil {
		return errors.New("the seed must be a whole number, from 0 up and of at most 19 digits")
	}
	if s.Steps < 1 || s.Steps > trace.MaxSteps {
		return fmt.Errorf("the steps must be from 1 to %d", trace.MaxSteps)
	}
	if err := j.answer(ctx, message{Stage: s}); err != nil {
		return err
	}
	player, err := j.prepare(ctx, world, s, config)
	if err != nil {
		return err
	}
	watcher := worlds.Watcher{Carry: j.carry(), Frame: j.frames(ctx, scene.Kind)}
	if j.ByHand {
		return j.race(ctx, player, config, watcher, s.Controls)
	}
	_, err = player.Watch(ctx, config, watcher)
	return err
}

// prepare returns the stage's planner, and shows the start meanwhile.
func (j *job) prepare(ctx context.Context, world worlds.Simulation, s *stage, config eval.Config) (worlds.Player, error) {
	p := &j.prepared
	if p.planner != s.Planner || !reflect.DeepEqual(p.plan, j.Plan) {
		p.stop()
		*p = preparation{planner: s.Planner, plan: j.Plan}
	}
	// The preview goes first, since a preparation takes every core.
	if err := j.preview(ctx, world, config); err != nil {
		return nil, err
	}
	if p.done == nil {
		options := j.options(j.name, world, s.Planner)
		p.start(j.life, func(ctx context.Context) { p.player, p.err = world.Prepare(ctx, options) })
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.done:
		return p.player, p.err
	}
}

// preview sends an episode's start, which is the same whatever the planner.
func (j *job) preview(ctx context.Context, world worlds.Simulation, config eval.Config) error {
	player, err := world.Prepare(ctx, j.options(j.name, world, "random"))
	if err != nil {
		return err
	}
	enough := errors.New("enough")
	_, err = player.Watch(ctx, config, worlds.Watcher{Carry: j.carry(), Frame: func(f *trace.Frame) error {
		f.Choice = nil
		return cmp.Or(j.answer(ctx, message{Preview: f}), enough)
	}})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// race plays the episode twice at once: as the user steers, and as the planner would.
func (j *job) race(ctx context.Context, player worlds.Player, config eval.Config, user worlds.Watcher, controls []control) error {
	var (
		rival    task
		rivalErr error
	)
	defer rival.stop()
	rival.start(ctx, func(ctx context.Context) {
		_, rivalErr = player.Watch(ctx, config, worlds.Watcher{Carry: j.carry(), Frame: func(f *trace.Frame) error {
			f.Belief, f.Values = trace.Belief{}, nil
			return j.answer(ctx, message{Rival: f})
		}})
	})
	user.Steer = func() (json.RawMessage, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case i := <-j.steering:
			if i < 0 || i >= len(controls) {
				return nil, fmt.Errorf("there is no control %d", i)
			}
			return controls[i].action, nil
		}
	}
	if _, err := player.Watch(ctx, config, user); err != nil {
		return err
	}
	<-rival.done
	return rivalErr
}

func (j *job) carry() map[int]trace.Pose {
	if j.Start == nil {
		return nil
	}
	return map[int]trace.Pose{0: *j.Start}
}

// control is one way to drive by hand.
type control struct {
	Sign  string `json:"sign"`
	Label string `json:"label"`
	// Keys are values of a KeyboardEvent's code.
	Keys   []string `json:"keys"`
	action json.RawMessage
}

func controls(r room.Robot) []control {
	drive := func(speed, turn float64) json.RawMessage {
		return fmt.Appendf(nil, `{"v":%g,"omega":%g}`, speed*r.MaxSpeed, turn*r.MaxTurnRate)
	}
	return []control{
		{"↖", "Full speed, turning left", []string{"KeyQ"}, drive(1, 1)},
		{"⇈", "Full speed ahead", []string{"KeyW", "ArrowUp"}, drive(1, 0)},
		{"↗", "Full speed, turning right", []string{"KeyE"}, drive(1, -1)},
		{"↺", "Turn left on the spot", []string{"KeyA", "ArrowLeft"}, drive(0, 1)},
		{"↑", "Slowly ahead", []string{"KeyS", "ArrowDown"}, drive(0.3, 0)},
		{"↻", "Turn right on the spot", []string{"KeyD", "ArrowRight"}, drive(0, -1)},
	}
}
