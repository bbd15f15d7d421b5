package python

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The first part of a reply.
const (
	statusOK = iota
	statusAlive
	statusRefused
	statusMistake
	statusRaised
)

// Limits on a reply, of which a table's is the largest.
const (
	maxReply = 1 << 30
	maxParts = 1 << 24
)

// refusal is an error in a request, after which the process goes on.
type refusal string

func (r refusal) Error() string { return string(r) }

// call sends a request, and returns the parts of the reply after its status.
func (p *process) call(parts ...[]byte) ([][]byte, error) {
	patience := p.life.timeout
	if string(parts[0]) == "load" {
		patience *= loadTimeouts
	}
	defer p.life.patience.Store(0)
	p.life.patience.Store(patience)
	p.message = appendMessage(p.message[:0], parts)
	if _, err := p.requests.Write(p.message); err != nil {
		return nil, p.lost()
	}
	for {
		reply, err := p.receive()
		if err != nil {
			return nil, p.lost()
		}
		switch reply[0][0] {
		case statusOK:
			return reply[1:], nil
		case statusAlive:
			p.life.patience.Store(patience)
		default:
			return nil, p.failure(reply)
		}
	}
}

// failure returns the error that a reply reports.
func (p *process) failure(reply [][]byte) error {
	text := strings.TrimSpace(string(slices.Concat(reply[1:]...)))
	switch reply[0][0] {
	case statusRefused:
		return refusal(text)
	case statusMistake:
		return fmt.Errorf("%s: %s", p.name, text)
	}
	return fmt.Errorf("%s raised an exception:\n%s", p.name, text)
}

// appendMessage appends the count of some parts, the length of each, and the parts.
func appendMessage(message []byte, parts [][]byte) []byte {
	message = binary.NativeEndian.AppendUint32(message, uint32(len(parts)))
	for _, part := range parts {
		message = binary.NativeEndian.AppendUint32(message, uint32(len(part)))
	}
	for _, part := range parts {
		message = append(message, part...)
	}
	return message
}

var errGarbled = errors.New("not a reply")

// receive returns the parts of a message, which are valid until the next is sent.
func (p *process) receive() ([][]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(p.replies, header[:]); err != nil {
		return nil, err
	}
	count := binary.NativeEndian.Uint32(header[:])
	if count == 0 || count > maxParts {
		return nil, errGarbled
	}
	lengths := make([]uint32, count)
	if _, err := io.ReadFull(p.replies, bytesOf(lengths)); err != nil {
		return nil, err
	}
	total := 0
	for _, length := range lengths {
		total += int(length)
	}
	if total > maxReply || lengths[0] != 1 {
		return nil, errGarbled
	}
	p.message = slices.Grow(p.message[:0], total)[:total]
	if _, err := io.ReadFull(p.replies, p.message); err != nil {
		return nil, err
	}
	parts := make([][]byte, count)
	rest := p.message
	for i, length := range lengths {
		parts[i] = rest[:length]
		rest = rest[length:]
	}
	return parts, nil
}
