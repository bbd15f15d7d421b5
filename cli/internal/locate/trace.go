package locate

import (
	"io"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/localise"
)

// What a trace shows.
const (
	frameSpacing  = 0.1 // metres or radians between frames
	frameSamples  = 100 // poses of the belief
	frameBeams    = 90
	episodeFrames = 5000 // an episode is held in memory, so a long recording has several
)

// Tracer writes steps as a trace for the viewer.
type Tracer struct {
	writer *trace.Writer
	scene  trace.Scene
	rand   reckon.Rand
	// frame waits for the next, as the last of an episode must say so.
	frame trace.Frame
	begun bool
	shown localise.Pose
}

// NewTracer begins a trace.
func NewTracer(w io.Writer, header trace.Header) *Tracer {
	return &Tracer{writer: trace.NewWriter(w, header), scene: header.Scene, rand: reckon.NewRand(header.Seed)}
}

// Add takes the next step, unless the robot has hardly moved.
func (t *Tracer) Add(s Step) error {
	pose := s.Estimate.Pose
	if t.begun && t.shown.Distance(pose)+math.Abs(t.shown.To(pose).Theta) < frameSpacing {
		return nil
	}
	next := trace.Frame{Episode: t.frame.Episode, Step: t.frame.Step + 1}
	if !t.begun || next.Step == episodeFrames {
		next.Step = 0
	}
	if t.begun && next.Step == 0 {
		next.Episode++
	}
	if err := t.flush(next.Step == 0); err != nil {
		return err
	}
	next.Estimate = &trace.Pose{pose.X, pose.Y, pose.Theta}
	next.Beams = beams(&s.Scan, pose)
	next.Belief = t.belief(s)
	t.frame = next
	t.shown = pose
	t.begun = true
	return nil
}

// beams returns some of a scan's beams, seen from a pose, to the centimetre.
func beams(scan *localise.Scan, pose localise.Pose) *trace.Beams {
	point := func(p localise.Pose) trace.Point {
		return trace.Point{math.Round(100*p.X) / 100, math.Round(100*p.Y) / 100}
	}
	b := &trace.Beams{From: point(pose.Compose(scan.Mount.Pose))}
	for i := 0; i < len(scan.Ranges); i += 1 + (len(scan.Ranges)-1)/frameBeams {
		if scan.Returned(i) {
			b.To = append(b.To, point(pose.Compose(scan.Beam(i)).Compose(localise.Pose{X: scan.Ranges[i]})))
		}
	}
	return b
}

func (t *Tracer) belief(s Step) (b trace.Belief) {
	for range frameSamples {
		p := s.Estimate.Pose
		if s.Filter != nil {
			p = s.Filter.Sample(&t.rand)
		}
		low, high := t.scene.Box[0], t.scene.Box[1]
		shown := trace.Pose{geom.Clamp(p.X, low[0], high[0]), geom.Clamp(p.Y, low[1], high[1]), p.Theta}
		b.Poses = t.scene.AppendPose(b.Poses, shown)
		b.Size++
	}
	return b
}

func (t *Tracer) flush(last bool) error {
	if !t.begun {
		return nil
	}
	if last {
		t.frame.End = trace.Ended
	}
	if err := t.writer.Add(&t.frame); err != nil {
		return err
	}
	if last {
		t.writer.Commit(t.frame.Episode)
	}
	return nil
}

// Close ends the trace, and reports whether all of it fitted in the file.
func (t *Tracer) Close() (whole bool, err error) {
	if err := t.flush(true); err != nil {
		return false, err
	}
	episodes, err := t.writer.Close()
	return episodes > t.frame.Episode, err
}
