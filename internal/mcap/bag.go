package mcap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/atomicfile"
)

// MaxTopics is the most that a bag may have.
const MaxTopics = 1 << 16

// How the bags that cannot be read begin.
const (
	ros1Magic   = "#ROSBAG V"
	sqliteMagic = "SQLite format 3\x00"
)

// Detect reports whether a file with this name and start is a bag of any kind, or its metadata.
func Detect(name string, start []byte) bool {
	for _, magic := range []string{Magic, ros1Magic, sqliteMagic} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return true
		}
	}
	return isStorage(name) || filepath.Base(name) == metadataName
}

func isStorage(name string) bool {
	suffix := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".zstd"))
	return suffix == ".mcap" || suffix == ".db3"
}

// Bag is the files of a recording.
type Bag struct {
	// Name is the path that it was opened by.
	Name  string
	Files []string
	// Cut lists the files that were found to be cut off.
	Cut []string
}

// Open finds the files of a bag, given its folder, its metadata.yaml or one
// .mcap file. For a bag of another format, the error says how to convert it.
// No output of this process may then replace them.
func Open(name string) (*Bag, error) {
	info, err := os.Stat(name)
	b := &Bag{Name: name, Files: []string{name}}
	switch {
	case err != nil:
	case info.IsDir():
		b.Files, err = filesIn(name)
	case filepath.Base(name) == metadataName:
		b.Files, err = filesIn(filepath.Dir(name))
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is a pipe or a device, but a bag is read more than once; save it to a file first", name)
	}
	if err != nil {
		return nil, err
	}
	atomicfile.Protect(b.Files...)
	return b, checkFormat(b.Files[0])
}

func checkFormat(file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, int64(len(sqliteMagic))))
	const convert = "%s is %s, which reckon does not read; convert it with: " +
		"rosbags-convert --src %q --dst converted --dst-storage mcap (from pip install rosbags)"
	switch {
	case bytes.HasPrefix(start, []byte(ros1Magic)):
		return fmt.Errorf(convert, file, "a ROS 1 bag", file)
	case bytes.HasPrefix(start, []byte(sqliteMagic)), strings.HasSuffix(file, ".db3.zstd"):
		return fmt.Errorf(convert, file, "a bag in SQLite", filepath.Dir(file))
	}
	return err
}

// Messages yields the messages of all the files, in the order in which they are
// stored. Only those of the channels that are wanted have their Data.
func (b *Bag) Messages(ctx context.Context, want func(*Channel) bool) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		more := true // whether the caller wants it
		for _, name := range b.Files {
			err := readPath(name, want, func(m *Message) bool {
				more = yield(m, nil)
				return more && ctx.Err() == nil
			})
			if !more {
				return
			}
			err = cmp.Or(ctx.Err(), err)
			if errors.Is(err, ErrCut) {
				if !slices.Contains(b.Cut, name) {
					b.Cut = append(b.Cut, name)
				}
			} else if err != nil {
				yield(nil, fmt.Errorf("%s: %w", name, err))
				return
			}
		}
	}
}

func readPath(name string, want func(*Channel) bool, yield func(*Message) bool) error {
	f, err := os.Open(name)
	if err != nil {
		return errors.Unwrap(err) // without the name
	}
	defer f.Close()
	return Read(f, want, yield)
}

// Topic sums up the messages on a topic.
type Topic struct {
	Channel
	Messages int
	// First and Last are the earliest and latest of their times.
	First, Last int64
}

// Survey reads the whole bag, and returns the topics that have messages, by
// name. It calls visit for each message of the channels that are wanted.
func (b *Bag) Survey(ctx context.Context, want func(*Channel) bool, visit func(*Message) error) ([]Topic, error) {
	topics := map[string]*Topic{}
	for m, err := range b.Messages(ctx, want) {
		if err != nil {
			return nil, err
		}
		t := topics[m.Topic]
		if t == nil {
			if len(topics) == MaxTopics {
				return nil, fmt.Errorf("%s has over %d topics", b.Name, MaxTopics)
			}
			t = &Topic{Channel: *m.Channel, First: m.Time, Last: m.Time}
			topics[m.Topic] = t
		}
		t.Messages++
		t.First = min(t.First, m.Time)
		t.Last = max(t.Last, m.Time)
		if want(m.Channel) {
			if err := visit(m); err != nil {
				return nil, fmt.Errorf("%s: message %d on %s: %w", b.Name, t.Messages, m.Topic, err)
			}
		}
	}
	var list []Topic
	for _, name := range slices.Sorted(maps.Keys(topics)) {
		list = append(list, *topics[name])
	}
	return list, nil
}
