package picture

import (
	"image"
	"image/color"
	"math"

	"git.sr.ht/~sbinet/gg"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/draw"
)

// viewport fits a box of the world into a picture.
type viewport struct {
	box    [2]trace.Point
	scale  float64 // pixels to the world's unit
	left   float64 // the pixel of the box's left side
	bounds image.Rectangle
}

func newViewport(box [2]trace.Point, maxScale float64) viewport {
	const narrowest = 360 // for the caption
	width, height := box[1][0]-box[0][0], box[1][1]-box[0][1]
	scale := min((widest-2*margin)/width, (tallest-2*margin)/height, maxScale)
	bounds := image.Rect(0, 0, max(narrowest, int(width*scale+0.5)+2*margin), int(height*scale+0.5)+2*margin)
	return viewport{box, scale, math.Round((float64(bounds.Dx()) - width*scale) / 2), bounds}
}

func (v *viewport) size() image.Point { return v.bounds.Max }

func (v *viewport) pixel(x, y float64) (float64, float64) {
	return v.left + (x-v.box[0][0])*v.scale, margin + (v.box[1][1]-y)*v.scale
}

func (v *viewport) line(dc *gg.Context, points []trace.Point) {
	dc.NewSubPath()
	for _, p := range points {
		dc.LineTo(v.pixel(p[0], p[1]))
	}
}

func (v *viewport) polygons(dc *gg.Context, polygons ...[]trace.Point) {
	for _, points := range polygons {
		v.line(dc, points)
		dc.ClosePath()
	}
}

// drawing paints the shapes of a model that draws itself.
type drawing struct{ viewport }

var shapeColors = map[draw.Color]color.RGBA{
	draw.Black: ink, draw.Grey: grey, draw.Blue: blue, draw.Orange: orange, draw.Green: green, draw.Red: red,
	draw.Purple: purple,
}

// newDrawing has a viewport that holds every frame.
func newDrawing(frames []trace.Frame) *drawing {
	low, high := trace.Point{math.Inf(1), math.Inf(1)}, trace.Point{math.Inf(-1), math.Inf(-1)}
	for _, f := range frames {
		for _, s := range f.Shapes {
			for _, p := range s.Points {
				for axis, x := range p {
					low[axis] = min(low[axis], x-s.Radius)
					high[axis] = max(high[axis], x+s.Radius)
				}
			}
		}
	}
	if low[0] > high[0] {
		low, high = trace.Point{}, trace.Point{}
	}
	// The border leaves room for text, and gives a point or a line some area.
	border := max(high[0]-low[0], high[1]-low[1]) / 25
	if border == 0 {
		border = 1
	}
	box := [2]trace.Point{{low[0] - border, low[1] - border}, {high[0] + border, high[1] + border}}
	return &drawing{newViewport(box, math.Inf(1))}
}

func (d *drawing) paint(dc *gg.Context, frames []trace.Frame) {
	const smallest, head = 2, 9 // pixels of a disc's radius, and of an arrow's head
	for _, s := range frames[len(frames)-1].Shapes {
		opacity := 1.0
		if s.P > 0 {
			opacity = 0.1 + 0.55*math.Sqrt(float64(s.P))
		}
		paint := faint(shapeColors[s.Color], opacity)
		last := s.Points[len(s.Points)-1]
		x, y := d.pixel(last[0], last[1])
		dc.SetColor(paint)
		switch s.Kind {
		case "text":
			dc.DrawStringAnchored(s.Text, x, y, 0.5, 0.35)
		case "disc":
			dc.DrawCircle(x, y, max(s.Radius*d.scale, smallest))
			fill(dc, s.Truth)
		case "polygon":
			d.polygons(dc, s.Points)
			fill(dc, s.Truth)
		case "arrow":
			back := math.Atan2(last[1]-s.Points[0][1], s.Points[0][0]-last[0])
			dc.MoveTo(x+head*math.Cos(back-0.5), y+head*math.Sin(back-0.5))
			dc.LineTo(x, y)
			dc.LineTo(x+head*math.Cos(back+0.5), y+head*math.Sin(back+0.5))
			fallthrough
		default:
			d.line(dc, s.Points)
			stroke(dc, paint, 2)
		}
	}
}

// fill fills the path. An outline tells the truth from the belief.
func fill(dc *gg.Context, outlined bool) {
	dc.FillPreserve()
	if outlined {
		stroke(dc, ink, 1.6)
	}
	dc.ClearPath()
}
