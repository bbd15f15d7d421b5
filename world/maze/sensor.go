package maze

import (
	"fmt"
	"math"

	"github.com/reckon/reckon"
)

// Way is what a wall sensor reads.
type Way uint8

// The readings of a wall sensor.
const (
	Shut Way = iota
	Open
	MissingWay
)

// MissingDistance stands for no reading of the odometer.
const MissingDistance = -1

// Observation is what the robot senses at a stop.
type Observation struct {
	Left, Front, Right Way
	// Distance is how far it ran, in centimetres.
	Distance float64
}

// Cells returns the distance in whole cells.
func (o Observation) Cells() int { return int(math.Round(o.Distance / CellSize)) }

// Allows reports whether an action is legal if the walls are as o has them.
func (o Observation) Allows(a Action) bool {
	switch a {
	case Left:
		return o.Left == Open
	case Forward:
		return o.Front == Open
	case Right:
		return o.Right == Open
	}
	return o.Left != Open && o.Front != Open && o.Right != Open
}

// Noise is how the sensors err.
type Noise struct {
	// Odometry is the most that each cell adds to or takes from the distance,
	// uniformly, in centimetres.
	Odometry float64
	// Walls is the chance that one of an observation's three wall readings is wrong.
	Walls float64
}

// PaperNoise is Ratbert's.
var PaperNoise = Noise{Odometry: 8}

// WithNoise returns the same maze with other sensors.
func (m *Maze) WithNoise(n Noise) (*Maze, error) {
	if !(n.Odometry >= 0 && n.Odometry <= CellSize && n.Walls >= 0 && n.Walls <= 1) {
		return nil, fmt.Errorf(
			"the odometry error must be from 0 to %d cm, and the chance of a wall error from 0 to 1", CellSize)
	}
	noisy := *m
	noisy.noise = n
	return &noisy, nil
}

// view returns the true walls around a state.
func (m *Maze) view(s State) Observation {
	way := func(a Action) Way { return Way(min(m.toward(s, a).cells, 1)) }
	return Observation{Left: way(Left), Front: way(Forward), Right: way(Right)}
}

// Truth returns what perfect sensors would read after taking a in s.
func (m *Maze) Truth(s State, a Action) Observation {
	next, cells := m.travel(s, a)
	o := m.view(next)
	o.Distance = float64(cells * CellSize)
	return o
}

// Aliasing returns the number of states for each different observation that
// perfect sensors can give: 1 if one observation always tells where the robot is.
func (m *Maze) Aliasing() float64 {
	states := map[State]bool{}
	observations := map[Observation]bool{}
	for _, s := range m.starts {
		for _, a := range actions {
			if m.Legal(s, a) {
				next, _ := m.travel(s, a)
				states[next] = true
				observations[m.Truth(s, a)] = true
			}
		}
	}
	return float64(len(states)) / float64(len(observations))
}

// Sense implements [reckon.Sensor]: the walls, with no distance.
func (m *Maze) Sense(s State, r *reckon.Rand) Observation {
	o := m.noise.disturb(m.view(s), r)
	o.Distance = MissingDistance
	return o
}

// SenseLikelihood implements [reckon.Sensor].
func (m *Maze) SenseLikelihood(s State, o Observation) float64 { return m.noise.walls(m.view(s), o) }

// Coarsen implements [reckon.Coarsener]. It rounds the distance to whole cells.
func (*Maze) Coarsen(o Observation) Observation {
	if o.Distance > 0 {
		o.Distance = float64(o.Cells() * CellSize)
	}
	return o
}

func (n Noise) disturb(o Observation, r *reckon.Rand) Observation {
	for range o.Cells() {
		o.Distance += n.Odometry * (2*r.Float64() - 1)
	}
	if n.Walls > 0 && r.Float64() < n.Walls {
		misread := [...]*Way{&o.Left, &o.Front, &o.Right}[r.IntN(3)]
		*misread = Open - *misread
	}
	return o
}

// walls returns the probability of o's wall readings.
func (n Noise) walls(truth, o Observation) float64 {
	var wrong, missing float64
	for _, pair := range [...][2]Way{{truth.Left, o.Left}, {truth.Front, o.Front}, {truth.Right, o.Right}} {
		if pair[1] == MissingWay {
			missing++
		} else if pair[0] != pair[1] {
			wrong++
		}
	}
	switch wrong {
	case 0:
		return 1 - n.Walls*(3-missing)/3
	case 1:
		return n.Walls / 3
	}
	return 0
}

// distance returns the density of a reading after a run of so many cells.
func (n Noise) distance(cells int, reading float64) float64 {
	const rounding = 0.5 // of a reading that was written in whole centimetres
	k := float64(cells)
	off := max(0, math.Abs(reading-float64(cells*CellSize))-rounding)
	switch {
	case reading == MissingDistance || off == 0 && k*n.Odometry == 0:
		return 1
	case off > k*n.Odometry:
		return 0
	case cells > 20: // where the sum below loses its digits, and is as good as normal
		variance := k * n.Odometry * n.Odometry / 3
		return math.Exp(-off*off/(2*variance)) / math.Sqrt(2*math.Pi*variance)
	}
	// The Irwin-Hall density of a sum of k uniform numbers, from its nearer end.
	x := k/2 - off/(2*n.Odometry)
	sum, term := 0.0, 1/math.Gamma(k)
	for j := 0.0; j <= x && j < k; j++ {
		sum += term * math.Pow(x-j, k-1)
		term *= -(k - j) / (j + 1)
	}
	return sum / (2 * n.Odometry)
}
