package classic

import (
	"errors"
	"math"

	"github.com/reckon/reckon"
)

type rockModel struct {
	side, rocks int
	actions     []int
	// rockAt has each cell's rock, or -1.
	rockAt []int
	// accuracy has, for each cell and then each rock, the chance that a check is right.
	accuracy []float64
}

// RockState is a state of a [RockSimulator]. Bit i of Good is set if rock i is good.
type RockState struct {
	X, Y int16
	Good uint32
}

const (
	sampleRock = 4
	firstCheck = 5
	noReading  = 2
)

// RockSimulator returns [RockSample] as a plain simulator, also for sizes that no
// table holds. Layout 0 is that of RockSample, and any other is a seed that places
// the rocks.
//
// Actions 0 to 4 are north, east, south, west and sample, and 5+i checks rock i.
// Observations 0 to 2 are bad, good and none.
func RockSimulator(n, k int, layout uint64) (reckon.Model[RockState, int, int], error) {
	if n < 1 || n > 200 || k < 1 || k > min(n*n, 32) {
		return nil, errors.New("RockSample's simulator needs a side of 1 to 200 cells, and 1 to 32 rocks, at most one in a cell")
	}
	m := &rockModel{side: n, rocks: k}
	for a := range firstCheck + k {
		m.actions = append(m.actions, a)
	}
	rocks := placeRocks(n, k, layout)
	for i := range n * n {
		here := cell{i / n, i % n}
		m.rockAt = append(m.rockAt, -1)
		for rock, place := range rocks {
			m.accuracy = append(m.accuracy, checkAccuracy(here, place))
			if place == here {
				m.rockAt[i] = rock
			}
		}
	}
	return m, nil
}

func checkAccuracy(rover, rock cell) float64 {
	return (1 + math.Exp2(-math.Hypot(float64(rover.x-rock.x), float64(rover.y-rock.y))/20)) / 2
}

// Initial implements [reckon.Model].
func (m *rockModel) Initial(r *reckon.Rand) RockState {
	return RockState{Y: int16(m.side / 2), Good: uint32(r.Uint64() >> (64 - m.rocks))}
}

// Step implements [reckon.Model].
func (m *rockModel) Step(s RockState, a int, r *reckon.Rand) (next RockState, o int, reward float64, done bool) {
	switch {
	case a >= firstCheck:
		if r.Float64() < m.Likelihood(a, s, 1) {
			o = 1
		}
		return s, o, 0, false
	case a == sampleRock:
		rock := m.rockAt[m.cell(s)]
		if rock < 0 {
			return s, noReading, -100, false
		}
		reward = float64(20*s.good(rock) - 10)
		s.Good &^= 1 << rock
		return s, noReading, reward, false
	}
	to := cell{int(s.X), int(s.Y)}.plus(compass[a])
	switch {
	case to.x == m.side:
		return s, noReading, 10, true
	case min(to.x, to.y) < 0 || to.y == m.side:
		return s, noReading, -100, false
	}
	return RockState{int16(to.x), int16(to.y), s.Good}, noReading, 0, false
}

// Discount implements [reckon.Model].
func (m *rockModel) Discount() float64 { return 0.95 }

// Actions implements [reckon.ActionSpace].
func (m *rockModel) Actions() []int { return m.actions }

// Likelihood implements [reckon.Observer].
func (m *rockModel) Likelihood(a int, next RockState, o int) float64 {
	if a < firstCheck && o == noReading {
		return 1
	}
	if a < firstCheck || o != 0 && o != 1 {
		return 0
	}
	rock := a - firstCheck
	right := m.accuracy[m.cell(next)*m.rocks+rock]
	// An index in place of a branch, which no processor could predict.
	return [2]float64{right, 1 - right}[next.good(rock)^o]
}

func (m *rockModel) cell(s RockState) int { return int(s.X)*m.side + int(s.Y) }

// good returns 1 if the rock is good, and else 0.
func (s RockState) good(rock int) int { return int(s.Good >> rock & 1) }
