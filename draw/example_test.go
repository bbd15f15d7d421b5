package draw_test

import (
	"fmt"

	"github.com/reckon/reckon/draw"
)

// corridor would also have the methods of a reckon.Model whose state is the robot's place.
type corridor struct{}

func (corridor) Draw(c *draw.Canvas, x float64) {
	c.Line(draw.Black, draw.Point{0, 0}, draw.Point{10, 0})
	c.Disc(draw.Orange, draw.Point{x, 0.5}, 0.5)
}

func Example() {
	var model draw.Drawer[float64] = corridor{}
	var c draw.Canvas
	model.Draw(&c, 3)
	for _, shape := range c.Shapes {
		fmt.Println(shape.Color, shape.Kind, shape.Points)
	}
	// Output:
	// black line [[0 0] [10 0]]
	// orange disc [[3 0.5]]
}
