package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/internal/build"
)

// Worker plays the jobs of a sweep that is served.
type Worker struct {
	Config
	Threads int
	Counts  *sweep.Counts
	// AllowCode lets it run the Python models that a sweep sends.
	AllowCode bool
}

var (
	errOver     = errors.New("the sweep is finished")
	errReplaced = errors.New("another sweep has taken its place")
)

// Work joins a sweep, waiting for one if need be, and plays until it is finished.
func (w Worker) Work(ctx context.Context) error {
	origin, err := build.Here()
	if err != nil {
		return err
	}
	var conn *nats.Conn
	if err := w.await(ctx, func() (err error) {
		conn, err = w.connect()
		if err != nil && !unreachable(err) {
			return final{err}
		}
		return err
	}); err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // only for the sweep's log
	for {
		s := session{Worker: w, js: js, hello: hello{origin.Version, host, w.Threads}}
		switch err := s.run(ctx); {
		case errors.Is(err, errOver):
			return nil
		case !errors.Is(err, errReplaced):
			return err
		}
	}
}

// unreachable tells a server that is not up yet from one that refuses us.
func unreachable(err error) bool {
	fault, ok := errors.AsType[*net.OpError](err)
	return ok && fault.Op != "remote error" || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}

// session is a worker's time with one sweep.
type session struct {
	Worker
	js    jetstream.JetStream
	hello hello
	queue queue
	jobs  jetstream.Consumer
	// ackWait may change when the sweep is resumed.
	ackWait atomic.Int64
}

func (s *session) run(ctx context.Context) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	var o offer
	if err := s.await(ctx, func() error { return s.ask(ctx, joinSubject, s.hello, &o) }); err != nil {
		return err
	}
	s.queue = o.Queue
	if o.Version != s.hello.Version {
		return fmt.Errorf("refused: this worker is reckon %s, and the sweep at %s is reckon %s; "+
			"run the same version on both", s.hello.Version, s.URL, o.Version)
	}
	s.ackWait.Store(int64(o.AckWait))
	finished, err := s.js.Conn().Subscribe(s.queue.subject(over), func(*nats.Msg) { end(errOver) })
	if err != nil {
		return err
	}
	defer finished.Unsubscribe() //nolint:errcheck // it fails only if it is gone already
	go func() { end(s.watch(ctx)) }()

	plan := &sweep.Plan{Contents: map[string][]byte{}}
	if err := s.await(ctx, func() error { return s.download(ctx, plan) }); err != nil {
		return err
	}
	if code := plan.Code(); len(code) > 0 && !s.AllowCode {
		return fmt.Errorf("the sweep at %s has the model %.80q, which is code; "+
			"if you trust all who have the token, start this worker with --allow-code", s.URL, code[0])
	}
	defer plan.Close() //nolint:errcheck // what stays is in the temporary folder
	s.Logf("joined the sweep at %s", s.URL)
	return sweep.Run(ctx, plan, s.Threads, s.Counts, func(ctx context.Context, t *sweep.Thread) error {
		for ctx.Err() == nil {
			msg, err := s.jobs.Next(jetstream.FetchContext(ctx), jetstream.FetchHeartbeat(time.Second))
			if err != nil {
				sleep(ctx, pause) // watch decides when to give up
			} else if err := s.play(ctx, t, msg); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *session) ask(ctx context.Context, subject string, question, answer any) error {
	conn := s.js.Conn()
	if !conn.IsConnected() {
		return fmt.Errorf("%s cannot be reached", s.URL)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	reply, err := conn.RequestWithContext(ctx, subject, encode(question))
	if err != nil {
		return fmt.Errorf("no sweep answers at %s", s.URL)
	}
	return json.Unmarshal(reply.Data, answer)
}

// watch returns when the sweep has been away for too long, or has been replaced.
func (s *session) watch(ctx context.Context) error {
	for sleep(ctx, time.Second) {
		if err := s.await(ctx, func() error {
			if conn := s.js.Conn(); conn.IsClosed() { // as when the server has a new token
				return final{fmt.Errorf("%s has closed the connection: %w", s.URL, conn.LastError())}
			}
			var o offer
			err := s.ask(ctx, s.queue.subject(alive), nil, &o)
			if err == nil {
				s.ackWait.Store(int64(o.AckWait))
			} else if s.ask(ctx, joinSubject, s.hello, &o) == nil && o.Queue != s.queue {
				return final{errReplaced}
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// play plays the job in msg. An answer to JetStream that is lost only brings
// the job back, so the errors of those are dropped.
func (s *session) play(ctx context.Context, t *sweep.Thread, msg jetstream.Msg) error {
	var job sweep.Job
	meta, err := msg.Metadata()
	if err := errors.Join(err, json.Unmarshal(msg.Data(), &job)); err != nil {
		return fmt.Errorf("%s sent a job that cannot be read: %w", s.URL, err)
	}
	working, done := context.WithCancel(ctx)
	defer done()
	go func() {
		for sleep(working, time.Duration(s.ackWait.Load())/5) {
			_ = msg.InProgress()
		}
	}()
	handIn := func(r sweep.Result) error { return s.handIn(ctx, r) }
	if meta.NumDelivered > 1 {
		err = s.persist(ctx, func() error { return s.ask(ctx, s.queue.subject(rest), job, &job) })
	}
	switch {
	case err != nil || job.Len() == 0:
	case meta.NumDelivered > maxDeliveries:
		cause := fmt.Sprintf("%d workers in turn went away while they played this job; "+
			"see whether they ran out of memory or time", maxDeliveries)
		err = handIn(sweep.Result{Job: job, Cause: cause})
	default:
		err = t.Play(ctx, job, handIn)
	}
	if err != nil {
		_ = msg.Nak()
		return err
	}
	_ = msg.Ack()
	return nil
}

// shortCause is the length of a failure's cause that fits any message.
const shortCause = minPayload / 16

// handIn stores a result on the server, in parts that fit its max_payload.
func (s *session) handIn(ctx context.Context, r sweep.Result) error {
	conn := s.js.Conn()
	data := encode(r)
	if int64(len(data)) > conn.MaxPayload() {
		if len(r.Cause) > shortCause {
			r.Cause = strings.ToValidUTF8(r.Cause[:len(r.Cause)/2], "") + "…"
			return s.handIn(ctx, r)
		}
		if r.Len() > 1 {
			first, second := halve(r)
			if err := s.handIn(ctx, first); err != nil {
				return err
			}
			return s.handIn(ctx, second)
		}
	}
	return s.persist(ctx, func() error {
		if !conn.IsConnected() {
			return nats.ErrDisconnected
		}
		// A worker that is told to stop still hands in what it has finished.
		_, err := s.js.Publish(context.WithoutCancel(ctx), s.queue.subject(results), data)
		return err
	})
}

// halve splits a result that has records.
func halve(r sweep.Result) (first, second sweep.Result) {
	n := r.Len() / 2
	recordSize := len(r.Records) / r.Len()
	r.Took /= 2
	first, second = r, r
	first.End = r.First + n
	second.First = r.First + n
	first.Records = r.Records[:n*recordSize]
	second.Records = r.Records[n*recordSize:]
	return first, second
}
