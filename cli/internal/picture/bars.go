package picture

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"git.sr.ht/~sbinet/gg"

	"github.com/reckon/reckon/cli/internal/trace"
)

// bars paints a model's likeliest states, and marks the true one.
type bars struct{ rows int }

const rowHeight = 22

func newBars(frames []trace.Frame) (b bars) {
	const most = 12
	for _, f := range frames {
		b.rows = min(max(b.rows, len(f.Belief.Names)), most)
	}
	return b
}

func (b bars) size() image.Point { return image.Pt(widest, b.rows*rowHeight+2*margin) }

func (b bars) paint(dc *gg.Context, frames []trace.Frame) {
	const left, length = 250, widest - 250 - 70
	now := &frames[len(frames)-1]
	order := make([]int, len(now.Belief.Names))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(now.Belief.P[j], now.Belief.P[i]) })
	for row, i := range slices.Sorted(slices.Values(order[:min(len(order), b.rows)])) {
		y, p := float64(margin+row*rowHeight+rowHeight/2), float64(now.Belief.P[i])
		dc.SetColor(solid)
		dc.DrawRectangle(left, y-6, length, 12)
		dc.Fill()
		dc.SetColor(blue)
		dc.DrawRectangle(left, y-6, p*length, 12)
		dc.Fill()
		if now.Belief.Names[i] == now.State {
			dc.SetColor(orange)
			dc.DrawCircle(margin+5, y, 5)
			dc.Fill()
		}
		dc.SetColor(ink)
		dc.DrawStringAnchored(clipped(now.Belief.Names[i]), margin+18, y, 0, 0.35)
		dc.DrawStringAnchored(fmt.Sprintf("%.1f%%", 100*p), widest-margin, y, 1, 0.35)
	}
}

// clipped shortens a name to fit its column.
func clipped(name string) string {
	if runes := []rune(name); len(runes) > 32 {
		return string(runes[:31]) + "…"
	}
	return name
}
