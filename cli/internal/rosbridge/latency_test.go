//go:build unix

package rosbridge

import (
	"encoding/json"
	"math"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/cli/internal/live/livetest"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot"
)

func cpuMilliseconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

// BenchmarkScanToCommand reports the whole process's CPU time, the stand-in server's too, from sending
// odometry and a scan until the command is back. The robot has no start pose, and drives between two goals.
func BenchmarkScanToCommand(b *testing.B) {
	const beams = 1080
	s := newStandIn(b, noTopics)
	commands, poses := make(chan bool, 100), make(chan bool, 100)
	s.published = func(topic string) {
		select {
		case map[string]chan bool{"/cmd_vel": commands, "/amcl_pose": poses}[topic] <- true:
		default:
		}
	}
	s.start(Config{}, live.Config{Spec: livetest.Spec(livetest.Dock)})
	body, rand := corner, reckon.NewRand(1)
	stamp := int64(0)
	sense := func() (messages [2][]byte) {
		command := s.twist("/cmd_vel")
		body.Move(command.Linear.X, command.Angular.Z, 0.1)
		stamp += 1e8
		odometry := ros.Odometry{Header: header(stamp, "odom")}
		odometry.Pose.Pose = spatial(robot.Pose{X: body.X, Y: body.Y, Theta: body.Theta})
		ranges := body.Ranges(0, beams)
		for i := range ranges {
			ranges[i] += 0.02 * (rand.Float64() - 0.5)
		}
		scan := object{"header": header(stamp, "base_link"), "angle_increment": 2 * math.Pi / beams, "range_max": 8, "ranges": ranges}
		messages[0] = testkit.Must(json.Marshal(object{"op": "publish", "topic": "/odom", "msg": odometry}))
		messages[1] = testkit.Must(json.Marshal(object{"op": "publish", "topic": "/scan", "msg": scan}))
		return messages
	}
	for len(poses) == 0 {
		s.send(sense()[0])
		time.Sleep(100 * time.Millisecond)
	}
	goals := []robot.Pose{{X: 1.8, Y: 2.4}, {X: 3.4, Y: 0.8}}
	var costs []float64
	for b.Loop() {
		if goal := goals[0]; len(costs) == 0 || math.Hypot(body.X-goal.X, body.Y-goal.Y) < 2*goalRadius {
			slices.Reverse(goals)
			s.publish("/goal_pose", goalAt("map", goals[0]))
		}
		messages := sense()
		for len(commands) > 0 {
			<-commands
		}
		for len(poses) > 0 {
			<-poses
		}
		before := cpuMilliseconds()
		s.send(messages[0])
		s.send(messages[1])
		<-commands
		costs = append(costs, cpuMilliseconds()-before)
		<-poses
	}
	slices.Sort(costs)
	b.ReportMetric(costs[len(costs)/2], "median-cpu-ms")
	b.ReportMetric(costs[len(costs)*99/100], "p99-cpu-ms")
	b.ReportMetric(costs[len(costs)-1], "worst-cpu-ms")
}
