package live

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

var ahead = room.Action{V: 0.2}

func movingLink(t *testing.T) *Link {
	l := newLink(func(string) {})
	l.Sense(Sample{}, time.Now())
	l.drive(ahead, l.take().expiry)
	if got := <-l.Commands(); got != ahead {
		t.Fatalf("it commands %+v", got)
	}
	return l
}

func TestACommandLapsesThoughTheLoopHangsAndReadingsCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := movingLink(t)
		begun := time.Now()
		time.Sleep(MaxAge - time.Millisecond)
		l.Sense(Sample{}, time.Now())
		if got := <-l.Commands(); got != (room.Action{}) || time.Since(begun) != MaxAge {
			t.Errorf("it commands %+v after %v", got, time.Since(begun))
		}
	})
}

func TestAFaultWhileTheLoopThinksOverridesItsCommand(t *testing.T) {
	for name, fault := range map[string]func(*Link){
		"a wheel drop": func(l *Link) { l.Lift(true) },
		"a hold":       func(l *Link) { l.Hold("why") },
		"slowness":     func(l *Link) { time.Sleep(MaxAge); l.Sense(Sample{}, time.Now()) },
	} {
		synctest.Test(t, func(t *testing.T) {
			l := movingLink(t)
			expiry := l.take().expiry
			fault(l)
			during := <-l.Commands()
			l.drive(ahead, expiry)
			if after := <-l.Commands(); during == ahead || after == ahead {
				t.Errorf("%s: it commands %+v, and then %+v", name, during, after)
			}
		})
	}
}

func TestOldScansAreDroppedButNoBump(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := movingLink(t)
		for i := range time.Duration(50) {
			l.Sense(Sample{Time: i, Scan: new(robot.Scan)}, time.Now())
			l.Feel(Bumper, i == 7, time.Now())
		}
		if n := l.take(); n.scan.Time != 49 || !*n.bump || n.cliff != nil {
			t.Errorf("first it has %+v", n)
		}
		if n := l.take(); n.scan != nil || *n.bump {
			t.Errorf("then it has %+v", n)
		}
	})
}

func TestASwitchThatSpeaksOnlyOfChangesIsNoFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := movingLink(t)
		for i := range 20 {
			l.Feel(Bumper, i%2 == 1, time.Now())
		}
		time.Sleep(time.Minute)
		l.Sense(Sample{}, time.Now())
		if n := l.take(); n.hindrance != "" {
			t.Error(n.hindrance)
		}
	})
}
