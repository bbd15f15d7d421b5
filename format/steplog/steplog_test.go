package steplog_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/learn"
)

const (
	header = "action,left,front,distance\n"
	rows   = "forward,true,false,64.1\nleft,false,true,30.7\nleft,true,,1033\nback,false,false,\n" +
		"forward,true,true,35\nleft,true,false,0.5\nback,false,true,66.25\nleft,true,true,31\n"
	clean = header + rows
)

// rewrite reads a log and writes it again.
func rewrite(text string, l learn.Layout) (string, []string, error) {
	log, notes, err := steplog.Read("log.csv", strings.NewReader(text), l)
	if err != nil {
		return "", nil, err
	}
	var out strings.Builder
	err = steplog.Write(&out, log)
	return out.String(), notes, err
}

func replace(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// prefix puts a first column on each line.
func prefix(name string, cell func(row int) string) string {
	text := name + "," + header
	for row, line := range strings.Split(strings.TrimSpace(rows), "\n") {
		text += cell(row) + "," + line + "\n"
	}
	return text
}

func TestLogsAsPeopleSaveThem(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+replace(clean, ",", "\t", "\n", "\r\n"))))
	for name, text := range map[string]string{
		"clean":                      clean,
		"semicolons, decimal commas": "sep=;\n" + replace(clean, ",", ";", ".", ","),
		"quoted decimal commas":      replace(clean, "64.1", `"64,1"`, "30.7", `"30,7"`, "0.5", `"0,5"`, "66.25", `"66,25"`),
		"thousands":                  replace(clean, "1033", `"1,033.0"`),
		"UTF-16 with tabs":           string(wide),
		"a BOM and CRLF":             "\ufeff" + replace(clean, "\n", "\r\n"),
		"carriage returns":           replace(clean, "\n", "\r"),
		"TRUE, 1 and yes":            replace(clean, "d,true", "d,TRUE", "t,true", "t,1", "true", "yes", "k,false", "k,0", "false", "No"),
		"ones and zeros":             replace(clean, "true", "1", "false", "0"),
		"spaces":                     replace(clean, ",", " , ", "\n", " \n "),
		"spaces to separate":         replace(clean, ",,", "  NA  ", ",\n", " NaN\n", ",", "  "),
		"letter case":                replace(strings.ToUpper(clean), "\nLEFT,TRUE", "\nLeft,True"),
		"a title":                    "Walk 3, in the lab\nDate:,2027-01-02\n\n" + clean,
		"a padded title":             "Walk 3,,,\n,,,\n" + clean,
		"empty rows and comments":    replace(clean, "\nback", "\n\n,,,\n# turning\nback") + "\n\n",
		"a row of units":             header + ",,,-\n" + rows,
		"separators at the ends":     replace(clean, "\n", ",\n"),
		"marks for missing":          replace(clean, ",,", ",n/a,", ",\n", ",#N/A\n"),
		"another name for action":    replace(clean, "action", "turn"),
	} {
		if got, notes, err := rewrite(text, learn.Layout{}); err != nil || strings.ToLower(got) != clean || notes != nil {
			t.Errorf("%s: %v %v\n%s", name, err, notes, got)
		}
	}
}

func TestNoHeader(t *testing.T) {
	for want, layout := range map[string]learn.Layout{
		"action,column2,column3,column4\n" + rows: {},
		clean:                             {Names: []string{"move", "left", "front", "distance"}},
		replace(clean, "distance", "odo"): {Header: []string{"action", "left", "front", "odo"}},
	} {
		if got, _, err := rewrite(rows, layout); got != want {
			t.Errorf("%v\n%s", err, got)
		}
	}
}

func TestTimesAndRowNumbersAreNotSensors(t *testing.T) {
	for _, text := range []string{
		prefix("", func(row int) string { return fmt.Sprint(row) }),
		prefix("clock", func(row int) string { return fmt.Sprint(1.8e9 + 0.25*float64(row*row)) }),
		prefix("Time (s)", func(row int) string { return fmt.Sprint(row / 3) }),
		prefix("when", func(row int) string { return fmt.Sprintf("2027-01-02 10:00:%02d", row) }),
	} {
		if got, notes, err := rewrite(text, learn.Layout{}); got != clean || len(notes) != 1 || !strings.Contains(notes[0], "left out") {
			t.Errorf("%v %v\n%s", err, notes, got)
		}
	}
	text := prefix("n", func(row int) string { return fmt.Sprint(row) })
	if got, _, _ := rewrite(text, learn.Layout{Columns: []string{"N", "3"}}); !strings.HasPrefix(got, "action,n,left\nforward,0,true\n") {
		t.Errorf("when it is asked for:\n%s", got)
	}
}

func TestEpisodesRewardsAndLateActions(t *testing.T) {
	const text = "run,seen,pay,move\nA,n,1,go\n,e,2,stay\n,none,3,go\nB,n,4,go\nB,s,5,stay\n"
	layout := learn.Layout{Reward: "pay", Episode: "run"}
	if got, notes, err := rewrite(text, layout); len(notes) != 1 || !strings.Contains(notes[0], "--action-after") ||
		got != "action,seen,reward,episode\ngo,n,1,1\nstay,e,2,1\ngo,none,3,1\ngo,n,4,2\nstay,s,5,2\n" {
		t.Errorf("%v %v\n%s", err, notes, got)
	}
	layout.ActionAfter = true
	if got, notes, err := rewrite(text, layout); notes != nil || got != "action,seen,reward,episode\n,n,0,1\ngo,e,1,1\nstay,none,2,1\ngo,,3,1\n,n,0,2\ngo,s,4,2\nstay,,5,2\n" {
		t.Errorf("%v %v\n%s", err, notes, got)
	}
	if got, _, _ := rewrite(clean+clean, learn.Layout{}); !strings.HasSuffix(got, "left,true,true,31,2\n") {
		t.Errorf("two logs joined end to end:\n%s", got)
	}
}

type endless string

func (e endless) Read(p []byte) (n int, _ error) {
	for n+len(e) <= len(p) || n == 0 {
		n += copy(p[n:], e)
	}
	return n, nil
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range [][2]string{
		{"", "log.csv: it has no rows"},
		{header, "log.csv: it has no rows"},
		{"PK\x03\x04\x00\x00", "it is not text"},
		{clean + "left,tr", "log.csv:10: this row has 2 cells, but the others have 4"},
		{replace(clean, "30.7", "30,7"), "log.csv:3: this row has 5 cells"},
		{replace(clean, "30.7", "30.7cm"), `log.csv:3: the column distance has "30.7cm" among numbers`},
		{replace(clean, "30.7", "1e300"), "log.csv:3: the column distance"},
		{replace(clean, "left,false", "left,flase"), `log.csv:3: the column left has "flase" among true and false`},
		{replace(clean, "left,false", `left,"false`), "log.csv:3: a cell runs on"},
		{replace(clean, "1033", `"1,033"`), "log.csv:4: in the column distance, 1,033 could have a decimal mark or a thousands mark"},
		{clean + "Total,,,1260.55\n", "log.csv:10: this row sums up"},
		{replace(clean, "front", "Left"), "two columns are named Left"},
		{"x,y\n1,2\n3,4\n", "no column is named action"},
		{"action,reward\na,1\nb,0\n", "no column of readings"},
		{strings.Repeat("a,"+strings.Repeat("1,", 5000)+"\n", 3), "the limit is 1000"},
		{strings.Repeat(strings.Repeat("1,", 20_001)+"\n", 3), "the limit is 20000"},
	} {
		if _, _, err := rewrite(c[0], learn.Layout{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q:\n got %v\nwant %s", c[0], err, c[1])
		}
	}
	for text, want := range map[endless]string{"x": "lines of at most", endless(strings.Repeat("1,", 99) + "1\n"): "at most 20000000 cells"} {
		if _, _, err := steplog.Read("log.csv", text, learn.Layout{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRemarksAreNoSensor(t *testing.T) {
	got, notes, err := rewrite("action,lit,Notes\na,true,\nb,false,\"wheel slipped, twice\"\n", learn.Layout{})
	if got != "action,lit\na,true\nb,false\n" || len(notes) != 1 {
		t.Errorf("%v %v\n%s", err, notes, got)
	}
}

func TestCellsThatSeldomRecur(t *testing.T) {
	var text strings.Builder
	text.WriteString("action,x,place,episode\n")
	for i := range 12_000 {
		fmt.Fprintf(&text, "a,%d.5,p%d,%d\n", i*7%5003, i%5003, i/2+1)
	}
	if got, _, err := rewrite(text.String(), learn.Layout{}); got != text.String() {
		t.Errorf("%v\n%.200s", err, got)
	}
}

// Whatever is read is a valid log with a usable step, and can be written.
func FuzzRead(f *testing.F) {
	f.Add(clean, false)
	f.Add("title\r\n\r\nt;action;x;reward;episode\r\n1;a;0,5;1;1\r\n2;;\"b\";0;2\r\n", true)
	f.Add("# action,r,done\n#ff0000,\"[1\n2]\",0\n#ff0000,(inf, 2),1\n", false)
	f.Add("__time,/cmd,/a,reward\n1,0.5,,\n2,,3 cm,\n3,,,1\n", true)
	f.Fuzz(func(t *testing.T, text string, after bool) {
		log, _, err := steplog.Read("log", strings.NewReader(text), learn.Layout{ActionAfter: after})
		if err != nil {
			return
		}
		if err := steplog.Write(io.Discard, log); err != nil || log.Usable() == 0 || log.Validate() != nil {
			t.Fatalf("%v: %+v", err, log)
		}
	})
}
