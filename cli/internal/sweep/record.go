package sweep

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
)

// record is an episode as it is sent and stored. episodes.bin has one for each episode
// of the shard, in the order of episodes.csv. Its bytes are little-endian:
//
//	 0 to 15  float64: reward, discounted return
//	16 to 39  uint64: iterations, nodes, model steps
//	40 to 59  uint32: cell, episode, steps, recoveries, flags
//	60 to 63  the CRC-32 of the rest, which does not match if the episode is unplayed
//
// The flags are 1 if the world has a goal, 2 for a success, 4 if the episode was cut,
// and 8 if it ended. Format 1 lacks the last two, so there an episode that took all
// its steps without success counts as cut.
type record struct {
	eval.Episode
	cell    int
	hasGoal bool
	// cutUnknown is set for a record of format 1, which does not say whether it was cut.
	cutUnknown bool
}

// recordSize divides a disk's sector, so that a write never tears a neighbour.
const recordSize = 64

const (
	hasGoalBit = 1 << iota
	successBit
	cutBit
	endedBit
)

var le = binary.LittleEndian

func (r record) append(b []byte) []byte {
	flags := 0
	if r.hasGoal {
		flags |= hasGoalBit
	}
	if r.Success {
		flags |= successBit
	}
	if r.Cut {
		flags |= cutBit
	} else {
		flags |= endedBit
	}
	start := len(b)
	for _, x := range [...]uint64{
		math.Float64bits(r.Reward), math.Float64bits(r.Return),
		uint64(r.Stats.Iterations), uint64(r.Stats.Nodes), uint64(r.Stats.Steps),
	} {
		b = le.AppendUint64(b, x)
	}
	for _, x := range [...]int{r.cell, r.Index, r.Steps, r.Stats.Recoveries, flags} {
		b = le.AppendUint32(b, uint32(x))
	}
	return le.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
}

// decode returns the record at the start of b, if it is whole and is that of
// the given episode. A place that was never written has none.
func decode(b []byte, cell, index int) (record, bool) {
	long := func(i int) uint64 { return le.Uint64(b[8*i:]) }
	short := func(i int) uint32 { return le.Uint32(b[40+4*i:]) }
	if len(b) < recordSize || int(short(0)) != cell || int(short(1)) != index || short(5) != crc32.ChecksumIEEE(b[:recordSize-4]) {
		return record{}, false
	}
	flags := short(4)
	return record{eval.Episode{
		Index: index, Steps: int(short(2)),
		Reward: math.Float64frombits(long(0)), Return: math.Float64frombits(long(1)),
		Success: flags&successBit != 0, Cut: flags&cutBit != 0,
		Stats: reckon.Stats{
			Work:       reckon.Work{Iterations: int(long(2)), Nodes: int(long(3)), Steps: int(long(4))},
			Recoveries: int(short(3)),
		},
	}, cell, flags&hasGoalBit != 0, flags&(cutBit|endedBit) == 0}, true
}
