package view

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/reckon/reckon/internal/testkit"
)

// firefox is one tab of a Firefox, which is driven by WebDriver BiDi.
type firefox struct {
	t    *testing.T
	conn *websocket.Conn
	tab  string
}

type object = map[string]any

// preferences keep Firefox from looking up any host, and have the page wait to be played.
const preferences = `user_pref("network.dns.disabled", true);
user_pref("ui.prefersReducedMotion", 1);
user_pref("ui.systemUsesDarkTheme", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

func startFirefox(t *testing.T) *firefox {
	profile := t.TempDir()
	testkit.Must(0, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o666))
	cmd := exec.Command(findBrowser(t, "firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	cmd.Env = append(os.Environ(), "HOME="+profile)
	log := testkit.Must(cmd.StderrPipe())
	testkit.Must(0, cmd.Start())
	f := &firefox{t: t}
	t.Cleanup(func() {
		// Closing it lets its other processes leave the profile before that is removed.
		if f.conn == nil || wsjson.Write(context.WithoutCancel(t.Context()), f.conn, object{"id": 1, "method": "browser.close", "params": object{}}) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	lines := bufio.NewScanner(log)
	for f.conn == nil && lines.Scan() {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			f.conn, _, _ = websocket.Dial(t.Context(), address+"/session", nil)
		}
	}
	if f.conn == nil {
		t.Fatal("Firefox did not begin to listen")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	f.call("session.new", object{"capabilities": object{}}, nil)
	var tree struct{ Contexts []struct{ Context string } }
	f.call("browsingContext.getTree", object{}, &tree)
	f.tab = tree.Contexts[0].Context
	f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	return f
}

// call sends a command, and fails the test on any error that the page logs meanwhile.
func (f *firefox) call(method string, params object, result any) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(f.t.Context()), patience)
	defer cancel()
	testkit.Must(0, wsjson.Write(ctx, f.conn, object{"id": 1, "method": method, "params": params}))
	for {
		var m struct {
			Type, Message string
			Result        json.RawMessage
			Params        struct{ Level, Text string }
		}
		switch err := wsjson.Read(ctx, f.conn, &m); {
		case err != nil || m.Type == "error":
			f.t.Fatal(method, err, m.Message)
		case m.Params.Level == "error":
			f.t.Error("the console says:", m.Params.Text)
		case m.Type == "success" && result != nil:
			testkit.Must(0, json.Unmarshal(m.Result, result))
			return
		case m.Type == "success":
			return
		}
	}
}

func (f *firefox) evaluate(expression string, value any) {
	f.t.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	script := fmt.Sprintf("(() => {%s return JSON.stringify(%s)})()", helpers, expression)
	f.call("script.evaluate", object{"expression": script, "target": object{"context": f.tab}, "awaitPromise": false}, &answer)
	if json.Unmarshal([]byte(answer.Result.Value), value) != nil {
		f.t.Fatal(expression, answer.ExceptionDetails.Text)
	}
}

func (f *firefox) await(condition string) {
	f.t.Helper()
	eventually(f.t, condition, func() (holds bool) {
		f.evaluate("Boolean("+condition+")", &holds)
		return holds
	})
}

func (f *firefox) perform(device string, actions ...object) {
	f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) press(key string) {
	f.perform("key", object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
}

// drag moves the mouse from the middle of an element, by some pixels along both axes.
func (f *firefox) drag(selector string, by float64) {
	var at [2]float64
	f.evaluate(fmt.Sprintf(`((b) => [b.x + b.width / 2, b.y + b.height / 2].map(Math.round))($(%q).getBoundingClientRect())`, selector), &at)
	f.perform("pointer",
		object{"type": "pointerMove", "x": at[0], "y": at[1]}, object{"type": "pointerDown", "button": 0},
		object{"type": "pointerMove", "x": at[0] + by, "y": at[1] + by}, object{"type": "pointerUp", "button": 0})
}

func TestInFirefox(t *testing.T) {
	f := startFirefox(t)
	address := serve(t, viewer(t, Config{Name: writeFiles(t, "hall.yaml", hall), Options: quick, Steps: 2}))
	visit := func(query string) {
		f.call("browsingContext.navigate", object{"context": f.tab, "url": address + query, "wait": "complete"}, nil)
	}
	visit("/")
	f.await(complete + ` && painted("belief") > 0 && painted("robot") > 0 && painted("goal") > 0`)
	f.press(".")
	f.await(`$("#position").textContent === "1 / 2"`)
	f.drag("#floor", 0)
	f.await(`$("#status").textContent.includes("carried off at step 1")`)
	f.drag("#edit", 0)
	f.await(`$("#room-file").textContent.includes("walls")`)
	f.drag("[value=obstacle]", 0)
	f.drag("#floor", 60)
	f.await(`$("#room-file").textContent.includes("obstacles")`)

	visit("/?world=tiger&planner=qmdp&versus=random")
	f.await(complete + ` && all("#states tr, #other-states tr").length === 4 && $("#parting").textContent && $("#rewards .past")`)
}
