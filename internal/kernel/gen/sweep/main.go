// Sweep writes the assembly of the kernels on blocks of moves, in which each lane holds
// one disc. kernel.Sweep makes three passes over a block, because a short loop lets the
// processor overlap one vector's long chain of instructions with the next one's.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockSize = 64

// The columns of kernel.Moves.
const (
	fromX = iota
	fromY
	fromTheta
	fromContact
	turnColumn
	distanceColumn
	toX
	toY
	toTheta
	toContact
	goneColumn
	wallColumn
	cosColumn
	sinColumn
)

// The words of kernel.Scene, in which a slice takes three.
const faces, corners, stretches, radiusWord, touchWord = 0, 3, 6, 9, 10

// The words of kernel.Face, kernel.Corner and kernel.Stretch, and how many each has.
const (
	faceX, faceY, faceOffset, faceMiddle, faceHalfLength, faceWords                        = 0, 1, 2, 3, 4, 5
	cornerX, cornerY, cornerWall, cornerWords                                              = 0, 1, 2, 3
	stretchX, stretchY, stretchLow, stretchHigh, stretchWall, stretchContact, stretchWords = 0, 1, 2, 3, 4, 5, 6
)

// function is the kernel that is being written.
type function struct {
	isa
	scene, moves, n reg.Register
	first           reg.GPVirtual // the number of the vector's first move
}

func main() {
	ConstraintExpr("!purego")
	for _, is := range []isa{{"AVX2", 4, YMM}, {"AVX512", 8, ZMM}} {
		TEXT("sweep"+is.name, NOSPLIT, "func(scene, moves *byte, n int) uint64")
		f := function{is, Load(Param("scene"), GP64()), Load(Param("moves"), GP64()), Load(Param("n"), GP64()), GP64()}
		f.eachVector("turn", f.turn)
		unsettled := f.collide()
		f.eachVector("arrive", f.arrive)
		Store(unsettled, ReturnIndex(0))
		VZEROUPPER()
		RET()

		is.classify()
		is.perturb()
	}
	Generate()
}

func word(base reg.Register, k int) Mem { return Mem{Base: base, Disp: 8 * k} }

func (f function) column(k int) Mem {
	return Mem{Base: f.moves, Index: f.first, Scale: 8, Disp: 8 * blockSize * k}
}

func (f function) eachVector(label string, body func()) {
	XORQ(f.first, f.first)
	Label(label)
	body()
	ADDQ(Imm(uint64(f.lanes)), f.first)
	CMPQ(f.first, f.n)
	JL(LabelRef(label))
}

// eachRecord loops over a slice of the scene. field broadcasts a word of the record.
func (f function) eachRecord(label string, slice, words int, body func(field func(int) Op)) {
	record, left := GP64(), GP64()
	MOVQ(word(f.scene, slice), record)
	MOVQ(word(f.scene, slice+1), left)
	TESTQ(left, left)
	JZ(LabelRef(label + "Done"))
	Label(label)
	body(func(k int) Op { return f.broadcast(word(record, k)) })
	ADDQ(Imm(uint64(8*words)), record)
	DECQ(left)
	JG(LabelRef(label))
	Label(label + "Done")
}

// turn finds the new heading, as geom.Wrap does, and its cosine and sine.
func (f function) turn() {
	theta := f.add(f.column(fromTheta), f.column(turnColumn))
	rounder, pi := f.number(0x1.8p52), f.number(math.Pi)
	turns := f.sub(f.add(f.mul(theta, f.number(1/(2*math.Pi))), rounder), rounder)
	theta = f.sub(theta, f.mul(turns, f.number(2*math.Pi)))
	f.set(theta, f.compare(f.abs(theta), atLeast, pi), pi)
	VMOVUPD(theta, f.column(toTheta))

	// Taylor series give a quarter of the angle to 1e-15, which is then doubled twice.
	quarter := f.mul(theta, f.number(0.25))
	square := f.mul(quarter, quarter)
	c := f.polynomial(square, taylor(0))
	s := f.mul(f.polynomial(square, taylor(1)), quarter)
	for range 2 {
		c, s = f.minus(f.mul(c, c), s, s), f.mul(f.add(s, s), c)
	}
	VMOVUPD(c, f.column(cosColumn))
	VMOVUPD(s, f.column(sinColumn))
}

// taylor returns every other coefficient of the cosine, from power 0, or of the sine, from power 1.
func taylor(power float64) (coefficients []float64) {
	const terms = 8
	for c := 1.0; len(coefficients) < terms; power += 2 {
		coefficients = append(coefficients, c)
		c /= -(power + 1) * (power + 2)
	}
	return coefficients
}

// meetings has the two shortest distances at which a disc meets something, and the wall of the first.
type meetings struct{ first, second, wall Op }

// meet counts a meeting with a wall after the distance t, in the lanes of hit.
func (f function) meet(m meetings, hit mask, t, wall Op) {
	at := f.number(math.MaxFloat64)
	f.set(at, hit, t)
	VMINPD(f.max(at, m.first), m.second, m.second)
	f.set(m.wall, f.compare(at, less, m.first), wall)
	VMINPD(at, m.first, m.first)
}

// collide finds how far each disc goes and which wall stops it, by the rules of
// geom's Floor.Sweep. It returns a bit for each move that is too close to call.
func (f function) collide() (unsettled reg.Register) {
	unsettled = GP64()
	XORQ(unsettled, unsettled)
	radius, touch := f.hold(f.broadcast(word(f.scene, radiusWord))), f.hold(f.broadcast(word(f.scene, touchWord)))
	zero := f.hold(f.zero())
	behind := f.hold(f.sub(f.sub(zero, radius), touch))
	cornerReach := f.hold(f.sub(radius, touch))
	radiusSquared := f.hold(f.mul(radius, radius))
	one := f.hold(f.constant(U64(1)))

	f.eachVector("collide", func() {
		x, y := f.hold(f.column(fromX)), f.hold(f.column(fromY))
		dx, dy := f.hold(f.column(cosColumn)), f.hold(f.column(sinColumn))
		distance := f.hold(f.column(distanceColumn))
		m := meetings{first: f.load(distance), second: f.number(math.MaxFloat64), wall: f.constant(I64(-1))}
		leastGap := f.number(math.MaxFloat64) // from a wall's line that the whole move would reach

		index := f.zero()
		f.eachRecord("face", faces, faceWords, func(field func(int) Op) {
			alongX, alongY := field(faceX), field(faceY)
			approach := f.minus(f.mul(alongY, dx), alongX, dy)
			before := f.sub(f.minus(f.mul(alongX, y), alongY, x), field(faceOffset))
			after := f.minus(f.load(before), approach, distance)
			hit := f.compare(after, atMost, touch)
			f.narrow(hit, before, greater, behind)
			f.skipIfNone(hit, "nextFace")
			f.set(leastGap, hit, f.min(f.abs(after), leastGap))

			t := f.only(f.compare(before, greater, touch), f.div(before, approach))
			f.narrow(hit, approach, greater, zero)
			foot := f.minus(field(faceMiddle), alongX, f.plus(f.load(x), t, dx))
			foot = f.minus(foot, alongY, f.plus(f.load(y), t, dy))
			f.narrow(hit, f.abs(foot), atMost, field(faceHalfLength))
			f.meet(m, hit, t, index)
			Label("nextFace")
			VPADDQ(one, index, index)
		})

		f.eachRecord("corner", corners, cornerWords, func(field func(int) Op) {
			wayX, wayY := f.sub(field(cornerX), x), f.sub(field(cornerY), y)
			ahead := f.plus(f.mul(wayX, dx), wayY, dy)
			aside := f.minus(f.mul(wayX, dy), wayY, dx)
			hit := f.compare(ahead, greater, zero)
			f.narrow(hit, f.abs(aside), less, cornerReach)
			f.narrow(hit, ahead, atMost, f.add(distance, radius))
			f.skipIfNone(hit, "nextCorner")
			halfChord := f.sqrt(f.minus(f.load(radiusSquared), aside, aside))
			f.meet(m, hit, f.max(f.sub(ahead, halfChord), zero), field(cornerWall))
			Label("nextCorner")
		})

		moving := f.compare(distance, greater, zero)
		VMOVUPD(f.only(moving, m.first), f.column(goneColumn))
		VMOVUPD(m.wall, f.column(wallColumn))
		VMINPD(f.sub(m.second, m.first), leastGap, leastGap)
		f.narrow(moving, leastGap, atMost, f.add(touch, touch))
		bits := f.bits(moving)
		MOVQ(f.first, reg.RCX)
		SHLQ(reg.CL, bits)
		ORQ(bits, unsettled)
	})
	return unsettled
}

// arrive finds where each disc stops, and what it touches there.
func (f function) arrive() {
	gone, wall := f.load(f.column(goneColumn)), f.load(f.column(wallColumn))
	x := f.plus(f.load(f.column(fromX)), gone, f.column(cosColumn))
	y := f.plus(f.load(f.column(fromY)), gone, f.column(sinColumn))
	VMOVUPD(x, f.column(toX))
	VMOVUPD(y, f.column(toY))

	contact := f.constant(U64(1))
	f.set(contact, f.same(wall, f.constant(I64(-1))), f.zero())
	f.eachRecord("stretch", stretches, stretchWords, func(field func(int) Op) {
		foot := f.plus(f.mul(field(stretchX), x), field(stretchY), y)
		on := f.same(wall, field(stretchWall))
		f.narrow(on, foot, atLeast, field(stretchLow))
		f.narrow(on, foot, atMost, field(stretchHigh))
		f.set(contact, on, field(stretchContact))
	})
	result := f.load(f.column(fromContact))
	f.set(result, f.compare(f.column(distanceColumn), greater, f.zero()), contact)
	VMOVUPD(result, f.column(toContact))
}
