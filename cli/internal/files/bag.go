package files

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/scanlog"
	"github.com/reckon/reckon/internal/mcap"
)

// IsBag reports whether a path is a ROS bag's folder, or one of its files.
func IsBag(path string) bool { return isBagFolder(path) || KindOf(path) == Bag }

func isBagFolder(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return false // and a pipe is left unopened
	}
	entries, _ := os.ReadDir(path)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return mcap.Detect(e.Name(), nil) })
}

// RecordingFile is a ROS bag or a CARMEN log.
type RecordingFile struct{ facts []worlds.Fact }

// Facts implements [Document].
func (f RecordingFile) Facts() []worlds.Fact { return f.facts }

func readBag(ctx context.Context, name string) (Document, error) {
	bag, err := mcap.Open(name)
	if err != nil {
		return nil, err
	}
	topics, err := bag.Survey(ctx, func(*mcap.Channel) bool { return false }, nil)
	if err != nil {
		return nil, err
	}
	if len(topics) == 0 {
		return nil, fmt.Errorf("%s has no messages", name)
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	messages := 0
	var list []string
	for _, t := range topics {
		first, last = min(first, t.First), max(last, t.Last)
		messages += t.Messages
		list = append(list, fmt.Sprintf("%s (%d of %s)", t.Topic, t.Messages, t.Type))
	}
	return RecordingFile{[]worlds.Fact{
		fact("kind", "bag"),
		fact("files", len(bag.Files)),
		fact("seconds", time.Duration(last-first).Seconds()),
		fact("messages", messages),
		fact("topics", list),
		fact("cut_off", len(bag.Cut) > 0),
	}}, nil
}

func readCarmen(ctx context.Context, name string) (Document, error) {
	var first, last scanlog.Reading
	scans, metres, cut := 0, 0.0, false
	for reading, err := range scanlog.Read(ctx, name, scanlog.Options{Note: func(string) { cut = true }}) {
		if err != nil {
			return nil, err
		}
		if scans == 0 {
			first, last = *reading, *reading
		}
		scans++
		metres += last.Odometry.Distance(reading.Odometry)
		last = *reading
	}
	return RecordingFile{[]worlds.Fact{
		fact("kind", "CARMEN log"),
		fact("seconds", last.Time.Sub(first.Time).Seconds()),
		fact("scans", scans),
		fact("beams", len(first.Scan.Ranges)),
		fact("metres", metres),
		fact("cut_off", cut),
	}}, nil
}
