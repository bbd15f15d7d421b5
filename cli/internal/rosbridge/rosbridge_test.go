package rosbridge

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/cli/internal/live/livetest"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

var (
	corner      = livetest.Body{X: 0.6, Y: 0.6}
	create3     = []string{"/hazard_detection", "/dock_status"}
	createRobot = []string{"/bumper", "/cliff", "/wheeldrop"}
	noTopics    = map[string]string{}
)

func goalAt(frame string, p robot.Pose) ros.PoseStamped {
	return ros.PoseStamped{Header: header(0, frame), Pose: spatial(p)}
}

func checkNoted(t *testing.T, run *livetest.Run, want string) {
	t.Helper()
	livetest.Await(t, "a note of "+want, 10*time.Second, func() bool { return strings.Contains(run.Notes(), want) })
}

// The recording is all that rosbridge 0.11.17 sent, with its time in milliseconds, while reckon drove a robot
// that was simulated on ROS 1. The map and the goal came from there too.
func TestARecordingOfTheRealServer(t *testing.T) {
	truth := robot.Pose{X: 3.243, Y: 0.820, Theta: 1.528} // where the simulator said that it ended
	lines := bufio.NewScanner(testkit.Must(gzip.NewReader(bytes.NewReader(testkit.Must(os.ReadFile("testdata/ros1.txt.gz"))))))
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, nil)
		s.ros1 = true
		run := s.start(Config{}, live.Config{})
		begun := time.Now()
		drove := false
		var odometry struct{ Msg ros.Odometry }
		for lines.Scan() {
			milliseconds, message, _ := strings.Cut(lines.Text(), " ")
			time.Sleep(time.Until(begun.Add(time.Duration(testkit.Must(strconv.Atoi(milliseconds))) * time.Millisecond)))
			s.send([]byte(message))
			synctest.Wait()
			if strings.Contains(message, `odom","msg"`) && decode([]byte(message), &odometry) != nil {
				t.Fatal(message)
			}
			drove = drove || s.twist("/cmd_vel").Linear.X > 0.1
		}
		var pose ros.PoseWithCovarianceStamped
		var tf ros.TFMessage
		if !s.read("/amcl_pose", &pose) || !s.read("/tf", &tf) || !drove {
			t.Fatalf("it gave no pose, or did not drive (%v)", drove)
		}
		byTF := tf.Transforms[0].Transform.Compose(odometry.Msg.Pose.Pose.Transform())
		for what, p := range map[string]ros.Transform{"/amcl_pose": pose.Pose.Pose.Transform(), "/tf": byTF} {
			if off := truth.To(fromAbove(p)); math.Hypot(off.X, off.Y) > 0.06 || math.Abs(off.Theta) > 0.05 {
				t.Errorf("%s is off by %+v", what, off)
			}
		}
		s.with(func() {
			if !bytes.Contains(s.last["/tf"], []byte(`"nsecs"`)) {
				t.Errorf("ROS 1 would not read the stamp of %s", s.last["/tf"])
			}
		})
		if notes := run.Notes(); strings.Contains(notes, "passed over") {
			t.Error(notes)
		}
	})
}

func TestItStandsInForAMCLAndThenTheNavigator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, map[string]string{"/r1/cmd_vel": "geometry_msgs/msg/TwistStamped"})
		b := s.simulate("/r1", livetest.Body{X: 1.5, Y: 2.3, Theta: 1}, "/odom", "/dock_status")
		var frame *trace.Frame
		viewer := &live.Viewer{
			Scene: func(room.Spec) (trace.Scene, error) { return trace.Scene{Box: [2]trace.Point{{0, 0}, {4, 3}}}, nil },
			Show:  func(_ trace.Scene, f *trace.Frame) { s.with(func() { frame = f }) },
		}
		run := s.start(Config{Namespace: "r1", Remaps: []string{"goal_pose:=/go"}}, live.Config{Spec: livetest.Spec(), Viewer: viewer})
		livetest.Await(t, "it finds itself", 5*time.Second, b.localised)
		livetest.Never(t, "it commands with no goal", time.Second, func() bool { return s.read("/r1/cmd_vel", new(any)) })

		s.publish("/go", goalAt("odom", robot.Pose{X: 1, Y: 1}))
		checkNoted(t, run, `it is in the frame "odom"`)
		goal := robot.Pose{X: 3.2, Y: 0.9, Theta: -1}
		s.publish("/go", goalAt("map", goal))
		livetest.Await(t, "it arrives", 90*time.Second, run.Arrived)
		time.Sleep(time.Second)
		if off := goal.To(robot.Pose{X: b.body().X, Y: b.body().Y, Theta: b.body().Theta}); math.Hypot(off.X, off.Y) > goalRadius ||
			math.Abs(off.Theta) > 0.15 || b.moving() {
			t.Errorf("it is off by %+v", off)
		}
		var status text
		var cloud ros.PoseArray
		if !s.read("/r1/reckon/status", &status) || status.Data != "arrived" || !s.read("/r1/particlecloud", &cloud) {
			t.Errorf("its status is %q, and its belief has %d poses", status.Data, len(cloud.Poses))
		}
		s.with(func() {
			if s.advertised["/r1/cmd_vel"] != twistStampedType {
				t.Errorf("it advertised %v", s.advertised)
			}
			// The first beam points ahead, since the lidar faces backwards.
			want := b.Ahead(lidarMount.X + b.Ahead(lidarMount.X).Ranges(0, 1)[0])
			if end := frame.Beams.To[0]; frame.State != "arrived" || math.Hypot(end[0]-want.X, end[1]-want.Y) > 0.1 {
				t.Errorf("the viewer shows %q, and a beam to %v, not %+v", frame.State, end, want)
			}
		})
	})
}

func TestBumperRobotsFeelTheirWay(t *testing.T) {
	for name, muted := range map[string][]string{"Create 3": createRobot, "create_robot": create3} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newStandIn(t, nil)
				// It is told that the dock is ahead, where the stairs are.
				b := s.simulate("", livetest.Body{X: 1, Y: 2, Theta: 3 * math.Pi / 4}, slices.Concat(muted, []string{"/scan"})...)
				s.start(Config{}, live.Config{Spec: livetest.Spec(livetest.Dock), Start: &robot.Pose{X: 0.6, Y: 0.6}})
				livetest.Await(t, "it meets the stairs", 20*time.Second, func() bool { return b.body().Cliff() })
				livetest.Await(t, "it backs away", 10*time.Second, func() bool { return !b.body().Cliff() })
				livetest.Await(t, "it meets a wall", 2*time.Minute, func() bool { return b.body().Bump })
				livetest.Await(t, "it stops pushing", 50*time.Millisecond, func() bool { return b.twist("/cmd_vel").Linear.X <= 0 })
				if b.body().Fell {
					t.Error("it fell")
				}
			})
		})
	}
}

func setOff(t *testing.T, muted ...string) (*base, *livetest.Run) {
	s := newStandIn(t, noTopics)
	b := s.simulate("", corner, muted...)
	run := s.start(Config{}, live.Config{Spec: livetest.Spec(livetest.Dock)})
	livetest.Await(t, "it sets off", 10*time.Second, func() bool { return b.twist("/cmd_vel").Linear.X > 0.1 })
	time.Sleep(time.Second)
	return b, run
}

func TestItStopsAtAFaultAndGoesOnAfter(t *testing.T) {
	const tick = 105 * time.Millisecond
	for name, c := range map[string]struct {
		muted  []string
		within time.Duration
		fault  func(*state, bool)
	}{
		"no scans":            {nil, live.MaxAge, func(s *state, on bool) { s.muted["/scan"] = on }},
		"no odometry":         {nil, live.MaxAge, func(s *state, on bool) { s.muted["/odom"] = on }},
		"no hazards":          {createRobot, live.MaxAge, func(s *state, on bool) { s.muted["/hazard_detection"] = on }},
		"old scans":           {nil, live.MaxAge, func(s *state, on bool) { s.scanAge = secondIf(on) }},
		"all late":            {nil, live.MaxAge, func(s *state, on bool) { s.lag = secondIf(on) }},
		"Create 3 lifted":     {createRobot, tick, func(s *state, on bool) { s.lifted = on }},
		"create_robot lifted": {create3, tick, func(s *state, on bool) { s.lifted = on }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, _ := setOff(t, c.muted...)
				b.with(func() { c.fault(&b.state, true) })
				livetest.Await(t, "it stops", c.within, b.stopped)
				livetest.Never(t, "it moves during the fault", 3*time.Second, b.moving)
				b.with(func() { c.fault(&b.state, false) })
				livetest.Await(t, "it goes on", 2*time.Second, b.moving)
			})
		})
	}
}

func secondIf(on bool) time.Duration {
	if on {
		return time.Second
	}
	return 0
}

func TestCtrlCStopsTheMotors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, run := setOff(t)
		if err := run.Stop(); err != nil || b.moving() {
			t.Errorf("error %v, command %+v", err, b.twist("/cmd_vel"))
		}
	})
}

// With no lidar and no bump, all that it knows is the start pose and its odometry.
func TestItReconnectsAndKeepsItsBelief(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, noTopics)
		b := s.simulate("", corner, "/scan", "/dock_status")
		start := ros.PoseWithCovariance{Pose: spatial(robot.Pose{X: corner.X, Y: corner.Y})}
		s.latched["/initialpose"] = ros.PoseWithCovarianceStamped{Pose: start}
		run := s.start(Config{}, live.Config{Spec: livetest.Spec(livetest.Dock)})
		livetest.Await(t, "it drives a metre", 30*time.Second, func() bool { return b.body().X > 1.6 })
		before := b.error()

		// The whole robot restarts: its wheels stop, and its odometry and its clock begin afresh.
		s.with(func() {
			_ = s.conn.CloseNow()
			s.down = true
		})
		checkNoted(t, run, "connecting again")
		s.with(func() {
			clear(s.last)
			b.odometry = robot.Pose{}
			b.skew -= time.Hour
		})
		time.Sleep(2 * patience)
		s.with(func() { s.down = false })
		livetest.Await(t, "it goes on", 2*time.Second, b.moving)
		time.Sleep(300 * time.Millisecond)
		if after := b.error(); after > before+0.15 {
			t.Errorf("it was %.2f m off, and now is %.2f m", before, after)
		}
	})
}

func TestADeadLinkIsMadeAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, run := setOff(t)
		b.with(func() { b.muted["/odom"] = true })
		checkNoted(t, run, "no fresh odometry for 5s")
		livetest.Await(t, "it goes on by /tf", 3*time.Second, b.moving)
	})
}

func TestSilentTopicsAreAskedForAgainAndNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, map[string]string{"/base_scan": "sensor_msgs/msg/LaserScan"})
		run := s.start(Config{}, live.Config{})
		checkNoted(t, run, "nothing has come on /scan; if the robot names it otherwise, give --remap scan=/base_scan")
		checkNoted(t, run, "nothing has come on /map")
		s.with(func() {
			if n := s.subscriptions; n["/scan"] < 2 || n["/map"] < 2 || n["/goal_pose"] != 1 || n["/bumper"] != 1 {
				t.Errorf("it subscribed so often: %v", n)
			}
		})
	})
}

func TestALateAnswerCorrectsTheCommandsType(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _ := setOff(t)
		b.send([]byte(`{"op":"service_response","values":{"topics":["/cmd_vel"],"types":["geometry_msgs/TwistStamped"]}}`))
		livetest.Await(t, "a stamped command", time.Second, func() bool {
			var m ros.TwistStamped
			return b.read("/cmd_vel", &m) && m.Twist.Linear.X > 0
		})
	})
}

func TestLocalisingOnlyLeavesTheMotorsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, noTopics)
		b := s.simulate("", corner)
		run := s.start(Config{}, live.Config{Spec: livetest.Spec(livetest.Dock), LocaliseOnly: true})
		livetest.Await(t, "it finds itself", 5*time.Second, b.localised)
		s.publish("/goal_pose", goalAt("map", robot.Pose{X: 2, Y: 1}))
		time.Sleep(time.Second)
		if err := run.Stop(); err != nil || s.advertised["/cmd_vel"] != "" || s.last["/cmd_vel"] != nil {
			t.Errorf("error %v; it advertised %v", err, s.advertised)
		}
	})
}

func TestAServerThatIsNotThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStandIn(t, nil)
		s.down = true
		run := s.start(Config{}, live.Config{})
		livetest.Await(t, "it gives up", 2*patience, run.Ended)
		if err := run.Stop(); err == nil || !strings.Contains(err.Error(), "no rosbridge answers at 127.0.0.1:9090") {
			t.Error(err)
		}
	})
}

func TestOdometryIsExtrapolatedAndTheMapFollowsTF(t *testing.T) {
	var b Bridge
	b.wheels.odomFrame, b.wheels.baseFrame = "odom", "base_link"
	circle := func(seconds float64) robot.Pose {
		return robot.Pose{X: 3 + math.Sin(seconds), Y: 1 - math.Cos(seconds), Theta: seconds}
	}
	drift := robot.Pose{X: 0.4, Theta: 0.3} // of a filter's odometry from the wheels'
	for i := range int64(11) {
		b.wheels.add(odometryTopic, i*1e8, circle(float64(i)/10))
		if m := link("odom", "base_link", i*1e8, drift.Compose(circle(float64(i)/10))); i < 10 && b.tree.Add(&m, false) != nil {
			t.Fatal(m)
		}
	}
	testkit.Near(t, "the error 0.1 s ahead", b.wheels.at(11e8).Distance(circle(1.1)), 0, 1e-9)
	pose := robot.Pose{X: -1, Y: 5, Theta: 2}
	testkit.Near(t, "the error by tf", b.odomInMap(pose, 1e9).Compose(drift).Compose(circle(1)).Distance(pose), 0, 1e-9)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, c := range map[string]Config{
		"such as ws://":       {URL: "http://localhost:9090"},
		"must be like":        {URL: "localhost", Remaps: []string{"scan"}},
		"scan":                {URL: "localhost", Remaps: []string{"scn=/a"}},
		"no topic's name":     {URL: "localhost", Remaps: []string{"scan=/a b"}},
		"use --localise-only": {URL: "localhost", Remaps: []string{"cmd_vel="}},
		"name a map":          {URL: "localhost", Remaps: []string{"map="}, WantMap: true},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", c, err, want)
		}
	}
}

// No message may end the loop.
func FuzzMessages(f *testing.F) {
	for _, seed := range []string{
		`[]`, `{"op":"fragment"}`, `{"op":"service_response","values":{"topics":["/a"]}}`, `{"op":"publish","topic":"/odom"}`,
		`{"op":"publish","topic":"/odom","msg":{"pose":{"pose":{"position":{"x":null},"orientation":{"w":1}},"covariance":[NaN]}}}`,
		`{"op":"publish","topic":"/scan","msg":{"ranges":[null,Infinity,1,2]}}`,
		`{"op":"publish","topic":"/goal_pose","msg":{"pose":{"position":{"x":1e300,"y":0}}}}`,
		`{"op":"publish","topic":"/tf","msg":{"transforms":[{"header":{"frame_id":"laser"},"child_frame_id":"laser"}]}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		synctest.Test(t, func(t *testing.T) {
			s := newStandIn(t, noTopics)
			b := s.simulate("", corner)
			run := s.start(Config{}, live.Config{Spec: livetest.Spec()})
			time.Sleep(250 * time.Millisecond)
			s.send(message)
			time.Sleep(250 * time.Millisecond)
			if run.Ended() || math.IsInf(b.error(), 0) {
				t.Errorf("it ended with %v, or gave no pose", run.Stop())
			}
		})
	})
}
