package fingerprint_test

import (
	"math"
	"testing"
	"unsafe"

	"github.com/reckon/reckon/internal/fingerprint"
)

// classes checks that values share a fingerprint just if they share a class.
func classes[T any](t *testing.T, allocates bool, classes ...[]T) {
	t.Helper()
	of, owner := fingerprint.For[T](), map[uint64]int{}
	for class, values := range classes {
		for _, v := range values {
			if other, seen := owner[of(v)]; seen && other != class || of(v) != of(values[0]) {
				t.Errorf("%T: %v of class %d has the wrong fingerprint", v, v, class)
			}
			owner[of(v)] = class
			if n := testing.AllocsPerRun(2, func() { of(v) }); n > 0 && !allocates {
				t.Errorf("%T: %v allocations", v, n)
			}
		}
	}
}

type padded struct {
	flag   bool
	ranges [2]float32
	names  []string
}

type labelled struct{ id, scratch int }

func (l labelled) Key() uint64 { return uint64(l.id) }

type link struct {
	next  *link
	label labelled
}

func TestPlainValues(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	classes(t, false, []int{0}, []int{1}, []int{-1})
	classes(t, false, []bool{false}, []bool{true})
	classes(t, false, []int16{256}, []int16{0})
	classes(t, false, []struct{}{{}, {}})
	classes(t, false, []float64{0, minusZero}, []float64{math.NaN(), -math.NaN()}, []float64{1})
	classes(t, false, []string{""}, []string{"\x00"}, []string{"a long reading"}, []string{"a long readinG"})
	classes(t, false, [][2]int{{1, 2}}, [][2]int{{2, 1}}, [][2]int{{0, 0}})
	classes(t, false, [][]float64{nil, {}}, [][]float64{{0}, {minusZero}}, [][]float64{{0, 0}})
	classes(t, false, [][][]int{{{1}, {2}}}, [][][]int{{{1, 2}}}, [][][]int{{{1, 2}, {}}})
	classes(t, false, []padded{{}}, []padded{{flag: true}}, []padded{{ranges: [2]float32{0, 1}}},
		[]padded{{names: []string{"a", "b"}}, {names: []string{"a", "b"}}}, []padded{{names: []string{"ab"}}})
	classes(t, false, [][2][2]float32{{}}, [][2][2]float32{{{0, 0}, {0, 1}}}, [][2][2]float32{{{0, 1}, {0, 0}}})
	classes(t, false, [][11]int8{{}}, [][11]int8{{10: 1}}, [][11]int8{{7: 1}})
	classes(t, false, []labelled{{1, 2}, {1, 3}}, []labelled{{2, 2}})
}

func TestPaddingIsIgnored(t *testing.T) {
	type gapped struct {
		small int8
		large int32
	}
	var clean, dirty [2]gapped
	(*[16]byte)(unsafe.Pointer(&dirty))[1] = 7
	(*[16]byte)(unsafe.Pointer(&dirty))[9] = 7
	classes(t, false, [][]gapped{clean[:], dirty[:]}, [][]gapped{{{}, {large: 1}}}, [][]gapped{{{}, {small: 1}}})
}

func TestValuesWithReferences(t *testing.T) {
	type reading = map[string]any
	classes(t, true, []reading{nil, {}}, []reading{{"a": 1, "b": []int{2}}, {"b": []int{2}, "a": 1}},
		[]reading{{"a": 1.0}}, []reading{{"a": 1}}, []reading{{"a": true}}, []reading{{"a": nil}},
		[]reading{{"a": link{label: labelled{1, 2}}}, {"a": link{label: labelled{1, 3}}}})
	shared := new(1)
	classes(t, true, [][2]*int{{shared, shared}, {new(1), new(1)}}, [][2]*int{{shared, nil}}, [][2]*int{{shared, new(0)}})
	ring := func(id int) *link {
		l := &link{label: labelled{id: id}}
		l.next = l
		return l
	}
	classes(t, true, []*link{ring(1), ring(1)}, []*link{ring(2)}, []*link{nil})
}

func TestSmallGridsDoNotCollide(t *testing.T) {
	of, seen := fingerprint.For[[3]int8](), map[uint64]bool{}
	for i := range 1 << 15 {
		seen[of([3]int8{int8(i >> 10), int8(i >> 5 & 31), int8(i & 31)})] = true
	}
	if len(seen) != 1<<15 {
		t.Errorf("%d fingerprints", len(seen))
	}
}
