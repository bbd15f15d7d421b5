// Package livetest has a simulated robot for testing adaptors. It shares no geometry
// with the room's model, so that the two do not share a mistake.
package livetest

import (
	"context"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// The room is an L with steps down in its far corner, and a dock by its right wall.
var (
	corners = []room.Point{{X: 0, Y: 0}, {X: 4, Y: 0}, {X: 4, Y: 1.8}, {X: 2.5, Y: 1.8}, {X: 2.5, Y: 3}, {X: 0, Y: 3}}
	Stairs  = room.Zone{Centre: room.Point{X: 0, Y: 3}, Radius: 0.7}
	Dock    = room.Zone{Centre: room.Point{X: 3.7, Y: 0.6}, Radius: 0.3}
)

// Radius is the robot's.
const Radius = 0.17

// Spec describes the room and the robot, with some goals.
func Spec(goals ...room.Zone) *room.Spec {
	spec := room.DefaultSpec()
	spec.Walls = corners
	spec.GoalZones = goals
	spec.StairZones = []room.Zone{Stairs}
	spec.Robot = room.Robot{Radius: Radius, MaxSpeed: 0.3, MaxTurnRate: 1.5}
	return &spec
}

// Body is the truth about a robot in the room.
type Body struct {
	X, Y, Theta float64
	// Bump says that the last move met a wall. Fell says that the centre has been over the stairs.
	Bump, Fell bool
}

// Move drives for a short time, unless a wall is in the way, and returns the distance.
func (b *Body) Move(v, omega, seconds float64) (metres float64) {
	sin, cos := math.Sincos(b.Theta + omega*seconds/2)
	next := Body{X: b.X + v*seconds*cos, Y: b.Y + v*seconds*sin}
	b.Theta += omega * seconds
	blocked := next.clearance() < Radius
	b.Bump = blocked && v > 0
	if blocked {
		return 0
	}
	b.X = next.X
	b.Y = next.Y
	b.Fell = b.Fell || b.In(Stairs)
	return v * seconds
}

func (b Body) clearance() float64 {
	least := math.Inf(1)
	for i, p := range corners {
		q := corners[(i+1)%len(corners)]
		// Each wall runs along an axis.
		x := min(max(b.X, min(p.X, q.X)), max(p.X, q.X))
		y := min(max(b.Y, min(p.Y, q.Y)), max(p.Y, q.Y))
		least = min(least, math.Hypot(b.X-x, b.Y-y))
	}
	return least
}

// In reports whether the centre is within a disc.
func (b Body) In(z room.Zone) bool { return math.Hypot(b.X-z.Centre.X, b.Y-z.Centre.Y) <= z.Radius }

// Ahead returns the body moved along its heading.
func (b Body) Ahead(metres float64) Body {
	b.X += metres * math.Cos(b.Theta)
	b.Y += metres * math.Sin(b.Theta)
	return b
}

// Cliff reports whether the front edge is over the stairs.
func (b Body) Cliff() bool {
	for angle := -1.2; angle < 1.3; angle += 0.8 {
		if (Body{X: b.X, Y: b.Y, Theta: b.Theta + angle}).Ahead(Radius).In(Stairs) {
			return true
		}
	}
	return false
}

// Ranges returns the distances to the walls in evenly spaced directions, anticlockwise from an angle to the heading.
func (b Body) Ranges(first float64, beams int) []float64 {
	ranges := make([]float64, beams)
	for k := range ranges {
		sin, cos := math.Sincos(b.Theta + first + 2*math.Pi*float64(k)/float64(beams))
		ranges[k] = math.Inf(1)
		for i, p := range corners {
			q := corners[(i+1)%len(corners)]
			across := cos*(q.Y-p.Y) - sin*(q.X-p.X)
			distance := ((p.X-b.X)*(q.Y-p.Y) - (p.Y-b.Y)*(q.X-p.X)) / across
			share := ((p.X-b.X)*sin - (p.Y-b.Y)*cos) / across
			if distance > 0 && share > -1e-9 && share < 1+1e-9 {
				ranges[k] = min(ranges[k], distance)
			}
		}
	}
	return ranges
}

// Run is the control loop, running in the background.
type Run struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error

	mu       sync.Mutex
	notes    []string
	arrivals int
}

// Start runs the loop until Stop, or the end of the test.
func Start(t testing.TB, base live.Base, c live.Config) *Run {
	ctx, cancel := context.WithCancel(t.Context())
	r := &Run{cancel: cancel, done: make(chan struct{})}
	c.Note = func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.notes = append(r.notes, text)
	}
	c.Arrived = func(robot.Estimate) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.arrivals++
	}
	go func() {
		defer close(r.done)
		r.err = live.Run(ctx, base, c)
	}()
	t.Cleanup(func() {
		if err := r.Stop(); t.Failed() {
			t.Logf("the loop ended with %v, having noted:\n%s", err, r.Notes())
		}
	})
	return r
}

// Stop is Ctrl-C. It returns the loop's error.
func (r *Run) Stop() error {
	r.cancel()
	<-r.done
	return r.err
}

// Ended reports whether the loop has returned.
func (r *Run) Ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// Notes returns what the user has been told, a line each.
func (r *Run) Notes() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.notes, "\n")
}

// Arrived reports whether the robot has said so.
func (r *Run) Arrived() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.arrivals > 0
}

// Await fails the test unless something comes true within a time. It is for the
// clock of package synctest, which stands still while anything computes.
func Await(t *testing.T, what string, within time.Duration, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(within); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("not within %v: %s", within, what)
		}
	}
}

// Never fails the test if something comes true within a time.
func Never(t *testing.T, what string, within time.Duration, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(within); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if happened() {
			t.Fatal(what)
		}
	}
}
