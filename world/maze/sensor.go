package maze

import (
	"fmt"
	"math"

	"github.com/reckon/reckon"
)

// Observation is what the robot senses at a stop.
type Observation struct {
	// Distance is how far it ran, in centimetres.
	Distance float64
	// Left, Front and Right are whether those ways read open.
	Left, Front, Right bool
	// Missing marks the readings that were not taken.
	Missing struct{ Distance, Left, Front, Right bool }
}

func (o Observation) cells() int { return int(math.Round(o.Distance / CellSize)) }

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

// view returns what perfect sensors would read in a state, after a run of so many cells.
func (m *Maze) view(s State, cells int) Observation {
	return Observation{
		Distance: float64(cells * CellSize),
		Left:     m.open(s, Left),
		Front:    m.open(s, Forward),
		Right:    m.open(s, Right),
	}
}

// Aliasing returns the number of states for each different observation that
// perfect sensors can give: 1 if one observation always tells where the robot is.
func (m *Maze) Aliasing() float64 {
	states := map[State]bool{}
	observations := map[Observation]bool{}
	for _, s := range m.starts {
		for _, a := range actions {
			if m.Legal(s, a) {
				next, cells := m.travel(s, a)
				states[next] = true
				observations[m.view(next, cells)] = true
			}
		}
	}
	return float64(len(states)) / float64(len(observations))
}

// Sense implements [reckon.Sensor]: the walls, with no distance.
func (m *Maze) Sense(s State, r *reckon.Rand) Observation {
	o := m.noise.disturb(m.view(s, 0), r)
	o.Missing.Distance = true
	return o
}

// SenseLikelihood implements [reckon.Sensor].
func (m *Maze) SenseLikelihood(s State, o Observation) float64 {
	return m.noise.wallsLikelihood(m.view(s, 0), o)
}

// Coarsen implements [reckon.Coarsener]. It rounds the distance to whole cells.
func (*Maze) Coarsen(o Observation) Observation {
	o.Distance = float64(o.cells() * CellSize)
	return o
}

const wallReadings = 3

func (n Noise) disturb(o Observation, r *reckon.Rand) Observation {
	for range o.cells() {
		o.Distance += n.Odometry * (2*r.Float64() - 1)
	}
	if n.Walls > 0 && r.Float64() < n.Walls {
		misread := [wallReadings]*bool{&o.Left, &o.Front, &o.Right}[r.IntN(wallReadings)]
		*misread = !*misread
	}
	return o
}

// wallsLikelihood returns the probability of o's wall readings.
func (n Noise) wallsLikelihood(truth, o Observation) float64 {
	var taken, wrong float64
	compare := func(missing, read, open bool) {
		if !missing {
			taken++
			if read != open {
				wrong++
			}
		}
	}
	compare(o.Missing.Left, o.Left, truth.Left)
	compare(o.Missing.Front, o.Front, truth.Front)
	compare(o.Missing.Right, o.Right, truth.Right)
	switch wrong {
	case 0:
		return 1 - n.Walls*taken/wallReadings
	case 1:
		return n.Walls / wallReadings
	}
	return 0
}

// distanceLikelihood returns the density of o's distance after a run of so many cells.
func (n Noise) distanceLikelihood(cells int, o Observation) float64 {
	const rounding = 0.5 // of a reading that was written in whole centimetres
	const longRun = 20   // cells, past which the exact sum loses its digits and is as good as normal
	k := float64(cells)
	off := max(0, math.Abs(o.Distance-float64(cells*CellSize))-rounding)
	switch {
	case o.Missing.Distance || off == 0 && k*n.Odometry == 0:
		return 1
	case off > k*n.Odometry:
		return 0
	case cells > longRun:
		variance := k * n.Odometry * n.Odometry / 3
		return math.Exp(-off*off/(2*variance)) / math.Sqrt(2*math.Pi*variance)
	}
	return irwinHall(k, k/2-off/(2*n.Odometry)) / (2 * n.Odometry)
}

// irwinHall returns the density at x of a sum of k numbers that are uniform in [0, 1].
func irwinHall(k, x float64) (density float64) {
	coefficient := 1 / math.Gamma(k)
	for j := 0.0; j <= x && j < k; j++ {
		density += coefficient * math.Pow(x-j, k-1)
		coefficient *= -(k - j) / (j + 1)
	}
	return density
}
