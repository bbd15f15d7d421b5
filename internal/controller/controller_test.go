package controller

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

var awkward = []string{"go left", "go-left", "GO_LEFT_1", "", "*/ #error no /*", `a"]; b\`, "??/", "é\n&lt;", "1", `"quoted"`}

func random(r *reckon.Rand, nodes int, readings Readings) *Controller {
	c := &Controller{World: awkward[4] + awkward[5], Readings: readings}
	for _, name := range awkward {
		c.Actions = append(c.Actions, Action{Name: name, Numbers: []float64{r.Float64(), r.NormFloat64()}})
	}
	for range nodes {
		n := Node{Action: r.IntN(2) * r.IntN(len(awkward))}
		for range readings.Names {
			n.Next = append(n.Next, r.IntN(nodes))
			n.Flow = append(n.Flow, float32(r.Float64()))
		}
		c.Nodes = append(c.Nodes, n)
	}
	return c
}

func TestMinimiseKeepsBehaviour(t *testing.T) {
	testkit.Property(t, 50, func(t *testing.T, r *reckon.Rand) {
		small := random(r, 1+r.IntN(9), Readings{Names: awkward[:2]})
		// Two copies of each node, with the edges crossing between them at random.
		doubled := &Controller{Readings: small.Readings}
		for _, n := range slices.Concat(small.Nodes, small.Nodes) {
			n.Next = []int{n.Next[0] + r.IntN(2)*len(small.Nodes), n.Next[1] + r.IntN(2)*len(small.Nodes)}
			doubled.Nodes = append(doubled.Nodes, n)
		}
		doubled.Minimise(0)
		if len(doubled.Nodes) > len(small.Nodes) {
			t.Fatalf("%d nodes are left, where %d do", len(doubled.Nodes), len(small.Nodes))
		}
		for step, i, j := 0, 0, 0; step < 100; step++ {
			if small.Nodes[i].Action != doubled.Nodes[j].Action {
				t.Fatalf("they part at step %d", step)
			}
			reading := r.IntN(2)
			i, j = small.Next(i, reading), doubled.Next(j, reading)
		}
	})
}

// runC compiles a controller's C with a main, and returns what that prints.
func runC(t *testing.T, c *Controller, main, input string) string {
	if _, err := exec.LookPath("gcc"); err != nil && os.Getenv("RECKON_NEED_GCC") == "" {
		t.Skip("it needs gcc")
	}
	var code bytes.Buffer
	testkit.Must(0, c.WriteC(&code))
	dir := t.TempDir()
	testkit.Must(0, os.WriteFile(filepath.Join(dir, "policy.c"), code.Bytes(), 0o600))
	main = "#include <stdio.h>\n#define RECKON_DECLARATIONS\n#include \"policy.c\"\nint main(void) {" + main + "return 0;}\n"
	testkit.Must(0, os.WriteFile(filepath.Join(dir, "main.c"), []byte(main), 0o600))
	gcc := exec.Command("gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", "follow.exe", "main.c", "policy.c")
	gcc.Dir = dir
	if out, err := gcc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	follow := exec.Command(filepath.Join(dir, "follow.exe"))
	follow.Stdin = strings.NewReader(input)
	return string(testkit.Must(follow.Output()))
}

func TestCFollowsStepForStep(t *testing.T) {
	const main = `int o, node = reckon_start_after(1);
		while (scanf("%d", &o) == 1) {
			int a = reckon_action(node);
			printf("%d %d %.4f %.4f\n", node, a, reckon_speed(a), reckon_turn_rate(a));
			node = reckon_next(node, o);
		}`
	r := reckon.NewRand(1)
	for _, nodes := range []int{1, 700} {
		c := random(&r, nodes, Readings{Names: awkward})
		c.Period = 0.5
		c.First = c.Nodes[0].Next
		var input, want strings.Builder
		for step, node := 0, c.Start(1); step < 3000; step++ {
			reading := r.IntN(len(awkward)+1) - 1
			a := c.Nodes[node].Action
			fmt.Fprintln(&input, reading)
			fmt.Fprintf(&want, "%d %d %.4f %.4f\n", node, a, float32(c.Actions[a].Numbers[0]), float32(c.Actions[a].Numbers[1]))
			node = c.Next(node, reading)
		}
		if runC(t, c, main, input.String()) != want.String() {
			t.Errorf("with %d nodes, the C differs", nodes)
		}
	}
}

func TestCClassifiesReadings(t *testing.T) {
	const main = `float x[2]; while (scanf("%f %f", x, x + 1) == 2) printf("%d\n", reckon_observation(x));`
	r := reckon.NewRand(2)
	for width, readings := range map[int]Readings{
		1: {Names: awkward[:4], Cuts: []float32{-1, 0, 0.1}},
		2: {Names: awkward[:3], Centres: [][]float32{{0, 0}, {1, -1}, {-0.3, 2}}, Scale: []float32{1, 0.3}},
	} {
		points := [][]float64{{0.1, 0}, {math.NaN(), 0}, {math.Inf(1), 0}}
		for range 1000 {
			points = append(points, []float64{r.NormFloat64(), r.NormFloat64()})
		}
		var input, want strings.Builder
		for _, p := range points {
			fmt.Fprintln(&input, float32(p[0]), float32(p[1]))
			fmt.Fprintln(&want, readings.Classify(p[:width]))
		}
		if runC(t, random(&r, 3, readings), main, input.String()) != want.String() {
			t.Errorf("with %d numbers, the C differs", width)
		}
	}
}

func TestDotKeepsNamesAsTextAndFoldsRareEdges(t *testing.T) {
	c := &Controller{
		Actions:  []Action{{Name: `a"]; b\`}},
		Readings: Readings{Names: []string{"é\n&lt;", "seldom"}},
		Nodes:    []Node{{Next: []int{0, 1}, Flow: []float32{1, 0.001}}, {Next: []int{0, 0}, Flow: []float32{0, 0}}},
	}
	var dot strings.Builder
	testkit.Must(0, c.WriteDot(&dot))
	for _, want := range []string{`0 [label="a\"]; b\\\nrarely to 1"`, `0 -> 0 [label="é &amp;lt;\n100%"]`} {
		if !strings.Contains(dot.String(), want) || strings.Contains(dot.String(), "0 -> 1") {
			t.Errorf("%s is not in\n%s", want, &dot)
		}
	}
}

func TestStoredSample(t *testing.T) {
	text := string(testkit.Must(os.ReadFile("testdata/tiger-1.fsc")))
	c := testkit.Must(Read("t.fsc", strings.NewReader("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))))
	var again strings.Builder
	testkit.Must(0, c.Write(&again))
	if err := CheckModel[int, int, int](c, classic.Tiger()); err != nil || again.String() != text {
		t.Errorf("%v, and it is written as %s", err, &again)
	}
	for _, other := range []*tabular.Model{classic.Tag(), testkit.RandomDense(1).Model()} {
		if CheckModel[int, int, int](c, other) == nil {
			t.Error("it is taken for another model's")
		}
	}
	for want, bad := range map[string]string{
		"t.fsc:6: this controller is damaged or cut off": text[:len(text)-9],
		"upgrade reckon":   strings.Replace(text, `"version":1`, `"version":2`, 1),
		"node 1 leads to":  strings.Replace(text, "[3,0]", "[5,0]", 1),
		"not a controller": "{}",
	} {
		if _, err := Read("t.fsc", strings.NewReader(bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(testkit.Must(os.ReadFile("testdata/tiger-1.fsc")))
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := Read("f", bytes.NewReader(text))
		if err != nil {
			return
		}
		c.Next(c.Start(0), Unknown)
		c.Next(0, c.Readings.Classify([]float64{1, 2}))
		if err := c.WriteDot(new(bytes.Buffer)); err != nil {
			t.Error(err)
		}
	})
}
