package chmm

// lanes is what the length of a row is a multiple of.
const lanes = 8

// combineGo sets dst to scale times the sum of the rows, each times its
// weight, and returns the sum of dst.
func combineGo(dst, weights, rows []float32, scale float32) (total float32) {
	clear(dst)
	for i, w := range weights {
		for j, x := range rows[i*len(dst):][:len(dst)] {
			dst[j] += w * x
		}
	}
	for j := range dst {
		dst[j] *= scale
		total += dst[j]
	}
	return total
}

// accumulateGo adds to each of the rows its weight times scale times row.
func accumulateGo(rows, weights, row []float32, scale float32) {
	for i, w := range weights {
		w, dst := w*scale, rows[i*len(row):][:len(row)]
		for j, x := range row {
			dst[j] += w * x
		}
	}
}
