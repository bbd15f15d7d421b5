package search

import "math/bits"

// Scramble is the multiplier of Fibonacci hashing: the top bits of its product with
// a key are well mixed.
const Scramble = 0x9e3779b97f4a7c15

// Classes numbers the distinct keys of a list. It keeps its memory between lists.
type Classes struct {
	// slots is a hash table with linear probing. Each holds 1 more than the index
	// of the first key of a class, or 0.
	slots []int32
}

// Number sets classOf[i] to the class of keys[i], from 0 in the order in which
// they first appear, and appends the size of each class to sizes.
func (c *Classes) Number(classOf []int32, keys []uint64, sizes []int32) []int32 {
	base := len(sizes)
	width := bits.Len(uint(2 * len(keys)))
	c.slots = Sized(c.slots, 1<<width)
	slots := c.slots
	clear(slots)
	for i := 0; i < len(keys); {
		key := keys[i]
		at := int(key * Scramble >> (64 - width))
		for slots[at] != 0 && keys[slots[at]-1] != key {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			slots[at] = int32(i + 1)
			classOf[i] = int32(len(sizes) - base)
			sizes = append(sizes, 0)
		}
		// Equal keys often come in runs.
		class, from := classOf[slots[at]-1], i
		for ; i < len(keys) && keys[i] == key; i++ {
			classOf[i] = class
		}
		sizes[base+int(class)] += int32(i - from)
	}
	return sizes
}
