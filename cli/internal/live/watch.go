package live

import (
	"encoding/json"
	"time"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// What a viewer is shown.
const (
	framePeriod = 190 * time.Millisecond // every other scan of a 10 Hz lidar
	frameBeams  = 90
	markRadius  = 0.03 // of a point that the map lacks
)

// Viewer shows a robot as it goes.
type Viewer struct {
	// Scene returns what a room looks like.
	Scene func(room.Spec) (trace.Scene, error)
	// Show may keep the frame, and must not block.
	Show func(trace.Scene, *trace.Frame)
}

// watch makes a viewer's frames.
type watch struct {
	viewer *Viewer
	scene  trace.Scene
	// mount is that of a scan with none of its own.
	mount localise.Mount
	// scan is the last, and odometry is the pose that goes with the robot's estimate.
	scan     *Sample
	odometry robot.Pose
	frames   int
	shownAt  time.Time
}

func (w *watch) prepare(viewer *Viewer, spec room.Spec) (err error) {
	if viewer == nil {
		return nil
	}
	w.viewer = viewer
	w.mount.Pose = robot.Pose{X: spec.Lidar.Mount[0], Y: spec.Lidar.Mount[1], Theta: spec.Lidar.Mount[2]}
	w.scene, err = viewer.Scene(spec)
	return err
}

func (w *watch) markGoal(zone room.Zone) {
	w.scene.Goals = trace.Marks{Discs: []trace.Disc{{Centre: point(zone.Centre), Radius: zone.Radius}}}
}

func point(p room.Point) trace.Point { return trace.Point{p.X, p.Y} }

func (w *watch) show(r *robot.Robot, report *Report, action room.Action) {
	if w.viewer == nil || time.Since(w.shownAt) < framePeriod {
		return
	}
	f := &trace.Frame{Step: w.frames, State: report.Status}
	f.Choice, _ = json.Marshal(action) // it is finite
	f.Belief.Size = len(report.Belief)
	for _, p := range report.Belief {
		f.Belief.Poses = w.scene.AppendPose(f.Belief.Poses, trace.Pose{p.X, p.Y, p.Theta})
	}
	if pose := report.Estimate.Pose; len(report.Belief) > 0 {
		f.Estimate = &trace.Pose{pose.X, pose.Y, pose.Theta}
		f.Beams = w.beams(pose)
	}
	for _, p := range r.Way() {
		f.Way = append(f.Way, point(p))
	}
	for _, p := range r.Obstacles() {
		f.Unmapped.Discs = append(f.Unmapped.Discs, trace.Disc{Centre: point(p), Radius: markRadius})
	}
	w.frames++
	w.shownAt = time.Now()
	w.viewer.Show(w.scene, f)
}

// beams returns some of the last scan's, on the map, for a robot that is now at a pose.
func (w *watch) beams(now robot.Pose) *trace.Beams {
	if w.scan == nil {
		return nil
	}
	scan := *w.scan.Scan
	if scan.Mount == (localise.Mount{}) {
		scan.Mount = w.mount
	}
	base := now.Compose(w.odometry.To(w.scan.Pose))
	lidar := base.Compose(scan.Mount.Pose)
	beams := &trace.Beams{From: trace.Point{lidar.X, lidar.Y}, To: []trace.Point{}}
	for i := 0; i < len(scan.Ranges); i += 1 + (len(scan.Ranges)-1)/frameBeams {
		if scan.Returned(i) {
			end := base.Compose(scan.Beam(i)).Compose(robot.Pose{X: scan.Ranges[i]})
			beams.To = append(beams.To, trace.Point{end.X, end.Y})
		}
	}
	return beams
}
