// Package draw lets a model draw itself, in the viewer and in GIFs, by one method: see [Drawer].
//
// Lengths are in the model's own units, with x to the right and y upwards. The picture
// is scaled to hold all that an episode draws.
package draw

// Drawer is a model that has a picture.
type Drawer[S any] interface {
	// Draw draws the whole world as it is in s, back to front.
	//
	// It is called for the true state and for a sample of the belief. A shape that all of
	// them have is shown once, and the belief's other shapes faintly, by their probability.
	Draw(c *Canvas, s S)
}

// Point is x and y.
type Point [2]float64

// Color is one of the colours below, which suit both a light and a dark page.
type Color string

// The colours. Black is the page's ink, and so is light on a dark page.
const (
	Black  Color = "black"
	Grey   Color = "grey"
	Blue   Color = "blue"
	Orange Color = "orange"
	Green  Color = "green"
	Red    Color = "red"
	Purple Color = "purple"
)

// Shape is what one call of a [Canvas] method draws.
type Shape struct {
	// Kind is the method's name, in lower case.
	Kind   string  `json:"kind"`
	Color  Color   `json:"color"`
	Points []Point `json:"points"`
	Radius float64 `json:"radius,omitempty"`
	Text   string  `json:"text,omitempty"`
}

// Canvas collects shapes. The zero value is blank.
type Canvas struct{ Shapes []Shape }

// Polygon fills the polygon with these corners, of which there are at least three.
func (c *Canvas) Polygon(color Color, corners ...Point) { c.add("polygon", color, corners) }

// Line joins two or more points.
func (c *Canvas) Line(color Color, points ...Point) { c.add("line", color, points) }

// Arrow draws a line with a head at its end.
func (c *Canvas) Arrow(color Color, from, to Point) { c.add("arrow", color, []Point{from, to}) }

// Disc fills a circle.
func (c *Canvas) Disc(color Color, centre Point, radius float64) {
	c.add("disc", color, []Point{centre}).Radius = radius
}

// Text centres a line of text on a point. Its size does not depend on the scale.
func (c *Canvas) Text(color Color, at Point, text string) {
	c.add("text", color, []Point{at}).Text = text
}

// add copies the points, so that a caller may reuse them.
func (c *Canvas) add(kind string, color Color, points []Point) *Shape {
	c.Shapes = append(c.Shapes, Shape{Kind: kind, Color: color, Points: append([]Point(nil), points...)})
	return &c.Shapes[len(c.Shapes)-1]
}
