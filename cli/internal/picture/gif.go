// Package picture draws an episode as an animated GIF, after figures 1 and 2 of
// Farnsworth, Furrer and Thorne, "Optimally Escaping a Room Using POMDPs".
package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
	"strings"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/reckon/reckon/cli/internal/trace"
)

// maxPictures is the most that a GIF has. A longer episode skips steps.
const maxPictures = 400

// Sizes, in pixels.
const (
	widest, tallest = 560, 420
	margin          = 14
	captionHeight   = 26
)

// The colours are those of the viewer's light theme.
var (
	paper  = color.RGBA{0xff, 0xff, 0xff, 0xff}
	solid  = color.RGBA{0xe4, 0xe8, 0xee, 0xff}
	ink    = color.RGBA{0x1d, 0x25, 0x30, 0xff}
	green  = color.RGBA{0x14, 0x93, 0x4b, 0xff}
	red    = color.RGBA{0xd6, 0x33, 0x2f, 0xff}
	blue   = color.RGBA{0x25, 0x6b, 0xe8, 0xff}
	orange = color.RGBA{0xf2, 0x8c, 0x0f, 0xff}
	purple = color.RGBA{0x8a, 0x4f, 0xd8, 0xff}
	grey   = color.RGBA{0xb4, 0xbd, 0xca, 0xff}
)

// Film collects an episode, and draws it.
type Film struct {
	scene  trace.Scene
	frames []trace.Frame
}

// NewFilm returns an empty film of a scene.
func NewFilm(scene trace.Scene) *Film { return &Film{scene: scene} }

// Add keeps the episode's next frame.
func (m *Film) Add(f *trace.Frame) {
	kept := *f
	kept.Belief.Poses = slices.Clone(f.Belief.Poses)
	kept.Tree = nil
	m.frames = append(m.frames, kept)
}

// painter draws one kind of scene.
type painter interface {
	size() image.Point
	// paint draws the last of frames, on a blank picture.
	paint(dc *gg.Context, frames []trace.Frame)
}

func (m *Film) painter() painter {
	switch m.scene.Kind {
	case trace.Model:
		return newBars(m.frames)
	case trace.Drawing:
		return newDrawing(m.frames)
	}
	return newFloor(&m.scene)
}

// lastBelieved returns the last of frames or, if that is terminal and so has no belief, the one before.
func lastBelieved(frames []trace.Frame) *trace.Frame {
	last := len(frames) - 1
	if last > 0 && frames[last].End != "" && frames[last].Belief.Size == 0 {
		last--
	}
	return &frames[last]
}

// WriteGIF draws the frames, of which there must be at least one.
func (m *Film) WriteGIF(w io.Writer) error {
	painter := m.painter()
	size := painter.size()
	canvas := image.NewRGBA(image.Rect(0, 0, size.X, size.Y+captionHeight))
	dc := gg.NewContextForRGBA(canvas)
	if err := dc.LoadFontFaceFromBytes(goregular.TTF, 13); err != nil {
		return err
	}
	// In hundredths of a second: about 12 s in all, at 2 to 20 pictures a second.
	last := len(m.frames) - 1
	count := min(last+1, maxPictures)
	delay := max(5, min(1200/count, 50))
	animation := newAnimation(canvas.Rect)
	for i := range count {
		shown := m.frames[:1+i*last/max(count-1, 1)]
		dc.SetColor(paper)
		dc.Clear()
		painter.paint(dc, shown)
		m.caption(dc, &shown[len(shown)-1])
		animation.add(canvas, delay)
	}
	animation.Delay[0] = 100
	animation.Delay[count-1] = 200
	return gif.EncodeAll(w, &animation.GIF)
}

func (m *Film) caption(dc *gg.Context, f *trace.Frame) {
	y := float64(dc.Height()) - captionHeight/2 - 4
	dc.SetColor(ink)
	dc.DrawStringAnchored(fmt.Sprintf("step %d", f.Step), margin, y, 0, 0.4)
	dc.DrawStringAnchored(fmt.Sprintf("reward %.1f", f.Total), float64(dc.Width())-margin, y, 1, 0.4)
	dc.DrawStringAnchored(m.note(f), float64(dc.Width())/2, y, 0.5, 0.4)
}

// note says how the episode ended or, where no robot shows it, what was done.
func (m *Film) note(f *trace.Frame) string {
	switch {
	case f.End == trace.Succeeded:
		return "at the goal"
	case f.End == trace.Failed && m.scene.Kind == trace.Room:
		return "down the stairs"
	case f.End != "" || m.scene.Kind.HasFloor():
		return string(f.End)
	}
	return clipped(strings.Trim(string(f.Action), `"`))
}

// animation is a GIF in which each picture holds only what changed.
type animation struct {
	gif.GIF
	palette color.Palette
	nearest map[color.RGBA]uint8
	before  *image.RGBA
}

const transparent = 0

func newAnimation(bounds image.Rectangle) *animation {
	r := &animation{
		palette: color.Palette{transparent: color.Transparent},
		nearest: map[color.RGBA]uint8{},
		before:  image.NewRGBA(bounds),
	}
	// Smooth edges and faint particles are blends of two colours.
	const shades = 12
	for _, pair := range [][2]color.RGBA{
		{paper, blue}, {paper, ink}, {paper, green}, {paper, red}, {paper, orange}, {paper, solid},
		{blue, ink}, {blue, orange}, {blue, green}, {blue, red}, {orange, ink}, {solid, ink},
		{paper, purple}, {grey, orange}, {grey, blue}, {orange, green}, {orange, red}, {red, green},
	} {
		for i := range shades + 1 {
			mix := func(a, b uint8) uint8 { return uint8((int(a)*(shades-i) + int(b)*i) / shades) }
			a, b := pair[0], pair[1]
			r.palette = append(r.palette, color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 0xff})
		}
	}
	r.Config = image.Config{ColorModel: r.palette, Width: bounds.Dx(), Height: bounds.Dy()}
	return r
}

func (r *animation) add(picture *image.RGBA, delay int) {
	changes := image.NewPaletted(picture.Rect, r.palette)
	var changed image.Rectangle
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			c := picture.RGBAAt(x, y)
			if c == r.before.RGBAAt(x, y) {
				continue
			}
			index, ok := r.nearest[c]
			if !ok {
				index = uint8(1 + r.palette[1:].Index(c))
				r.nearest[c] = index
			}
			changes.SetColorIndex(x, y, index)
			changed = changed.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	copy(r.before.Pix, picture.Pix)
	// The step's number has always changed.
	r.Image = append(r.Image, changes.SubImage(changed).(*image.Paletted))
	r.Delay = append(r.Delay, delay)
}
