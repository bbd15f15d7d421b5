// Package kernel holds the solvers' and learners' inner loops, in AVX-512, in AVX2 and in
// plain Go. The fastest that the CPU has is chosen at run time, unless the
// build has the tag purego.
//
// A tile holds Lanes vectors state by state, one cache line for each, so a
// sparse belief reads only its own states' lines. The assembly checks no bounds.
package kernel

//go:generate go run -C gen . -out ../simd_amd64.s -stubs ../simd_amd64.go -pkg kernel

// Lanes is the number of vectors in a tile.
const Lanes = 16

// Unroll is what the length of a list of rows must be a multiple of, for Dots and Peaks.
const Unroll = 4

// Row is one state's line of a tile.
type Row = [Lanes]float32

// Wide is one state's line of a table in double precision.
type Wide = [8]float64

type instructions int

const (
	portable instructions = iota
	avx2
	avx512
)

func dotsGo(tile []Row, rows []int32, weights []float32, lanes int, limit float32, out *Row) (above uint32) {
	*out = Row{}
	for k, row := range rows {
		for lane, v := range tile[row][:lanes] {
			out[lane] += weights[k] * v
		}
	}
	for lane, sum := range out[:lanes] {
		if sum > limit {
			above |= 1 << lane
		}
	}
	return above
}

func peaksGo(tile []Row, states []int32, weights []float32, lanes int, limit float32, out *Row) (below uint32) {
	for lane := range lanes {
		peak := float32(0)
		for k := 0; k < len(states) && peak < limit; k++ {
			peak = max(peak, tile[k][lane]*weights[states[k]])
		}
		out[lane] = peak
		if peak < limit {
			below |= 1 << lane
		}
	}
	return below
}

func mixGo(table []Wide, rows []int32, weights []float64, out *Wide) {
	*out = Wide{}
	for k, row := range rows {
		for lane, v := range &table[row] {
			out[lane] += weights[k] * v
		}
	}
}

func maximaGo(table []Wide, rows []int32, weights []float64, ends []int32, out []float64) {
	var sum Wide
	first := int32(0)
	for i, end := range ends {
		mixGo(table, rows[first:end], weights[first:end], &sum)
		for _, v := range &sum {
			if v > out[i] {
				out[i] = v
			}
		}
		first = end
	}
}
