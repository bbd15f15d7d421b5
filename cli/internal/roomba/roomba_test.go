package roomba

import (
	"bufio"
	"bytes"
	"context"
	"math"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/creack/pty"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/cli/internal/live/livetest"
	"github.com/reckon/reckon/cli/internal/roomba/roombatest"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

type wire struct{ net.Conn }

func (w wire) Run(ctx context.Context, link *live.Link) error { return drive(ctx, w, link) }

type rig struct {
	*livetest.Run
	*roombatest.Emulator
	far net.Conn
}

func (r rig) moving() bool  { return r.State().Moving() }
func (r rig) stopped() bool { return !r.moving() }

var corner = livetest.Body{X: 0.6, Y: 0.6}

func connect(t *testing.T, r roombatest.Roomba, start *robot.Pose) rig {
	near, far := net.Pipe()
	config := live.Config{Spec: livetest.Spec(livetest.Dock), Start: start, UntilArrived: true}
	return rig{livetest.Start(t, wire{near}, config), roombatest.Emulate(far, r), far}
}

func (r rig) checkDocks(t *testing.T) {
	t.Helper()
	livetest.Await(t, "it docks", 10*time.Minute, r.Ended)
	s := r.State()
	if err := r.Stop(); err != nil || !r.Arrived() || !s.In(livetest.Dock) || s.Fell || s.Misused {
		t.Fatalf("error %v, arrived %v, robot %+v", err, r.Arrived(), s)
	}
	if s.Mode != roombatest.Passive || s.Moving() {
		t.Errorf("it is left in mode %d, where it does not charge", s.Mode)
	}
}

func TestItDocksFromAnUnknownPose(t *testing.T) {
	for name, r := range map[string]roombatest.Roomba{
		"sound":         {Body: livetest.Body{X: 1.8, Y: 2.2, Theta: 1}},
		"already there": {Body: livetest.Body{X: 3.7, Y: 0.6}},
		"with every fault": {
			Body:       livetest.Body{X: 1, Y: 1.2, Theta: -2},
			LeftCounts: 65000, RightCounts: 32700, GarbleEvery: 5, ModeOffset: 1, Slip: 0.01,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { connect(t, r, nil).checkDocks(t) })
		})
	}
}

func TestItBacksAwayFromACliffThatMadeItPassive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// It believes that the dock is ahead, where the stairs are.
		r := connect(t, roombatest.Roomba{Body: livetest.Body{X: 1, Y: 2, Theta: 3 * math.Pi / 4}}, &robot.Pose{X: 0.6, Y: 0.6})
		livetest.Await(t, "safe mode trips", time.Minute, func() bool { return r.State().Trips > 0 })
		livetest.Await(t, "it backs away", 10*time.Second, func() bool { return !r.State().Cliff() })
		if s := r.State(); s.Fell || s.Misused {
			t.Errorf("robot %+v", s)
		}
	})
}

func TestItStopsAtAFaultAndGoesOnAfter(t *testing.T) {
	for name, fault := range map[string]struct {
		begin, end func(*roombatest.Roomba)
	}{
		"silence":         {func(r *roombatest.Roomba) { r.Silent = true }, func(r *roombatest.Roomba) { r.Silent = false }},
		"only bad frames": {func(r *roombatest.Roomba) { r.GarbleEvery = 1 }, func(r *roombatest.Roomba) { r.GarbleEvery = 0 }},
		"a wheel drop":    {func(r *roombatest.Roomba) { r.Lifted = true }, func(r *roombatest.Roomba) { r.Lifted = false }},
		"a restart": {
			func(r *roombatest.Roomba) { r.Enter(roombatest.Off); r.Silent = true },
			func(r *roombatest.Roomba) { r.Silent, r.LeftCounts, r.RightCounts = false, 0, 0 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := connect(t, roombatest.Roomba{Body: corner, LeftCounts: 20000, RightCounts: 10000}, &robot.Pose{X: 0.6, Y: 0.6})
				livetest.Await(t, "it sets off", 10*time.Second, func() bool { return r.State().Left > 100 && r.State().Right > 100 })
				r.Change(fault.begin)
				livetest.Await(t, "it stops", live.MaxAge, r.stopped)
				livetest.Never(t, "it moves during the fault", 3*time.Second, r.moving)
				r.Change(fault.end)
				livetest.Await(t, "it goes on", 3*time.Second, r.moving)
			})
		})
	}
}

func TestItTakesSafeModeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := connect(t, roombatest.Roomba{Body: corner, ModeOffset: 1}, &robot.Pose{X: 0.6, Y: 0.6})
		time.Sleep(2 * time.Second)
		r.Change(func(r *roombatest.Roomba) { r.Enter(roombatest.Passive) })
		livetest.Await(t, "it goes on", time.Second, r.moving)
		if err := r.Stop(); err != nil || r.moving() || r.State().Mode != roombatest.Passive {
			t.Errorf("after Ctrl-C: error %v, robot %+v", err, r.State())
		}
	})
}

func TestErrorsSayWhatToDo(t *testing.T) {
	check := func(t *testing.T, r *livetest.Run, want string) {
		t.Helper()
		livetest.Await(t, "it gives up", time.Minute, r.Ended)
		if err := r.Stop(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		check(t, connect(t, roombatest.Roomba{Body: corner, Silent: true}, nil).Run, "wake it")

		r := connect(t, roombatest.Roomba{Body: corner}, nil)
		livetest.Await(t, "it sets off", 10*time.Second, r.moving)
		_ = r.far.Close()
		check(t, r.Run, "may not have stopped")

		port := Port{Name: filepath.Join(t.TempDir(), "absent"), Baud: Baud}
		check(t, livetest.Start(t, port, live.Config{Spec: livetest.Spec()}), "name the robot's serial port")
	})
}

// The exchange is in lockstep, so it does not matter how slowly it goes.
func TestASerialPortCarriesTheExchange(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a pseudo-terminal may refuse a baud rate")
	}
	far, near, err := pty.Open()
	if err != nil {
		t.Skip(err)
	}
	defer far.Close()
	defer near.Close()
	run := livetest.Start(t, Port{Name: near.Name(), Baud: Baud}, live.Config{Spec: livetest.Spec(livetest.Dock)})
	r := roombatest.Roomba{Body: corner}
	exchangeUntil(t, far, &r, r.Moving)
	if err := run.Stop(); err != nil {
		t.Fatal(err)
	}
	exchangeUntil(t, far, &r, func() bool { return r.Mode == roombatest.Passive })
}

func exchangeUntil(t *testing.T, far *os.File, r *roombatest.Roomba, done func() bool) {
	buffer := make([]byte, 1)
	for !done() {
		if _, err := far.Read(buffer); err != nil {
			t.Fatal(err)
		}
		r.Receive(buffer)
		if _, err := far.Write(r.Step()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDriveCommandsAreTheSpecifications(t *testing.T) {
	for action, want := range map[room.Action][]byte{
		{V: -0.2}:          {145, 0xff, 0x38, 0xff, 0x38},
		{Omega: 2}:         {145, 0, 235, 0xff, 0x15},
		{V: 10, Omega: 40}: {145, 0x01, 0xf4, 0, 180}, // 14.7 and 5.3 m/s, slowed in proportion
	} {
		if got := driveCommand(action); !bytes.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", action, got, want)
		}
	}
}

func streaming(r roombatest.Roomba) *roombatest.Roomba {
	r.Receive(slices.Concat([]byte{opStart, opSafe, opStream, byte(len(streamed))}, streamed))
	return &r
}

func TestOdometryFollowsACircleThroughWrapsAndBadFrames(t *testing.T) {
	for _, v := range []float64{0.3, -0.3} {
		start := robot.Pose{X: 1.2, Y: 1}
		r := streaming(roombatest.Roomba{Body: livetest.Body{X: start.X, Y: start.Y}, GarbleEvery: 3})
		r.Receive(driveCommand(room.Action{V: v, Omega: 1}))
		var stream []byte
		const frames = 10_000 // 45 m, and an encoder wraps each 29
		for range frames {
			stream = append(stream, r.Step()...)
		}
		scanner := bufio.NewScanner(iotest.OneByteReader(bytes.NewReader(stream)))
		scanner.Split(scanFrames)
		var o odometer
		sound := 0
		for ; scanner.Scan(); sound++ {
			f, _ := parseFrame(scanner.Bytes())
			o.add(f, time.Unix(1, 0))
		}
		off := start.Compose(o.pose).To(robot.Pose{X: r.X, Y: r.Y, Theta: r.Theta})
		if sound != frames-frames/3 || math.Hypot(off.X, off.Y) > 0.01 || math.Abs(off.Theta) > 0.02 {
			t.Errorf("at %g m/s: %d sound frames, and the pose is off by %+v", v, sound, off)
		}
	}
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte{frameHeader, bodyLength, bumpsAndDrops})
	f.Add(streaming(roombatest.Roomba{Body: corner, Lifted: true}).Step()[1:])
	sound := streaming(roombatest.Roomba{Body: corner, LeftCounts: 4884}).Step()
	f.Fuzz(func(t *testing.T, noise []byte) {
		// Noise may borrow the start of one frame, but not of two.
		scanner := bufio.NewScanner(bytes.NewReader(slices.Concat(noise, sound, sound)))
		scanner.Split(scanFrames)
		var last []byte
		for scanner.Scan() {
			last = slices.Clone(scanner.Bytes())
		}
		if !bytes.Equal(last, sound) {
			t.Errorf("after the noise it read %v", last)
		}
	})
}
