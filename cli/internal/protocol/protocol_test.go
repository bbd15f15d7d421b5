package protocol_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

func player(tb testing.TB, world, planner string) worlds.Player {
	options := problem.Options{Planner: planner, Settings: map[string]string{"iterations": "200"}}
	if world != "tiger" {
		options.Settings["particles"] = "500"
	}
	if planner == "macro" {
		options.Settings["preparation"] = "0.001"
	}
	return testkit.Must(testkit.Must(files.OpenSimulation(tb.Context(), files.Disk, world)).Prepare(tb.Context(), options))
}

func converse(tb testing.TB, p worlds.Player, requests ...string) []string {
	var out strings.Builder
	if err := p.Drive(tb.Context(), 1, strings.NewReader(strings.Join(requests, "\n")), &out); err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

// expect checks each reply against a regular expression.
func expect(t *testing.T, p worlds.Player, exchanges [][2]string) {
	t.Helper()
	expectOf(t, func(requests ...string) []string { return converse(t, p, requests...) }, exchanges)
}

func expectOf(t *testing.T, answer func(...string) []string, exchanges [][2]string) {
	t.Helper()
	var requests []string
	for _, e := range exchanges {
		requests = append(requests, e[0])
	}
	replies := answer(requests...)
	if len(replies) != len(requests) {
		t.Fatalf("%d replies to %d requests", len(replies), len(requests))
	}
	for i, e := range exchanges {
		if !regexp.MustCompile(e[1]).MatchString(strings.ReplaceAll(replies[i], `\"`, `"`)) {
			t.Errorf("%.100s\n got %s\nwant %s", e[0], replies[i], e[1])
		}
	}
}

const (
	ok        = `^{"ok":true}$`
	recovered = `^{"ok":true,"recovered":true}$`
	act       = `{"op":"act"}`
	ahead     = `{"op":"observe","action":{"v":5,"omega":0},"observation":{"bump":false}}`
	predict   = `{"op":"predict","action":{"v":5,"omega":0}}`
)

func TestRoom(t *testing.T) {
	expect(t, player(t, "room1", "pomcp"), [][2]string{
		{"\ufeff" + act + "\r", `^{"action":{"v":10,"omega":-?[01]}}$`},
		{`{"op":"reset","seed":18446744073709551615}`, ok},
		{`{"op":"reset","seed":-7}`, ok},
		{`{"op":"observe","observation":{"bump":false}}`, ok},
		{predict, `^{"observation":{"bump":false},"p":0\.[78]`},
		{`{"op":"observe","action":{"v":0,"omega":0},"observation":{"bump":true},"reward":-1.1}`, recovered},
		{`{"op":"predict","action":{"v":0,"omega":1}}`, `^{"observation":{"bump":true},"p":1}$`},
		{`{"op":"observe","action":{"v":1e300,"omega":-1e300},"observation":null}`, ok},
		{`{"op":"observe","action":{"v":5,"omega":0},"observation":{"bump":null}}`, ok},
		{`{"op":"act","actions":[{"v":1.5,"omega":0.1}]}`, `^{"action":{"v":1.5,"omega":0.1}}$`},
		{`{"op":"reset"}`, ok},
		{`{"op":"observe","observation":{"bump":true}}`, recovered},
	})
}

func TestEveryPlannerKeepsToTheOpenActions(t *testing.T) {
	for _, planner := range []string{"macro", "despot", "pomcpow", "random", "baseline", "qmdp", "pomcp"} {
		expect(t, player(t, "room1", planner), [][2]string{
			{`{"op":"act","actions":[{"v":2,"omega":0.3},{"v":2,"omega":-0.3}]}`, `^{"action":{"v":2,"omega":-?0.3}}$`},
		})
	}
}

func TestLidar(t *testing.T) {
	file := filepath.Join(t.TempDir(), "lidar.yaml")
	if err := os.WriteFile(file, []byte("walls: [[0,0],[20,0],[20,9],[0,9]]\ngoals: [[0,0],[0,9]]\nsensor: lidar"), 0o600); err != nil {
		t.Fatal(err)
	}
	still := func(reading string) string {
		return `{"op":"observe","action":{"v":0,"omega":0},"observation":{"range":` + reading + `}}`
	}
	expect(t, player(t, file, "random"), [][2]string{
		{`{"op":"observe","observation":{"range":16}}`, ok},
		{`{"op":"predict","action":{"v":0,"omega":0}}`, `^{"observation":{"range":16},"p":0\.[6-9]`},
		{still("1"), recovered},
		{still("0"), `^{"ok":true`},
		{still("null"), ok},
		{still("500"), `impossible observation`},
		{still("-1"), `cannot be negative`},
		{ahead, `unknown key "bump".*range`},
	})
}

func TestSeveralBeams(t *testing.T) {
	file := filepath.Join(t.TempDir(), "scanner.yaml")
	room := "walls: [[0,0],[20,0],[20,9],[0,9]]\ngoals: [[0,0],[0,9]]\nlidar: {beams: 3, field_of_view: 3.1416}\nstart: {heading: 0}"
	if err := os.WriteFile(file, []byte(room), 0o600); err != nil {
		t.Fatal(err)
	}
	still := func(observation string) string {
		return `{"op":"observe","action":{"v":0,"omega":0},"observation":` + observation + `}`
	}
	expect(t, player(t, file, "auto"), [][2]string{
		{`{"op":"observe","observation":{"ranges":[1,4,8]}}`, ok},
		{still(`{"ranges":[1,null,8]}`), ok},
		{still(`{"ranges":null}`), ok},
		{`{"op":"predict","action":{"v":0,"omega":0}}`, `^{"observation":{"ranges":\[1,4,8\]}`},
		{act, `"omega":1}`}, // away from the wall on its right, towards the goal behind
		{`{"op":"act","actions":[{"v":2,"omega":0.3}]}`, `^{"action":{"v":2,"omega":0.3}}$`},
		{still(`{"ranges":[1,4]}`), `has 2 readings, but the room's lidar has 3 beams`},
		{still(`{"ranges":[1,4,-8]}`), `cannot be negative`},
		{still(`{"range":1}`), `unknown key "range".*ranges`},
	})
}

func TestTiger(t *testing.T) {
	const left = `{"op":"observe","action":"listen","observation":"obs-left"}`
	expect(t, player(t, "tiger", "qmdp"), [][2]string{
		{act, `^{"action":"listen"}$`},
		{left, ok},
		{`{"op":"predict","action":"listen"}`, `^{"observation":"obs-left","p":0\.74(5|49999)`},
		{left, ok},
		{act, `^{"action":"open-right"}$`},
		{`{"op":"predict","action":"lisen"}`, `did you mean "listen"`},
		{`{"op":"predict","action":0}`, `expected a name`},
	})
}

var badLines = [][2]string{
	{``, `not valid JSON`},
	{`act`, `not valid JSON at byte 1`},
	{act + act, `not valid JSON`},
	{`[1]`, `expected an object`},
	{`null`, `expected an object`},
	{`{}`, `"op" is missing`},
	{`{"op":3}`, `"op" must be a string`},
	{`{"op":"obsrve"}`, `unknown op "obsrve"; did you mean "observe"`},
	{`{"op":"reset","sed":1}`, `did you mean "seed"`},
	{`{"op":"reset","seed":1.5}`, `"seed" must be a whole number`},
	{`{"op":"act","actions":[]}`, `"actions" must list`},
	{`{"op":"act","actions":[{"v":1}]}`, `actions\[0\]: "omega" is missing`},
	{`{"op":"predict"}`, `"action" is missing`},
	{`{"op":"observe","observation":{"bump":true}}`, `"action" is missing`},
	{`{"op":"observe","action":{"v":5,"omega":0}}`, `"observation" is missing`},
	{`{"op":"observe","action":{"v":5,"omega":0},"observation":{}}`, `"bump" is missing`},
	{`{"op":"observe","action":{"v":5,"omega":0},"observation":true}`, `observation: expected an object`},
	{`{"op":"observe","action":{"v":5,"omega":0},"observation":{"bump":1}}`, `"bump" must be true or false`},
	{`{"op":"observe","action":{"v":"5","omega":0},"observation":null}`, `action: "v" must be a number`},
	{`{"op":"observe","action":{"v":1e999,"omega":0},"observation":null}`, `"v" must be a number`},
	{`{"op":"observe","action":{"v":5,"omega":0},"observation":null,"reward":"x"}`, `"reward" must be a number`},
	{strings.Repeat("[", 500_000), `not valid JSON`},
	{strings.Repeat("x", 3*protocol.MaxLine), `longer than the limit`},
}

func TestBadLinesAreNamedAndChangeNothing(t *testing.T) {
	p := player(t, "room1", "pomcp")
	expect(t, p, append([][2]string{{ahead, ok}}, badLines...))

	after := []string{act, ahead, predict, act, `{"op":"reset"}`, predict}
	noisy := []string{ahead, predict, act}
	for _, bad := range badLines {
		noisy = append(noisy, bad[0])
	}
	got, want := converse(t, p, append(noisy, after...)...)[len(noisy):], converse(t, p, append([]string{ahead}, after...)...)[1:]
	if !slices.Equal(got, want) {
		t.Errorf("after the bad lines: %q\nwithout them: %q", got, want)
	}
}

func TestASeedDecidesTheEpisode(t *testing.T) {
	episode := func(seed string) []string {
		return []string{`{"op":"reset","seed":` + seed + `}`, ahead, predict, ahead, predict}
	}
	replies := converse(t, player(t, "room1", "random"), slices.Concat(episode("7"), episode("8"), episode("7"))...)
	if !slices.Equal(replies[:5], replies[10:]) || slices.Equal(replies[:5], replies[5:10]) {
		t.Errorf("%q", replies)
	}
}

func FuzzServe(f *testing.F) {
	for _, line := range []string{ahead, predict, `{"op":"reset","seed":7}`, `{"op":"act","actions":[{"v":1,"omega":2}]}`} {
		f.Add(line)
	}
	p := player(f, "room1", "baseline")
	f.Fuzz(func(t *testing.T, text string) {
		replies := converse(t, p, text, act)
		if len(replies) != strings.Count(text, "\n")+2 || !strings.HasPrefix(replies[len(replies)-1], `{"action":`) ||
			slices.ContainsFunc(replies, func(reply string) bool { return !json.Valid([]byte(reply)) }) {
			t.Errorf("%q", replies)
		}
	})
}
