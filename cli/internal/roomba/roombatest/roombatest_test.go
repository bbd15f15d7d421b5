package roombatest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/live/livetest"
)

// The emulator sends the bytes that libcreate was sent, and what libcreate made of them is the truth.
func TestLibcreateAgrees(t *testing.T) {
	session, err := os.ReadFile("testdata/libcreate.txt")
	if err != nil {
		t.Fatal(err)
	}
	r := Roomba{Body: livetest.Body{X: 1, Y: 1}, LeftCounts: 32500, RightCounts: 1000}
	frames := sha256.New()
	carried, readings := false, 0
	for line := range strings.Lines(string(session)) {
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		scan := func(to ...any) {
			if _, err := fmt.Sscan(rest, to...); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
		}
		switch word {
		case "sent":
			data, _ := hex.DecodeString(rest)
			r.Receive(data)
		case "steps":
			var n int
			scan(&n)
			for range n {
				frames.Write(r.Step())
			}
		case "put":
			scan(&r.X, &r.Y, &r.Theta)
			carried = true
		case "lifted":
			scan(&r.Lifted)
		case "garble":
			scan(&r.GarbleEvery)
		case "read":
			var (
				x, y, yaw           float64
				bump, cliff, lifted bool
				charging, mode, bad byte
			)
			scan(&x, &y, &yaw, &bump, &cliff, &lifted, &charging, &mode, &bad)
			readings++
			if !carried && math.Hypot(1+x-r.X, 1+y-r.Y)+math.Abs(yaw-r.Theta) > 0.01 {
				t.Errorf("%s: the robot is at %+v", line, r.Body)
			}
			if bump != r.Bump || cliff != r.Cliff() || lifted != r.Lifted || mode != r.Mode ||
				(charging != 0) != r.In(livetest.Dock) || (bad != 0) != (r.GarbleEvery != 0) {
				t.Errorf("%s: the robot is %+v", line, r)
			}
		case "frames":
			if got := hex.EncodeToString(frames.Sum(nil)); got != rest {
				t.Error("the emulator no longer sends what libcreate read")
			}
		}
	}
	if readings != 10 || r.Misused || r.Mode != Off {
		t.Errorf("after %d readings the robot is %+v", readings, r)
	}
}
