package kernel

// LongLanes is the number of vectors in a table of long rows.
const LongLanes = 256

// LongRow is one state's values in all the vectors of a table. A belief of a few
// states reads it faster than it does a line of each of many tiles.
type LongRow = [LongLanes]float32

func bestGo(table []LongRow, rows []int32, weights []float32, out *LongRow) float32 {
	*out = LongRow{}
	for k, row := range rows {
		for lane, v := range &table[row] {
			out[lane] += weights[k] * v
		}
	}
	top := out[0]
	for _, sum := range out {
		if sum > top { // quicker than max, which looks for NaN
			top = sum
		}
	}
	return top
}
