package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/reckon/reckon/internal/build"
	"github.com/reckon/reckon/internal/sweep"
)

// Server is how a sweep is served: by the server at URL or, without one, by its own.
type Server struct {
	Config
	Listen Listen
	// AckWait is how long a worker may be silent before its jobs go to others.
	AckWait time.Duration
}

// Serve has workers play what a folder lacks. If it is stopped, the queue stays
// for the next call to go on with.
func (s Server) Serve(ctx context.Context, p *sweep.Plan, f *sweep.Folder) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	config, options := s.Config, []nats.Option{}
	if s.URL == "" {
		dir := filepath.Join(f.Dir, ".queue")
		defer func() {
			if err == nil || errors.Is(err, errStorage) { // then it may be torn, and the folder needs the room
				err = errors.Join(err, os.RemoveAll(dir))
			}
		}()
		embedded, url, err := s.Listen.start(ctx, fail, s.Config, dir)
		if err != nil {
			return err
		}
		defer embedded.Shutdown()
		s.URL, options = url, append(options, nats.InProcessServer(embedded))
	}
	conn, err := config.connect(options...)
	if err != nil {
		return err
	}
	defer conn.Close()
	c, err := newCoordinator(s, conn, p, f)
	if err == nil {
		err = c.run(ctx)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// coordinator stands between a folder and its queue.
type coordinator struct {
	Server
	offer
	plan   *sweep.Plan
	folder *sweep.Folder

	js            jetstream.JetStream
	jobs, results jetstream.Consumer
}

func newCoordinator(s Server, conn *nats.Conn, p *sweep.Plan, f *sweep.Folder) (*coordinator, error) {
	origin, errOrigin := build.Here()
	path, errPath := filepath.Abs(f.Dir)
	js, errJS := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(10*time.Second))
	// The same command finds its queue again, and no other command does.
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %v %s", origin.Version, path, f.Shard, encode(p.Sweep)))
	return &coordinator{Server: s, offer: offer{origin.Version, queue(fmt.Sprintf("%.8x", name))}, plan: p, folder: f, js: js},
		errors.Join(errOrigin, errPath, errJS)
}

func (c *coordinator) run(ctx context.Context) error {
	if err := c.open(ctx); err != nil {
		return fmt.Errorf("cannot make a queue on %s, which needs JetStream and room on its disk: %w", c.URL, err)
	}
	conn := c.js.Conn()
	if _, err := conn.Subscribe(c.Queue.subject(rest), c.answerRest); err != nil {
		return err
	}
	// In a group, so that the sweeps on one server share the workers that come.
	if _, err := conn.QueueSubscribe(joinSubject, "sweeps", c.answerJoin); err != nil {
		return err
	}
	c.Logf("%d episodes wait for workers; start each with: reckon worker %s", c.folder.Left(), c.URL)
	for c.folder.Left() > 0 {
		var trouble error
		if err := c.persist(ctx, func() (err error) {
			if trouble != nil { // the server may have come back without the queue
				err = c.open(ctx)
			}
			if err == nil {
				err = c.round(ctx)
			}
			if err != nil && !isFinal(err) && trouble == nil && ctx.Err() == nil {
				c.Logf("%s: %v", c.URL, err)
			}
			trouble = err
			return err
		}); err != nil {
			return err
		}
	}
	// The folder is complete, so no failure here is worth more than a word.
	ctx = context.WithoutCancel(ctx)
	if err := cmp.Or(conn.Publish(c.Queue.subject(over), nil), c.js.DeleteStream(ctx, c.Queue.name()), c.js.DeleteObjectStore(ctx, c.Queue.name())); err != nil {
		c.Logf("cannot remove %s from %s: %v", c.Queue.name(), c.URL, err)
	}
	return nil
}

// open makes the queue, or takes up the one that is there.
func (c *coordinator) open(ctx context.Context) error {
	if err := c.upload(ctx); err != nil {
		return err
	}
	stream, err := c.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: c.Queue.name(), Subjects: []string{c.Queue.subject(jobs), c.Queue.subject(results)}, Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return err
	}
	consumer := func(name string, ackWait time.Duration) (jetstream.Consumer, error) {
		return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: c.Queue.subject(name), AckWait: ackWait, MaxAckPending: -1, MaxWaiting: 1 << 20,
		})
	}
	if c.jobs, err = consumer(jobs, c.AckWait); err != nil {
		return err
	}
	if c.results, err = consumer(results, time.Second); err != nil {
		return err
	}

	// Jobs go out in order, so all before the last are in the queue or are done.
	var last sweep.Job
	msg, err := stream.GetLastMsgForSubject(ctx, c.Queue.subject(jobs))
	if err == nil {
		err = json.Unmarshal(msg.Data, &last)
	}
	if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return err
	}
	c.folder.StartAfter(last)
	// What workers have finished meanwhile must not be asked for again.
	for {
		info, err := c.results.Info(ctx)
		if err != nil || idle(info) {
			return err
		}
		if _, err := c.collect(); err != nil || c.folder.Left() == 0 {
			return err
		}
	}
}

func (c *coordinator) upload(ctx context.Context) error {
	store, err := c.js.CreateOrUpdateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: c.Queue.name()})
	if err != nil {
		return err
	}
	put := func(name string, data []byte) error {
		_, err := store.GetInfo(ctx, name)
		if errors.Is(err, jetstream.ErrObjectNotFound) {
			ctx, cancel := context.WithTimeout(ctx, transferTime)
			defer cancel()
			_, err = store.PutBytes(ctx, name, data)
		}
		return err
	}
	for name, data := range c.plan.Contents {
		if err := put(name, data); err != nil {
			return err
		}
	}
	return put(sweepObject, encode(c.plan.Sweep))
}

func idle(info *jetstream.ConsumerInfo) bool { return info.NumPending == 0 && info.NumAckPending == 0 }

// round stores the results of a moment, and fills the queue up again. The queue
// stays short, so that it takes no room and jobs are cut when their cost is known.
func (c *coordinator) round(ctx context.Context) error {
	collected, err := c.collect()
	if err != nil || c.folder.Left() == 0 {
		return err
	}
	info, err := c.jobs.Info(ctx)
	if err != nil {
		return err
	}
	threads := max(1, info.NumAckPending+info.NumWaiting)
	var sent []jetstream.PubAckFuture
	for range min(2*(threads+collected)+4-int(info.NumPending), maxRound) {
		job, ok := c.folder.Next(threads)
		if !ok {
			break
		}
		ack, err := c.js.PublishAsync(c.Queue.subject(jobs), encode(job))
		if err != nil {
			return err
		}
		sent = append(sent, ack)
	}
	for _, ack := range sent {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			return err
		}
	}
	// If nothing is under way, what is still left was lost by the server, or
	// failed in an earlier run. Results are asked about last, as they come first.
	if len(sent) == 0 && idle(info) {
		if info, err = c.results.Info(ctx); err == nil && idle(info) {
			c.folder.StartAfter(sweep.Job{})
		}
	}
	return err
}

// A round ends after so long, or after so many messages.
const (
	roundTime = 50 * time.Millisecond
	maxRound  = 2000
)

func (c *coordinator) collect() (n int, err error) {
	batch, err := c.results.Fetch(maxRound/2, jetstream.FetchMaxWait(roundTime))
	if err != nil {
		return 0, err
	}
	for msg := range batch.Messages() {
		var result sweep.Result
		if json.Unmarshal(msg.Data(), &result) == nil { // or else it is not ours, and is dropped
			if err := c.folder.Record(result); err != nil {
				return n, final{err}
			}
		}
		if n++; c.folder.Left() == 0 {
			return n, nil
		}
		_ = msg.Ack() // at worst it comes again
	}
	return n, batch.Error()
}

// A worker that gets no answer asks again.

func (c *coordinator) answerJoin(msg *nats.Msg) {
	var h hello
	if json.Unmarshal(msg.Data, &h) != nil {
		return
	}
	if h.Version == c.Version {
		c.Logf("%.80q joined, with --threads %d", h.Host, h.Threads)
	} else {
		c.Logf("refused %.80q, which has reckon %.80q; this is reckon %s", h.Host, h.Version, c.Version)
	}
	_ = msg.Respond(encode(c.offer))
}

func (c *coordinator) answerRest(msg *nats.Msg) {
	var job sweep.Job
	if json.Unmarshal(msg.Data, &job) == nil {
		_ = msg.Respond(encode(c.folder.Rest(job)))
	}
}
