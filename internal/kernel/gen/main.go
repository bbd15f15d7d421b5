// Gen writes the kernels' assembly. Each kernel on tiles is written once, for
// registers of any width: a tile's row is one AVX-512 register, or two of AVX2.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const rowBytes = 64

type isa struct {
	name  string
	bytes int
	new   func() reg.VecVirtual
}

func main() {
	ConstraintExpr("!purego")
	for _, is := range []isa{{"AVX2", 32, YMM}, {"AVX512", 64, ZMM}} {
		is.dots()
		is.peaks()
		is.mix()
		is.maxima()
		is.block()
		is.scatter()
		is.best()
	}
	combine()
	accumulate()
	Generate()
}

func text(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func load(name string) reg.Register { return Load(Param(name), GP64()) }

// zeros returns n rows of cleared registers.
func (is isa) zeros(n int) [][]reg.VecVirtual {
	rows := make([][]reg.VecVirtual, n)
	for i := range rows {
		for range rowBytes / is.bytes {
			v := is.new()
			VXORPS(v, v, v)
			rows[i] = append(rows[i], v)
		}
	}
	return rows
}

// fold combines the rows into the first, and stores it.
func (is isa) fold(rows [][]reg.VecVirtual, combine func(...Op), out reg.Register) {
	for j, v := range rows[0] {
		for _, row := range rows[1:] {
			combine(row[j], v, v)
		}
		VMOVUPS(v, Mem{Base: out, Disp: j * is.bytes})
	}
}

func (is isa) broadcast(name string) reg.VecVirtual {
	v := is.new()
	VBROADCASTSS(Load(Param(name), XMM()), v)
	return v
}

// compare returns a bit for each lane of a row that stands to limit as VCMPPS's predicate says.
func (is isa) compare(row []reg.VecVirtual, predicate uint64, limit reg.VecVirtual) reg.Register {
	lanes := GP32()
	if is.bytes == rowBytes {
		mask := K()
		VCMPPS(Imm(predicate), limit, row[0], mask)
		KMOVW(mask, lanes)
		return lanes
	}
	mask, high := YMM(), GP32()
	VCMPPS(Imm(predicate), limit, row[0], mask)
	VMOVMSKPS(mask, lanes)
	VCMPPS(Imm(predicate), limit, row[1], mask)
	VMOVMSKPS(mask, high)
	SHLL(Imm(8), high)
	ORL(high, lanes)
	return lanes
}

func (is isa) dots() {
	text("dots"+is.name, "func(tile *[16]float32, rows *int32, weights *float32, n int, limit float32, out *[16]float32) uint32")
	tile, rows, weights, n := load("tile"), load("rows"), load("weights"), load("n")
	sums := is.zeros(4)
	Label("four")
	for k, sum := range sums {
		row, w := GP64(), is.new()
		MOVL(Mem{Base: rows, Disp: 4 * k}, row.As32())
		SHLQ(Imm(6), row)
		VBROADCASTSS(Mem{Base: weights, Disp: 4 * k}, w)
		for j, v := range sum {
			VFMADD231PS(Mem{Base: tile, Index: row, Scale: 1, Disp: j * is.bytes}, w, v)
		}
	}
	ADDQ(Imm(16), rows)
	ADDQ(Imm(16), weights)
	SUBQ(Imm(4), n)
	JG(LabelRef("four"))
	is.fold(sums, VADDPS, load("out"))
	const greater = 14
	Store(is.compare(sums[0], greater, is.broadcast("limit")), ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func (is isa) peaks() {
	text("peaks"+is.name, "func(tile *[16]float32, states *int32, weights *float32, n int, limit float32, out *[16]float32) uint32")
	tile, states, weights, n := load("tile"), load("states"), load("weights"), load("n")
	limit := is.broadcast("limit")
	peaks := is.zeros(1)
	Label("four")
	for k := range 4 {
		state, w := GP64(), is.new()
		MOVL(Mem{Base: states, Disp: 4 * k}, state.As32())
		VBROADCASTSS(Mem{Base: weights, Index: state, Scale: 4}, w)
		for j, peak := range peaks[0] {
			product := is.new()
			VMULPS(Mem{Base: tile, Disp: k*rowBytes + j*is.bytes}, w, product)
			VMAXPS(product, peak, peak)
		}
	}
	const less = 1
	below := is.compare(peaks[0], less, limit)
	TESTL(below, below)
	JZ(LabelRef("done"))
	ADDQ(U32(4*rowBytes), tile)
	ADDQ(Imm(16), states)
	SUBQ(Imm(4), n)
	JG(LabelRef("four"))
	is.fold(peaks, VMAXPS, load("out"))
	Label("done")
	Store(below, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// addLine adds the first of the rows of a table, times the first of the weights, to sum, and moves on to the next.
func (is isa) addLine(sum []reg.VecVirtual, table, rows, weights reg.Register) {
	row, w := GP64(), is.new()
	MOVL(Mem{Base: rows}, row.As32())
	SHLQ(Imm(6), row)
	VBROADCASTSD(Mem{Base: weights}, w)
	for j, v := range sum {
		product := is.new()
		VMULPD(Mem{Base: table, Index: row, Scale: 1, Disp: j * is.bytes}, w, product)
		VADDPD(product, v, v)
	}
	ADDQ(Imm(4), rows)
	ADDQ(Imm(8), weights)
}

func (is isa) mix() {
	text("mix"+is.name, "func(table *[8]float64, rows *int32, weights *float64, n int, out *[8]float64)")
	table, rows, weights, n := load("table"), load("rows"), load("weights"), load("n")
	sum := is.zeros(1)
	Label("one")
	is.addLine(sum[0], table, rows, weights)
	DECQ(n)
	JG(LabelRef("one"))
	is.fold(sum, VADDPD, load("out"))
	VZEROUPPER()
	RET()
}

func (is isa) maxima() {
	text("maxima"+is.name, "func(table *[8]float64, rows *int32, weights *float64, ends *int32, n int, out *float64)")
	table, rows, weights, ends, n, out := load("table"), load("rows"), load("weights"), load("ends"), load("n"), load("out")
	done := GP32()
	XORL(done, done)
	Label("group")
	sum := is.zeros(1)[0]
	Label("one")
	is.addLine(sum, table, rows, weights)
	INCL(done)
	CMPL(done, Mem{Base: ends})
	JL(LabelRef("one"))

	four, two, one := YMM(), XMM(), XMM()
	if is.bytes == rowBytes {
		VEXTRACTF64X4(Imm(1), sum[0], four)
		VMAXPD(sum[0].AsY(), four, four)
	} else {
		VMAXPD(sum[0], sum[1], four)
	}
	VEXTRACTF128(Imm(1), four, two)
	VMAXPD(four.AsX(), two, two)
	VUNPCKHPD(two, two, one)
	VMAXSD(two, one, one)
	VMAXSD(Mem{Base: out}, one, one)
	VMOVSD(one, Mem{Base: out})
	ADDQ(Imm(4), ends)
	ADDQ(Imm(8), out)
	DECQ(n)
	JG(LabelRef("group"))
	VZEROUPPER()
	RET()
}
