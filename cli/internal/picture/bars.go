package picture

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"git.sr.ht/~sbinet/gg"

	"github.com/reckon/reckon/cli/internal/trace"
)

// bars paints a model's belief: each variable's likeliest value or, if a state has no
// variables, the likeliest states. It marks what is true.
type bars struct{ rows int }

const (
	rowHeight = 22
	maxRows   = 16
)

type bar struct {
	name   string
	p      float32
	isTrue bool
}

func barsOf(f *trace.Frame) (list []bar) {
	byP := func(a, b bar) int { return cmp.Compare(b.p, a.p) }
	for _, v := range f.Belief.Variables {
		var values []bar
		for i, value := range v.Values {
			values = append(values, bar{v.Name + ": " + value, v.P[i], value == v.Truth})
		}
		if len(f.Belief.Variables) == 1 {
			return values
		}
		list = append(list, slices.MinFunc(values, byP))
	}
	if list != nil {
		return list
	}
	for i, name := range f.Belief.Names {
		list = append(list, bar{name, f.Belief.P[i], name == f.State})
	}
	// A few states keep their places, so that a change is easy to see.
	if len(list) > 4 {
		slices.SortStableFunc(list, byP)
	}
	return list
}

func newBars(frames []trace.Frame) (b bars) {
	for i := range frames {
		b.rows = min(max(b.rows, len(barsOf(&frames[i]))), maxRows)
	}
	return b
}

func (b bars) size() image.Point { return image.Pt(widest, b.rows*rowHeight+2*margin) }

func (b bars) paint(dc *gg.Context, frames []trace.Frame) {
	const left, length = 250, widest - 250 - 70
	list := barsOf(lastBelieved(frames))
	for row, bar := range list[:min(len(list), b.rows)] {
		y := float64(margin + row*rowHeight + rowHeight/2)
		dc.SetColor(solid)
		dc.DrawRectangle(left, y-6, length, 12)
		dc.Fill()
		dc.SetColor(blue)
		dc.DrawRectangle(left, y-6, float64(bar.p)*length, 12)
		dc.Fill()
		if bar.isTrue {
			dc.SetColor(orange)
			dc.DrawCircle(margin+5, y, 5)
			dc.Fill()
		}
		dc.SetColor(ink)
		dc.DrawStringAnchored(clipped(bar.name), margin+18, y, 0, 0.35)
		dc.DrawStringAnchored(fmt.Sprintf("%.1f%%", 100*bar.p), widest-margin, y, 1, 0.35)
	}
}

// clipped cuts the middle out of a name that would not fit its column.
func clipped(name string) string {
	const head, tail = 12, 19
	if runes := []rune(name); len(runes) > head+1+tail {
		return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
	}
	return name
}
