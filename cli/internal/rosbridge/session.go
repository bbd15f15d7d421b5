package rosbridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/coder/websocket"

	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/world/room"
)

// session is one connection. Only serve's goroutine uses it.
type session struct {
	*Bridge
	conn *websocket.Conn
	// err is the first that a write met.
	err   error
	begun time.Time
	// heard has the topics that have spoken, by their usual names.
	heard map[string]bool
	// now is when the message in hand came.
	now time.Time
	survey
	delay
	publisher
}

// request is an operation of rosbridge's protocol.
type request struct {
	Op      string `json:"op"`
	ID      string `json:"id,omitempty"`
	Topic   string `json:"topic,omitempty"`
	Type    string `json:"type,omitempty"`
	Service string `json:"service,omitempty"`
	Msg     any    `json:"msg,omitempty"`
	// QueueSize is a publisher's. FragmentSize is the length past which the server splits a message.
	QueueSize    int `json:"queue_size,omitempty"`
	FragmentSize int `json:"fragment_size,omitempty"`
}

// received is a message of the server's, and when it came.
type received struct {
	data []byte
	at   time.Time
	err  error
}

// serve speaks over a connection until it fails or ctx ends, and closes it.
func (b *Bridge) serve(ctx context.Context, conn *websocket.Conn) error {
	s := &session{Bridge: b, conn: conn, begun: time.Now(), heard: map[string]bool{}}
	messages, hangUp := listen(conn)
	defer hangUp()
	defer s.leave()

	s.open()
	chores := time.NewTicker(choreInterval)
	defer chores.Stop()
	for s.err == nil {
		select {
		case <-ctx.Done():
			return nil
		case action := <-b.link.Commands():
			s.command(action)
		case report := <-b.link.Reports():
			s.flushCommand()
			s.publishReport(report)
		case m := <-messages:
			if m.err != nil {
				return m.err
			}
			s.receive(m)
		case <-chores.C:
			if !s.freshAt.IsZero() && time.Since(s.freshAt) > deadLink {
				return fmt.Errorf("no fresh odometry for %v", deadLink)
			}
			s.doChores()
		}
	}
	return s.err
}

// listen reads a connection until hangUp closes it.
func listen(conn *websocket.Conn) (_ <-chan received, hangUp func()) {
	conn.SetReadLimit(maxMessage + 1<<20) // a fragment has an envelope
	messages := make(chan received)
	closing := make(chan struct{})
	ctx, abort := context.WithCancel(context.Background())
	go func() {
		for m := (received{}); m.err == nil; {
			_, m.data, m.err = conn.Read(ctx)
			m.at = time.Now()
			select {
			case messages <- m:
			case <-closing:
			}
		}
	}()
	return messages, func() {
		close(closing)
		defer abort()
		defer time.AfterFunc(answerTime, abort).Stop()
		_ = conn.Close(websocket.StatusNormalClosure, "") // it may be closed already
	}
}

func (s *session) open() {
	s.link.Hold("it has no fresh odometry")
	s.askForTopics(listing)
	for _, out := range outputs {
		s.advertise(out.name, out.kind)
	}
	if s.commandType != "" {
		s.advertiseCommands()
	}
	for _, in := range inputs {
		s.subscribe(in)
	}
	s.retryAt = s.begun.Add(firstRetry)
	s.retryInterval = firstRetry
}

// leave stops the motors, unless they are someone else's.
func (s *session) leave() {
	s.link.Hold(notConnected)
	if !s.moving && time.Since(s.commandedAt) > answerTime {
		return
	}
	for i := 0; i < lastStops && s.err == nil; i++ {
		s.command(room.Action{})
		time.Sleep(stopInterval)
	}
}

func (s *session) send(r request) {
	if s.err != nil {
		return
	}
	text, err := json.Marshal(r)
	if err != nil {
		s.err = err
		return
	}
	if s.ros1 {
		// Within a string these quotes would be escaped, so only keys match.
		text = bytes.ReplaceAll(text, []byte(`"sec":`), []byte(`"secs":`))
		text = bytes.ReplaceAll(text, []byte(`"nanosec":`), []byte(`"nsecs":`))
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	s.err = s.conn.Write(ctx, websocket.MessageText, text)
}

// sendOn sends a request about a topic, given its usual name, unless the topic is turned off.
func (s *session) sendOn(name string, r request) {
	r.Topic = s.names[name]
	if r.Topic != "" {
		s.send(r)
	}
}

func (s *session) subscribe(in input) {
	s.sendOn(in.name, request{Op: "subscribe", Type: in.kind, FragmentSize: maxMessage})
}

func (s *session) advertise(name, kind string) {
	s.sendOn(name, request{Op: "advertise", Type: kind, QueueSize: 1})
}

func (s *session) publish(name string, message any) {
	s.sendOn(name, request{Op: "publish", Msg: message})
}

// receive takes a message. A bad one is passed over, so if no good ones come the motors stop.
func (s *session) receive(m received) {
	s.now = m.at
	// ROS 2's server writes a bare NaN in an array of fixed length, such as a covariance.
	o, err := jsonobject.Parse(m.data, `{"op":"publish"}`)
	var op, topic string
	if cmp.Or(err, o.Require("op", "text", &op), o.Get("topic", "text", &topic)) != nil {
		s.link.Notef("%s sent %.60q, which is not rosbridge's protocol", s.url.Host, m.data)
		return
	}
	switch op {
	case "publish":
		for _, in := range inputs {
			if topic != "" && s.names[in.name] == topic {
				s.take(in, o["msg"])
			}
		}
	case "service_response":
		s.takeListing(o)
	case "fragment":
		s.link.Notef("a message has over %d MB, and is passed over", maxMessage>>20)
	}
}

func (s *session) take(in input, message []byte) {
	first := !s.heard[in.name]
	s.heard[in.name] = true
	if in.presence == orders {
		// A latched order comes again with each connection, and an old start pose would undo the belief.
		if first && s.lastOrders[in.name] == string(message) && s.now.Sub(s.begun) < patience {
			return
		}
		s.lastOrders[in.name] = string(message)
	}
	if in.name == odometryTopic || in.name == tfTopic && !s.heard[odometryTopic] {
		s.ros1 = bytes.Contains(message, []byte(`"nsecs"`))
	}
	if err := in.take(s, message); err != nil {
		s.link.Notef("a message on "+s.names[in.name]+" is passed over: %.300v", err)
	}
}

// decode reads a message. A number that is not finite comes as null or as text, and leaves its field as it was.
func decode(message []byte, to any) error {
	err := json.Unmarshal(message, to)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if kind := wrong.Type.Kind(); wrong.Value == "string" && (kind == reflect.Float32 || kind == reflect.Float64) {
			return nil
		}
		return fmt.Errorf("its %s cannot be %s", cmp.Or(wrong.Field, "whole"), wrong.Value)
	}
	return err
}

// decoded makes an input's take of a method that takes its message.
func decoded[M any](take func(*session, *M) error) func(*session, []byte) error {
	return func(s *session, message []byte) error {
		m := new(M)
		if err := decode(message, m); err != nil {
			return err
		}
		return take(s, m)
	}
}
