package registry

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
	"github.com/reckon/reckon/world/room"
)

// stage shows a model's states. It keeps scratch memory, so each thread has its own.
type stage[S any] interface {
	truth(f *trace.Frame, s S)
	belief(d reckon.Distribution[S]) trace.Belief
}

// The most of a belief that a frame holds. These bound the cost of a frame,
// whatever the size of the belief.
const (
	shownPoses = 2000
	shownNames = 32
)

// stageOf returns the stage for a model with states S.
func stageOf[S any](model any) stage[S] {
	var g any = printedStage[S]{}
	switch m := model.(type) {
	case sensed:
		g = &roomStage{room: m, scene: roomScene(m.Spec())}
	case *maze.Maze:
		g = &mazeStage{maze: m, scene: mazeBox(m.Plan())}
	case *tabular.Model:
		g = modelStage{m}
	}
	return g.(stage[S])
}

// sensed is a room with any sensor.
type sensed interface {
	Spec() room.Spec
	Place(x, y, theta float64) (room.State, bool)
}

// modelOf returns the model that a world simulates, or nil.
func modelOf(w World) any {
	if w, ok := w.(interface{ simulated() any }); ok {
		return w.simulated()
	}
	return nil
}

// Staged returns the world in which w's episodes are played, and its scene. That
// is w itself, but for a learned model, which plays in the world that it imagines.
func Staged(w World) (_ World, scene trace.Scene, err error) {
	if l, ok := w.(Learned); ok {
		if w, err = tabularWorld(l.table([3]int{})); err != nil {
			return nil, scene, err
		}
	}
	scene, err = Scene(w)
	return w, scene, err
}

// Scene returns what a world looks like.
func Scene(w World) (trace.Scene, error) {
	switch m := modelOf(w).(type) {
	case sensed:
		return roomScene(m.Spec()), nil
	case *maze.Maze:
		return mazeScene(m.Plan()), nil
	case nil:
		return trace.Scene{}, errNoScene
	}
	return trace.Scene{Kind: trace.Model}, nil
}

type roomStage struct {
	room   sensed
	scene  trace.Scene
	sample []room.State
	poses  []byte
}

func (*roomStage) truth(f *trace.Frame, s room.State) { f.Pose = &trace.Pose{s.X, s.Y, s.Theta} }

func (g *roomStage) belief(d reckon.Distribution[room.State]) trace.Belief {
	g.sample = slices.Grow(g.sample[:0], shownPoses)[:min(len(d.States), shownPoses)]
	d.Draw(g.sample, new(reckon.Rand))
	g.poses = g.poses[:0]
	for i := range g.sample {
		s := &g.sample[i]
		g.poses = g.scene.AppendPose(g.poses, trace.Pose{s.X, s.Y, s.Theta})
	}
	return trace.Belief{Size: len(d.States), Poses: g.poses}
}

func (g *roomStage) place(p trace.Pose) (room.State, error) {
	s, fits := g.room.Place(p[0], p[1], p[2])
	if !fits || s.Contact > room.Wall {
		return s, errors.New("the robot cannot start there: it needs open floor, clear of walls, goals and stairs")
	}
	return s, nil
}

type mazeStage struct {
	maze  *maze.Maze
	scene trace.Scene
}

func (g *mazeStage) pose(s maze.State) trace.Pose {
	row, column, heading := g.maze.Place(s)
	return trace.Pose{float64(column) + 0.5, g.scene.Box[1][1] - float64(row) - 0.5, math.Remainder(float64(heading), 4) * math.Pi / 2}
}

func (g *mazeStage) truth(f *trace.Frame, s maze.State) { f.Pose = new(g.pose(s)) }

func (g *mazeStage) belief(d reckon.Distribution[maze.State]) (b trace.Belief) {
	var states []maze.State
	states, b.P, b.Size = likeliest(d, shownPoses)
	for _, s := range states {
		b.Poses = g.scene.AppendPose(b.Poses, g.pose(s))
	}
	return b
}

// reading has no distance before the first move.
func (*mazeStage) reading(o maze.Observation) any {
	reading := map[string]any{"left": o.Left == maze.Open, "front": o.Front == maze.Open, "right": o.Right == maze.Open}
	if o.Distance != maze.MissingDistance {
		reading["distance"] = o.Distance
	}
	return reading
}

type modelStage struct{ model *tabular.Model }

func (g modelStage) truth(f *trace.Frame, s int) {
	states, _, _ := g.model.Sets()
	f.State = states.Name(s)
}

func (g modelStage) belief(d reckon.Distribution[int]) (b trace.Belief) {
	var states []int
	states, b.P, b.Size = likeliest(d, shownNames)
	names, _, _ := g.model.Sets()
	b.Names = make([]string, 0, len(states))
	for _, s := range states {
		b.Names = append(b.Names, names.Name(s))
	}
	return b
}

// reading has both parts of what is seen, where a prediction has only one.
func (g modelStage) reading(seen int) any {
	_, _, observations := g.model.Sets()
	visible, _ := g.model.Visible()
	switch x, o := g.model.Split(seen); {
	case x == tabular.Missing && o == tabular.Missing:
		return nil
	case x == tabular.Missing:
		return observations.Name(o)
	case o == tabular.Missing:
		return map[string]string{"visible": visible.Name(x)}
	default:
		return map[string]string{"visible": visible.Name(x), "observation": observations.Name(o)}
	}
}

// printedStage names each state as fmt prints it.
type printedStage[S any] struct{}

func (printedStage[S]) truth(f *trace.Frame, s S) { f.State = fmt.Sprintf("%+v", s) }

func (printedStage[S]) belief(d reckon.Distribution[S]) (b trace.Belief) {
	sample := make([]S, min(len(d.States), shownPoses))
	d.Draw(sample, new(reckon.Rand))
	names := mapped(sample, func(s S) string { return fmt.Sprintf("%+v", s) })
	b.Names, b.P, b.Size = likeliest(reckon.Distribution[string]{States: names}, shownNames)
	return b
}

// likeliest returns at most n states, in their own order and with their
// probabilities, and how many different states d has in all.
func likeliest[S cmp.Ordered](d reckon.Distribution[S], n int) (states []S, p []float32, size int) {
	type entry struct {
		state S
		p     float64
	}
	byState := func(a, b entry) int { return cmp.Compare(a.state, b.state) }
	all := slices.Grow(make([]entry, 0, 8), len(d.States)) // a few stay on the stack
	for i, s := range d.States {
		all = append(all, entry{s, d.P(i)})
	}
	slices.SortFunc(all, byState)
	// top is in order of probability, and a state seldom gets into it.
	top := slices.Grow(make([]entry, 0, 9), min(len(all), n)+1)
	for i, sum := 0, 0.0; i < len(all); i++ {
		if sum += all[i].p; i+1 < len(all) && all[i+1].state == all[i].state {
			continue
		}
		if len(top) < n || sum > top[n-1].p {
			at := sort.Search(len(top), func(k int) bool { return top[k].p < sum })
			top = slices.Insert(top, at, entry{all[i].state, sum})[:min(len(top)+1, n)]
		}
		size, sum = size+1, 0
	}
	slices.SortFunc(top, byState)
	states, p = make([]S, 0, len(top)), make([]float32, 0, len(top))
	for _, e := range top {
		states, p = append(states, e.state), append(p, float32(e.p))
	}
	return states, p, size
}
