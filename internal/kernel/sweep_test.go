package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// onEachVectorUnit runs a test with each set of vector instructions that the CPU has.
func onEachVectorUnit(test func()) {
	fastest := chosen
	defer func() { chosen = fastest }()
	for chosen = avx2; chosen <= fastest; chosen++ {
		test()
	}
}

// Package room compares Sweep with its scalar geometry, on the fastest instructions.
func TestSweepMeetsAWallAndItsCorner(t *testing.T) {
	// The wall runs from the origin to (10, 0), and its last two metres have contact 3.
	scene := &Scene{
		Faces:     []Face{{X: 1, Offset: 1, Middle: 5, HalfLength: 5}},
		Corners:   []Corner{{}},
		Stretches: []Stretch{{X: 1, Low: 8, High: 10, Contact: 3}},
		Radius:    1,
		Touch:     1e-9,
	}
	const down, before, unsettled = -math.Pi / 2, 7, -1
	moves := []struct {
		x, y, turn, distance, gone float64
		contact                    int64
	}{
		{5, 4, down, 2, 2, 0},
		{5, 4, down, 9, 3, 1},
		{9, 4, down + 4*math.Pi, 9, 3, 3},
		{2, 2, down / 2, 9, math.Sqrt2, 1},
		{5, 1, down, 9, 0, 1},
		{5, 1, -down, 9, 9, 0},
		{5, 1, down, 0, 0, before},
		{-0.6, 4, down, 9, 3.2, 1},
		{-1.1, 4, down, 9, 9, 0},
		{5, 4, down, 3, 0, unsettled},
		{5, 1, 0, 1, 0, unsettled},
	}
	onEachVectorUnit(func() {
		m := new(Moves)
		for i := range BlockSize {
			move := moves[i%len(moves)]
			m.From.X[i], m.From.Y[i] = move.x, move.y
			m.From.Contact[i] = before
			m.Turn[i], m.Distance[i] = move.turn, move.distance
		}
		left := Sweep(scene, m, BlockSize)
		for i := range BlockSize {
			want := moves[i%len(moves)]
			sin, cos := math.Sincos(want.turn)
			off := math.Hypot(want.x+want.gone*cos-m.To.X[i], want.y+want.gone*sin-m.To.Y[i])
			if left>>i&1 == 1 != (want.contact == unsettled) || want.contact != unsettled && (off > 1e-12 || m.To.Contact[i] != want.contact) {
				t.Errorf("instructions %d: %+v is %g m off, with contact %d and bit %d", chosen, want, off, m.To.Contact[i], left>>i&1)
			}
		}
	})
}

func TestSweepIsTheSameOnEveryVectorUnit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= BlockSize; n++ {
		scene := &Scene{Radius: r.Float64(), Touch: 0.01}
		for wall := range r.Int64N(9) {
			y, x := math.Sincos(7 * r.Float64())
			scene.Faces = append(scene.Faces, Face{x, y, r.NormFloat64(), r.NormFloat64(), r.Float64()})
			scene.Corners = append(scene.Corners, Corner{r.NormFloat64(), r.NormFloat64(), wall})
			scene.Stretches = append(scene.Stretches, Stretch{x, y, -r.Float64(), r.Float64(), wall, 2 + wall})
		}
		given := new(Moves)
		for _, column := range []*[BlockSize]float64{&given.From.X, &given.From.Y, &given.From.Theta, &given.Turn, &given.Distance} {
			for i := range column {
				column[i] = 2 * r.NormFloat64()
			}
		}
		type result struct {
			x, y, theta, gone float64
			contact, wall     int64
			unsettled         uint64
		}
		var first []result
		onEachVectorUnit(func() {
			m := *given
			unsettled := Sweep(scene, &m, n)
			for i := range n {
				got := result{m.To.X[i], m.To.Y[i], m.To.Theta[i], m.Gone[i], m.To.Contact[i], m.Wall[i], unsettled}
				if len(first) < n {
					first = append(first, got)
				} else if got != first[i] {
					t.Fatalf("move %d of %d is %+v with AVX2, and %+v with AVX-512", i, n, first[i], got)
				}
			}
		})
	}
}

func TestClassifyAgreesWithItsPortableTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	onEachVectorUnit(func() {
		for n := range BlockSize + 1 {
			var contacts [BlockSize]int64
			for i := range contacts {
				contacts[i] = r.Int64N(4)
			}
			zeros, ones := Classify(&contacts, n)
			if wantZeros, wantOnes := classifyGo(&contacts, n); zeros != wantZeros || ones != wantOnes {
				t.Errorf("instructions %d give %b and %b for %v", chosen, zeros, ones, contacts[:n])
			}
		}
	})
}

func TestPerturbAgreesWithItsPortableTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var noise [BlockSize]int32
	for i := range noise {
		noise[i] = int32(r.Uint32())
	}
	p := &Perturbation{Mean: 0.3, Scale: 0x1p-31, Low: -0.2, High: 0.9, Factor: 0.7}
	onEachVectorUnit(func() {
		var got, want [BlockSize]float64
		Perturb(&got, &noise, p)
		perturbGo(&want, &noise, p)
		if got != want {
			t.Errorf("instructions %d give %v, want %v", chosen, got, want)
		}
	})
}
