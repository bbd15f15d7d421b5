package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stride loads a distance in floats, as bytes.
func stride(name string) reg.Register {
	r := load(name)
	SHLQ(Imm(2), r)
	return r
}

// block works out four rows by two registers of a matrix product, which stay in
// registers throughout.
func (is isa) block() {
	text("block"+is.name, "func(out, add, left, right *float32, outRow, addRow, leftRow, leftColumn, rightRow, depth int, floor float32)")
	var sums [4][2]reg.VecVirtual
	add, addRow := load("add"), stride("addRow")
	for i := range sums {
		for j := range sums[i] {
			sums[i][j] = is.new()
			VMOVUPS(Mem{Base: add, Disp: j * is.bytes}, sums[i][j])
		}
		ADDQ(addRow, add)
	}

	left, leftRow, leftColumn := load("left"), stride("leftRow"), stride("leftColumn")
	right, rightRow, depth := load("right"), stride("rightRow"), load("depth")
	threeRows := GP64()
	LEAQ(Mem{Base: leftRow, Index: leftRow, Scale: 2}, threeRows)
	lefts := [4]Mem{
		{Base: left},
		{Base: left, Index: leftRow, Scale: 1},
		{Base: left, Index: leftRow, Scale: 2},
		{Base: left, Index: threeRows, Scale: 1},
	}
	Label("deeper")
	rights := [2]reg.VecVirtual{is.new(), is.new()}
	for j, v := range rights {
		VMOVUPS(Mem{Base: right, Disp: j * is.bytes}, v)
	}
	for i := range sums {
		factor := is.new()
		VBROADCASTSS(lefts[i], factor)
		for j, v := range rights {
			VFMADD231PS(v, factor, sums[i][j])
		}
	}
	ADDQ(leftColumn, left)
	ADDQ(rightRow, right)
	DECQ(depth)
	JG(LabelRef("deeper"))

	out, outRow, floor := load("out"), stride("outRow"), is.new()
	VBROADCASTSS(Load(Param("floor"), XMM()), floor)
	for i := range sums {
		for j, sum := range sums[i] {
			VMAXPS(floor, sum, sum)
			VMOVUPS(sum, Mem{Base: out, Disp: j * is.bytes})
		}
		ADDQ(outRow, out)
	}
	VZEROUPPER()
	RET()
}

func (is isa) scatter() {
	text("scatter"+is.name, "func(tile *[16]float32, rows *int32, weights *float32, n int, row *[16]float32)")
	tile, rows, weights, n, source := load("tile"), load("rows"), load("weights"), load("n"), load("row")
	row := is.zeros(1)[0]
	for j, v := range row {
		VMOVUPS(Mem{Base: source, Disp: j * is.bytes}, v)
	}
	Label("one")
	offset, w := GP64(), is.new()
	MOVL(Mem{Base: rows}, offset.As32())
	SHLQ(Imm(6), offset)
	VBROADCASTSS(Mem{Base: weights}, w)
	for j, v := range row {
		sum, at := is.new(), Mem{Base: tile, Index: offset, Scale: 1, Disp: j * is.bytes}
		VMOVUPS(at, sum)
		VFMADD231PS(v, w, sum)
		VMOVUPS(sum, at)
	}
	ADDQ(Imm(4), rows)
	ADDQ(Imm(4), weights)
	DECQ(n)
	JG(LabelRef("one"))
	VZEROUPPER()
	RET()
}
