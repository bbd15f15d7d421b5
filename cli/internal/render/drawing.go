package render

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/draw"
)

// maxDrawn is the most shapes of one state. The rest of a frame's are for the belief.
const maxDrawn = trace.MaxShapes / 2

// SimulatorScene returns the scene of a model's frames, which depends on whether it draws itself.
func SimulatorScene[S any](model any) trace.Scene {
	if _, draws := reckon.Optional[draw.Drawer[S]](model); draws {
		return trace.Scene{Kind: trace.Drawing}
	}
	return trace.Scene{Kind: trace.Model}
}

// NewSimulator returns a renderer of a model's own picture, if it has one, and of its states' fields.
func NewSimulator[S any](model any) Renderer[S] {
	if drawer, draws := reckon.Optional[draw.Drawer[S]](model); draws {
		return drawingRenderer[S]{drawer}
	}
	return fieldRenderer[S]{}
}

// drawingRenderer adds a model's own picture to its fields.
type drawingRenderer[S any] struct{ drawer draw.Drawer[S] }

func (r drawingRenderer[S]) Render(f *trace.Frame, truth S, d reckon.Distribution[S]) error {
	shapes, err := r.draw(truth)
	if err != nil {
		return err
	}
	believed, err := r.believe(thinned(d, drawnStates))
	if err != nil {
		return err
	}
	// The belief lies under the first shape that depends on the true state.
	under := len(shapes)
	for i, s := range shapes {
		b := believed.byKey[keyOf(s)]
		agreed := b != nil && b.certain
		if agreed {
			b.agreed = true
		} else {
			under = min(under, i)
		}
		f.Shapes = append(f.Shapes, trace.Shape{Shape: s, Truth: !agreed})
	}
	f.Shapes = slices.Insert(f.Shapes, under, believed.faint()...)
	return fieldRenderer[S]{}.Render(f, truth, d)
}

func (r drawingRenderer[S]) draw(s S) ([]draw.Shape, error) {
	var c draw.Canvas
	r.drawer.Draw(&c, s)
	if len(c.Shapes) > maxDrawn {
		return nil, fmt.Errorf("the model draws %d shapes for a state, but the limit is %d", len(c.Shapes), maxDrawn)
	}
	for _, shape := range c.Shapes {
		if err := trace.CheckShape(shape); err != nil {
			return nil, fmt.Errorf("the model's drawing of the state %.80s: %w", printed(s), err)
		}
	}
	return c.Shapes, nil
}

// believedShapes are the different shapes of a belief's states, in the order of their first use.
type believedShapes struct {
	list  []*believedShape
	byKey map[shapeKey]*believedShape
}

type believedShape struct {
	draw.Shape
	p float64
	// states counts those that have it, of which last is the latest.
	states, last int
	// certain is whether all of them have it, and agreed whether the true state does too.
	certain, agreed bool
}

func (r drawingRenderer[S]) believe(d reckon.Distribution[S]) (believedShapes, error) {
	all := believedShapes{byKey: map[shapeKey]*believedShape{}}
	for i, state := range d.States {
		shapes, err := r.draw(state)
		if err != nil {
			return all, err
		}
		for _, s := range shapes {
			key := keyOf(s)
			b := all.byKey[key]
			if b == nil {
				b = &believedShape{Shape: s, last: -1}
				all.byKey[key] = b
				all.list = append(all.list, b)
			}
			if b.last < i {
				b.last = i
				b.p += d.P(i)
				b.states++
				b.certain = b.states == len(d.States)
			}
		}
	}
	return all, nil
}

// faint returns the likeliest of the shapes that are in doubt. Text is left out, since
// it cannot be read where it overlaps.
func (all believedShapes) faint() (shapes []trace.Shape) {
	for _, b := range all.list {
		// A shape whose probability rounds to 0 would pass for one that is agreed.
		if p := float32(min(b.p, 1)); !b.agreed && b.Kind != "text" && p > 0 {
			shapes = append(shapes, trace.Shape{Shape: b.Shape, P: p})
		}
	}
	if len(shapes) > maxDrawn {
		slices.SortStableFunc(shapes, func(a, b trace.Shape) int { return cmp.Compare(b.P, a.P) })
	}
	return shapes[:min(len(shapes), maxDrawn)]
}

// shapeKey is a shape in a form that can be compared.
type shapeKey struct {
	kind, text, points string
	color              draw.Color
	radius             float64
}

func keyOf(s draw.Shape) shapeKey {
	points := make([]byte, 0, 64)
	for _, p := range s.Points {
		points = binary.LittleEndian.AppendUint64(points, math.Float64bits(p[0]))
		points = binary.LittleEndian.AppendUint64(points, math.Float64bits(p[1]))
	}
	return shapeKey{s.Kind, s.Text, string(points), s.Color, s.Radius}
}
