package table

import (
	"encoding/binary"
	"math"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/tile"
)

// Vector is an alpha vector: the value, in each state of a block, of a plan that
// begins with Action.
type Vector struct {
	Block, Action int
	Values        packed
}

// packed is numbers that the cache stores in four bytes each, where gob would take six.
type packed []float32

// GobEncode implements [encoding/gob.GobEncoder].
func (p packed) GobEncode() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []float32(p))
}

// GobDecode implements [encoding/gob.GobDecoder].
func (p *packed) GobDecode(data []byte) error {
	*p = make(packed, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, []float32(*p))
	return err
}

// Vectors is a set of alpha vectors, laid out for finding the best at a belief.
// Every block has at least one.
type Vectors struct {
	All    []Vector
	blocks []vectorBlock
}

type vectorBlock struct {
	members []int32 // in All
	tiles   []tile.Tile
}

// NewVectors returns the set for a table.
func NewVectors(t *Table, vectors []Vector) *Vectors {
	v := &Vectors{blocks: make([]vectorBlock, t.Blocks())}
	for _, vector := range vectors {
		v.add(vector)
	}
	return v
}

func (v *Vectors) add(vector Vector) {
	b := &v.blocks[vector.Block]
	lane := len(b.members) % kernel.Lanes
	if lane == 0 {
		b.tiles = append(b.tiles, make(tile.Tile, len(vector.Values)))
	}
	b.tiles[len(b.tiles)-1].Set(lane, vector.Values)
	b.members = append(b.members, int32(len(v.All)))
	v.All = append(v.All, vector)
}

// match is the best vector at a belief.
type match struct {
	vector int32
	value  float32
}

// best finds the best vector at each of some beliefs, whose states are numbered
// within a block, and returns the work. Taking them together reads each tile once.
func (v *Vectors) best(block int, beliefs []tile.Belief, matches []match) (work float64) {
	b := &v.blocks[block]
	for i := range beliefs {
		beliefs[i].Pad()
		matches[i] = match{b.members[0], -math.MaxFloat32}
		work += float64(len(b.tiles)) * (tileCost + tileRowCost*float64(len(beliefs[i].States)))
	}
	var dots kernel.Row
	for k, t := range b.tiles {
		members := b.members[k*kernel.Lanes : min((k+1)*kernel.Lanes, len(b.members))]
		for i := range beliefs {
			t.Dots(&beliefs[i], len(members), &dots)
			for lane, vector := range members {
				if dots[lane] > matches[i].value {
					matches[i] = match{vector, dots[lane]}
				}
			}
		}
	}
	return work
}
