package wire

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

const (
	// Magic begins a learned file.
	Magic = "reckon learned model, format "
	// oldest is the first format that a release wrote, and newest is the one to write.
	oldest, newest = 2, 3
	// maxBytes bounds the gob value. The longest log takes at most 9 bytes a cell.
	maxBytes = 256 << 20
	// slowToCompress is the size from which gzip's default takes over 50 ms.
	slowToCompress = 1 << 20
)

var errTooLarge = fmt.Errorf("a learned model can hold at most %d MB, uncompressed", maxBytes>>20)

// Write writes f in the newest format.
func (f *File) Write(w io.Writer) error {
	var value bytes.Buffer
	if err := gob.NewEncoder(&value).Encode(f.packed()); err != nil {
		return err
	}
	if value.Len() >= maxBytes {
		return errTooLarge
	}
	if _, err := fmt.Fprintf(w, "%s%d\n", Magic, newest); err != nil {
		return err
	}
	level := gzip.DefaultCompression
	if value.Len() > slowToCompress {
		level = gzip.BestSpeed
	}
	compressed, err := gzip.NewWriterLevel(w, level)
	if err != nil {
		return err
	}
	_, err = value.WriteTo(compressed)
	return errors.Join(err, compressed.Close())
}

// Read reads a file in any format that a release has written. The file has a
// log, but it is for the caller to check that its parts fit each other.
func Read(r io.Reader) (*File, error) {
	buffered := bufio.NewReader(r)
	var version int
	if _, err := fmt.Fscanf(buffered, Magic+"%d\n", &version); err != nil {
		return nil, errors.New("not a learned model; make one with reckon learn")
	}
	switch {
	case version < oldest:
		return nil, fmt.Errorf("it is in format %d, which no release of reckon wrote; learn it anew", version)
	case version > newest:
		return nil, fmt.Errorf("it is in format %d, but this reckon reads formats up to %d; use a newer one", version, newest)
	}
	f, err := decode(buffered)
	if err == nil {
		err = f.migrate(version)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, Damaged(err)
	}
	return f, err
}

// Damaged returns the error for a file whose contents make no sense.
func Damaged(cause error) error {
	return fmt.Errorf("the learned model is damaged or cut short (%w); copy it again, as binary, or learn it anew", cause)
}

func decode(r *bufio.Reader) (*File, error) {
	uncompressed, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	uncompressed.Multistream(false)
	limited := &io.LimitedReader{R: uncompressed, N: maxBytes}
	var f File
	if err = gob.NewDecoder(limited).Decode(&f); err == nil {
		_, err = io.Copy(io.Discard, limited) // the checksum is at the end
	}
	switch {
	case limited.N == 0:
		return nil, errTooLarge
	case err != nil:
		return nil, err
	case f.Log == nil:
		return nil, errors.New("it has no log")
	}
	if err := f.unpack(); err != nil {
		return nil, err
	}

	journal, err := io.ReadAll(io.LimitReader(r, maxBytes))
	switch {
	case err != nil:
		return nil, err
	case len(journal) == maxBytes:
		return nil, errTooLarge
	case len(journal) > 0 && !f.Draft:
		return nil, errors.New("it goes on past its end")
	}
	return &f, f.Log.replay(journal)
}

// Each converts every element of a list, between its forms in memory and on the wire.
func Each[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}
