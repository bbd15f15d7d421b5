package view

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

// patience is long, for a loaded machine. No test waits it out unless it fails.
const patience = time.Minute

// quick keeps rooms cheap to plan in.
var quick = problem.Options{Planner: "pomcp", Settings: map[string]string{"iterations": "20", "particles": "500"}}

// endless would plan one step for hours.
var endless = problem.Options{Planner: "pomcp", Threads: 1, Settings: map[string]string{"budget": "10h", "particles": "100", "depth": "1"}}

var roomba = robotSettings{Radius: 0.17, MaxSpeed: 0.5, MaxTurnRate: 1, Sensor: "bumper", Beams: 1}

// serve returns a viewer's address.
func serve(t *testing.T, v *Viewer) string { return serveUntil(t.Context(), t, v) }

func serveUntil(ctx context.Context, t *testing.T, v *Viewer) string {
	l := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	stopped := make(chan error)
	go func() { stopped <- v.Serve(ctx, l) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil || v.Close() != nil {
			t.Error("it did not stop cleanly:", err)
		}
	})
	return "http://" + l.Addr().String()
}

func viewer(t *testing.T, c Config) *Viewer { return testkit.Must(New(t.Context(), c)) }

// writeFiles writes files, given as names and contents by turns, and returns the first one's path.
func writeFiles(t *testing.T, namesAndContents ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(namesAndContents, 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, namesAndContents[0])
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatal("still waiting for", what)
		}
	}
}

// client stands in for a page.
type client struct {
	t    *testing.T
	conn *websocket.Conn
}

func dial(t *testing.T, address string) client {
	conn, _, err := websocket.Dial(t.Context(), address+"/socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return client{t, conn}
}

func (c client) send(r request) {
	if err := wsjson.Write(c.t.Context(), c.conn, r); err != nil {
		c.t.Fatal(err)
	}
}

// until returns the messages up to one that is wanted.
func (c client) until(wanted func(message) bool) (list []message) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	for {
		var m message
		if err := wsjson.Read(ctx, c.conn, &m); err != nil {
			c.t.Fatal(err)
		}
		if list = append(list, m); wanted(m) {
			return list
		}
	}
}

// ask returns a request's frames and its last message.
func (c client) ask(r request) (frames []*frame, last message) {
	c.t.Helper()
	c.send(r)
	for _, last = range c.until(func(m message) bool { return m.ID == r.ID && (m.Done || m.Error != "") }) {
		if last.ID == r.ID && last.Frame != nil {
			frames = append(frames, last.Frame)
		}
	}
	return frames, last
}

func get(t *testing.T, url string, header ...string) (status int, body string) {
	r := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))
	for pair := range slices.Chunk(header, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			r.Host = pair[1]
		}
	}
	response := testkit.Must(http.DefaultClient.Do(r))
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(testkit.Must(io.ReadAll(response.Body)))
}

func TestOtherHostsAndOriginsAreRefused(t *testing.T) {
	address := serve(t, viewer(t, Config{}))
	port := address[strings.LastIndex(address, ":"):]
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Origin", address, 200}, {"Host", "localhost" + port, 200}, {"Host", "[::1]:9", 200},
		{"Host", "example.com" + port, 403}, {"Host", "127.0.0.1.example.com" + port, 403}, {"Host", "localhost.example.com", 403},
		{"Origin", "http://example.com", 403}, {"Origin", "http://127.0.0.1:1", 403}, {"Origin", "null", 403},
	} {
		if got, _ := get(t, address, c.header, c.value); got != c.want {
			t.Errorf("%s %s: status %d, want %d", c.header, c.value, got, c.want)
		}
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://example.com"}}}
	if _, response, err := websocket.Dial(t.Context(), address+"/socket", options); err == nil || response.StatusCode != 403 {
		t.Error("another site's page got a socket:", err)
	}
}

func TestAnEpisodeIsThatOfARunWithTheSameSeed(t *testing.T) {
	player := testkit.Must(testkit.Must(files.OpenSimulation(t.Context(), files.Disk, "room2")).Prepare(t.Context(), quick))
	want := testkit.Must(player.Run(t.Context(), eval.Config{Episodes: 1, Seed: 1<<63 + 1}))
	frames, _ := dial(t, serve(t, viewer(t, Config{Options: quick}))).ask(request{Op: "show", World: "room2", Planner: "pomcp", Seed: fmt.Sprint(uint64(1<<63 + 1))})
	if last := frames[len(frames)-1]; last.Total != want.Reward.Value || float64(last.Step) != want.Steps.Value || frames[0].Belief.Size != 500 {
		t.Errorf("it ends on %+v, but a run gives %+v", last.Frame, want)
	}
}

func TestBadRequestsGetAnErrorAndOpenNoFile(t *testing.T) {
	other := writeFiles(t, "other.yaml", "walls: [[0, 0], [5, 0], [5, 5]]\ngoals: [[[5, 0], [5, 5]]]")
	c := dial(t, serve(t, viewer(t, Config{Options: quick})))
	for want, change := range map[string]func(*request){
		"not one of this viewer's worlds": func(r *request) { r.World = other },
		`"rocksample-20-20" is not one`:   func(r *request) { r.World = "rocksample-20-20" },
		"from 1 to 10000":                 func(r *request) { r.Steps = 10_001 },
		"the seed must be":                func(r *request) { r.Seed = "-1" },
		"unknown op":                      func(r *request) { r.Op = "open" },
		"cannot be put there":             func(r *request) { r.Carry = map[int]trace.Pose{3: {1e9, 0, 0}} },
		"only in a room":                  func(r *request) { r.World, r.Carry = "tiger", map[int]trace.Pose{0: {}} },
		"only a room can be":              func(r *request) { r.World, r.ByHand = "cubicle1", true },
		"walls: missing":                  func(r *request) { r.Edits = &edits{Robot: roomba} },
		"past its limit":                  func(r *request) { r.Edits = &edits{trace.Plan{Floor: make([]trace.Point, 20_000)}, roomba} },
	} {
		r := request{Op: "show", World: "room1", Planner: "random", Seed: "1"}
		change(&r)
		if _, last := c.ask(r); !strings.Contains(last.Error, want) {
			t.Errorf("got %q, want %s", last.Error, want)
		}
	}
}

// busy reports whether any goroutine does a tab's work.
func busy() bool { return running("view.(*task).start") }

func running(function string) bool {
	stacks := make([]byte, 1<<20)
	return strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), function)
}

func TestWorkEndsWithItsTab(t *testing.T) {
	v := viewer(t, Config{Name: "room1", Options: endless})
	address := serve(t, v)
	for _, r := range []request{{World: "room1", Planner: "pomcp"}, {World: "room1", Planner: "pomcp", ByHand: true}, {World: "tag", Planner: "auto"}} {
		c := dial(t, address)
		r.Op, r.Seed = "show", "1"
		c.send(r)
		if c.until(func(m message) bool { return m.Stage != nil }); !busy() {
			t.Fatal("no work began")
		}
		_ = c.conn.CloseNow()
		eventually(t, "the work to end", func() bool { return v.tabs.Load() == 0 })
		eventually(t, "its goroutines to end", func() bool { return !busy() })
	}
}

func TestAPreparationEndsWithItsTab(t *testing.T) {
	// The command line's preparation holds in another room too, and for no other planner.
	c := dial(t, serve(t, viewer(t, Config{Name: "room1", Options: problem.Options{Settings: map[string]string{"preparation": "1e9"}}})))
	c.send(request{Op: "show", World: "room2", Planner: "auto", Seed: "1"})
	c.until(func(m message) bool { return m.Preview != nil })
	eventually(t, "it to begin", func() bool { return running("macro.Solve") })
	_ = c.conn.CloseNow()
	eventually(t, "it to end", func() bool { return !busy() })
}

func TestATraceCanBeReplacedWhileItIsShown(t *testing.T) {
	sample := func(kind string) []byte {
		return testkit.Must(os.ReadFile("../trace/testdata/format1-" + kind + ".trace"))
	}
	path := writeFiles(t, "a.trace", string(sample("room")))
	c := dial(t, serve(t, viewer(t, Config{Name: path})))
	if frames, last := c.ask(request{ID: 1, Op: "show", World: path}); !last.Done || frames[0].Pose == nil {
		t.Fatalf("the room's trace ends with %+v", last)
	}
	testkit.Must(0, os.Rename(writeFiles(t, "b.trace", string(sample("model"))), path))
	if frames, last := c.ask(request{ID: 2, Op: "show", World: path}); !last.Done || frames[0].State == "" {
		t.Errorf("the model's trace ends with %+v", last)
	}
}

func TestANewRequestEndsTheLast(t *testing.T) {
	c := dial(t, serve(t, viewer(t, Config{Name: "room1", Options: endless})))
	c.send(request{ID: 1, Op: "show", World: "room1", Planner: "pomcp", Seed: "1"})
	if frames, last := c.ask(request{ID: 2, Op: "show", World: "room1", Planner: "random", Seed: "1", Steps: 1}); len(frames) != 2 || last.ID != 2 {
		t.Errorf("%d frames, and then %+v", len(frames), last)
	}
}

func TestTabsAndRequestsAreLimited(t *testing.T) {
	address := serve(t, viewer(t, Config{}))
	var c client
	for range maxTabs {
		c = dial(t, address)
		c.until(func(m message) bool { return m.Menu != nil })
	}
	if _, _, err := dial(t, address).conn.Read(t.Context()); err == nil || !strings.Contains(err.Error(), "Too many tabs") {
		t.Error("one tab too many got", err)
	}
	_ = wsjson.Write(t.Context(), c.conn, request{World: strings.Repeat("x", maxRequest)}) // it may be cut off midway
	if _, _, err := c.conn.Read(t.Context()); err == nil {
		t.Error("too long a request was answered")
	}
}

func TestTheStartShowsWhileAPlannerPrepares(t *testing.T) {
	c := dial(t, serve(t, viewer(t, Config{Name: "tag"})))
	c.send(request{Op: "show", World: "tag", Planner: "auto", Seed: "1"})
	list := c.until(func(m message) bool { return m.Preview != nil || m.Frame != nil })
	preview := list[len(list)-1].Preview
	frames, _ := c.ask(request{ID: 1, Op: "show", World: "tag", Planner: "qmdp", Seed: "1", Steps: 1})
	if frames[0].Choice, frames[0].Values = nil, nil; !reflect.DeepEqual(preview, frames[0].Frame) {
		t.Errorf("the preview is %+v, but the start is %+v", preview, frames[0].Frame)
	}
}

func TestBoundsCloseOnTheTigersValue(t *testing.T) {
	c := dial(t, serve(t, viewer(t, Config{})))
	c.send(request{Op: "show", World: "tiger", Planner: "random", Seed: "1"})
	list := c.until(func(m message) bool { return m.Bounds != nil && m.Bounds.Stopped != "" })
	points := list[len(list)-1].Bounds.Points
	for _, p := range points {
		if p[1] > 19.372 || p[2] < 19.371 {
			t.Errorf("%v does not hold 19.3714", p)
		}
	}
	if first, last := points[0], points[len(points)-1]; first[2]-first[1] < 1 || last[2]-last[1] > 1e-3 {
		t.Errorf("they run from %v to %v", first, last)
	}
}

func TestTheLearnedMapGrowsIntoTheMaze(t *testing.T) {
	frames, _ := dial(t, serve(t, viewer(t, Config{}))).ask(request{Op: "show", World: "cubicle2", Planner: "random", Seed: "3", Steps: 300})
	var maps []*learnedMap
	var stood []trace.Point
	for _, f := range frames {
		if stood = append(stood, trace.Point(f.Pose[:2])); f.Mapping.Map != nil {
			maps = append(maps, f.Mapping.Map)
		}
	}
	// shape returns the different points, measured from their corner.
	shape := func(points []trace.Point) map[trace.Point]bool {
		corner, set := points[0], map[trace.Point]bool{}
		for _, p := range points {
			corner = trace.Point{min(corner[0], p[0]), min(corner[1], p[1])}
		}
		for _, p := range points {
			set[trace.Point{p[0] - corner[0], p[1] - corner[1]}] = true
		}
		return set
	}
	if got, want := shape(maps[len(maps)-1].Stops), shape(stood); len(maps[0].Stops) > 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("the map began with %d stops and ends with\n%v\nbut the robot stood at\n%v", len(maps[0].Stops), got, want)
	}
	if early, late := frames[10].Mapping.Hits, frames[300].Mapping.Hits-frames[280].Mapping.Hits; early > 8 || late < 19 {
		t.Errorf("it predicted %d of the first 10 steps, and %d of the last 20", early, late)
	}
}

const (
	mapFile  = "image: floor.pgm\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
	mapImage = "P2\n3 3\n255\n254 254 254\n254 254 254\n0 254 254\n"
)

func TestAMapsGoalCanBeMoved(t *testing.T) {
	name := writeFiles(t, "room.yaml", "map: floor.yaml\ngoals: [{centre: [1, 2], radius: 0.5}]", "floor.yaml", mapFile, "floor.pgm", mapImage)
	c := dial(t, serve(t, viewer(t, Config{Name: name})))
	c.send(request{Op: "check", World: name, Edits: &edits{trace.Plan{Goals: trace.Marks{Discs: []trace.Disc{{Centre: trace.Point{2, 1}, Radius: 0.25}}}}, roomba}})
	list := c.until(func(m message) bool { return m.RoomFile != "" || m.Error != "" })
	// It opens from another folder.
	spec, _ := worlds.RoomSpec(testkit.Must(files.OpenSimulation(t.Context(), files.Disk, writeFiles(t, "saved.yaml", list[len(list)-1].RoomFile))))
	if spec.Map == nil || len(spec.GoalZones) != 1 || spec.GoalZones[0].Radius != 0.25 {
		t.Errorf("%+v", spec)
	}
}

func TestAFolderShowsItsTablesAndPicturesAndNoMore(t *testing.T) {
	outside := writeFiles(t, "secret.png", "secret")
	dir := filepath.Dir(writeFiles(t,
		"table.md", "| a | b |\n| --- | --- |\n| x \\| \\<y> | |\n\nA note.\n| c |\n",
		"episodes.csv", "n,\"a,b\"\n"+strings.Repeat("1,2\n", 2*maxLines),
		"plot.png", "picture", "notes.txt", "secret", ".hidden.png", "secret"))
	if err := os.Symlink(outside, filepath.Join(dir, "link.png")); err != nil {
		t.Fatal(err)
	}
	address := serve(t, viewer(t, Config{Name: dir}))
	c := dial(t, address)
	c.send(request{Op: "show", World: dir})
	list := c.until(func(m message) bool { return m.Folder != nil })
	got := list[len(list)-1].Folder
	want := []block{{Rows: [][]string{{"a", "b"}, {"x | <y>", ""}}}, {Text: "A note."}, {Rows: [][]string{{"c"}}}}
	if len(got.Documents) != 2 || !reflect.DeepEqual(got.Documents[1].Blocks, want) || !slices.Equal(got.Pictures, []string{"plot.png"}) {
		t.Fatalf("%+v", got)
	}
	if long := got.Documents[0].Blocks; len(long[0].Rows) != maxLines || long[0].Rows[0][1] != "a,b" || !strings.Contains(long[1].Text, "has more") {
		t.Errorf("%d rows, and then %+v", len(long[0].Rows), long[1:])
	}
	if _, body := get(t, address+"/picture/plot.png"); body != "picture" {
		t.Errorf("the picture is %q", body)
	}
	relative := strings.ReplaceAll(testkit.Must(filepath.Rel(dir, outside)), "/", "%2F")
	for _, name := range []string{"notes.txt", ".hidden.png", "link.png", relative} {
		if status, body := get(t, address+"/picture/"+name); status != 404 {
			t.Errorf("%s: status %d, %q", name, status, body)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("| a | b |\n|---|:-:|\n| \\| | \\\n|\nnote")
	f.Fuzz(func(t *testing.T, text string) {
		for _, b := range markdown(strings.SplitAfter(text, "\n")) {
			if b.Text != "" && b.Rows != nil {
				t.Errorf("%+v is both text and a table", b)
			}
		}
	})
}

func TestACarriedRobotGoesOnWithItsOldBelief(t *testing.T) {
	const flat = "../../../examples/rooms/flat.yaml"
	c := dial(t, serve(t, viewer(t, Config{Name: flat})))
	r := request{ID: 1, Op: "show", World: flat, Planner: "auto", Seed: "1", Steps: 4}
	plain, _ := c.ask(r)
	r.ID = 2
	r.Past = []json.RawMessage{plain[1].Action, plain[2].Action, plain[3].Action}
	r.Carry = map[int]trace.Pose{3: *plain[3].Pose}
	// To be put down where it stands changes nothing, so its odometry cannot have jumped.
	carried, last := c.ask(r)
	if len(carried) != 2 || !reflect.DeepEqual(carried[0].Belief, plain[3].Belief) || !reflect.DeepEqual(carried[1], plain[4]) {
		t.Errorf("%d frames differ from the episode's own, and end with %+v", len(carried), last)
	}
}
