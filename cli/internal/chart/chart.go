// Package chart draws estimates with their intervals, in one style.
package chart

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/atomicfile"
)

// Chart is a set of series on two axes.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	// rows name the places on the Y axis, from the top.
	rows []string
}

// AddRow adds a named place on the Y axis, below the others, and marks x on it
// unless that is nil.
func (c *Chart) AddRow(name string, x *eval.Estimate) {
	var row Series // even an empty one counts, so that a row has one colour in all charts
	if x != nil {
		y := -float64(len(c.rows))
		row.Points = []Point{{*x, eval.Estimate{Value: y, Low: y, High: y}}}
	}
	c.Series = append(c.Series, row)
	c.rows = append(c.rows, Short(name))
	c.Y.Min = 0.5 - float64(len(c.rows))
	c.Y.Max = 0.5
}

// Short cuts the middle out of a name that is too long for a chart.
func Short(name string) string {
	const half = 24
	if r := []rune(name); len(r) > 2*half+1 {
		return string(r[:half]) + "…" + string(r[len(r)-half:])
	}
	return name
}

// Axis spans at least Min to Max.
type Axis struct {
	Label    string
	Min, Max float64
}

// Series has one colour and one shape of mark, and its points are joined.
type Series struct {
	Name   string
	Points []Point
	// Hollow are someone else's figures for the same thing.
	Hollow [][2]float64
}

// Point is drawn with a bar for each interval.
type Point struct{ X, Y eval.Estimate }

type points []Point

func (p points) Len() int                            { return len(p) }
func (p points) XY(i int) (x, y float64)             { return p[i].X.Value, p[i].Y.Value }
func (p points) XError(i int) (below, above float64) { return bar(p[i].X) }
func (p points) YError(i int) (below, above float64) { return bar(p[i].Y) }

func bar(e eval.Estimate) (below, above float64) {
	if !e.Bounded() {
		return 0, 0
	}
	return e.Value - e.Low, e.High - e.Value
}

// These colours stay apart for the colour-blind, and the shapes in grey.
var (
	colours = []color.RGBA{
		{0x55, 0x55, 0x55, 255}, {0x00, 0x72, 0xb2, 255}, {0xd5, 0x5e, 0x00, 255}, {0x00, 0x9e, 0x73, 255},
		{0xcc, 0x79, 0xa7, 255}, {0xe6, 0x9f, 0x00, 255}, {0x56, 0xb4, 0xe9, 255}, {0x00, 0x00, 0x00, 255},
	}
	shapes = [][2]draw.GlyphDrawer{
		{draw.CircleGlyph{}, draw.RingGlyph{}}, {draw.BoxGlyph{}, draw.SquareGlyph{}}, {draw.PyramidGlyph{}, draw.TriangleGlyph{}},
	}
)

// Save writes charts side by side as a PNG file. They share the first one's legend.
func Save(path string, charts ...Chart) error {
	const margin = 10
	width, height := vg.Length(400), vg.Length(330)
	var namesWidth, legendWidth vg.Length
	legend := plot.NewLegend()
	legend.Top = true
	legend.Left = true
	legend.Padding = 4
	legend.TextStyle.Font.Variant = "Sans"
	if rows := charts[0].rows; rows != nil {
		width, height = 280, 90+22*vg.Length(len(rows))
		for _, name := range rows {
			namesWidth = max(namesWidth, legend.TextStyle.Width(name))
		}
	}
	var plots []*plot.Plot
	for _, c := range charts {
		p := c.frame()
		for i, s := range c.Series {
			marks, err := s.add(p, i)
			if err != nil {
				return err
			}
			if plots == nil && s.Name != "" {
				legend.Add(s.Name, marks...)
				legendWidth = max(legendWidth, legend.TextStyle.Width(s.Name)+legend.ThumbnailWidth+16)
			}
		}
		plots = append(plots, p)
	}

	// The legend stands beside the plots, where it can hide nothing.
	across := namesWidth + width*vg.Length(len(plots))
	image := vgimg.NewWith(vgimg.UseWH(across+legendWidth, height), vgimg.UseDPI(144))
	canvas := draw.New(image)
	for i, p := range plots {
		left, right := namesWidth+width*vg.Length(i), namesWidth+width*vg.Length(i+1)
		if i == 0 {
			left = 0
		}
		p.Draw(draw.Crop(canvas, left+margin, right-margin-across-legendWidth, margin, -margin))
	}
	legend.Draw(draw.Crop(canvas, across, 0, 0, -50))
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(w)
		return err
	})
}

func (c Chart) frame() *plot.Plot {
	p := plot.New()
	p.Title.Text = c.Title
	p.Title.Padding = 8
	p.Title.TextStyle.Font.Variant = "Sans"
	c.X.apply(&p.X)
	c.Y.apply(&p.Y)
	if c.rows != nil {
		var named plot.ConstantTicks
		for i, name := range c.rows {
			named = append(named, plot.Tick{Value: -float64(i), Label: name + " "}) // one without a label gets no line
		}
		p.Y.Tick.Marker = named
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color = color.Gray{220}
	grid.Vertical.Color = color.Gray{220}
	p.Add(grid)
	return p
}

func (a Axis) apply(to *plot.Axis) {
	to.Min = a.Min
	to.Max = a.Max
	to.Label.Text = a.Label
	to.Label.TextStyle.Font.Variant = "Sans"
	to.Tick.Label.Font.Variant = "Sans"
	to.Tick.Marker = plot.TickerFunc(ticks)
}

// ticks are round numbers. The library's own may be -0.3, 0.6 and 1.5.
func ticks(low, high float64) (list []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	for _, factor := range [...]float64{2, 2.5, 2} {
		if (high-low)/step > 7 {
			step *= factor
		}
	}
	for i := int(math.Ceil(low / step)); float64(i)*step <= high+step/1e6; i++ {
		list = append(list, plot.Tick{Value: float64(i) * step, Label: fmt.Sprintf("%.6g", float64(i)*step)})
	}
	return list
}

// add draws the i'th series, and returns its marks for the legend.
func (s Series) add(p *plot.Plot, i int) ([]plot.Thumbnailer, error) {
	colour, shape := colours[i%len(colours)], shapes[i%len(shapes)]
	line, marks, err := plotter.NewLinePoints(points(s.Points))
	if err != nil {
		return nil, err
	}
	across, err := plotter.NewXErrorBars(points(s.Points))
	if err != nil {
		return nil, err
	}
	upright, err := plotter.NewYErrorBars(points(s.Points))
	if err != nil {
		return nil, err
	}
	marks.GlyphStyle = draw.GlyphStyle{Color: colour, Radius: 4, Shape: shape[0]}
	across.Color = colour
	upright.Color = colour
	across.CapWidth = 0
	upright.CapWidth = 0
	hollow := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 5, Shape: shape[1]}}
	for _, xy := range s.Hollow {
		hollow.XYs = append(hollow.XYs, plotter.XY{X: xy[0], Y: xy[1]})
	}
	line.Color = colour
	if len(s.Points) > 1 {
		marks.Radius = 2.5
		p.Add(line, across, upright, hollow, marks)
		return []plot.Thumbnailer{line, marks}, nil
	}
	p.Add(across, upright, hollow, marks)
	return []plot.Thumbnailer{marks}, nil
}
