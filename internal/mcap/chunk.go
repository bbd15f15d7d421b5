package mcap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// readChunk streams the records of a chunk, and then checks its sum.
func (r *reader) readChunk(in *bufio.Reader, length int64) error {
	// Two times, the size once decompressed, the checksum, and the length of the compression's name.
	const headerSize, longestName = 8 + 8 + 8 + 4 + 4, 64
	if _, err := io.ReadFull(in, r.header[:headerSize]); err != nil {
		return err
	}
	size := binary.LittleEndian.Uint64(r.header[16:])
	checksum := binary.LittleEndian.Uint32(r.header[24:])
	nameLength := int64(binary.LittleEndian.Uint32(r.header[28:]))
	if nameLength > longestName {
		return errDamaged
	}
	if size > maxChunk {
		return fmt.Errorf("it is a chunk of %d MB, but the limit is %d", size>>20, maxChunk>>20)
	}
	rest, err := r.load(in, nameLength+8)
	if err != nil {
		return err
	}
	compression, stored := string(rest[:nameLength]), int64(binary.LittleEndian.Uint64(rest[nameLength:]))
	after := length - headerSize - int64(len(rest)) - stored
	if stored < 0 || after < 0 {
		return errDamaged
	}

	packed := &io.LimitedReader{R: in, N: stored}
	records, err := r.decompress(compression, packed)
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	r.chunk.Reset(io.TeeReader(io.LimitReader(records, int64(size)), sum))
	if err := r.readChunkRecords(int64(size)); err != nil {
		if _, ended := in.Peek(1); ended != nil && packed.N > 0 && !errors.Is(err, errStopped) {
			return ended
		}
		if ranOut(err) {
			return errDamaged // it is the chunk that is short, and not the file
		}
		return err
	}
	if checksum != 0 && checksum != sum.Sum32() {
		return fmt.Errorf("its checksum is wrong: %w", errDamaged)
	}
	return skip(in, packed.N+after)
}

func (r *reader) decompress(compression string, packed io.Reader) (io.Reader, error) {
	switch compression {
	case "":
		return packed, nil
	case "zstd":
		return r.stream, r.stream.Reset(packed)
	case "lz4":
		r.lz4.Reset(packed)
		return r.lz4, nil
	}
	return nil, fmt.Errorf("it is compressed with %q, but only zstd and lz4 are read", compression)
}

func (r *reader) readChunkRecords(size int64) error {
	for size > 0 {
		op, length, err := r.readPrefix(r.chunk)
		if err != nil {
			return err
		}
		size -= prefixSize + length
		if size < 0 || op == 0 {
			return errDamaged
		}
		if err := r.readRecord(r.chunk, op, length); err != nil {
			return err
		}
	}
	return nil
}
