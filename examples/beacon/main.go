// Command beacon is reckon with one more world: go run . run beacon
package main

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli"
	"github.com/reckon/reckon/draw"
)

// Beacon has a robot that is to stop in cell 0, of those from -5 to 5. It reads its cell
// with a noise that grows with the distance from a beacon in cell 5.
type Beacon struct{}

func noise(cell int) float64 { return 0.1 + 0.5*float64(5-cell) }

// Initial starts the robot anywhere from -4 to 2.
func (Beacon) Initial(r *reckon.Rand) int { return r.IntN(7) - 4 }

// Actions are steps of -1 or 1, and 0 to stop.
func (Beacon) Actions() []int { return []int{-1, 0, 1} }

// Discount is the worth of a reward one step later.
func (Beacon) Discount() float64 { return 0.95 }

// Step costs 1 for a move, and pays 20 or -20 for stopping.
func (Beacon) Step(cell, move int, r *reckon.Rand) (next int, reading, reward float64, done bool) {
	switch {
	case move == 0 && cell == 0:
		return cell, 0, 20, true
	case move == 0:
		return cell, 0, -20, true
	}
	next = max(-5, min(cell+move, 5))
	return next, float64(next) + noise(next)*r.NormFloat64(), -1, false
}

// Likelihood is the density of a reading, which a continuous one needs.
func (Beacon) Likelihood(_, cell int, reading float64) float64 {
	z := (reading - float64(cell)) / noise(cell)
	return math.Exp(-z*z/2) / (noise(cell) * math.Sqrt(2*math.Pi))
}

// Draw is optional. It gives the viewer and GIFs a picture.
func (Beacon) Draw(c *draw.Canvas, cell int) {
	c.Polygon(draw.Green, draw.Point{-0.5, 0}, draw.Point{0.5, 0}, draw.Point{0.5, -0.3}, draw.Point{-0.5, -0.3})
	c.Line(draw.Black, draw.Point{-5.5, 0}, draw.Point{5.5, 0})
	c.Arrow(draw.Purple, draw.Point{5, 2}, draw.Point{5, 1.1})
	c.Text(draw.Black, draw.Point{5, 2.3}, "beacon")
	c.Disc(draw.Orange, draw.Point{float64(cell), 0.45}, 0.4)
}

func main() { cli.Main(cli.World("beacon", Beacon{})) }
