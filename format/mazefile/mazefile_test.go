package mazefile_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/world/maze"
)

const clean = "o---o---o\n| S     |\no---o   o\n|     G |\no---o---o\n"

// numbers is clean without its start and its goal.
const numbers = "0 0 1 0 1 1\n0 1 1 0 1 1\n1 0 0 1 1 0\n1 1 1 1 0 0\n"

func read(text string) (maze.Plan, error) { return mazefile.Read("m.txt", strings.NewReader(text)) }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := maze.Plan{
		{{Open: [4]bool{maze.East: true}, Start: true}, {Open: [4]bool{maze.West: true, maze.South: true}}},
		{{Open: [4]bool{maze.East: true}}, {Open: [4]bool{maze.West: true, maze.North: true}, Goal: true}},
	}
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ToLower(clean),
		strings.ReplaceAll(clean, "o", "+"), strings.ReplaceAll(clean, "\n", "  \n\n    "), "Our office\n" + clean + "drawn in May",
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

// encode writes a plan in each format, from the formats' own descriptions.
func encode(plan maze.Plan) (drawn, numbered, binary string) {
	var picture, listing, cells bytes.Buffer
	mark := func(open bool, wall string) string {
		return map[bool]string{true: strings.Repeat(" ", len(wall)), false: wall}[open]
	}
	for _, row := range plan {
		var sides string
		for _, c := range row {
			picture.WriteString("+" + mark(c.Open[maze.North], "--"))
			sides += mark(c.Open[maze.West], "|") + "  "
		}
		picture.WriteString("+\n" + sides + "|\n")
	}
	picture.WriteString(strings.Repeat("+--", len(plan[0])) + "+\n")
	for x := range plan[0] {
		for y := range plan {
			fmt.Fprint(&listing, x, y)
			walls := 0
			for bit, d := range []int{maze.North, maze.East, maze.South, maze.West} {
				wall := map[bool]int{false: 1}[plan[len(plan)-1-y][x].Open[d]]
				fmt.Fprint(&listing, " ", wall)
				walls += wall << bit
			}
			listing.WriteString("\n")
			cells.WriteByte(byte(walls))
		}
	}
	return picture.String(), listing.String(), cells.String()
}

func TestEveryFormatGivesTheSameMaze(t *testing.T) {
	r := reckon.NewRand(1)
	for _, side := range []int{16, 32} {
		want := make(maze.Plan, side)
		for y := range want {
			want[y] = make([]maze.Cell, side)
			for x := range want[y] {
				if x > 0 && r.IntN(2) == 0 {
					want[y][x].Open[maze.West], want[y][x-1].Open[maze.East] = true, true
				}
				if y > 0 && r.IntN(2) == 0 {
					want[y][x].Open[maze.North], want[y-1][x].Open[maze.South] = true, true
				}
			}
		}
		drawn, numbered, binary := encode(want)
		commas := "\ufeffx,y,n,e,s,w\r\n" + strings.NewReplacer(" ", ",", "\n", "\r\n").Replace(numbered)
		for _, text := range []string{drawn, "My maze\n" + drawn, numbered, commas, binary} {
			if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%.40q: %v", text, err)
			}
			if !mazefile.Detect("m.map", []byte(text[:min(len(text), 4096)])) {
				t.Errorf("%.40q is not taken for a maze", text)
			}
		}
	}
}

func TestOtherFilesAreNotTakenForMazes(t *testing.T) {
	for _, text := range []string{
		"", "---\nwalls: [[0, 0]]", "0 0 1 0 1 1\n0 1 1 0 1 1\n0 0 1 0 1 1\n", "1 0 0 1 1 0\n2 1 0 0 1 1\n3 0 1 1 0 0\n",
		"type octile\nheight 2\nwidth 2\nmap\n..\n.@", strings.Repeat("o,1\n", 64), strings.Repeat("\x00", 256),
	} {
		if mazefile.Detect("f.txt", []byte(text)) {
			t.Errorf("%.40q is taken for a maze", text)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{clean, "", "m.txt: no maze is drawn"},
		{clean, strings.Repeat("forward,true,64.1\n", 1<<18), "name a log .csv"},
		{"| S     |", "| S    |", "m.txt:2: this line has 8 characters, but the top wall has 9"},
		{"| S     |", "| X     |", `m.txt:2: "X" at character 3`},
		{"| S     |", "| S .   |", `m.txt:2: the dot "." at character 5 marks a wall that is not known`},
		{"o---o   o", "o---o . o", `m.txt:3: the dot "." at character 7`},
		{"| S     |", "| S\t|", `m.txt:2: "\t" at character 4`},
		{"o---o   o", "o--o    o", `m.txt:3: "O" at character 4`},
		{"o---o   o", "o-- o   o", "m.txt:3: the wall at character 2 is only partly drawn"},
		{"o---o---o\n| S", "o   o---o\n| S", "m.txt:1: the outer wall has a gap"},
		{clean, strings.Replace(numbers, "1 1 1 1 0 0\n", "", 1), "m.txt: the maze is 2×2, but has only 3 cells"},
		{clean, strings.Replace(numbers, "1 1 1 1 0 0", "1 0 0 1 1 0", 1), "m.txt:4: cell (1, 0) was already given on line 3"},
		{clean, strings.Replace(numbers, "1 1 1 1 0 0", "1 1 1 1 0 1", 1), "m.txt:2: cell (0, 1) is open to the east, but cell (1, 1) has a wall"},
		{clean, strings.Replace(numbers, "1 1 1 1 0 0", "1 1 0 1 0 0", 1), "m.txt:4: the outer wall has a gap"},
		{clean, strings.Replace(numbers, "1 1 1 1 0 0", "1 1 1 1 0", 1), "m.txt:4: expected x y north east south west"},
		{clean, numbers + "999999 999999 1 1 1 1", "but has only 5 cells"},
		{"G |\no---o---o", "G |\no---o   o", "m.txt:5: the outer wall has a gap"},
		{"G |\no---o---o", "G |", "m.txt:4: the bottom wall is missing"},
		{"S", strings.Repeat(" ", 4<<20), "at most 4 MB"},
	} {
		if _, err := read(strings.Replace(clean, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add(numbers)
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := read(text)
		if err != nil {
			return
		}
		m, err := maze.New(plan)
		if err != nil {
			return
		}
		r := reckon.NewRand(1)
		s := m.Initial(&r)
		for _, a := range reckon.OpenActions(nil, m, m.Actions(), s) {
			if _, o, _, _ := m.Step(s, a, &r); o.Distance == 0 {
				t.Fatalf("the legal move %v gave %+v", a, o)
			}
		}
	})
}
