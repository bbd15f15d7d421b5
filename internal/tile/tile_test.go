package tile_test

import (
	"testing"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/tile"
)

func TestDotsWeighsEachLane(t *testing.T) {
	vectors := make(tile.Tile, 3)
	vectors.Set(0, []float32{1, 2, 4})
	vectors.Set(2, []float32{8, 16, 32})
	vectors.Copy(1, vectors, 2)
	var b tile.Belief
	b.Add(2, 0.5)
	b.Add(1, 0.25)
	b.Pad()
	var got kernel.Row
	vectors.Dots(&b, 3, &got)
	if want := (kernel.Row{2.5, 20, 20}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
