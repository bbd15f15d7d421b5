package picture

import (
	"bytes"
	"image"
	"image/color"
	imagedraw "image/draw"
	"image/gif"
	"testing"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/draw"
	"github.com/reckon/reckon/internal/testkit"
)

// A room of 10 by 5 m is drawn at 53.2 pixels to the metre.
var hall = trace.Scene{Kind: trace.Room, Box: [2]trace.Point{1: {10, 5}}, Radius: 0.4, Plan: trace.Plan{
	Floor:     []trace.Point{{0, 0}, {10, 0}, {10, 5}, {0, 5}},
	Obstacles: [][]trace.Point{{{7, 1}, {8, 1}, {8, 2}, {7, 2}}},
	Goals:     trace.Marks{Stretches: [][]trace.Point{{{10, 1}, {10, 4}}}},
	Stairs:    trace.Marks{Stretches: [][]trace.Point{{{2, 5}, {5, 5}}}},
}}

// lastPicture returns what a GIF ends on, and how many pictures it has.
func lastPicture(t *testing.T, scene trace.Scene, frames ...trace.Frame) (*image.RGBA, int) {
	film := NewFilm(scene)
	for i := range frames {
		frames[i].Step = i
		film.Add(&frames[i])
	}
	var file bytes.Buffer
	if err := film.WriteGIF(&file); err != nil {
		t.Fatal(err)
	}
	g := testkit.Must(gif.DecodeAll(&file))
	shown := image.NewRGBA(g.Image[0].Rect)
	for _, picture := range g.Image {
		imagedraw.Draw(shown, picture.Rect, picture, picture.Rect.Min, imagedraw.Over)
	}
	return shown, len(g.Image)
}

func TestARoomIsDrawnAsInThePaper(t *testing.T) {
	at := func(x, y float64) trace.Belief {
		return trace.Belief{Poses: bytes.Repeat(hall.AppendPose(nil, trace.Pose{x, y}), 50)}
	}
	shown, _ := lastPicture(t, hall, trace.Frame{Pose: &trace.Pose{1, 1}, Belief: at(2, 3)}, trace.Frame{Pose: &trace.Pose{5, 1}, Belief: at(6, 3)})
	colour := func(x, y float64) color.RGBA { return shown.RGBAAt(int(margin+53.2*x), int(margin+53.2*(5-y))) }
	for _, c := range []struct {
		what string
		x, y float64
		want color.RGBA
	}{
		{"a wall", 0, 2, ink}, {"the goal", 10, 2, green}, {"the obstacle", 7.5, 1.5, solid}, {"the robot", 4.8, 1.2, orange},
		{"its path", 3, 1, orange}, {"where it was", 1, 1.2, paper}, {"the belief", 6, 3, blue}, {"the earlier belief", 2, 3, paper},
	} {
		if got := colour(c.x, c.y); got != c.want {
			t.Errorf("%s is %v, want %v", c.what, got, c.want)
		}
	}
	treads := map[color.RGBA]bool{}
	for x := 2.1; x < 4.9; x += 0.02 {
		treads[colour(x, 4.93)] = true
	}
	if !treads[red] || !treads[paper] {
		t.Errorf("the stairs are not red treads with gaps, but %v", treads)
	}
}

func TestALongEpisodeSkipsStepsButNotItsLast(t *testing.T) {
	frames := make([]trace.Frame, 3*maxPictures)
	for i := range frames {
		frames[i].Belief = trace.Belief{Names: []string{"a"}, P: []float32{float32(i / (len(frames) - 1))}}
	}
	shown, pictures := lastPicture(t, trace.Scene{Kind: trace.Model}, frames...)
	if bar := shown.RGBAAt(480, margin+rowHeight/2); pictures != maxPictures || bar != blue {
		t.Errorf("it has %d pictures, and the last bar's end is %v", pictures, bar)
	}
}

func TestADrawingShowsTheBeliefFaintly(t *testing.T) {
	disc := func(x float64) draw.Shape {
		return draw.Shape{Kind: "disc", Color: draw.Blue, Points: []trace.Point{{x, 0}}, Radius: 1}
	}
	shapes := []trace.Shape{{Shape: disc(-4), P: 0.05}, {Shape: disc(0), P: 0.9}, {Shape: disc(4), Truth: true}}
	shown, _ := lastPicture(t, trace.Scene{Kind: trace.Drawing}, trace.Frame{Shapes: shapes})
	y := (shown.Rect.Dy() - captionHeight) / 2
	unlikely, likely, truth := shown.RGBAAt(80, y), shown.RGBAAt(widest/2, y), shown.RGBAAt(widest-80, y)
	if truth != blue || likely.R <= blue.R || unlikely.R <= likely.R || unlikely == paper {
		t.Errorf("the discs are %v, %v and %v", unlikely, likely, truth)
	}
}

func TestOnlyARoomHasStairs(t *testing.T) {
	for kind, want := range map[trace.Kind]string{trace.Room: "down the stairs", trace.Model: "failed", trace.Drawing: "failed"} {
		if got := NewFilm(trace.Scene{Kind: kind}).note(&trace.Frame{End: trace.Failed}); got != want {
			t.Errorf("a failure in a %s is %q", kind, got)
		}
	}
}

func TestATerminalStepKeepsTheLastBelief(t *testing.T) {
	before := trace.Frame{Belief: trace.Belief{Size: 1, Names: []string{"a"}, P: []float32{1}}}
	shown, _ := lastPicture(t, trace.Scene{Kind: trace.Model}, before, trace.Frame{End: trace.Failed})
	if bar := shown.RGBAAt(480, margin+rowHeight/2); bar != blue {
		t.Errorf("the bar's end is %v", bar)
	}
}
