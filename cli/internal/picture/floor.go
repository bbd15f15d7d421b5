package picture

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"git.sr.ht/~sbinet/gg"

	"github.com/reckon/reckon/cli/internal/trace"
)

// floor paints a room or a maze from above.
type floor struct {
	scene *trace.Scene
	scale float64 // pixels to the metre or cell
	left  float64 // the pixel of the box's left side
	plan  *image.RGBA
}

func newFloor(s *trace.Scene) *floor {
	const narrowest = 300 // for the caption
	width, height := s.Box[1][0]-s.Box[0][0], s.Box[1][1]-s.Box[0][1]
	f := &floor{scene: s, scale: min((widest-2*margin)/width, (tallest-2*margin)/height)}
	if s.Kind == trace.Maze {
		f.scale = min(f.scale, 80)
	}
	f.plan = image.NewRGBA(image.Rect(0, 0, max(narrowest, int(width*f.scale+0.5)+2*margin), int(height*f.scale+0.5)+2*margin))
	f.left = math.Round((float64(f.plan.Rect.Dx()) - width*f.scale) / 2)
	f.paintPlan(gg.NewContextForRGBA(f.plan))
	return f
}

func (f *floor) size() image.Point { return f.plan.Rect.Max }

func (f *floor) pixel(x, y float64) (float64, float64) {
	return f.left + (x-f.scene.Box[0][0])*f.scale, margin + (f.scene.Box[1][1]-y)*f.scale
}

func (f *floor) line(dc *gg.Context, points []trace.Point) {
	dc.NewSubPath()
	for _, p := range points {
		dc.LineTo(f.pixel(p[0], p[1]))
	}
}

func (f *floor) polygons(dc *gg.Context, polygons ...[]trace.Point) {
	for _, points := range polygons {
		f.line(dc, points)
		dc.ClosePath()
	}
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
	canvas, now := dc.Image().(*image.RGBA), &frames[len(frames)-1]
	draw.Draw(canvas, f.plan.Rect, f.plan, image.Point{}, draw.Src)
	for _, frame := range frames {
		dc.LineTo(f.pixel(frame.Pose[0], frame.Pose[1]))
	}
	stroke(dc, orange, 2)
	x, y := f.pixel(now.Pose[0], now.Pose[1])
	radius := max(f.scene.Radius*f.scale, 6)
	dc.DrawCircle(x, y, radius)
	dc.Fill()

	// The belief lies over the robot, which would hide it just when it is right.
	for i := range len(now.Belief.Poses) / trace.PoseBytes {
		pose := f.scene.Pose(now.Belief.Poses[i*trace.PoseBytes:])
		if x, y := f.pixel(pose[0], pose[1]); now.Belief.P == nil {
			dot(canvas, x, y)
		} else {
			f.wedge(dc, x, y, pose[2], float64(now.Belief.P[i]))
		}
	}
	dc.DrawCircle(x, y, radius)
	dc.MoveTo(x, y)
	dc.LineTo(x+radius*math.Cos(now.Pose[2]), y-radius*math.Sin(now.Pose[2]))
	stroke(dc, ink, 1.6)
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
