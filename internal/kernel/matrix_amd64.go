//go:build !purego

package kernel

// Multiply works out a product, whose Depth is at least 1.
func Multiply(p *Product) {
	if chosen == portable {
		multiplyGo(p)
		return
	}
	block, width := blockAVX512, ProductColumns
	if chosen == avx2 {
		block, width = blockAVX2, ProductColumns/2
	}
	for j := 0; j < p.Columns; j += width {
		for i := 0; i < p.Rows; i += ProductRows {
			block(&p.Out.Data[i*p.Out.Row+j], &p.Add.Data[i*p.Add.Row+j], &p.Left.Data[i*p.Left.Row], &p.Right.Data[j],
				p.Out.Row, p.Add.Row, p.Left.Row, p.Left.Column, p.Right.Row, p.Depth, p.Floor)
		}
	}
}

// Scatter adds weights[k]·row to each tile[rows[k]], over at least one row.
func Scatter(tile []Row, rows []int32, weights []float32, row *Row) {
	switch chosen {
	case avx512:
		scatterAVX512(&tile[0], &rows[0], &weights[0], len(rows), row)
	case avx2:
		scatterAVX2(&tile[0], &rows[0], &weights[0], len(rows), row)
	default:
		scatterGo(tile, rows, weights, row)
	}
}
