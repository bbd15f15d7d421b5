package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// matrix is the arguments that both dense kernels have: n rows of width floats, a
// weight for each row, and a vector as long as a row.
type matrix struct {
	rows, weights, vector, n, stride reg.Register
	scale                            reg.VecVirtual
}

func loadMatrix(vector string) matrix {
	m := matrix{
		load("rows"), load("weights"), load(vector),
		load("n"), load("width"), YMM(),
	}
	SHLQ(Imm(2), m.stride)
	VBROADCASTSS(Load(Param("scale"), XMM()), m.scale)
	return m
}

// strips covers the columns with strips of 4, 2 and 1 registers, so that a
// strip of the vector stays in registers while the rows go by.
func (m matrix) strips(body func(label string, strip []reg.VecVirtual)) {
	left := GP64()
	MOVQ(m.stride, left)
	for _, registers := range []int{4, 2, 1} {
		label, bytes := fmt.Sprint("strip", registers), U32(32*registers)
		Label(label)
		CMPQ(left, bytes)
		JB(LabelRef(label + "_done"))
		strip := make([]reg.VecVirtual, registers)
		for i := range strip {
			strip[i] = YMM()
		}
		body(label, strip)
		ADDQ(bytes, m.rows)
		ADDQ(bytes, m.vector)
		SUBQ(bytes, left)
		JMP(LabelRef(label))
		Label(label + "_done")
	}
}

// eachRow loops over the rows, with each one's weight in every lane.
func (m matrix) eachRow(label string, body func(row Mem, weight reg.VecVirtual)) {
	row, i, weight := GP64(), GP64(), YMM()
	MOVQ(m.rows, row)
	XORQ(i, i)
	Label(label + "_row")
	VBROADCASTSS(Mem{Base: m.weights, Index: i, Scale: 4}, weight)
	body(Mem{Base: row}, weight)
	ADDQ(m.stride, row)
	INCQ(i)
	CMPQ(i, m.n)
	JB(LabelRef(label + "_row"))
}

func combine() {
	text("combineAVX2", "func(dst, weights, rows *float32, n, width int, scale float32) float32")
	m, total := loadMatrix("dst"), YMM()
	VXORPS(total, total, total)
	m.strips(func(label string, sums []reg.VecVirtual) {
		for _, sum := range sums {
			VXORPS(sum, sum, sum)
		}
		m.eachRow(label, func(row Mem, weight reg.VecVirtual) {
			for i, sum := range sums {
				VFMADD231PS(row.Offset(32*i), weight, sum)
			}
		})
		for i, sum := range sums {
			VMULPS(m.scale, sum, sum)
			VMOVUPS(sum, Mem{Base: m.vector, Disp: 32 * i})
			VADDPS(sum, total, total)
		}
	})
	half := XMM()
	VEXTRACTF128(Imm(1), total, half)
	VADDPS(total.AsX(), half, half)
	VHADDPS(half, half, half)
	VHADDPS(half, half, half)
	VZEROUPPER()
	Store(half, ReturnIndex(0))
	RET()
}

func accumulate() {
	text("accumulateAVX2", "func(rows, weights, row *float32, n, width int, scale float32)")
	m := loadMatrix("row")
	m.strips(func(label string, strip []reg.VecVirtual) {
		for i, x := range strip {
			VMULPS(Mem{Base: m.vector, Disp: 32 * i}, m.scale, x)
		}
		m.eachRow(label, func(row Mem, weight reg.VecVirtual) {
			for i, x := range strip {
				sum := YMM()
				VMOVUPS(row.Offset(32*i), sum)
				VFMADD231PS(x, weight, sum)
				VMOVUPS(sum, row.Offset(32*i))
			}
		})
	})
	VZEROUPPER()
	RET()
}
