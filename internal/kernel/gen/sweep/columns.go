package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// This file has the kernels on one column of a block. They take all of it, with no loop.

func (is isa) classify() {
	TEXT("classify"+is.name, NOSPLIT, "func(contacts *[64]int64) (zeros, ones uint64)")
	contacts := Load(Param("contacts"), GP64())
	for value := range 2 {
		wanted, found := is.constant(U64(value)), GP64()
		XORQ(found, found)
		for first := 0; first < blockSize; first += is.lanes {
			bits := is.bits(is.same(wanted, word(contacts, first)))
			SHLQ(Imm(uint64(first)), bits)
			ORQ(bits, found)
		}
		Store(found, ReturnIndex(value))
	}
	VZEROUPPER()
	RET()
}

// perturb rounds as perturbGo does, so it fuses no multiplication.
func (is isa) perturb() {
	TEXT("perturb"+is.name, NOSPLIT, "func(dst *[64]float64, noise *[64]int32, p *byte)")
	dst, noise, p := Load(Param("dst"), GP64()), Load(Param("noise"), GP64()), Load(Param("p"), GP64())
	field := func(k int) Op { return is.broadcast(word(p, k)) }
	mean, scale, low, high, factor := field(0), field(1), field(2), field(3), field(4)
	for first := 0; first < blockSize; first += is.lanes {
		v := is.new()
		VCVTDQ2PD(Mem{Base: noise, Disp: 4 * first}, v)
		clamped := is.min(high, is.max(low, is.add(mean, is.mul(scale, v))))
		VMOVUPD(is.mul(clamped, factor), word(dst, first))
	}
	VZEROUPPER()
	RET()
}
