// Package mcap reads ROS 2 bags in the MCAP format, from its specification
// (https://mcap.dev/spec).
//
// It reads a file from the start and uses no index, so a recording that was cut
// off is read as far as it goes. It holds one message at a time, however large
// the chunks are.
package mcap

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Magic is how a file begins.
const Magic = "\x89MCAP0\r\n"

const zstdMagic = "\x28\xb5\x2f\xfd"

// Limits on a file.
const (
	// MaxRecord is the most bytes in a message that is wanted. Others may be of any size.
	MaxRecord = 32 << 20
	// maxDefinitions bounds all the schemas and channels together.
	maxDefinitions = 32 << 20
	// maxChunk bounds a chunk once it is decompressed. Recorders write about 1 MB, or one large message.
	maxChunk = 1 << 30
	// maxWindow is how far back zstd may refer, which is its own default limit.
	maxWindow = 128 << 20
)

// The records that matter. Readers are to skip all others.
const (
	opFooter  = 0x02
	opSchema  = 0x03
	opChannel = 0x04
	opMessage = 0x05
	opChunk   = 0x06
)

// Schema defines a type of message.
type Schema struct {
	// Type is a name such as sensor_msgs/msg/LaserScan.
	Type string
	// Language is that of the Definition, such as ros2msg.
	Language, Definition string
}

// Channel is a stream of messages on a topic.
type Channel struct {
	Topic string
	// Encoding is that of the messages, which is cdr in ROS 2.
	Encoding string
	Schema
}

// Message is valid until the next is read.
type Message struct {
	*Channel
	// Time is when it was recorded, in nanoseconds.
	Time int64
	// Data is nil unless the channel's was wanted.
	Data []byte
}

// ErrCut says that a file ends before its footer.
var ErrCut = errors.New("it is cut off")

var errStopped = errors.New("the caller wants no more")

// reader walks through one file.
type reader struct {
	want  func(*Channel) bool
	yield func(*Message) bool

	schemas  map[uint16]Schema
	channels map[uint16]*Channel
	defined  int // bytes of them

	message      Message
	header       [32]byte
	record       bytes.Buffer
	inflated     []byte
	chunk        *bufio.Reader
	stream, item *zstd.Decoder // for chunks, and for single messages
	lz4          *lz4.Reader
}

// Read calls yield for each message of a file, until it returns false. Only
// those of the channels that are wanted have their Data. The whole file, or each
// message, may be compressed with zstd, as rosbag2 does.
func Read(file io.Reader, want func(*Channel) bool, yield func(*Message) bool) error {
	r := &reader{
		want: want, yield: yield,
		schemas: map[uint16]Schema{}, channels: map[uint16]*Channel{},
		chunk:  bufio.NewReaderSize(nil, 64<<10),
		stream: newDecoder(maxWindow), item: newDecoder(MaxRecord),
		lz4: lz4.NewReader(nil),
	}
	defer r.stream.Close()
	defer r.item.Close()
	in := bufio.NewReaderSize(file, 64<<10)
	if start, _ := in.Peek(len(zstdMagic)); string(start) == zstdMagic {
		whole := newDecoder(maxWindow)
		defer whole.Close()
		if err := whole.Reset(in); err != nil {
			return err
		}
		in = bufio.NewReaderSize(whole, 64<<10)
	}
	switch err := r.readFile(in); {
	case errors.Is(err, errStopped):
		return nil
	case ranOut(err):
		return ErrCut
	default:
		return err
	}
}

func newDecoder(memory uint64) *zstd.Decoder {
	d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(memory))
	if err != nil {
		panic(err) // the options are constants
	}
	return d
}

func ranOut(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func (r *reader) readFile(in *bufio.Reader) error {
	start, err := in.Peek(len(Magic))
	if string(start) != Magic[:len(start)] {
		return errors.New("it is not an MCAP file")
	}
	if err != nil {
		return err
	}
	if err := skip(in, int64(len(Magic))); err != nil {
		return err
	}
	for offset := int64(len(Magic)); ; {
		op, length, err := r.readPrefix(in)
		switch {
		case err != nil:
		case op == opFooter:
			return nil
		case op == 0 && length == 0:
			return io.ErrUnexpectedEOF // a power cut leaves zeros
		case op == opChunk:
			err = r.readChunk(in, length)
		default:
			err = r.readRecord(in, op, length)
		}
		if err != nil {
			return fmt.Errorf("the record at byte %d: %w", offset, err)
		}
		offset += prefixSize + length
	}
}

const prefixSize = 9

func (r *reader) readPrefix(in io.Reader) (op byte, length int64, err error) {
	if _, err := io.ReadFull(in, r.header[:prefixSize]); err != nil {
		return 0, 0, err
	}
	op, length = r.header[0], int64(binary.LittleEndian.Uint64(r.header[1:]))
	if length < 0 || length > 1<<40 || op == 0 && length != 0 {
		return 0, 0, errDamaged
	}
	return op, length, nil
}

var errDamaged = errors.New("it is damaged; mcap recover may save the rest")

func skip(in *bufio.Reader, n int64) error {
	for ; n > 0; n -= math.MaxInt32 {
		if _, err := in.Discard(int(min(n, math.MaxInt32))); err != nil {
			return err
		}
	}
	return nil
}

// load reads n bytes. Memory grows only as they arrive, whatever the file claims.
func (r *reader) load(in io.Reader, n int64) ([]byte, error) {
	if n > MaxRecord {
		return nil, fmt.Errorf("it has %d MB, but the limit is %d", n>>20, MaxRecord>>20)
	}
	r.record.Reset()
	_, err := io.CopyN(&r.record, in, n)
	return r.record.Bytes(), err
}

func (r *reader) readRecord(in *bufio.Reader, op byte, length int64) error {
	switch op {
	case opMessage:
		return r.readMessage(in, length)
	case opSchema, opChannel:
		content, err := r.load(in, length)
		if err != nil {
			return err
		}
		return r.define(op, content)
	}
	return skip(in, length)
}

// define takes a schema or a channel. Each begins with its number, and has three or two strings.
func (r *reader) define(op byte, content []byte) error {
	f := fields{rest: content}
	id := f.uint16()
	if op == opSchema {
		if _, known := r.schemas[id]; known || id == 0 {
			return nil
		}
		r.schemas[id] = Schema{Type: f.string(), Language: f.string(), Definition: f.string()}
	} else {
		if r.channels[id] != nil {
			return nil
		}
		r.channels[id] = &Channel{Schema: r.schemas[f.uint16()], Topic: f.string(), Encoding: f.string()}
	}
	r.defined += len(content)
	if r.defined > maxDefinitions {
		return fmt.Errorf("the file's schemas and channels have over %d MB", maxDefinitions>>20)
	}
	if f.short {
		return errDamaged
	}
	return nil
}

func (r *reader) readMessage(in *bufio.Reader, length int64) error {
	const headerSize = 2 + 4 + 8 + 8 // channel, sequence, log time, publish time
	if length < headerSize {
		return errDamaged
	}
	if _, err := io.ReadFull(in, r.header[:headerSize]); err != nil {
		return err
	}
	channel := r.channels[binary.LittleEndian.Uint16(r.header[:])]
	if channel == nil {
		return errDamaged
	}
	r.message = Message{Channel: channel, Time: int64(binary.LittleEndian.Uint64(r.header[6:]))}
	var err error
	if r.want(channel) {
		r.message.Data, err = r.loadData(in, length-headerSize)
	} else {
		err = skip(in, length-headerSize)
	}
	if err != nil {
		return fmt.Errorf("a message on %s: %w", channel.Topic, err)
	}
	if !r.yield(&r.message) {
		return errStopped
	}
	return nil
}

func (r *reader) loadData(in io.Reader, length int64) ([]byte, error) {
	data, err := r.load(in, length)
	if err != nil || !bytes.HasPrefix(data, []byte(zstdMagic)) { // CDR begins with a 0
		return data, err
	}
	r.inflated, err = r.item.DecodeAll(data, r.inflated[:0])
	if err != nil {
		return nil, errDamaged
	}
	return r.inflated, nil
}

// fields hands out the parts of a record in turn, and zeros if it is too short.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n uint32) []byte {
	if uint64(n) > uint64(len(f.rest)) {
		f.short = true
		return make([]byte, min(n, 4))
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) uint16() uint16 { return binary.LittleEndian.Uint16(f.take(2)) }
func (f *fields) string() string { return string(f.take(binary.LittleEndian.Uint32(f.take(4)))) }
