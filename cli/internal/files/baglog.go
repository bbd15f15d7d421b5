package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/mcap"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/suggest"
)

// maxBagText bounds the cells of the topics that are read as a log.
const maxBagText = 512 << 20

// unobserved are the types that are read only if they are asked for: ROS's own bookkeeping, and pictures of all kinds.
var unobserved = []string{
	"Log", "ParameterEvent", "Clock", "TFMessage", "DiagnosticArray", "WriteSplitEvent", "TransitionEvent",
	"Image", "CompressedImage", "CameraInfo", "PointCloud", "PointCloud2", "OccupancyGrid", "Marker", "MarkerArray", "Path",
}

// bagLog is the messages of some topics, as rows of cells.
type bagLog struct {
	topics  map[string]*loggedTopic
	columns []string
	varies  []bool // whether each column ever changes
	rows    []bagRow
	text    int
}

type loggedTopic struct {
	definition *ros.Definition
	column     int      // its first
	first      []string // the cells of its first message
}

type bagRow struct {
	time  int64
	topic *loggedTopic
	cells []string
}

// ReadBagLog reads the topics of a bag that a layout names. A column is like
// /cmd_vel/linear/x, and the start of such a name stands for all under it that
// ever change. A report's lines count the messages of those topics.
func ReadBagLog(ctx context.Context, name string, layout steps.Layout) (*steps.Log, steplog.Report, error) {
	bag, err := mcap.Open(name)
	if err != nil {
		return nil, steplog.Report{}, err
	}
	table, err := readBagTable(ctx, bag, &layout)
	if err != nil {
		return nil, steplog.Report{}, err
	}
	log, report, err := table.Log(layout)
	for _, file := range bag.Cut {
		report.Notes = append(report.Notes, file+" is cut off, and is read as far as it goes")
	}
	return log, report, err
}

// readBagTable also writes out the layout's names in full.
func readBagTable(ctx context.Context, bag *mcap.Bag, layout *steps.Layout) (*steplog.Table, error) {
	topics, err := bag.Survey(ctx, func(*mcap.Channel) bool { return false }, nil)
	if err != nil {
		return nil, err
	}
	b := &bagLog{topics: map[string]*loggedTopic{}}
	if err := b.choose(topics, layout); err != nil {
		return nil, fmt.Errorf("%s: %w", bag.Name, err)
	}
	if _, err := bag.Survey(ctx, func(c *mcap.Channel) bool { return b.topics[c.Topic] != nil }, b.add); err != nil {
		return nil, err
	}
	layout.Action = strings.Join(b.expand(strings.Split(layout.Action, ",")), ",")
	layout.Reward = strings.Join(b.expand([]string{layout.Reward}), ",")
	layout.Episode = strings.Join(b.expand([]string{layout.Episode}), ",")
	layout.Columns = b.expand(layout.Columns)

	slices.SortStableFunc(b.rows, func(p, q bagRow) int { return cmp.Compare(p.time, q.time) })
	table, cells := steplog.NewTable(bag.Name, b.columns), make([]string, len(b.columns))
	for i, row := range b.rows {
		clear(cells)
		copy(cells[row.topic.column:], row.cells)
		if err := table.Add(i+1, cells); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// under reports whether a name is some other, or lies under it.
func under(name, top string) bool {
	return strings.HasPrefix(path.Clean("/"+name)+"/", path.Clean("/"+top)+"/")
}

// choose finds the topics that a layout names, and fills in what it leaves open.
func (b *bagLog) choose(topics []mcap.Topic, layout *steps.Layout) error {
	var names, commands []string
	for _, t := range topics {
		names = append(names, t.Topic)
		if strings.HasPrefix(path.Base(t.Type), "Twist") || path.Base(t.Topic) == "action" {
			commands = append(commands, t.Topic)
		}
		if layout.Reward == "" && path.Base(t.Topic) == "reward" {
			layout.Reward = t.Topic
		}
	}
	switch {
	case len(topics) == 0:
		return errors.New("it has no messages")
	case layout.Action == "" && len(commands) != 1:
		return fmt.Errorf("choose the topic of the robot's actions with --action, from %.500s", strings.Join(names, ", "))
	case layout.Action == "":
		layout.Action = commands[0]
	}
	roles := append(strings.Split(layout.Action, ","), layout.Reward, layout.Episode)
	if layout.Columns == nil {
		for _, t := range topics {
			taken := slices.ContainsFunc(roles, func(role string) bool { return under(role, t.Topic) })
			if !taken && !slices.Contains(unobserved, path.Base(t.Type)) && !strings.Contains(t.Topic, "/_") {
				layout.Columns = append(layout.Columns, t.Topic)
			}
		}
	}
	for _, name := range slices.Concat(roles, layout.Columns) {
		if name == "" {
			continue
		}
		// Topics are sorted, so the last that fits is the longest.
		fitting := slices.DeleteFunc(slices.Clone(topics), func(t mcap.Topic) bool { return !under(name, t.Topic) })
		if len(fitting) == 0 {
			return suggest.Unknown("topic", name, names)
		}
		if err := b.include(fitting[len(fitting)-1]); err != nil {
			return err
		}
	}
	return nil
}

func (b *bagLog) include(t mcap.Topic) error {
	if b.topics[t.Topic] != nil {
		return nil
	}
	if t.Language != "ros2msg" || t.Encoding != "cdr" {
		return fmt.Errorf("%s has %q messages defined in %q, but only cdr and ros2msg are read; "+
			"list the other topics in --columns", t.Topic, t.Encoding, t.Language)
	}
	definition, err := ros.ParseDefinition(t.Type, t.Definition)
	if err != nil {
		return fmt.Errorf("%s: %w; list the other topics in --columns", t.Topic, err)
	}
	b.topics[t.Topic] = &loggedTopic{definition: definition, column: len(b.columns)}
	for _, column := range definition.Columns() {
		b.columns = append(b.columns, t.Topic+"/"+column)
		b.varies = append(b.varies, false)
	}
	return nil
}

func (b *bagLog) add(m *mcap.Message) error {
	t := b.topics[m.Topic]
	cells, err := t.definition.Cells(m.Data)
	if err != nil {
		return err
	}
	if t.first == nil {
		t.first = cells
	}
	for i, cell := range cells {
		b.varies[t.column+i] = b.varies[t.column+i] || cell != t.first[i]
		b.text += len(cell)
	}
	b.rows = append(b.rows, bagRow{m.Time, t, cells})
	if b.text > maxBagText || len(b.rows)*max(1, len(b.columns)) > steps.MaxCells {
		return fmt.Errorf("%w; choose fewer topics with --columns", steps.ErrFull)
	}
	return nil
}

// expand replaces each name by the columns under it that ever change, or by all of them if none does.
func (b *bagLog) expand(names []string) (columns []string) {
	for _, name := range names {
		var all, varying []string
		for i, column := range b.columns {
			if name == "" || !under(column, name) {
				continue
			}
			all = append(all, column)
			if b.varies[i] {
				varying = append(varying, column)
			}
		}
		switch {
		case varying != nil:
			columns = append(columns, varying...)
		case all != nil:
			columns = append(columns, all...)
		default:
			columns = append(columns, name) // an item of a list, or a mistake that the table will name
		}
	}
	return columns
}
