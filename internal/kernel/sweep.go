package kernel

//go:generate go run -C gen ./sweep -out ../sweep_amd64.s

// gen/sweep knows the order of the fields of this file's types.

// BlockSize is the number of moves in a block.
const BlockSize = 64

// Poses holds a block of discs, field by field.
type Poses struct {
	X, Y, Theta [BlockSize]float64
	Contact     [BlockSize]int64
}

// Moves is a block of moves. Each disc turns, and then goes straight for a
// distance or until it touches a wall.
type Moves struct {
	From           Poses
	Turn, Distance [BlockSize]float64

	// Sweep fills the rest. A disc whose Distance is not positive keeps its Contact.
	// Any other has 0 if it touches nothing, 1 for a wall, or that of a stretch.
	To Poses
	// Gone is how far each disc went, and Wall the wall that stopped it, or -1.
	Gone     [BlockSize]float64
	Wall     [BlockSize]int64
	Cos, Sin [BlockSize]float64 // of To.Theta
}

// Scene is the walls among which discs of one radius move.
type Scene struct {
	Faces     []Face
	Corners   []Corner
	Stretches []Stretch // of two that overlap, the later counts
	Radius    float64
	// Touch is the distance within which a disc touches a wall.
	Touch float64
}

// Face is the side of a wall. Its index in a Scene is the wall's.
type Face struct {
	// The wall runs along the unit vector (X, Y), with the floor on its left.
	X, Y float64
	// A disc at p touches the wall's line where the cross product (X, Y)×p is Offset.
	Offset float64
	// It touches the wall itself where (X, Y)·p is within HalfLength of Middle.
	Middle, HalfLength float64
}

// Corner is the beginning of a wall, at a reflex vertex of the floor.
type Corner struct {
	X, Y float64
	Wall int64
}

// Stretch is the part of a wall where (X, Y)·p lies from Low to High.
type Stretch struct {
	X, Y, Low, High float64
	Wall, Contact   int64
}

// SweepLanes returns how many moves [Sweep] makes in the time of one, or 0 if it
// settles none on this CPU.
func SweepLanes() int { return [...]int{portable: 0, avx2: 4, avx512: 8}[chosen] }

// sweepGo leaves every move to the caller. Without vectors, testing each wall
// is slower than the caller's spatial index.
func sweepGo(_ *Scene, _ *Moves, n int) (unsettled uint64) { return firstBits(n) }

// Perturbation takes a noise to Factor times Mean + Scale·noise, clamped from Low to High.
type Perturbation struct{ Mean, Scale, Low, High, Factor float64 }

func perturbGo(dst *[BlockSize]float64, noise *[BlockSize]int32, p *Perturbation) {
	for i, x := range noise {
		dst[i] = min(max(p.Mean+p.Scale*float64(x), p.Low), p.High) * p.Factor
	}
}

func classifyGo(contacts *[BlockSize]int64, n int) (zeros, ones uint64) {
	for i, contact := range contacts[:n] {
		// With one assignment each, these compile to no branch.
		var zero, one uint64
		if contact == 0 {
			zero = 1
		}
		if contact == 1 {
			one = 1
		}
		zeros |= zero << i
		ones |= one << i
	}
	return zeros, ones
}

func firstBits(n int) uint64 { return 1<<n - 1 }
