package search

import "math/bits"

// Classes numbers the distinct keys of a list. It keeps its memory between lists.
type Classes struct {
	// slots is a hash table with linear probing. Each holds 1 more than the index
	// of the first key of a class, or 0.
	slots []int32
}

// Number sets classOf[i] to the class of keys[i], from 0 in the order in which
// they first appear, and appends the size of each class to sizes.
func (c *Classes) Number(classOf []int32, keys []uint64, sizes []int32) []int32 {
	const scramble = 0x9e3779b97f4a7c15 // Fibonacci hashing: the product's top bits are well mixed
	base, width := len(sizes), bits.Len(uint(2*len(keys)))
	c.slots = Sized(c.slots, 1<<width)
	slots := c.slots
	clear(slots)
	for i, key := range keys {
		at := int(key * scramble >> (64 - width))
		for slots[at] != 0 && keys[slots[at]-1] != key {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			slots[at] = int32(i + 1)
			classOf[i] = int32(len(sizes) - base)
			sizes = append(sizes, 0)
		}
		class := classOf[slots[at]-1]
		classOf[i] = class
		sizes[base+int(class)]++
	}
	return sizes
}
