package kernel

// The shape of a [Product]: its rows are a multiple of ProductRows, and its
// columns of ProductColumns.
const (
	ProductRows    = 4
	ProductColumns = 32
)

// Matrix is a view of numbers as a matrix. A Row stride of 0 repeats one row.
type Matrix struct {
	Data []float32
	// Row and Column are the distances in Data to the next row and the next column.
	Row, Column int
}

// Dense returns the matrix that data holds row by row.
func Dense(data []float32, columns int) Matrix { return Matrix{data, columns, 1} }

// Transposed returns the view with rows and columns exchanged.
func (m Matrix) Transposed() Matrix { return Matrix{m.Data, m.Column, m.Row} }

// Product is Out = max(Floor, Add + Left·Right), a layer of a neural network.
// Only Left may be transposed. Add may be Out.
type Product struct {
	Out, Add, Left, Right Matrix
	Floor                 float32
	// Left has Rows × Depth numbers, and Right has Depth × Columns.
	Rows, Depth, Columns int
}

func multiplyGo(p *Product) {
	for i := range p.Rows {
		out := p.Out.Data[i*p.Out.Row:][:p.Columns]
		copy(out, p.Add.Data[i*p.Add.Row:])
		for k := range p.Depth {
			left := p.Left.Data[i*p.Left.Row+k*p.Left.Column]
			if left == 0 {
				continue
			}
			for j, right := range p.Right.Data[k*p.Right.Row:][:p.Columns] {
				out[j] += left * right
			}
		}
		for j := range out {
			out[j] = max(out[j], p.Floor)
		}
	}
}

func scatterGo(tile []Row, rows []int32, weights []float32, row *Row) {
	for k, i := range rows {
		for lane, v := range row {
			tile[i][lane] += weights[k] * v
		}
	}
}
