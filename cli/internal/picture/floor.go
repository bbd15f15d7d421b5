package picture

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math"

	"git.sr.ht/~sbinet/gg"

	"github.com/reckon/reckon/cli/internal/trace"
)

// floor paints a room or a maze from above.
type floor struct {
	viewport
	scene *trace.Scene
	plan  *image.RGBA
}

func newFloor(s *trace.Scene) *floor {
	maxScale := math.Inf(1)
	if s.Kind == trace.Maze {
		maxScale = 80
	}
	f := &floor{viewport: newViewport(s.Box, maxScale), scene: s}
	f.plan = image.NewRGBA(f.bounds)
	f.paintPlan(gg.NewContextForRGBA(f.plan))
	return f
}

func stroke(dc *gg.Context, c color.Color, width float64) {
	dc.SetColor(c)
	dc.SetLineWidth(width)
	dc.Stroke()
}

// faint returns c with an opacity from 0 to 1.
func faint(c color.RGBA, opacity float64) color.NRGBA {
	return color.NRGBA{c.R, c.G, c.B, uint8(255 * opacity)}
}

func (f *floor) paintPlan(dc *gg.Context) {
	s := f.scene
	dc.SetColor(paper)
	dc.Clear()
	f.zones(dc, s.Goals, green, gg.NewSolidPattern(faint(green, 0.35)))
	f.zones(dc, s.Stairs, red, stripes{})
	// Walls are as thick as the robot can bear: a map has thousands of tiny ones.
	width := max(0.8, min(s.Radius*f.scale/2, 2.5))
	for _, obstacle := range s.Obstacles {
		f.polygons(dc, obstacle)
		dc.SetColor(solid)
		dc.Fill()
	}
	f.polygons(dc, s.Floor)
	f.polygons(dc, s.Obstacles...)
	for _, wall := range s.Partitions {
		f.line(dc, wall[:])
	}
	stroke(dc, ink, width)

	dc.SetLineCapButt()
	for _, stretch := range s.Goals.Stretches {
		f.line(dc, stretch)
	}
	stroke(dc, green, 8)
	// Stairs have treads, so that they differ from a goal by more than colour.
	for _, stretch := range s.Stairs.Stretches {
		f.line(dc, stretch)
		stroke(dc, paper, 4)
		dc.SetDash(3, 3)
		f.line(dc, stretch)
		stroke(dc, red, 12)
		dc.SetDash()
	}
}

// stripes is the pattern of stairs on the floor.
type stripes struct{}

func (stripes) ColorAt(_, y int) color.Color { return faint(red, float64(y/2%2)*0.8) }

func (f *floor) zones(dc *gg.Context, m trace.Marks, edge color.Color, inside gg.Pattern) {
	f.polygons(dc, m.Polygons...)
	for _, d := range m.Discs {
		x, y := f.pixel(d.Centre[0], d.Centre[1])
		dc.DrawCircle(x, y, d.Radius*f.scale)
	}
	dc.SetFillStyle(inside)
	dc.FillPreserve()
	stroke(dc, edge, 1.5)
}

func (f *floor) paint(dc *gg.Context, frames []trace.Frame) {
	canvas := dc.Image().(*image.RGBA)
	draw.Draw(canvas, f.plan.Rect, f.plan, image.Point{}, draw.Src)
	now := &frames[len(frames)-1]
	f.paintSensed(dc, now)
	// A real robot's log has no truth, so its estimate is drawn in that place.
	var pose *trace.Pose
	for _, frame := range frames {
		pose = cmp.Or(frame.Pose, frame.Estimate)
		dc.LineTo(f.pixel(pose[0], pose[1]))
	}
	stroke(dc, orange, 2)
	x, y := f.pixel(pose[0], pose[1])
	radius := max(f.scene.Radius*f.scale, 6)
	dc.DrawCircle(x, y, radius)
	dc.Fill()

	// The belief lies over the robot, which would hide it just when it is right.
	f.paintBelief(dc, canvas, &lastBelieved(frames).Belief)
	dc.DrawCircle(x, y, radius)
	dc.MoveTo(x, y)
	dc.LineTo(x+radius*math.Cos(pose[2]), y-radius*math.Sin(pose[2]))
	stroke(dc, ink, 1.6)
}

// paintSensed paints the obstacles that are not on the map, the beams and the planned way.
func (f *floor) paintSensed(dc *gg.Context, now *trace.Frame) {
	f.zones(dc, now.Unmapped, ink, gg.NewSolidPattern(grey))
	if now.Beams != nil {
		for _, end := range now.Beams.To {
			f.line(dc, []trace.Point{now.Beams.From, end})
		}
		stroke(dc, faint(purple, 0.45), 1)
	}
	dc.SetDash(6, 5)
	f.line(dc, now.Way)
	stroke(dc, green, 2)
	dc.SetDash()
}

func (f *floor) paintBelief(dc *gg.Context, canvas *image.RGBA, b *trace.Belief) {
	for i := range len(b.Poses) / trace.PoseBytes {
		pose := f.scene.Pose(b.Poses[i*trace.PoseBytes:])
		x, y := f.pixel(pose[0], pose[1])
		if b.P == nil {
			dot(canvas, x, y)
		} else {
			f.wedge(dc, x, y, pose[2], float64(b.P[i]))
		}
	}
}

var particle = image.NewUniform(faint(blue, 0.4))

// dot draws a particle on whole pixels, which keeps a GIF small.
func dot(canvas *image.RGBA, x, y float64) {
	draw.Draw(canvas, image.Rect(-1, -1, 2, 2).Add(image.Pt(int(x), int(y))), particle, image.Point{}, draw.Over)
}

// wedge draws a state of a maze as an arrowhead, larger and darker the likelier it is.
func (f *floor) wedge(dc *gg.Context, x, y, heading, p float64) {
	size := f.scale * (0.09 + 0.15*math.Sqrt(p))
	reach := 0.47*f.scale - size
	dc.DrawRegularPolygon(3, x+reach*math.Cos(heading), y-reach*math.Sin(heading), size, math.Pi/2-heading)
	dc.SetColor(faint(blue, 0.45+0.55*math.Sqrt(min(p, 1))))
	dc.Fill()
}
