package wire

import (
	"errors"
	"math"
	"slices"
)

// Most of a file is readings and counts, whose floats gzip makes little of. So they are
// written in forms that are smaller, and lose nothing.

// packed returns a copy of f with its numbers in those forms.
func (f *File) packed() *File {
	p := *f
	p.Log = f.Log.pack()
	p.Parameters.HMMs = Each(f.Parameters.HMMs, HMM.pack)
	return &p
}

// unpack undoes packed.
func (f *File) unpack() error {
	for i := range f.Parameters.HMMs {
		f.Parameters.HMMs[i].unpack()
	}
	return f.Log.unpack()
}

// A count's code is a byte: the top bits of its float32, less those of the smallest count
// that has a code. Code 0 is a count of 0.
const (
	droppedBits = 21 // which leaves three significant ones
	codeOffset  = (127 - 20) << (23 - droppedBits)
)

func countOf(code byte) float32 {
	if code == 0 {
		return 0
	}
	return math.Float32frombits((uint32(code) + codeOffset) << droppedBits)
}

// pack returns h with codes, if every count has one. Those of format 2 were not rounded.
func (h HMM) pack() HMM {
	codes := make([]byte, len(h.Counts))
	for i, count := range h.Counts {
		if count != 0 {
			codes[i] = byte(math.Float32bits(count)>>droppedBits - codeOffset)
		}
		if countOf(codes[i]) != count {
			return h
		}
	}
	return HMM{Clones: h.Clones, Links: h.Links, Codes: codes}
}

func (h *HMM) unpack() {
	if h.Codes != nil {
		h.Counts = Each(h.Codes, countOf)
		h.Codes = nil
	}
}

// pack returns l with its readings by column.
func (l *Log) pack() *Log {
	p := *l
	p.Readings = nil
	column := make([]float64, len(l.Actions))
	for c := range l.Columns {
		for step := range column {
			column[step] = l.Readings[step*len(l.Columns)+c]
		}
		p.Decimals = append(p.Decimals, toDecimals(column))
	}
	return &p
}

func toDecimals(column []float64) Decimals {
	const mostScale, mostUnits = 1e9, 1 << 50
	units := make([]int64, len(column))
	fits := func(scale float64) bool {
		for i, x := range column {
			whole := math.Round(x * scale)
			if !(math.Abs(whole) < mostUnits) || whole/scale != x {
				return false
			}
			units[i] = int64(whole)
		}
		return true
	}
	for scale := 1.0; scale <= mostScale; scale *= 10 {
		if fits(scale) {
			return Decimals{Scale: scale, Units: units}
		}
	}
	return Decimals{Others: slices.Clone(column)}
}

func (l *Log) unpack() error {
	if l.Decimals == nil {
		return nil
	}
	unfit := func(d Decimals) bool { return len(d.Units)+len(d.Others) != len(l.Actions) }
	if slices.ContainsFunc(l.Decimals, unfit) {
		return errors.New("its columns are not as long as its log")
	}
	width := len(l.Decimals)
	l.Readings = make([]float64, width*len(l.Actions))
	for c, d := range l.Decimals {
		for step, x := range d.Others {
			l.Readings[step*width+c] = x
		}
		for step, units := range d.Units {
			l.Readings[step*width+c] = float64(units) / d.Scale
		}
	}
	l.Decimals = nil
	return nil
}
