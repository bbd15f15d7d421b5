package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMatrixKernelsAgreeWithTheirDefinitions(t *testing.T) {
	best := chosen
	defer func() { chosen = best }()
	r := rand.New(rand.NewPCG(1, 2))
	random := func(n int) (xs []float32) {
		for range n {
			xs = append(xs, r.Float32()-0.5)
		}
		return xs
	}
	for trial := range 60 {
		chosen = instructions(trial) % (best + 1)
		rows, depth, columns := ProductRows*(1+r.IntN(3)), 1+r.IntN(20), ProductColumns*(1+r.IntN(3))
		p := Product{
			Out: Dense(random(rows*columns), columns), Add: Dense(random(columns), 0),
			Left: Dense(random(depth*rows), rows).Transposed(), Right: Dense(random(depth*columns), columns),
			Floor: -0.2, Rows: rows, Depth: depth, Columns: columns,
		}
		Multiply(&p)
		for at, got := range p.Out.Data {
			i, j := at/columns, at%columns
			want := p.Add.Data[j]
			for k := range depth {
				want += p.Left.Data[k*rows+i] * p.Right.Data[k*columns+j]
			}
			if math.Abs(float64(got-max(want, p.Floor))) > 1e-5 {
				t.Fatalf("instructions %d: row %d, column %d of a product is %v, not %v", chosen, i, j, got, want)
			}
		}

		tile, row, weights := make([]Row, 3), Row(random(Lanes)), []float32{2, 4, 2}
		Scatter(tile, []int32{2, 0, 2}, weights, &row)
		if tile[0] != tile[2] || tile[1] != (Row{}) || !slices.EqualFunc(tile[0][:], row[:], func(a, b float32) bool { return a == 4*b }) {
			t.Fatalf("instructions %d: scattering %v gave %v", chosen, row, tile)
		}
	}
}
