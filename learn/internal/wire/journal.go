package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Since format 3, a draft's gzip stream may be followed by a journal. That is one more gob
// stream, of Entry values, each in a record: its length and its CRC-32, as little-endian
// 32-bit numbers, and then its bytes. A writer that is killed may leave the last one torn.

const (
	recordHeader = 8
	// mostJournalBytes is where a writer stops, since the same steps are smaller in the gzip stream.
	mostJournalBytes = 64 << 20
)

// Entry is what a log has gained.
type Entry struct {
	ActionNames []string
	Labels      map[int][]string // by column
	Actions     []int16
	Readings    []float64
	// Rewards is nil, or has one for each of Actions. Episodes count from the log's first step.
	Rewards  []float64
	Episodes []int
}

// Journal writes the entries that follow a draft.
type Journal struct {
	encoder *gob.Encoder
	record  bytes.Buffer
	bytes   int
	written Log // only the lengths of its lists, and its columns, count
}

// NewJournal returns the journal of a draft that has some log.
func NewJournal(log *Log) *Journal {
	j := &Journal{written: *log}
	j.encoder = gob.NewEncoder(&j.record)
	return j
}

// Append writes what the log has gained, in one call of w. After an error the journal is of no more use.
func (j *Journal) Append(w io.Writer, log *Log) error {
	if !slices.EqualFunc(j.written.Columns, log.Columns, func(a, b Column) bool { return a.Kind == b.Kind }) {
		return errors.New("the log's columns have changed")
	}
	if j.bytes > mostJournalBytes {
		return errors.New("the journal is full")
	}
	j.record.Reset()
	j.record.Write(make([]byte, recordHeader))
	if err := j.encoder.Encode(log.since(&j.written)); err != nil {
		return err
	}
	record := j.record.Bytes()
	binary.LittleEndian.PutUint32(record, uint32(len(record)-recordHeader))
	binary.LittleEndian.PutUint32(record[4:], crc32.ChecksumIEEE(record[recordHeader:]))
	j.bytes += len(record)
	j.written = *log
	_, err := w.Write(record)
	return err
}

// since returns what l has beyond an earlier state of it.
func (l *Log) since(earlier *Log) *Entry {
	e := &Entry{
		ActionNames: l.ActionNames[len(earlier.ActionNames):],
		Actions:     l.Actions[len(earlier.Actions):],
		Readings:    l.Readings[len(earlier.Readings):],
		Episodes:    l.Episodes[len(earlier.Episodes):],
	}
	if l.Rewards != nil {
		e.Rewards = l.Rewards[len(earlier.Actions):]
	}
	for i, c := range l.Columns {
		if added := c.Labels[len(earlier.Columns[i].Labels):]; len(added) > 0 {
			if e.Labels == nil {
				e.Labels = map[int][]string{}
			}
			e.Labels[i] = added
		}
	}
	return e
}

// add undoes since.
func (l *Log) add(e *Entry) error {
	for column, labels := range e.Labels {
		if column < 0 || column >= len(l.Columns) {
			return errors.New("its journal does not fit its log")
		}
		l.Columns[column].Labels = append(l.Columns[column].Labels, labels...)
	}
	if l.Rewards == nil && e.Rewards != nil {
		l.Rewards = make([]float64, len(l.Actions))
	}
	l.ActionNames = append(l.ActionNames, e.ActionNames...)
	l.Actions = append(l.Actions, e.Actions...)
	l.Readings = append(l.Readings, e.Readings...)
	l.Rewards = append(l.Rewards, e.Rewards...)
	l.Episodes = append(l.Episodes, e.Episodes...)
	return nil
}

// replay adds a journal's entries to a log, up to a last record that is torn.
func (l *Log) replay(journal []byte) error {
	var stream bytes.Buffer
	decoder := gob.NewDecoder(&stream)
	for len(journal) >= recordHeader {
		size := uint64(binary.LittleEndian.Uint32(journal))
		checksum := binary.LittleEndian.Uint32(journal[4:])
		journal = journal[recordHeader:]
		if size > uint64(len(journal)) {
			return nil
		}
		record := journal[:size]
		journal = journal[size:]
		if size == 0 || crc32.ChecksumIEEE(record) != checksum {
			// A power cut can leave zeros where the end of a file was to be.
			if slices.ContainsFunc(journal, func(b byte) bool { return b != 0 }) {
				return fmt.Errorf("the record after step %d fails its checksum", len(l.Actions))
			}
			return nil
		}
		stream.Write(record)
		var e Entry
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		if err := l.add(&e); err != nil {
			return err
		}
	}
	return nil
}
