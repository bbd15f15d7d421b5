package view

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/world/maze"
)

// errEnough ends an episode of which only one frame is wanted.
var errEnough = errors.New("enough")

// play answers with a live episode, which is the first of reckon run with the same seed,
// or with the search tree of one of its steps.
func (j *job) play(ctx context.Context, original, world worlds.Simulation) error {
	seed, err := strconv.ParseUint(j.Seed, 10, 64)
	if err != nil {
		return errors.New("the seed must be a whole number, from 0 up and of at most 19 digits")
	}
	if j.Steps < 0 || j.Steps > trace.MaxSteps {
		return fmt.Errorf("the steps must be from 1 to %d", trace.MaxSteps)
	}
	s := j.newStage(original, world)
	if j.ByHand && s.Controls == nil {
		return errNoRoom
	}
	if m, isMaze := world.Model().(*maze.Maze); isMaze && s.Planner == explore {
		if world, err = worlds.WithoutGoals(m); err != nil {
			return err
		}
	}
	if err := j.answer(ctx, message{Stage: s}); err != nil {
		return err
	}
	// The preview goes first, since a preparation takes every core.
	config := eval.Config{Episodes: 1, Seed: seed, Steps: 1}
	if j.Op == "show" && len(j.Past) == 0 && slices.Contains(s.Planners, "random") {
		if err := j.preview(ctx, world, config); err != nil {
			return err
		}
	}
	player, err := j.prepare(ctx, world, s.Planner)
	if err != nil {
		return err
	}
	// A policy with a horizon sets the episode's length.
	if player.EpisodeSteps() != world.EpisodeSteps() {
		s.Steps = j.steps(player.EpisodeSteps())
		if err := j.answer(ctx, message{Stage: s}); err != nil {
			return err
		}
	}
	config.Steps = s.Steps
	watcher, err := j.watcher(ctx, s, seed)
	if err != nil {
		return err
	}
	return watch(ctx, player, config, watcher)
}

func watch(ctx context.Context, player worlds.Player, config eval.Config, w worlds.Watcher) error {
	if _, err := player.Watch(ctx, config, w); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

func (j *job) newStage(original, world worlds.Simulation) *stage {
	s := &stage{
		Scene:    world.Scene(),
		Planner:  j.Planner,
		Planners: j.planners(j.World, world),
		Solved:   tableOf(world) != nil,
		Learned:  j.learnedMap && j.World == j.config.Name,
	}
	if !slices.Contains(s.Planners, s.Planner) {
		s.Planner = "auto" // it was the last world's own
	}
	steps := world.EpisodeSteps()
	if m, ok := world.Model().(*maze.Maze); ok {
		const toGrowAMap, toExploreAStop = 200, 6
		stops, _, _ := m.Size()
		steps = max(steps, toGrowAMap)
		if s.Planner == explore {
			steps = max(toGrowAMap, toExploreAStop*stops)
		}
	}
	s.Steps = j.steps(steps)
	if spec, ok := worlds.RoomSpec(world); ok {
		opened, _ := worlds.RoomSpec(original)
		s.Original = editsOf(opened)
		s.Controls = controls(spec.Robot)
		s.Mapped = spec.Map != nil
	}
	return s
}

// steps returns where the episode is cut. By default a robot that is carried off has its usual steps again.
func (j *job) steps(usual int) int {
	lastCarry := 0
	for step := range j.Carry {
		lastCarry = max(lastCarry, min(step, trace.MaxSteps))
	}
	return cmp.Or(j.Steps, min(lastCarry+usual, trace.MaxSteps))
}

// watcher returns what sends the episode, and steers it where the planner does not.
func (j *job) watcher(ctx context.Context, s *stage, seed uint64) (worlds.Watcher, error) {
	send := j.frames(ctx, s)
	w := worlds.Watcher{Carry: j.Carry, Past: j.Past, Frame: send}
	switch {
	case j.Op == "tree":
		w.Frame = func(f *trace.Frame) error {
			if f.Tree == nil {
				return errors.New("the planner has no search tree at this step")
			}
			return cmp.Or(j.answer(ctx, message{Tree: f.Tree()}), errEnough)
		}
	case j.ByHand:
		w.Steer = func() (json.RawMessage, error) { return j.steer(ctx, s.Controls) }
	case s.Planner == explore:
		choose, err := exploring(ctx, seed)
		if err != nil {
			return w, err
		}
		var latest *trace.Frame
		w.Steer = func() (json.RawMessage, error) { return latest.Choice, nil }
		w.Frame = func(f *trace.Frame) error {
			latest = f
			if err := choose(f); err != nil {
				return err
			}
			return send(f)
		}
	}
	return w, nil
}

// preview sends an episode's start, which is the same whatever the planner. So it asks the cheapest.
func (j *job) preview(ctx context.Context, world worlds.Simulation, config eval.Config) error {
	player, err := world.Prepare(ctx, j.options(j.World, world, "random"))
	if err != nil {
		return err
	}
	return watch(ctx, player, config, worlds.Watcher{Carry: j.Carry, Frame: func(f *trace.Frame) error {
		f.Choice = nil
		return cmp.Or(j.answer(ctx, message{Preview: f}), errEnough)
	}})
}

// preparation is a planner that is ready, once its task is done.
type preparation struct {
	task
	edits  *edits
	player worlds.Player
	err    error
}

// prepare returns a planner, once it is ready.
func (j *job) prepare(ctx context.Context, world worlds.Simulation, planner string) (worlds.Player, error) {
	p := j.preparation(ctx, world, planner)
	if p == nil {
		return nil, ctx.Err()
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.done:
		return p.player, p.err
	}
}

// preparation finds or begins a planner's, and ends those that the page no longer shows.
// It returns nil to a job that has been ended.
func (j *job) preparation(ctx context.Context, world worlds.Simulation, planner string) *preparation {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	maps.DeleteFunc(j.prepared, func(name string, p *preparation) bool {
		stale := name != planner && name != j.Versus || !reflect.DeepEqual(p.edits, j.Edits)
		if stale {
			p.stop()
		}
		return stale
	})
	if j.prepared[planner] == nil {
		p := &preparation{edits: j.Edits}
		options := j.options(j.World, world, planner)
		p.start(j.life, func(ctx context.Context) { p.player, p.err = world.Prepare(ctx, options) })
		j.prepared[planner] = p
	}
	return j.prepared[planner]
}
