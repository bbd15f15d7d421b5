package picture

import (
	"image/png"
	"io"
	"math"

	"git.sr.ht/~sbinet/gg"

	"github.com/reckon/reckon/cli/internal/trace"
)

// Path is a picture of a robot's way through a room. It is drawn as it grows,
// so a way of any length takes the same memory.
type Path struct {
	floor       *floor
	dc          *gg.Context
	first, last *trace.Pose
}

// NewPath returns a picture of a scene.
func NewPath(scene trace.Scene) *Path {
	f := newFloor(&scene)
	return &Path{floor: f, dc: gg.NewContextForRGBA(f.plan)}
}

// Add draws the way on to a pose: in blue if the robot was sure of it, and else in orange.
func (p *Path) Add(pose trace.Pose, sure bool) {
	if p.first == nil {
		p.first = new(pose)
		p.last = new(pose)
	}
	const shortest, longest = 2, 1 // a stroke's pixels, and the metres past which the belief has jumped
	distance := math.Hypot(pose[0]-p.last[0], pose[1]-p.last[1])
	if distance*p.floor.scale < shortest {
		return
	}
	from := *p.last
	*p.last = pose
	if distance > longest && distance*p.floor.scale > 2*shortest {
		from = pose
		from[0] += 1 / p.floor.scale
	}
	p.floor.line(p.dc, []trace.Point{{from[0], from[1]}, {pose[0], pose[1]}})
	if sure {
		stroke(p.dc, blue, 1.5)
	} else {
		stroke(p.dc, orange, 1.5)
	}
}

// WritePNG marks the start in green and the end in red, and writes the picture.
func (p *Path) WritePNG(w io.Writer) error {
	if p.first != nil {
		for i, pose := range []*trace.Pose{p.first, p.last} {
			x, y := p.floor.pixel(pose[0], pose[1])
			p.dc.DrawCircle(x, y, 5)
			p.dc.SetColor(green)
			if i > 0 {
				p.dc.SetColor(red)
			}
			p.dc.Fill()
		}
	}
	return png.Encode(w, p.floor.plan)
}
