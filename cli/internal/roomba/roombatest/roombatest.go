// Package roombatest emulates a Create 2's Open Interface. It shares no constant with
// the driver, and its test holds it to a session with another client, libcreate.
package roombatest

import (
	"io"
	"math"
	"sync"
	"time"

	"github.com/reckon/reckon/cli/internal/live/livetest"
)

// Modes.
const (
	Off = iota
	Passive
	Safe
	Full
)

// Period is the time between frames.
const Period = 15 * time.Millisecond

const (
	axle           = 235.0                   // mm
	countsPerMetre = 508.8 / 0.072 / math.Pi // a wheel of 72 mm
)

// Roomba is the state of an emulated robot.
type Roomba struct {
	livetest.Body
	Mode byte
	// Right and Left are the wheels' speeds, in mm/s.
	Right, Left int16
	// The encoders have counted so far, before they wrap.
	RightCounts, LeftCounts float64
	Lifted                  bool

	// Faults: it sends nothing; it garbles one frame in so many; it reports each mode
	// as the next, as some of the 600 series do; its right wheel goes further than it counts, by a share.
	Silent      bool
	GarbleEvery int
	ModeOffset  byte
	Slip        float64

	// Trips counts its falls from safe mode. Misused says that it was sent an unknown
	// opcode, a speed past its limit, or to full mode.
	Trips   int
	Misused bool

	input     []byte
	packets   []byte
	streaming bool
	frames    int
}

// Receive takes a client's bytes.
func (r *Roomba) Receive(data []byte) {
	r.input = append(r.input, data...)
	for len(r.input) > 0 {
		length := 1
		switch r.input[0] {
		case 145:
			length = 5
		case 150:
			length = 2
		case 148:
			length = 2
			if len(r.input) > 1 {
				length += int(r.input[1])
			}
		}
		if len(r.input) < length {
			return
		}
		r.obey(r.input[0], r.input[1:length])
		r.input = r.input[length:]
	}
}

func (r *Roomba) obey(opcode byte, data []byte) {
	if r.Mode == Off && opcode != 128 {
		return
	}
	switch opcode {
	case 128:
		r.Enter(Passive)
	case 131:
		r.Enter(Safe)
	case 132:
		r.Enter(Full)
		r.Misused = true
	case 173:
		r.Enter(Off)
	case 145:
		if r.Mode >= Safe {
			r.Right = int16(data[0])<<8 | int16(data[1])
			r.Left = int16(data[2])<<8 | int16(data[3])
			r.Misused = r.Misused || max(r.Right, r.Left, -r.Right, -r.Left) > 500
		}
	case 148:
		r.packets = data[1:]
		r.streaming = true
	case 150:
		r.streaming = data[0] == 1
	default:
		r.Misused = true
	}
}

// Enter changes the mode, which stops the wheels.
func (r *Roomba) Enter(mode byte) {
	r.Mode = mode
	r.Right = 0
	r.Left = 0
	r.streaming = r.streaming && mode != Off
}

// Moving reports whether a wheel is driven.
func (r *Roomba) Moving() bool { return r.Right != 0 || r.Left != 0 }

// Step lets a Period pass, and returns the frame, if any, that the robot then sends.
func (r *Roomba) Step() []byte {
	seconds := Period.Seconds()
	right, left := float64(r.Right)*(1+r.Slip), float64(r.Left)
	wasDocked := r.In(livetest.Dock)
	turn := (right - left) / axle * seconds
	metres := r.Move((right+left)/2000, turn/seconds, seconds)
	r.RightCounts += (metres + turn*axle/2000) * countsPerMetre / (1 + r.Slip)
	r.LeftCounts += (metres - turn*axle/2000) * countsPerMetre

	// At a cliff it may only reverse, on an arc wider than itself.
	reversing := right+left < 0 && math.Abs(right+left)*axle/2 >= math.Abs(right-left)*1000*livetest.Radius
	if r.Mode == Safe && (r.Lifted || r.Cliff() && r.Moving() && !reversing || r.In(livetest.Dock) && !wasDocked) {
		r.Enter(Passive)
		r.Trips++
	}
	if !r.streaming || r.Silent {
		return nil
	}
	return r.frame()
}

func (r *Roomba) frame() []byte {
	frame := []byte{19, 0}
	for _, id := range r.packets {
		frame = append(append(frame, id), r.packet(id)...)
	}
	frame[1] = byte(len(frame) - 2)
	var sum byte
	for _, b := range frame {
		sum += b
	}
	frame = append(frame, -sum)
	r.frames++
	if r.GarbleEvery > 0 && r.frames%r.GarbleEvery == 0 {
		frame[r.frames/r.GarbleEvery%len(frame)] ^= 0x4c
	}
	return frame
}

func (r *Roomba) packet(id byte) []byte {
	when := func(on bool, bits byte) byte {
		if on {
			return bits
		}
		return 0
	}
	encoder := func(counts float64) []byte {
		n := int64(math.Floor(counts))
		return []byte{byte(n >> 8), byte(n)}
	}
	switch id {
	case 7:
		return []byte{when(r.Bump, 2) | when(r.Lifted, 4)}
	case 10:
		return []byte{when(r.Cliff(), 1)}
	case 21, 34: // full charging; the home base
		return []byte{when(r.In(livetest.Dock), 2)}
	case 35:
		return []byte{r.Mode + r.ModeOffset}
	case 43:
		return encoder(r.LeftCounts)
	case 44:
		return encoder(r.RightCounts)
	case 19, 20, 22, 23, 25, 26, 27, 28, 29, 30, 31, 39, 40, 41, 42, 46, 47, 48, 49, 50, 51, 54, 55, 56, 57:
		return []byte{0, 0}
	}
	return []byte{0}
}

// Emulator is a Roomba at the end of a wire.
type Emulator struct {
	mu     sync.Mutex
	roomba Roomba
}

// Emulate runs a robot until the wire is closed.
func Emulate(wire io.ReadWriter, r Roomba) *Emulator {
	e := &Emulator{roomba: r}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		buffer := make([]byte, 64)
		for {
			n, err := wire.Read(buffer)
			e.Change(func(r *Roomba) { r.Receive(buffer[:n]) })
			if err != nil {
				return
			}
		}
	}()
	go func() {
		for tick := time.Tick(Period); ; {
			select {
			case <-closed:
				return
			case <-tick:
			}
			var frame []byte
			e.Change(func(r *Roomba) { frame = r.Step() })
			if frame != nil {
				_, _ = wire.Write(frame) // a robot does not know who listens
			}
		}
	}()
	return e
}

// Change alters the robot between two steps.
func (e *Emulator) Change(edit func(*Roomba)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit(&e.roomba)
}

// State returns a copy of the robot.
func (e *Emulator) State() *Roomba {
	e.mu.Lock()
	defer e.mu.Unlock()
	return new(e.roomba)
}
