package mazefile_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/world/maze"
)

const clean = "o---o---o\n| S     |\no---o   o\n|     G |\no---o---o\n"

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

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{clean, "", "m.txt: no maze is drawn"},
		{clean, strings.Repeat("forward,true,64.1\n", 1<<18), "name a log .csv"},
		{"| S     |", "| S    |", "m.txt:2: expected a line of cells"},
		{"| S     |", "| X     |", "m.txt:2: expected a line of cells"},
		{"| S     |", "| S |", "m.txt:2: this line spans 1 cells, but the top wall spans 2"},
		{"o---o   o", "o--o    o", "m.txt:3: expected a line of posts"},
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
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := read(text)
		if err != nil {
			return
		}
		m, err := maze.New(plan)
		if err != nil {
			return
		}
		for move := range m.Walk(20, reckon.NewRand(1)) {
			if move.Truth.Cells() < 1 {
				t.Fatalf("a legal move gave %+v", move)
			}
		}
	})
}
