package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/cache"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

func TestMain(m *testing.M) {
	// The commands that tests start, and the binaries that they build, leave the user's cache alone.
	if os.Getenv(cache.Variable) == "" {
		testkit.Must(0, os.Setenv(cache.Variable, "off"))
	}
	testscript.Main(m, map[string]func(){"reckon": func() { cli.Main() }, "rehearse": rehearse})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(e *testscript.Env) error {
			e.Setenv(cache.Variable, "off")
			return os.CopyFS(e.WorkDir+"/examples", os.DirFS("../examples"))
		},
		Condition: func(name string) (bool, error) {
			if module, ok := strings.CutPrefix(name, "python:"); ok {
				return testkit.HasPython(module)
			}
			if name != "race" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return testkit.Race(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N args... runs reckon and expects the exit status N.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("reckon", args[1:]...); fmt.Sprint(err) != "exit status "+args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
			// field KEY LOW HIGH checks a number in the JSON object on standard output.
			"field": func(ts *testscript.TestScript, _ bool, args []string) {
				var fields map[string]any
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &fields))
				low, high := testkit.Must(strconv.ParseFloat(args[1], 64)), testkit.Must(strconv.ParseFloat(args[2], 64))
				if x, ok := fields[args[0]].(float64); !ok || x < low || x > high {
					ts.Fatalf("%s is %v, want %v to %v", args[0], fields[args[0]], low, high)
				}
			},
		},
	})
}

// Here the test owns the robot, and reckon sees only what the protocol carries.
func TestDriveLeadsARobotToTheGoal(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "reckon", "drive", "room1", "--iterations", "2", "--preparation", "0.1")
	requests, replies := testkit.Must(cmd.StdinPipe()), bufio.NewScanner(testkit.Must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ask := func(format string, args ...any) room.Action {
		testkit.Must(fmt.Fprintf(requests, format+"\n", args...))
		var reply struct {
			Action room.Action
			Error  string
		}
		if !replies.Scan() || json.Unmarshal(replies.Bytes(), &reply) != nil || reply.Error != "" {
			t.Fatalf("the reply is %q", replies.Text())
		}
		return reply.Action
	}
	const episodes = 10
	rm, r, total := testkit.Must(roomfile.Builtin("room1")), new(reckon.NewRand(1)), 0.0
	for seed := range episodes {
		ask(`{"op":"reset","seed":%d}`, seed)
		for step, s, done := 0, rm.Initial(r), false; step < 100 && !done; step++ {
			var reward float64
			a := ask(`{"op":"act"}`)
			s, reward, done = rm.Move(s, a, r)
			total += reward
			ask(`{"op":"observe","action":{"v":%v,"omega":%v},"observation":{"bump":%v}}`, a.V, a.Omega, s.Contact != room.Clear)
		}
	}
	if total/episodes < 1.5 { // random actions earn about -3
		t.Errorf("the mean reward is %v", total/episodes)
	}
	if err := requests.Close(); err != nil || cmd.Wait() != nil {
		t.Errorf("it did not end cleanly: %v, %v", err, cmd.ProcessState)
	}
}
