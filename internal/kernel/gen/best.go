package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const longRowBytes = 1024

// best holds a pass's sums in half of the registers, so AVX-512 takes one pass and AVX2 four.
func (is isa) best() {
	text("best"+is.name, "func(table *[256]float32, rows *int32, weights *float32, n int, out *[256]float32) float32")
	table, rows, weights, n, out := load("table"), load("rows"), load("weights"), load("n"), load("out")
	sums := make([]reg.VecVirtual, is.bytes/4)
	top := is.new()
	for start := 0; start < longRowBytes; start += len(sums) * is.bytes {
		for j := range sums {
			sums[j] = is.new()
			VXORPS(sums[j], sums[j], sums[j])
		}
		k, row, w := GP64(), GP64(), is.new()
		XORQ(k, k)
		label := fmt.Sprint("from", start)
		Label(label)
		MOVL(Mem{Base: rows, Index: k, Scale: 4}, row.As32())
		SHLQ(Imm(10), row)
		ADDQ(table, row)
		VBROADCASTSS(Mem{Base: weights, Index: k, Scale: 4}, w)
		for j, sum := range sums {
			VFMADD231PS(Mem{Base: row, Disp: start + j*is.bytes}, w, sum)
		}
		INCQ(k)
		CMPQ(k, n)
		JL(LabelRef(label))

		for j, sum := range sums {
			VMOVUPS(sum, Mem{Base: out, Disp: start + j*is.bytes})
		}
		for half := len(sums) / 2; half > 0; half /= 2 {
			for j := range half {
				VMAXPS(sums[j+half], sums[j], sums[j])
			}
		}
		if start == 0 {
			VMOVUPS(sums[0], top)
		} else {
			VMAXPS(sums[0], top, top)
		}
	}
	Store(is.greatest(top), ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// greatest returns a register whose first lane is the greatest of v's.
func (is isa) greatest(v reg.VecVirtual) reg.Register {
	other := YMM()
	if is.bytes == rowBytes {
		VEXTRACTF32X8(Imm(1), v, other)
		VMAXPS(other, v.AsY(), v.AsY())
	}
	VEXTRACTF128(Imm(1), v.AsY(), other.AsX())
	VMAXPS(other.AsX(), v.AsX(), v.AsX())
	const swapPairs, swapNeighbours = 0b01_00_11_10, 0b10_11_00_01
	for _, order := range []uint64{swapPairs, swapNeighbours} {
		VPERMILPS(Imm(order), v.AsX(), other.AsX())
		VMAXPS(other.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}
