package roomba

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// Opcodes.
const (
	opStart       = 128 // also leads to passive mode, from any
	opSafe        = 131
	opDriveDirect = 145
	opStream      = 148
	opPauseStream = 150
)

// Sensor packets.
const (
	bumpsAndDrops   = 7
	cliffLeft       = 9
	cliffFrontLeft  = 10
	cliffFrontRight = 11
	cliffRight      = 12
	chargingSources = 34
	oiMode          = 35
	leftEncoder     = 43
	rightEncoder    = 44
)

// Bits of bumpsAndDrops, and of chargingSources.
const (
	bumpBits    = 0b0011
	dropBits    = 0b1100
	homeBaseBit = 0b0010
)

// Values of oiMode.
const modeOff, modeSafe, modeFull = 0, 2, 3

// streamed lists the packets that are asked for.
var streamed = []byte{
	bumpsAndDrops, cliffLeft, cliffFrontLeft, cliffFrontRight, cliffRight, chargingSources, oiMode, leftEncoder, rightEncoder,
}

// A frame is a header, the length of its body, each packet's number and value, and a checksum.
const (
	frameHeader = 19
	bodyLength  = 7*2 + 2*3
	frameLength = 2 + bodyLength + 1
)

// frame is what the sensors said at one time.
type frame struct {
	bump, cliff, wheelDrop bool
	// docked is the home base's contact. powered is that or the charging cable.
	docked, powered bool
	mode            byte
	left, right     uint16
}

// scanFrames is a [bufio.SplitFunc] that passes over all but whole, sound frames. It
// goes on from the byte after a bad frame's header, as that may have been data.
func scanFrames(data []byte, _ bool) (advance int, token []byte, err error) {
	for ; advance+frameLength <= len(data); advance++ {
		candidate := data[advance : advance+frameLength]
		if _, ok := parseFrame(candidate); ok {
			return advance + frameLength, candidate, nil
		}
	}
	return advance, nil, nil
}

// parseFrame reads frameLength bytes.
func parseFrame(data []byte) (f frame, ok bool) {
	if data[0] != frameHeader || data[1] != bodyLength {
		return f, false
	}
	var sum byte
	for _, b := range data {
		sum += b
	}
	body := data[2:]
	for _, packet := range streamed {
		if body[0] != packet {
			return f, false
		}
		value, size := body[1], 1
		switch packet {
		case bumpsAndDrops:
			f.bump = value&bumpBits != 0
			f.wheelDrop = value&dropBits != 0
		case chargingSources:
			f.docked = value&homeBaseBit != 0
			f.powered = value != 0
		case oiMode:
			f.mode = value
		case leftEncoder:
			f.left = binary.BigEndian.Uint16(body[1:])
			size = 2
		case rightEncoder:
			f.right = binary.BigEndian.Uint16(body[1:])
			size = 2
		default:
			f.cliff = f.cliff || value != 0
		}
		body = body[1+size:]
	}
	return f, sum == 0
}

// driveCommand returns the command for an action. If a wheel cannot go so fast, both slow down, so that the arc stays.
func driveCommand(a room.Action) []byte {
	right := a.V + a.Omega*axle/2
	left := a.V - a.Omega*axle/2
	millimetres := 1000 / max(1, math.Abs(right)/topSpeed, math.Abs(left)/topSpeed)
	command := []byte{opDriveDirect}
	for _, speed := range []float64{right, left} {
		command = binary.BigEndian.AppendUint16(command, uint16(int16(math.Round(speed*millimetres))))
	}
	return command
}

// odometer reckons a pose from the encoders.
type odometer struct {
	pose robot.Pose
	// last is the frame that came at lastAt.
	last   frame
	lastAt time.Time
}

func (o *odometer) add(f frame, at time.Time) {
	// The counts wrap, and so does their difference, to the shorter way round.
	left := float64(int16(f.left-o.last.left)) * metresPerCount
	right := float64(int16(f.right-o.last.right)) * metresPerCount
	// A robot that has restarted counts from 0.
	possible := max(math.Abs(left), math.Abs(right)) < encoderSlack+topSpeed*at.Sub(o.lastAt).Seconds()
	if possible && !o.lastAt.IsZero() {
		half := robot.Pose{Theta: (right - left) / axle / 2}
		o.pose = o.pose.Compose(half).Compose(robot.Pose{X: (left + right) / 2}).Compose(half)
	}
	o.last = f
	o.lastAt = at
}
