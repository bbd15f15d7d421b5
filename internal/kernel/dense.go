package kernel

// Stride is what the length of a row must be a multiple of, for Combine and Accumulate.
const Stride = 8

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

func accumulateGo(rows, weights, row []float32, scale float32) {
	for i, w := range weights {
		w, dst := w*scale, rows[i*len(row):][:len(row)]
		for j, x := range row {
			dst[j] += w * x
		}
	}
}
