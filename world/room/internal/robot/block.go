package robot

import (
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/kernel"
)

// Put stores s as the i'th pose of a block.
func Put(p *kernel.Poses, i int, s State) {
	k := uint(i) % kernel.BlockSize // spares the checks of its bounds
	p.X[k], p.Y[k] = s.X, s.Y
	p.Theta[k] = s.Theta
	p.Contact[k] = int64(s.Contact)
}

// Get returns the i'th pose of a block.
func Get(p *kernel.Poses, i int) State {
	k := uint(i) % kernel.BlockSize
	return State{X: p.X[k], Y: p.Y[k], Theta: p.Theta[k], Contact: geom.Contact(p.Contact[k])}
}
