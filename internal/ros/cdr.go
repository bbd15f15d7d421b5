package ros

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"strings"
)

// cdr reads the values of a message in OMG's Common Data Representation. Once
// the message has run out it gives zeros, and sets short.
type cdr struct {
	data  []byte // after the header, from which alignment counts
	at    int
	order binary.ByteOrder
	short bool
}

var errShort = errors.New("it is shorter than its type's definition")

func newCDR(message []byte) (*cdr, error) {
	const headerSize = 4
	if len(message) < headerSize || message[0] != 0 || message[1] > 1 {
		return nil, errors.New("it is not in plain CDR, as ROS 2 records messages")
	}
	c := &cdr{data: message[headerSize:], order: binary.BigEndian}
	if message[1] == 1 {
		c.order = binary.LittleEndian
	}
	return c, nil
}

// unsigned reads a number of 1, 2, 4 or 8 bytes, which is aligned to its size.
func (c *cdr) unsigned(size int) uint64 {
	start := (c.at + size - 1) / size * size
	if start+size > len(c.data) {
		c.short = true
		return 0
	}
	c.at = start + size
	switch bytes := c.data[start:]; size {
	case 1:
		return uint64(bytes[0])
	case 2:
		return uint64(c.order.Uint16(bytes))
	case 4:
		return uint64(c.order.Uint32(bytes))
	default:
		return c.order.Uint64(bytes)
	}
}

func (c *cdr) signed(size int) int64 {
	unused := 64 - 8*size
	return int64(c.unsigned(size)) << unused >> unused
}

func (c *cdr) float(size int) float64 {
	if size == 4 {
		return float64(math.Float32frombits(uint32(c.unsigned(4))))
	}
	return math.Float64frombits(c.unsigned(8))
}

// count reads the length of a sequence whose items have at least so many bytes each.
func (c *cdr) count(itemSize int) int {
	n := c.unsigned(4)
	if n > uint64((len(c.data)-c.at)/itemSize) {
		c.short = true
		return 0
	}
	return int(n)
}

func (c *cdr) string() string {
	n := c.count(1)
	c.at += n
	return strings.TrimSuffix(string(c.data[c.at-n:c.at]), "\x00")
}

// Unmarshal decodes a message in CDR into one of this package's types, reusing its slices.
func Unmarshal(message []byte, to any) error {
	c, err := newCDR(message)
	if err != nil {
		return err
	}
	c.decode(reflect.ValueOf(to).Elem())
	if c.short {
		return errShort
	}
	return nil
}

func (c *cdr) decode(v reflect.Value) {
	size := int(v.Type().Size())
	switch kind := v.Kind(); {
	case v.CanFloat():
		v.SetFloat(c.float(size))
	case v.CanInt():
		v.SetInt(c.signed(size))
	case v.CanUint():
		v.SetUint(c.unsigned(size))
	case kind == reflect.String:
		v.SetString(c.string())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			c.decode(v.Field(i))
		}
	case kind == reflect.Slice:
		// A string is larger in memory than in CDR, but no item here is twice so.
		n := c.count(int(v.Type().Elem().Size()+1) / 2)
		v.SetLen(0)
		v.Grow(n)
		v.SetLen(n)
		fallthrough
	default:
		for i := range v.Len() {
			c.decode(v.Index(i))
		}
	}
}
