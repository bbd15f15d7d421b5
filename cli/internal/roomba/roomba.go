// Package roomba drives a Create 2, or a Roomba of the 600 to 800 series, through its
// serial port, by iRobot's "Create 2 Open Interface Specification". It keeps the robot
// in safe mode, in which the firmware itself stops at a cliff or a wheel drop.
package roomba

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"go.bug.st/serial"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/world/room"
)

// Baud is the port's rate, unless the robot has been told otherwise.
const Baud = 115200

// The robot, in metres and seconds.
const (
	radius         = 0.17
	axle           = 0.235
	topSpeed       = 0.5
	metresPerCount = math.Pi * 0.072 / 508.8
	// encoderSlack allows for frames that are held up, and then come together.
	encoderSlack = 0.25
)

const (
	// modeDelay is how long the robot is deaf after a change of mode.
	modeDelay = 20 * time.Millisecond
	// safeInterval is how long a request for safe mode takes to show in the frames.
	safeInterval = 100 * time.Millisecond
	// refusals of safe mode in a row are worth a note.
	refusals = 20
	// A silent robot is started afresh each restartInterval. One that has never answered is given up after patience.
	restartInterval = time.Second
	patience        = 5 * time.Second
)

// Fit returns the limits of a Roomba, given those of a room file, which may have left some at the simulator's defaults.
func Fit(limits room.Robot) room.Robot {
	if limits.Radius == room.DefaultSpec().Robot.Radius {
		limits.Radius = radius
	}
	limits.MaxSpeed = min(limits.MaxSpeed, topSpeed)
	limits.MaxTurnRate = min(limits.MaxTurnRate, 2*topSpeed/axle)
	return limits
}

// Port is a [live.Base] at the serial port of that name.
type Port struct {
	Name string
	Baud int
}

// Run leaves the robot at rest in passive mode, in which it charges.
func (p Port) Run(ctx context.Context, link *live.Link) error {
	port, err := serial.Open(p.Name, &serial.Mode{BaudRate: p.Baud})
	if err != nil {
		remedy := "name the robot's serial port, such as /dev/ttyUSB0 or COM3"
		if e, ok := errors.AsType[*serial.PortError](err); ok && e.Code() == serial.PermissionDenied {
			remedy = "join the port's group, which is usually dialout"
		} else if ok && e.Code() == serial.PortBusy {
			remedy = "stop the program that has it open"
		}
		return fmt.Errorf("%s: %w; %s", p.Name, err, remedy)
	}
	// What is waiting there is old.
	if err := port.ResetInputBuffer(); err != nil {
		return fmt.Errorf("%s: %w", p.Name, errors.Join(err, port.Close()))
	}
	if err := drive(ctx, port, link); err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return nil
}

type driver struct {
	port io.Writer
	link *live.Link
	// err is the first that a write met.
	err   error
	begun time.Time
	odometer
	wanted room.Action

	// askedAt is when safe mode was last asked for, or zero since a start. asks counts those since the robot was in it.
	askedAt time.Time
	asks    int
	// modeOffset is 1 for those of the 600 series that report each mode as the next.
	modeOffset byte
}

// drive is Run on an open port, which it closes.
func drive(ctx context.Context, port io.ReadWriteCloser, link *live.Link) (err error) {
	d := &driver{port: port, link: link, begun: time.Now()}
	frames := make(chan frame)
	var readErr error
	go func() {
		defer close(frames)
		scanner := bufio.NewScanner(port)
		scanner.Split(scanFrames)
		for scanner.Scan() {
			f, _ := parseFrame(scanner.Bytes())
			frames <- f
		}
		readErr = cmp.Or(scanner.Err(), io.EOF)
	}()
	defer func() {
		// The robot has no timeout of its own: it would follow its last command for good.
		d.send(driveCommand(room.Action{})...)
		d.send(opPauseStream, 0)
		d.setMode(opStart)
		_ = port.Close() // all has been sent
		for range frames {
		}
		if err == nil && d.err != nil {
			err = fmt.Errorf("the robot may not have stopped: %w", d.err)
		}
	}()

	d.start()
	silence := time.NewTicker(restartInterval)
	defer silence.Stop()
	for d.err == nil {
		select {
		case <-ctx.Done():
			return nil
		case d.wanted = <-link.Commands():
			d.send(driveCommand(d.wanted)...)
		case f, ok := <-frames:
			if !ok {
				return fmt.Errorf("the port is gone, and the robot may not have stopped: %w", readErr)
			}
			silence.Reset(restartInterval)
			d.sense(f)
			d.keepSafe(f)
		case <-silence.C:
			if d.lastAt.IsZero() && time.Since(d.begun) >= patience {
				return errors.New("no Roomba answers; press its Clean button once to wake it, and check the cable and --baud")
			}
			d.start()
		}
	}
	return nil
}

func (d *driver) send(command ...byte) {
	_, err := d.port.Write(command)
	d.err = cmp.Or(d.err, err)
}

func (d *driver) setMode(opcode byte) {
	d.send(opcode)
	time.Sleep(modeDelay)
}

// start has the robot stream its sensors every 15 ms.
func (d *driver) start() {
	d.setMode(opStart)
	d.send(append([]byte{opStream, byte(len(streamed))}, streamed...)...)
	d.askedAt = time.Time{}
}

func (d *driver) sense(f frame) {
	now := time.Now()
	d.add(f, now)
	d.link.Lift(f.wheelDrop)
	d.link.Sense(live.Sample{Time: now.Sub(d.begun), Pose: d.pose}, now)
	d.link.Feel(live.Bumper, f.bump, now)
	d.link.Feel(live.Cliff, f.cliff, now)
	d.link.Feel(live.Dock, f.docked, now)
}

// keepSafe asks for safe mode again when a cliff, a wheel drop or a charger has made the robot passive.
func (d *driver) keepSafe(f frame) {
	if time.Since(d.askedAt) < safeInterval {
		return
	}
	asked := !d.askedAt.IsZero()
	if asked && f.mode == modeFull { // which is never asked for
		d.modeOffset = 1
	}
	switch mode := f.mode - min(f.mode, d.modeOffset); {
	case asked && mode == modeSafe:
		d.asks = 0
		return
	case f.wheelDrop, f.powered && d.wanted == room.Action{}: // safe mode would end its charging
		return
	case mode == modeOff:
		d.setMode(opStart)
	}
	d.setMode(opSafe)
	d.askedAt = time.Now()
	d.asks++
	if d.asks >= refusals {
		d.link.Notef("the Roomba keeps leaving safe mode; take it off its charger, or away from the edge")
	}
}
