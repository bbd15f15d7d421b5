package view

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/room"
)

// findBrowser returns the first of some programs that is on PATH. Without one it skips
// the test, unless RECKON_NEED_BROWSER is set.
func findBrowser(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("RECKON_NEED_BROWSER") != "" {
		t.Fatalf("there is no %s on PATH", names[0])
	}
	t.Skipf("there is no %s on PATH", names[0])
	return ""
}

func chromium(t *testing.T) context.Context {
	path := findBrowser(t, "chromium", "chromium-browser", "google-chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		stop()
		stopAllocator()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// user works one tab, with a real mouse and keyboard.
type user struct {
	t          *testing.T
	ctx        context.Context
	close      context.CancelFunc
	stopServer context.CancelFunc
}

// visit opens a viewer's page, and fails the test if that logs an error, as it
// would if its security policy had to stop a request to another address.
func visit(browser context.Context, t *testing.T, address string) user {
	ctx, closeTab := chromedp.NewContext(browser)
	console, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for m, err := range console {
			if err == nil && t.Context().Err() == nil && (m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException) {
				t.Errorf("the console says: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-drained
	})
	u := user{t: t, ctx: ctx, close: closeTab}
	u.look(1200, "light")
	u.do(chromedp.Navigate(address))
	return u
}

func run[T any](u user, action chromedp.Action[T]) T {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		u.t.Fatal(err)
	}
	return result
}

func (u user) do(steps ...chromedp.Action[chromedp.Void]) { run(u, chromedp.Steps(steps...)) }

// look sets the window. With less motion, an episode waits to be played.
func (u user) look(width int64, scheme string) {
	u.do(chromedp.EmulateViewport(width, 800))
	testkit.Must(chromedp.Call(u.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}}))
}

// helpers are for the tests' expressions. painted counts the pixels of a colour
// of the theme that show on the floor, and where gives their box.
const helpers = `
	const $ = (selector) => document.querySelector(selector), all = (selector) => [...document.querySelectorAll(selector)];
	const pixels = (name) => all("#floor canvas").filter((c) => c.style.opacity !== "0").flatMap((canvas) => {
		const hex = getComputedStyle(canvas).getPropertyValue("--" + name), want = [1, 3, 5].map((i) => parseInt(hex.substr(i, 2), 16));
		const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height), box = canvas.getBoundingClientRect(), found = [];
		for (let i = 0; i < data.length; i += 4) {
			if (data[i + 3] > 100 && want.every((v, k) => Math.abs(data[i + k] - v) < 12)) found.push([box.left + i / 4 % canvas.width, box.top + Math.floor(i / 4 / canvas.width)]);
		}
		return found;
	});
	const painted = (name) => pixels(name).length;
	const where = (name) => pixels(name).reduce((b, [x, y]) => [Math.min(b[0], x), Math.min(b[1], y), Math.max(b[2], x), Math.max(b[3], y)], [1e9, 1e9, 0, 0]);
`

// ask waits for the page to draw, and evaluates an expression there.
func ask[T any](u user, expression string) T {
	u.t.Helper()
	return run(u, chromedp.Evaluate[T](fmt.Sprintf("(async () => {%s await new Promise(requestAnimationFrame); return %s})()", helpers, expression), chromedp.EvalAwaitPromise))
}

func (u user) await(condition string) {
	u.t.Helper()
	eventually(u.t, condition, func() bool { return ask[bool](u, "Boolean("+condition+")") })
}

func (u user) reads(selector, text string) {
	u.t.Helper()
	u.await(fmt.Sprintf("$(%q)?.checkVisibility() && $(%[1]q).textContent.includes(%s)", selector, testkit.Must(json.Marshal(text))))
}

func (u user) click(selector string) {
	u.t.Helper()
	u.await(fmt.Sprintf("$(%q)?.checkVisibility() && !$(%[1]q).disabled", selector))
	u.do(chromedp.Click(chromedp.CSS(selector)))
}

func (u user) choose(selector, value string) {
	ask[bool](u, fmt.Sprintf(`Object.assign($(%q), {value: %q}).dispatchEvent(new Event("change", {bubbles: true}))`, selector, value))
}

func (u user) press(keys string) { u.do(chromedp.KeyEvent(keys)) }

// fill types over a field's text.
func (u user) fill(selector, text string) {
	u.click(selector)
	ask[bool](u, fmt.Sprintf(`!$(%q).select()`, selector))
	u.press(text + kb.Enter)
}

func (u user) reload() { u.do(chromedp.Reload()) }

// touch puts fingers down at some pixels, moves them to others, and lifts them.
func (u user) touch(from, to [][2]float64) {
	send := func(kind input.DispatchTouchEventType, places [][2]float64) {
		fingers := []*input.TouchPoint{}
		for i, p := range places {
			fingers = append(fingers, &input.TouchPoint{X: p[0], Y: p[1], ID: new(float64(i))})
		}
		testkit.Must(chromedp.Call(u.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: fingers}))
	}
	send("touchStart", from)
	send("touchMove", to)
	send("touchEnd", nil)
}

// pointer returns the function that drags between two points of the hall, in
// metres. It finds the hall by where its walls are drawn.
func (u user) pointer() func(x0, y0, x1, y1 float64) {
	box := ask[[4]float64](u, `where("wall")`)
	scale := (box[2] - box[0] - 3) / 10 // less a wall's thickness
	at := func(kind input.DispatchMouseEventType, x, y float64) chromedp.Action[chromedp.Void] {
		return chromedp.MouseEvent(kind, (box[0]+box[2])/2+(x-5)*scale, (box[1]+box[3])/2-(y-3)*scale, chromedp.ButtonLeft)
	}
	return func(x0, y0, x1, y1 float64) {
		u.do(at(chromedp.MousePressed, x0, y0), at(chromedp.MouseMoved, x1, y1), at(chromedp.MouseReleased, x1, y1))
	}
}

const (
	hall = `walls: [[0, 0], [10, 0], [10, 6], [0, 6]]
goals: [[[10, 0], [10, 3]]]
stairs: [[[2, 6], [4, 6]]]
robot: {max_speed: 4}`
	complete = `$("body.complete")`
	markup   = `<img/src=x/onerror=alert(1)>`
)

func TestInABrowser(t *testing.T) {
	browser := chromium(t)
	for name, test := range map[string]func(*testing.T, func(Config) user){
		"playback": testPlayback, "choices": testChoices, "driving": testDriving, "editing": testEditing,
		"maze": testMaze, "model": testModel, "trace": testTrace, "folder": testFolder, "looks": testLooks, "waiting": testWaiting,
		"values": testValues, "comparing": testComparing, "labels": testLabels, "carrying": testCarrying,
		"large belief": testLargeBelief, "tree": testTree, "graph": testGraph, "format 2": testFormat2, "drawing": testDrawing,
		"exploring": testExploring, "learned map": testLearnedMap, "sweep": testSweep,
		"real robot": testRealRobot, "keeping edits": testKeepingEdits, "marking": testMarking,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(c Config) user {
				ctx, stop := context.WithCancel(t.Context())
				u := visit(browser, t, serveUntil(ctx, t, viewer(t, c)))
				u.stopServer = stop
				return u
			})
		})
	}
	t.Run("live", func(t *testing.T) { testLive(t, func(address string) user { return visit(browser, t, address) }) })
}

func testPlayback(_ *testing.T, open func(Config) user) {
	options := quick
	options.Settings = map[string]string{"iterations": "20", "particles": "100000"}
	u := open(Config{Options: options, Seed: 1, Steps: 3})
	u.await(complete)
	u.reads("#position", "0 / 3")
	u.reads("#size", "100,000")
	u.await(`painted("belief") > 2000 && painted("robot") > 50 && painted("goal") > 500 && painted("stairs") > 200`)
	u.await(`all("#values tbody tr").reduce((sum, row) => sum + Number(row.lastChild.textContent), 0) === 20 && all("#values .chosen").length === 1`)
	for _, c := range [][2]string{{kb.ArrowRight, "1 / 3"}, {kb.End, "3 / 3"}, {kb.ArrowLeft, "2 / 3"}, {kb.Home, "0 / 3"}, {" ", "3 / 3"}} {
		u.press(c[0])
		u.reads("#position", c[1])
	}
	u.reads("#status", "Out of steps")
	u.reads("#total", "−")
	u.press("h")
	u.await(`painted("robot") === 0 && painted("belief") > 0`)
	u.click("#scrub") // in its middle
	u.await(`/^[12] /.test($("#position").textContent)`)
}

func testChoices(_ *testing.T, open func(Config) user) {
	u := open(Config{Options: quick, Seed: 1, Steps: 2})
	u.await(complete)
	first := ask[[4]float64](u, `where("robot")`)
	u.press("n")
	u.await(fmt.Sprintf(`$("#seed").value === "2" && painted("robot") && where("robot")[0] !== %v`, first[0]))
	u.choose("#planner", "baseline")
	u.await(`painted("robot") && $("#other-floor").checkVisibility()`)
	u.reads("#values-note", "gives no value")
	u.choose("#world", "tiger") // which has no baseline
	u.await(`$("#planner").value === "auto" && all("#states tr").length === 2`)
}

func testDriving(t *testing.T, open func(Config) user) {
	u := open(Config{Name: writeFiles(t, "hall.yaml", hall), Options: quick, Steps: 4})
	u.await(complete)
	drag := u.pointer()
	drag(0.1, 3, 0.1, 3)
	u.reads("#notice", "cannot be put there")
	u.click("#drive")
	drag(6, 1, 8, 1) // two steps from the goal, and facing it
	u.await(`$("body.driving") && $("#notice").hidden && $("#values").checkVisibility()`)
	u.reads("#race", "moves when you do")
	ask[bool](u, `!$("#planner").focus()`) // as after a choice, where "q" would pick qmdp
	u.press("w")
	u.reads("#position", "1 / 1")
	u.reads("#race", "You: under way after 1 step, with −0.10. The planner: ")
	u.click(`[aria-label="Full speed ahead"]`)
	u.reads("#status", "At the goal after 2 steps")
	u.reads("#total", "8.80")
	u.await(`/win|draw/.test($("#race").textContent) && $("#rewards .rival").getAttribute("d")`)
	u.reads("#race", "You: at the goal after 2 steps, with 8.80.")

	// The planner's robot goes on when the user's has fallen. The key comes in the instant
	// of the drop, before the server can have answered.
	u.choose("#planner", "random")
	ask[bool](u, `!addEventListener("pointerup", () => document.body.dispatchEvent(
		new KeyboardEvent("keydown", {key: "w", code: "KeyW", bubbles: true})), {once: true})`)
	drag(3.8, 4, 3.8, 6)
	u.reads("#status", "Down the stairs after 1 step")
	u.await(complete + ` && painted("belief") > 0 && $("#scrub").max > 1 && $("#race").textContent.includes("after " + $("#scrub").max + " step")`)
}

func testEditing(t *testing.T, open func(Config) user) {
	u, downloads := open(Config{Name: writeFiles(t, "hall.yaml", hall), Options: quick, Steps: 2}), t.TempDir()
	testkit.Must(chromedp.CallBrowser(u.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads}))
	u.click("#edit")
	u.reads("#room-file", "walls: [[0, 0], [10, 0], [10, 6], [0, 6]]")
	drag := u.pointer()
	drag(10, 6, 8, 6) // the goal follows its wall
	u.reads("#room-file", "[[10, 0], [9, 3]]")
	drag(0, 0, 9, 5)
	u.reads("#notice", "cross or overlap")
	u.reads("#notice", "marked in red")
	u.await(`$("#download").disabled`)
	u.click("#undo")
	drag(0, 3, 1, 3) // a new corner
	u.click("[value=obstacle]")
	drag(3, 2, 4, 3)
	u.click("[value=stairs]")
	drag(2, 0, 5, 0)
	u.click("[value=goals]")
	drag(6, 4, 7, 4)
	u.click("[value=erase]")
	drag(3, 6, 3, 6)
	u.click("#download")

	var saved worlds.Simulation
	eventually(t, "the download", func() bool {
		saved, _ = files.OpenSimulation(t.Context(), files.Disk, filepath.Join(downloads, "hall-edited.yaml"))
		return saved != nil
	})
	s, _ := worlds.RoomSpec(saved)
	got := fmt.Sprint(s.Walls, s.Obstacles, s.Goals, s.GoalZones, s.Stairs, s.Robot.MaxSpeed)
	zones := []room.Zone{{Centre: room.Point{X: 6, Y: 4}, Radius: 1}}
	if want := fmt.Sprint("[[0, 0] [10, 0] [8, 6] [0, 6] [1, 3]] [[[3, 2] [4, 2] [4, 3] [3, 3]]] [[[10, 0] [9, 3]]] ", zones, " [[[2, 0] [5, 0]]] 4"); got != want {
		t.Errorf("it saved\n%s, want\n%s", got, want)
	}
	u.click("#finish")
	u.reads("#status", "hall.yaml, edited")
	u.await(`painted("solid") > 1000 && painted("belief") > 0`)
	u.click("#edit")
	u.click("#revert")
	u.reads("#room-file", "walls: [[0, 0], [10, 0], [10, 6], [0, 6]]")
}

func testMaze(_ *testing.T, open func(Config) user) {
	u := open(Config{Name: "cubicle1", Options: problem.Options{Planner: "random"}, Seed: 1, Steps: 80})
	u.await(complete + ` && painted("belief") > 0 && !$("#map .stops").getAttribute("d")`)
	u.press(kb.End + kb.ArrowLeft)
	u.await(`$("#map .stops").getAttribute("d").match(/M/g)?.length === 7`)
	u.reads("#verdict", "✓")
	u.reads("#prediction", " cm, ")
}

func testModel(t *testing.T, open func(Config) user) {
	model := fmt.Sprintf("discount: 0.5\nvalues: reward\nstates: %s other\nactions: %[1]s\nobservations: %[1]s\nstart: 0.75 0.25\nT: * identity\nO: * uniform\nR: * : * : * : * 1\n", markup)
	u := open(Config{Name: writeFiles(t, "<b>model.pomdp", model), Steps: 2})
	u.await(complete)
	u.reads("#states", markup)
	u.reads("#states", "75.0%")
	u.reads("#values", markup)
	u.reads("#status", "<b>model.pomdp")
	u.reads("#bounds-note", "They have met")
	u.press(kb.ArrowRight)
	u.reads("#observation", markup)
	u.await(`$("#bounds .lower").getAttribute("d") && $("#states .true") && !$("main img, b")`)
	u.press("h")
	u.await(`!$("#states .true") && !$("#states-note").textContent.includes("true state")`)
}

func testTrace(t *testing.T, open func(Config) user) {
	whole := string(testkit.Must(os.ReadFile("../trace/testdata/format1-room.trace")))
	cut := strings.Replace(whole[:strings.Index(whole, `{"episode":1,"step":3`)+50], `"recoveries":0,"pose":[4.62`, `"recoveries":1,"pose":[4.62`, 1)
	u := open(Config{Name: writeFiles(t, "cut.trace", strings.Replace(cut, "sample.yaml", markup, 1))})
	u.reads("#notice", "is cut off; it opens up to its last whole step, step 2 of episode 1")
	u.reads("#status", markup+", planner pomcp, seed 1")
	u.reads("#position", "0 / 4")
	u.click("#next")
	u.reads("#position", "0 / 2")
	u.press(kb.End)
	u.reads("#recoveries", "1")
	u.reads("#values .chosen", "2 m/s, right 1")
	u.await(`$("#rewards .recoveries").getAttribute("d") && painted("robot") > 0 && !$("#edit").checkVisibility()`)
}

// A planner with continuous actions weighs some that read the same.
func testValues(t *testing.T, open func(Config) user) {
	header, _, _ := strings.Cut(string(testkit.Must(os.ReadFile("../trace/testdata/format1-room.trace"))), `{"episode":0,"step":0`)
	u := open(Config{Name: writeFiles(t, "one.trace", header+`{"episode":0,"step":0,"pose":[1,1,0],"choice":{"v":1,"omega":0.151},"values":[`+
		`{"action":{"v":1,"omega":-1},"value":1,"visits":1},{"action":{"v":1,"omega":0.152},"value":5,"visits":2},`+
		`{"action":{"v":1,"omega":0.151},"value":4,"visits":3},{"action":{"v":1,"omega":0.9},"value":2,"visits":1}]}`+"\n")})
	u.reads("#values .chosen", "left 0.15")
	got := ask[string](u, `all("#values tbody tr").map((row) => [...row.cells].map((c) => c.textContent).join("|")).join("; ")`)
	if want := "1 m/s, left 0.9||2.00|1; 1 m/s, left 0.15||4.00|5; 1 m/s, right 1||1.00|1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func testFolder(t *testing.T, open func(Config) user) {
	picture := `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>`
	u := open(Config{Name: filepath.Dir(writeFiles(t, "results.csv", "name\n"+markup+"\n", "a #1.svg", picture))})
	u.reads("#folder td", markup)
	u.await(`all("#folder img").length === 1 && $("#folder img").naturalWidth === 30`)
}

func testLooks(_ *testing.T, open func(Config) user) {
	u := open(Config{Options: quick, Steps: 1})
	u.await(complete)
	// Along the middle of the stairs, red and bare pixels take turns. The goal is solid.
	const gaps = `((name, axis) => { const along = new Set(pixels(name).map((p) => p[axis])); return [...along].filter((x) => !along.has(x + 1)).length; })`
	u.await(gaps + `("stairs", 0) > 5 && ` + gaps + `("goal", 1) === 1`)
	u.look(360, "dark")
	u.await(`getComputedStyle(document.body).backgroundColor === "rgb(14, 18, 24)" && painted("wall") > 500 && where("goal")[2] < 360`)
	for _, world := range []string{"room2", "cubicle2", "tiger"} {
		u.choose("#world", world)
		u.await(`$("body.shown")`)
		u.reads("#status", world)
		u.await(`document.documentElement.scrollWidth <= 360`)
	}
}

func testWaiting(t *testing.T, open func(Config) user) {
	u := open(Config{Options: endless})
	u.await(`$("#status.busy") && parseInt($("#clock").textContent) >= 1`)
	u.await(`painted("wall") > 0 && painted("belief") > 0 && painted("robot") > 0`)
	if !busy() {
		t.Fatal("no work began")
	}
	u.close()
	eventually(t, "the work to end with its tab", func() bool { return !busy() })
}
