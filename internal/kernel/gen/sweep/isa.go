package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa writes expressions on vectors of float64, for AVX2 or for AVX-512. An
// operand is a register or memory, and each result is a new register.
type isa struct {
	name  string
	lanes int
	new   func() reg.VecVirtual
}

// mask has a truth value for each lane. AVX2 holds it in a vector.
type mask reg.Register

// The predicates of VCMPPD. All are false for NaN.
const (
	less    = 0x11
	atMost  = 0x12
	atLeast = 0x1d
	greater = 0x1e
)

func (is isa) hasMasks() bool { return is.lanes == 8 }

func (is isa) load(a Op) reg.VecVirtual {
	v := is.new()
	VMOVUPD(a, v)
	return v
}

func (is isa) register(a Op) Op {
	if IsMem(a) {
		return is.load(a)
	}
	return a
}

func (is isa) broadcast(m Mem) reg.VecVirtual {
	v := is.new()
	VBROADCASTSD(m, v)
	return v
}

// hold keeps a vector for the length of a loop. AVX2 has too few registers for that.
func (is isa) hold(a Op) Op {
	switch {
	case is.hasMasks():
		return is.register(a)
	case IsMem(a):
		return a
	}
	slot := AllocLocal(8 * is.lanes)
	VMOVUPD(a, slot)
	return slot
}

var constants = map[Constant]Mem{}

func (is isa) constant(c Constant) Op {
	if _, ok := constants[c]; !ok {
		constants[c] = ConstData(fmt.Sprint("constant", len(constants)), c)
	}
	return is.broadcast(constants[c])
}

func (is isa) number(x float64) Op { return is.constant(F64(x)) }

func (is isa) zero() Op {
	v := is.new()
	VXORPD(v, v, v)
	return v
}

func (is isa) binary(instruction func(...Op), a, b Op) Op {
	v := is.new()
	instruction(b, is.register(a), v)
	return v
}

func (is isa) add(a, b Op) Op { return is.binary(VADDPD, a, b) }
func (is isa) sub(a, b Op) Op { return is.binary(VSUBPD, a, b) }
func (is isa) mul(a, b Op) Op { return is.binary(VMULPD, a, b) }
func (is isa) div(a, b Op) Op { return is.binary(VDIVPD, a, b) }
func (is isa) min(a, b Op) Op { return is.binary(VMINPD, a, b) }
func (is isa) max(a, b Op) Op { return is.binary(VMAXPD, a, b) }
func (is isa) abs(a Op) Op    { return is.binary(VANDPD, is.constant(U64(1<<63-1)), a) }

func (is isa) sqrt(a Op) Op {
	v := is.new()
	VSQRTPD(a, v)
	return v
}

// plus adds a·b to sum, and minus takes it away. They overwrite sum, which is a register.
func (is isa) plus(sum, a, b Op) Op {
	VFMADD231PD(b, is.register(a), sum)
	return sum
}

func (is isa) minus(sum, a, b Op) Op {
	VFNMADD231PD(b, is.register(a), sum)
	return sum
}

// polynomial takes the coefficients from the lowest power up.
func (is isa) polynomial(x Op, coefficients []float64) Op {
	sum := is.number(coefficients[len(coefficients)-1])
	for k := len(coefficients) - 2; k >= 0; k-- {
		VFMADD213PD(is.number(coefficients[k]), x, sum)
	}
	return sum
}

// compare returns the lanes in which a stands to b as the predicate says.
func (is isa) compare(a Op, predicate uint64, b Op) mask {
	var m mask = is.new()
	if is.hasMasks() {
		m = K()
	}
	VCMPPD(Imm(predicate), b, is.register(a), m)
	return m
}

// narrow keeps the lanes of m that also pass a comparison.
func (is isa) narrow(m mask, a Op, predicate uint64, b Op) {
	if is.hasMasks() {
		VCMPPD(Imm(predicate), b, is.register(a), m, m)
	} else {
		VANDPD(is.compare(a, predicate, b), m, m)
	}
}

// same compares integers.
func (is isa) same(a, b Op) mask {
	var m mask = is.new()
	if is.hasMasks() {
		m = K()
	}
	VPCMPEQQ(b, is.register(a), m)
	return m
}

// set copies a to the register dst in the lanes of m.
func (is isa) set(dst Op, m mask, a Op) {
	if is.hasMasks() {
		VMOVUPD(a, m, dst)
	} else {
		VBLENDVPD(m, a, dst, dst)
	}
}

// only returns a in the lanes of m, and 0 in the others.
func (is isa) only(m mask, a Op) Op {
	if !is.hasMasks() {
		return is.binary(VANDPD, m, a)
	}
	v := is.new()
	VMOVUPD_Z(a, m, v)
	return v
}

// bits returns a bit for each lane of m.
func (is isa) bits(m mask) reg.GPVirtual {
	bits := GP64()
	if is.hasMasks() {
		KMOVB(m, bits.As32())
	} else {
		VMOVMSKPD(m, bits.As32())
	}
	return bits
}

// skipIfNone jumps to a label if m has no lane.
func (is isa) skipIfNone(m mask, label string) {
	if is.hasMasks() {
		KORTESTB(m, m)
	} else {
		VTESTPD(m, m)
	}
	JZ(LabelRef(label))
}
