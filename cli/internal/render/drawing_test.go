package render

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/draw"
)

type line struct{}

func (line) Draw(c *draw.Canvas, x float64) {
	c.Line(draw.Black, draw.Point{0, 0}, draw.Point{9, 0})
	c.Disc(draw.Orange, draw.Point{x, 0}, 1)
	c.Disc(draw.Orange, draw.Point{x, 0}, 1)
	c.Text(draw.Black, draw.Point{x, 1}, "robot")
}

func TestWhatAllStatesDrawIsDrawnOnce(t *testing.T) {
	for want, d := range map[string]reckon.Distribution[float64]{
		"line0 disc1@0.75 disc2@0.25 disc2! disc2! text2!": {States: []float64{1, 2, 1}, Weights: []float64{1, 1, 2}, Total: 4},
		"line0 disc2 disc2 text2":                          {States: []float64{2, 2}},
		"line0 disc1@1 disc2! disc2! text2!":               {States: []float64{1}}, // certain, and wrong
	} {
		var f trace.Frame
		if err := NewSimulator[float64](line{}).Render(&f, 2, d); err != nil {
			t.Fatal(err)
		}
		var words []string
		for _, s := range f.Shapes {
			word := fmt.Sprint(s.Kind, s.Points[0][0])
			if s.P > 0 {
				word += fmt.Sprint("@", s.P)
			} else if s.Truth {
				word += "!"
			}
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABadShapeIsNamed(t *testing.T) {
	d := reckon.Distribution[float64]{States: []float64{math.NaN()}}
	err := NewSimulator[float64](line{}).Render(&trace.Frame{}, 1, d)
	if err == nil || !strings.Contains(err.Error(), "state NaN: a disc has the point [NaN 0]") {
		t.Error(err)
	}
}

func TestEachFieldHasItsChances(t *testing.T) {
	type state struct {
		x     float64
		Rocks []bool
		next  *state
	}
	var d reckon.Distribution[state]
	for i := range 40 {
		d.States = append(d.States, state{x: float64(i) / 10, Rocks: make([]bool, 1+i%4/3)})
	}
	truth := state{x: 1.25, Rocks: []bool{true, false}}
	truth.next = &truth
	want := "[{x [0 to 0.5 0.5 to 1 1 to 1.5 1.5 to 2 2 to 2.5 2.5 to 3 3 to 3.5 3.5 to 4] " +
		"[0.125 0.125 0.125 0.125 0.125 0.125 0.125 0.125] 1.25} " +
		"{Rocks[0] [false] [1] true} {Rocks[1] [false none] [0.25 0.75] false}]"
	if got := fmt.Sprint(marginals(truth, d)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
