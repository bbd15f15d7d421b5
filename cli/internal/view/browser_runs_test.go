package view

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/draw"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/maze"
)

// In doors the agent should look before it opens one, but QMDP, for which a look tells
// nothing that waiting would not, waits. Both have costs of tens of thousands.
const doors = `discount: 0.5
values: cost
states: left right
actions: wait look open-left open-right
observations: sees-left sees-right
T: * identity
T: open-left uniform
T: open-right uniform
O: * uniform
O: look 1 0 0 1
R: wait : * : * : * 19000
R: look : * : * : * 20000
R: open-left : right : * : * 900000
R: open-right : left : * : * 900000
`

func testComparing(t *testing.T, open func(Config) user) {
	u := open(Config{Name: writeFiles(t, "doors.pomdp", doors), Seed: 7, Steps: 3})
	u.await(complete)
	u.reads("#meaning", "The discount is 0.5")
	u.reads("#meaning", "costs, shown as negative rewards")
	u.reads("#bounds-note", "earns at least −266")
	// Looking costs 20,000 every other step. The other values follow by one step of lookahead.
	u.await(`all("#values tbody tr").map((row) => Math.round(row.cells[2].textContent.slice(1) / 100)).join() === "267,4633,4633,323"`)
	u.await(`all("#rewards text[text-anchor=end]").every((tick) => tick.getBBox().x >= 0) && $("#rewards").textContent.includes("−20000")`)

	u.press(kb.End)
	u.choose("#planner", "qmdp")
	for range 2 {
		u.reads("#parting", "They part at step 0, where qmdp chooses wait and auto chooses look")
		u.await(complete + ` && $("#pane").getBoundingClientRect().right < $("#other-pane").getBoundingClientRect().left`)
		u.press(kb.ArrowRight)
		u.reads("#states", "50.0%")
		u.reads("#other-states", "100.0%")
		u.reads("#other-doing", "Did look")
		u.await(`location.search.includes("planner=qmdp&versus=auto&seed=7")`)
		u.reload()
	}
	u.click("#stop-comparing")
	u.await(`!$("#other-pane").checkVisibility() && !location.search.includes("versus")`)

	// A link cannot name a file.
	u.do(chromedp.Navigate(ask[string](u, `location.origin`) + "/?world=other.py&seed=9"))
	u.reads("#notice", "“other.py”, which this viewer does not offer")
	u.await(`$("#seed").value === "9" && $("#status").textContent === "doors.pomdp"`)
}

func testLabels(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "tiger", Options: problem.Options{Planner: "random"}, Steps: 2})
	u.await(complete)
	u.fill("#steps", "20000")
	u.reads("#notice", "from 1 to 10,000")
	u.choose("#world", "cubicle1")
	u.await(`$("body.maze.complete") && $("#status").textContent === "cubicle1" && $("#steps").value === "2"`)

	// Keys are the page's, whatever was used last.
	u.click("#next")
	u.await(complete + ` && $("#seed").value === "1"`)
	u.press(" ")
	u.reads("#position", "2 / 2")
	u.await(`$("#seed").value === "1"`)

	u.stopServer()
	u.reads("#notice", "has stopped")
	u.press("n" + kb.Home)
	u.await(`$("#world").matches(":disabled") && $("#seed").value === "1" && $("#position").textContent === "0 / 2"`)
}

func testCarrying(t *testing.T, open func(Config) user) {
	options := problem.Options{Planner: "random", Settings: map[string]string{"particles": "300"}}
	u := open(Config{Name: writeFiles(t, "hall.yaml", hall+"\nsensor: lidar\nlidar: {beams: 8}\ndt: 0.05"), Options: options, Steps: 12})
	u.await(complete)
	drag := u.pointer()
	u.press(strings.Repeat(kb.ArrowRight, 3))
	u.await(`painted("rival") > 50`) // the beams
	belief := ask[string](u, `String(where("belief"))`)
	if robot := ask[[4]float64](u, `where("robot")`); robot[0] < 250 && robot[3] > 500 {
		t.Fatal("the robot is where it is to be carried")
	}

	drag(0.1, 3, 0.1, 3)
	u.reads("#notice", "cannot be put there")
	u.reads("#position", "3 / 12")
	drag(1, 1, 1, 1)
	u.reads("#status", "carried off at step 3")
	u.await(fmt.Sprintf(`%s && $("#position").textContent === "3 / 12" && String(where("belief")) === %q`, complete, belief))
	u.await(`where("robot")[2] < 250 && $("#recoveries").textContent === "0"`)
	u.press(kb.End)
	u.await(`where("belief")[2] - where("belief")[0] < 100 && $("#recoveries").textContent > 0`)

	// Neither a pinch nor a drag on the zoomed floor carries it.
	walls := ask[[4]float64](u, `where("wall")`)
	u.touch([][2]float64{{400, 400}, {450, 400}}, [][2]float64{{330, 400}, {520, 400}})
	u.await(`$("#floor.zoomed")`)
	u.click("#zoom-all")
	u.click("#zoom-in")
	zoomed := ask[[4]float64](u, `where("goal")`)
	drag(8, 3, 4, 3)
	u.await(fmt.Sprintf(`painted("goal") && where("goal")[2] < %v && String(where("goal")) !== %q`, walls[2], fmt.Sprint(zoomed)))
	u.reads("#position", "12 / 12")

	u.click("#zoom-all")
	u.press(kb.ArrowLeft)
	middle := [][2]float64{{(walls[0] + walls[2]) / 2, (walls[1] + walls[3]) / 2}}
	u.touch(middle, middle)
	u.reads("#status", "carried off at step 11")
}

func testRealRobot(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "../../../examples/rooms/flat.yaml", Seed: 1, Steps: 3})
	u.await(complete + ` && $("#notice").hidden && painted("rival") > 100 && painted("grey") > 500`)
	u.reads(".legend", "planned way")
	u.await(`where("goal")[0] < where("robot")[2]`) // the way begins at the robot
}

func testLargeBelief(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "rocksample-4-7", Options: problem.Options{Planner: "random"}, Seed: 2, Steps: 8})
	u.await(complete)
	u.press(kb.End)
	u.reads("#variables", "rock6")
	u.await(`all("#variables dd").length === 8 && all("#variables .true").length === 8`)
	u.await(`((p) => p[0] > p.at(-1) && p.every((x, i) => !i || x <= p[i - 1]))(all("#states tr").map((row) => parseFloat(row.lastChild.textContent) || 0))`)
	u.await(`all("#states td:first-child").every((name) => name.scrollWidth <= name.clientWidth)`)
}

func testTree(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "tiger", Options: problem.Options{Planner: "pomcp", Settings: map[string]string{"iterations": "300"}}, Steps: 2})
	u.await(complete)
	u.reads("#meaning", "Visits counts")
	u.press(kb.ArrowRight)
	u.click("#values .chosen")
	const listen = "#branches > [open]"
	u.reads(listen, "senses obs-left")
	u.await(`$("#branches > [open] > summary").textContent.includes($("#values .chosen").cells[2].textContent) && !$("#tree-note").textContent`)
	u.click(listen + " > details > summary")
	u.reads(listen+" > [open]", "open-left")
}

func testGraph(t *testing.T, open func(Config) user) {
	// It listens once, and then opens a door.
	policy := writeFiles(t, "once.pg", "0 0 1 2\n1 2 0 0\n2 1 0 0\n", "once.alpha", "0\n-70 -70\n\n2\n-60 -170\n\n1\n-170 -60\n")
	options := problem.Options{Settings: map[string]string{"policy": policy}}
	u := open(Config{Name: "tiger", Options: options, PlannerTitle: policy, Steps: 3})
	u.reads("#graph-note", "At node 0 it does listen. After obs-left it goes to node 1.")
	u.await(complete + ` && all("#graph circle").length === 3 && $("#planner").selectedOptions[0].text === "once.pg"`)
	u.press(kb.ArrowRight)
	u.reads("#graph g.present", "open-")
}

func testFormat2(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "../trace/testdata/format2-model.trace"})
	u.await(complete)
	u.press(kb.End)
	u.reads("#status", "Failed after 2 steps")
	u.reads("#states", "worn,dry")
	u.reads("#states-note", "before the last step")

	u = open(Config{Name: "../trace/testdata/format2-room.trace"})
	u.reads(".legend", "as estimated")
	u.await(`painted("robot") > 100 && painted("rival") > 100 && painted("grey") > 1000 && where("goal")[0] < where("grey")[0]`)
}

// track is a user's own model, whose robot does not know where it is.
type track struct{}

type place struct{ X float64 }

func (track) Initial(r *reckon.Rand) place { return place{1 + 8*r.Float64()} }
func (track) Actions() []int               { return []int{0} }
func (track) Discount() float64            { return 0.9 }
func (track) AtGoal(place) bool            { return false }

func (track) Step(s place, _ int, _ *reckon.Rand) (next place, o bool, reward float64, done bool) {
	return s, false, -1, true
}

func (track) Draw(c *draw.Canvas, s place) {
	c.Polygon(draw.Green, draw.Point{0, 0}, draw.Point{10, 0}, draw.Point{10, -1}, draw.Point{0, -1})
	c.Disc(draw.Orange, draw.Point{s.X, 1}, 0.1)
	c.Disc(draw.Red, draw.Point{s.X, 2}, 0.001)
	c.Arrow(draw.Purple, draw.Point{5, 4}, draw.Point{5, 3})
	c.Text(draw.Black, draw.Point{5, 5}, markup)
}

func testDrawing(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "track", Opened: worlds.Of(track{}), Options: problem.Options{Planner: "random"}})
	u.await(complete + ` && painted("goal") > 10000 && painted("rival") > 50 && painted("wall") > 50`)
	u.reads("#variables", "X1 to 2")
	const width = `(where("robot")[2] - where("robot")[0])`
	u.await(width + ` > 300`) // the belief
	shown := ask[int](u, `painted("wall")`)
	u.press("h")
	u.await(fmt.Sprintf(`painted("wall") < %d && painted("goal") > 10000 && !$("#variables em")`, shown))
	u.press(kb.End)
	u.reads("#status", "Failed after 1 step")
	u.await(width + ` > 300`)
}

const office = `+--+--+--+--+
|        |G |
+  +--+  +  +
|     |     |
+--+  +--+  +
|           |
+--+--+--+--+
`

func testExploring(t *testing.T, open func(Config) user) {
	u := open(Config{Name: writeFiles(t, "office.maze", office), Options: problem.Options{Planner: "random"}, Seed: 1, Steps: 60})
	u.click("#explore")
	u.reads("#position", "0 / 60")
	u.press(kb.End)
	u.reads("#mapped", "12 cells")
	u.reads("#verdict", " cm, ")
	u.reads("#score", "of 60 in all")
}

func testLearnedMap(t *testing.T, open func(Config) user) {
	world := viewer(t, Config{Name: writeFiles(t, "office.maze", office)}).world
	log := testkit.Must(mazelog.Explore(t.Context(), world.Model().(*maze.Maze), "counter", 300, reckon.NewRand(1)))
	model := testkit.Must(learn.Fit(t.Context(), log, learn.Config{Learner: "map"}))
	u := open(Config{Name: "office.learned", Opened: worlds.Learned{Model: model}, Seed: 1})
	u.reads("#status", "office.learned, on the map that it has learned")
	u.await(complete + ` && painted("belief") > 0 && painted("goal") > 0`)
	u.press(kb.ArrowRight)
	u.await(`/^[1-9]\d+ cm, /.test($("#observation").textContent)`) // no move into a wall
	u.press(kb.End)
	u.reads("#status", "At the goal")
}

func testSweep(t *testing.T, open func(Config) user) {
	dir := t.TempDir()
	plan := testkit.Must(sweep.ReadFile(t.Context(), writeFiles(t, "s.yaml", "{worlds: tiger, planners: [random, qmdp], episodes: 20, steps: 20}")))
	running := testkit.Must(sweep.Open(dir, plan.Sweep, sweep.Whole))
	defer func() { testkit.Must(0, running.Close()) }()
	u := open(Config{Name: dir})
	u.reads("#incomplete", "incomplete, with 0 of 40 episodes")
	testkit.Must(0, sweep.Local(t.Context(), plan, running, 1))
	u.reads("#leaders", "In tiger, qmdp has the best mean discounted return, and is clearly ahead")
	u.await(`!$("#incomplete") && all("#folder .best").length === 1 && $("#folder .best").textContent.includes("qmdp")`)
}

func testLive(t *testing.T, browser func(address string) user) {
	path := filepath.Join("..", "trace", "testdata", "format2-room.trace")
	file := testkit.Must(os.Open(path))
	defer file.Close()
	scene := testkit.Must(trace.Read(path, file)).Scene
	live := NewLive("lab.yaml")
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = live.Serve(t.Context(), listener) }() // it ends with the test
	u := browser("http://" + listener.Addr().String())
	for step, state := range []string{"waiting: it has no goal", "driving"} {
		live.Show(scene, &trace.Frame{Step: 500 + step, Estimate: &trace.Pose{1, 1, 0}, State: state})
		u.reads("#status", "lab.yaml, "+state)
	}
	u.await(`painted("robot") > 100 && $("#world").length === 1 && !$("#drive").checkVisibility()`)
}
