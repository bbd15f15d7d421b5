package steplog_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
)

// lines turns the bars in a one-line sample into line ends.
func lines(text string) string { return strings.ReplaceAll(text, "|", "\n") + "\n" }

// repeat returns n lines.
func repeat(n int, line func(i int) string) (text string) {
	for i := range n {
		text += line(i) + "\n"
	}
	return text
}

func TestWhatToolsExport(t *testing.T) {
	const plain = "action,range|cw,0.4|ccw,1.2|cw,2.5"
	const pairs = "action,r[0],r[1]|cw,0.4,1.5|ccw,inf,2"
	for _, c := range []struct {
		name, text, want string
		layout           learn.Layout
	}{
		{name: "NumPy's header", text: "# action,range|cw,0.4|ccw,1.2|cw,2.5", want: plain},
		{name: "a header among comments", text: "# lab, Monday|#action,range|# in metres|cw,0.4|ccw,1.2|cw,2.5", want: plain},
		{name: "savetxt with spaces", text: "# action range|1.0e+00 4.0e-01|0.0e+00 1.2e+00", want: "action,range|1,0.4|0,1.2"},
		{name: "commas over spaces", text: "# t,motor,x|1 1 0.4|2 2 0.3", want: "action,x|1,0.4|2,0.3", layout: learn.Layout{Action: "motor"}},
		{name: "joined savetxt files", text: "# action,x|a,2|# action,x|b,3", want: "action,x,episode|a,2,1|b,3,2"},
		{name: "# for the row number", text: "#,action,range|1,cw,0.4|2,ccw,1.2|3,cw,2.5", want: plain},
		{name: "prose is no header", text: "# my log|cw,0.4|ccw,1.2", want: "action,column2|cw,0.4|ccw,1.2"},
		{name: "rows commented out", text: "action,range|cw,0.4|#cw,9|#cw,9|# a, \"b|ccw,1.2|#up,3|cw,2.5", want: plain},
		{name: "colours", text: "c,action|#ff0000,a|white,b|# no, sorry|#00ff00,a", want: "action,c|a,#ff0000|b,white|a,#00ff00"},
		{name: "tags", text: "tag,action|#7,a|none,b|#7,a|#12,b", want: "action,tag|a,#7|b,none|a,#7|b,#12"},
		{name: "#N/A first", text: "x,y,action|2,3,a|#N/A,4,b", want: "action,x,y|a,2,3|b,,4"},

		{name: "infinities", text: "action,x|a,inf|a,-Infinity|a,.inf|a,1|a,-nan", want: "action,x|a,inf|a,-inf|a,inf|a,1|a,"},
		{name: "tuples", text: `action,r|cw,"(0.4, 1.5)"|ccw,"(inf, 2.0)"`, want: pairs},
		{name: "lists without quotes", text: "action,r|cw,[0.4, 1.5]|ccw,[inf, 2]", want: pairs},
		{name: "wrapped arrays", text: `action,r|cw,"[0.4| 1.5]"|ccw,[inf 2. ]`, want: pairs},
		{name: "ROS 2 arrays", text: `action,r|cw,"array('f', [0.4, 1.5])"|ccw,"array([inf, 2.], dtype=float32)"`, want: pairs},
		{name: "NumPy scalars", text: `action,r|cw,"[np.float64(0.4), np.float64(1.5)]"|ccw,"[[inf], [2]]"`, want: pairs},
		{name: "bare lists", text: "action,r|cw,0.4;1.5|ccw,inf;2", want: pairs},
		{name: "a list by name", text: "action,x,r|cw,7,0.4 1.5|ccw,8,inf 2", want: pairs, layout: learn.Layout{Columns: []string{"r"}}},
		{name: "one item", text: "action,r|cw,[2 3]", want: "action,r[1]|cw,3", layout: learn.Layout{Columns: []string{"r[1]"}}},
		{name: "uneven lists that recur", text: "action,s|a,[1]|a,[1 2]|a,[1]|a,[1 2]", want: "action,s|a,[1]|a,[1 2]|a,[1]|a,[1 2]"},
		{name: "lists learned as labels", text: "action,s|a,[1 2]", want: "action,s|a,[1 2]",
			layout: learn.Layout{Columns: []string{"s"}, Labelled: []string{"s"}}},
		{name: "printed tuples", text: "('action', 'range')|('cw', 0.4)|('ccw', 1.2)|('cw', 2.5)", want: plain},

		{name: "Arduino's monitor", text: "10:00:01.123 -> action,range|10:00:01.223 -> cw,0.4|10:00:01.323 -> ccw,1.2|" +
			"10:00:01.423 -> cw,2.5", want: plain},
		{name: "Arduino's plotter", text: "action:cw,range:0.4|action:ccw,range:1.2|action:cw,range:2.5", want: plain},
		{name: "units in cells", text: "action,range|cw,0.4 m|ccw,1.2 m|cw,2.5m", want: plain},
		{name: "a row of units", text: "time,action,range|[s],,[m]|1,cw,0.4|2,ccw,1.2|3,cw,2.5", want: plain},
		{name: "an action like a unit", text: "action,x|in,|out,3|in,2", want: "action,x|in,|out,3|in,2"},
		{name: "Unicode forms", text: "action,x|zur\u00fcck,a b|zuru\u0308ck,a\u00a0b", want: "action,x|zur\u00fcck,a b|zur\u00fcck,a b"},
		{name: "rostopic", text: "%time,field.header.seq,field.header.stamp,field.header.frame_id,field.action,range|" +
			"1798000000100000000,5,0,base,cw,0.4|1798000000200000000,6,0,base,ccw,1.2|1798000000300000000,7,0,base,cw,2.5", want: plain},
		{name: "a ROS 2 stamp", text: "sec,nanosec,action,range|9,900,cw,0.4|10,100,ccw,1.2|10,50,cw,2.5", want: plain},
		{name: "time steps", text: "dt,field.scan_time,action,range|0.11,0.2,cw,0.4|0.09,0.21,ccw,1.2|0.1,0.19,cw,2.5", want: plain},
		{name: "a wall clock", text: "hour,minute,second,ms,action,range|9,59,58,700,cw,0.4|9,59,59,20,ccw,1.2|10,0,0,5,cw,2.5", want: plain},
		{name: "an echo's time", text: "action,echo_time|a,5|a,3|a,6|a,2", want: "action,echo_time|a,5|a,3|a,6|a,2"},

		{name: "t and y as names", text: "t,u,y|0,1,5|1,2,3|2,1,4", want: "action,y|1,5|2,3|1,4", layout: learn.Layout{Action: "2"}},
		{name: "angles as names", text: "time,motor,-90,90|1,1,5,6|2,2,3,4", want: "action,-90,90|1,5,6|2,3,4", layout: learn.Layout{Action: "2"}},
		{name: "pandas' floats", text: ",action,x|0,,5|1,1.0,3|2,1,4|3,-0.0,5|4,nan,6", want: "action,x|,5|1,3|1,4|0,5|,6"},
		{name: "codes keep their zeros", text: "action,x|01,5|10,3|1,4", want: "action,x|01,5|10,3|1,4"},
		{name: "two columns", text: "v,w,x|0.2,0.0,5|0,2,3|0.20,,4", want: `action,x|"[0.2,0]",5|"[0,2]",3|"[0.2,2]",4`,
			layout: learn.Layout{Action: "v,w"}},
		{name: "a list as the action", text: "action,x|[0.2 0. ],5|[0. 2.],3", want: `action,x|"[0.2,0]",5|"[0,2]",3`},
		{name: "given bins", text: "action,x|0.1,5|0.3,3|0.9,4", want: "action,x|0.2,5|0.2,3|0.9,4",
			layout: learn.Layout{ActionBins: []steps.Bins{{Column: "action", Cuts: []float64{0.5}}}}},
		{name: "Gymnasium's flag", text: "action,x,done|a,2,False|a,3,True|b,2,False",
			want: "action,x,done,episode|a,2,false,1|a,3,true,1|b,2,false,2"},

		{name: "the last reward", text: "x,action,reward,episode|2,a,0,1|3,b,9,1|2,a,0,2|4,,,2", layout: learn.Layout{ActionAfter: true},
			want: "action,x,reward,episode|,2,0,1|a,3,0,1|b,,9,1|,2,0,2|a,4,0,2"},
		{name: "topics in turn", text: "__time,/cmd/action,/a,/b,/reward/data|0,,7,,|1,1,,,|2,,2,,|3,,,3,|4,,4,,|5,,,,1|6,2,,,|7,,5,6,",
			want: "action,/a,/b,reward|,7,,0|1,4,3,1|2,5,6,0"},
		{name: "topics in turn, said to be after", text: "x,action|2,|,a|3,|,b|4,", want: "action,x|,2|a,3|b,4",
			layout: learn.Layout{ActionAfter: true}},
		{name: "a stream of commands", text: "action,x|a,|b,|,2|c,|a,|,3", want: "action,x|b,2|a,3"},
		{name: "a Twist's unused fields", text: "v,vy,x|1,0,|2,0,|,,5|3,0,|1,0,|,,6|2,0,|3,0,|,,5|1,0,|2,0,|,,6",
			want: "action,x|2,5|1,6|3,5|2,6", layout: learn.Layout{Action: "v"}},
		{name: "a topic for each wheel", text: "l,r,x|1,,|,2,|,,5|3,,|,4,|,,6", want: `action,x|"[1,2]",5|"[3,4]",6`,
			layout: learn.Layout{Action: "l,r"}},
		{name: "one sensor apart", text: "action,x,y|a,2,|,,3|b,4,|,,5|a,2,|,,3|b,4,|,,5", want: "action,x,y|a,2,3|b,4,5|a,2,3|b,4,5"},
		{name: "a role's name on a sensor", text: "action,/reward/data|a,2", want: "action,/reward/data|a,2",
			layout: learn.Layout{Columns: []string{"/reward/data"}}},
		{name: "other topics' rows", text: "action,x,y|a,2,|,,3|b,4,", want: "action,x|a,2|b,4", layout: learn.Layout{Columns: []string{"x"}}},
	} {
		got, _, err := rewrite(lines(c.text), c.layout)
		if got != lines(c.want) {
			t.Errorf("%s: %v\n got %s\nwant %s", c.name, err, strings.ReplaceAll(got, "\n", "|"), c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	backwards := "time,action,x\n" + repeat(9, func(i int) string { return fmt.Sprintf("%d,a,%d", 20-i, i%3) })
	for text, want := range map[string]string{
		"action,x|a,1|zur\xfcck,2":            "log.csv:3: the cell \"zur\\xfcck\" is not UTF-8; save the file as UTF-8",
		"action,x \xb0|a,1":                   "log.csv:1: the cell",
		"\ufeffaction,x|\xed\xe0,1":           "log.csv:2: the cell",
		"t,v,omega,r0|0,0.1,0,1|1,0.1,0.2,2":  "of t, v, omega, r0 with --action",
		"action,x|,1|,2|a,":                   "no usable step",
		"action,x,reward|a,1,0|a,2,-inf":      "log.csv:3: the column reward has -inf",
		"action,r|a,[1 2]|a,[1 2 3]|a,[4 5]":  "log.csv:3: the lists in the column r have 2 items",
		"action,r|a,[1 2 ... 5 6]":            "log.csv:2: the column r has a list that was shortened",
		"action,r|a,[1 2]|a,[3 4]|a,[5 oops]": "log.csv:4: the column r has \"[5 oops]\" among lists",
		"action,r|a,30 cm|a,0.4 m":            "log.csv:3: the column r has \"0.4 m\" among numbers in cm",
		"/a/cmd,/b/cmd,x|1,2,3":               "could be any of /a/cmd, /b/cmd",
		backwards:                             "the column time runs backwards",
	} {
		if _, _, err := rewrite(lines(text), learn.Layout{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestClocksByBehaviour(t *testing.T) {
	for name, c := range map[string]struct {
		value func(row int) int
		kept  bool
	}{
		"a clock that restarts":           {func(row int) int { return row%130*100 + row%7 }, false},
		"a step counter":                  {func(row int) int { return row % 10 }, false},
		"a place reached from one side":   {func(row int) int { return row % 10 / 2 }, true},
		"a heading that wraps many times": {func(row int) int { return row * 7 % 360 }, true},
	} {
		text := "a,action,x,episode\n" + repeat(300, func(row int) string {
			return fmt.Sprintf("%d,go,%d,%d", c.value(row), row*row%3, row/10)
		})
		got, _, err := rewrite(text, learn.Layout{})
		if err != nil || strings.HasPrefix(got, "action,a,x") != c.kept {
			t.Errorf("%s: %v %.30q", name, err, got)
		}
	}
}

func TestPandasNumbersItsColumns(t *testing.T) {
	text := "0,1,2\n" + repeat(12, func(i int) string { return fmt.Sprintf("%d,%d.5,%d.5", i%2, i%3, i%4) })
	got, _, err := rewrite(text, learn.Layout{Action: "0"})
	if !strings.HasPrefix(got, "action,1,2\n0,0.5,0.5\n") {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestContinuousActionsAreGrouped(t *testing.T) {
	r := reckon.NewRand(1)
	sample := func() string {
		return "action,x\n" + repeat(400, func(i int) string {
			return fmt.Sprintf("%.5f,%d", float64(min(i%3, 1))*(2*r.Float64()-1), i%5)
		})
	}
	first, notes, err := steplog.Read("log", strings.NewReader(sample()), learn.Layout{})
	if err != nil || len(first.ActionNames) > 7 || len(notes) != 1 || !strings.Contains(notes[0], "continuous") {
		t.Fatal(first.ActionNames, notes, err)
	}
	stop, slow, back := first.FindAction("0.0"), first.FindAction("0.001"), first.FindAction("-0.001")
	if first.ActionNames[stop] != "0" || min(slow, back) < 0 || slow == stop || back == stop || slow == back {
		t.Errorf("0 and slow moves are %d, %d and %d of %v", stop, slow, back, first.ActionNames)
	}
	second, _, err := steplog.Read("log", strings.NewReader(sample()), first.Layout)
	if err != nil || !slices.Equal(slices.Sorted(slices.Values(first.ActionNames)), slices.Sorted(slices.Values(second.ActionNames))) {
		t.Errorf("a second log has %v, not %v: %v", second.ActionNames, first.ActionNames, err)
	}
}

func TestSlipsArePointedOut(t *testing.T) {
	common := repeat(10, func(i int) string { return fmt.Sprintf("left,%d\nx+,1\nx-,2\nright,3", i%3) })
	for slip, notes := range map[string]int{"left.": 1, "lfet": 1, "rigt": 1, "back": 0} {
		_, got, err := rewrite("action,x\n"+common+slip+",1\n", learn.Layout{})
		if err != nil || len(got) != notes || notes > 0 && !strings.Contains(got[0], slip) {
			t.Errorf("%s: %v %v", slip, got, err)
		}
	}
}

// However topics are interleaved, each action gets the last readings before the
// next, and every row is either in a step or counted as left out.
func TestMessagesOfAnyRate(t *testing.T) {
	for seed := range uint64(30) {
		r := reckon.NewRand(seed)
		table := steplog.NewTable("bag", []string{"action", "x", "y"})
		var want []float64
		rows, stale := 0, 0
		add := func(column int, text string) {
			cells := make([]string, 3)
			cells[column] = text
			rows++
			if err := table.Add(rows, cells); err != nil {
				t.Fatal(err)
			}
		}
		for range 40 {
			add(0, fmt.Sprint(r.IntN(3)))
			last := []float64{math.NaN(), math.NaN()}
			for range 1 + r.IntN(4) {
				sensor := r.IntN(2)
				if !math.IsNaN(last[sensor]) {
					stale++
				}
				last[sensor] = float64(2 + r.IntN(5))
				add(1+sensor, fmt.Sprint(last[sensor]))
			}
			want = append(want, last...)
		}
		log, report, err := table.Log(learn.Layout{})
		if err != nil || fmt.Sprint(log.Readings) != fmt.Sprint(want) {
			t.Fatalf("seed %d: %v\n%v\n%v", seed, err, log, want)
		}
		if report.Rows != rows || len(report.LeftOut) != 1 || report.LeftOut[0].Rows != stale {
			t.Errorf("seed %d: %d rows and %d stale, but %+v", seed, rows, stale, report)
		}
	}
}
