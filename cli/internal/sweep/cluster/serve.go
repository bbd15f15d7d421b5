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

	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/internal/build"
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
func (s Server) Serve(ctx context.Context, p *sweep.Plan, f *sweep.Folder) error {
	if s.URL != "" {
		return s.coordinate(ctx, s.Config, p, f)
	}
	dir := filepath.Join(f.Dir, ".queue")
	_, errEarlier := os.Stat(dir)
	err := s.serveEmbedded(ctx, dir, p, f)
	if errEarlier == nil && errors.Is(err, errNoQueue) {
		s.Logf("%s was damaged, so it is made anew; the episodes that were saved are kept", dir)
		err = s.serveEmbedded(ctx, dir, p, f)
	}
	return err
}

// errNoQueue marks a failure to make the queue, or to take it up.
var errNoQueue = errors.New("cannot make a queue")

// serveEmbedded is Serve through a server of this process, with its files in dir.
func (s Server) serveEmbedded(ctx context.Context, dir string, p *sweep.Plan, f *sweep.Folder) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer func() {
		// After either failure the files may be torn, and the folder may need the room.
		if err == nil || errors.Is(err, errStorage) || errors.Is(err, errNoQueue) {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	embedded, url, err := s.Listen.start(ctx, fail, s.Config, dir)
	if err != nil {
		return err
	}
	defer embedded.Shutdown()
	inProcess := s.Config // it has no URL, and so needs no TLS
	s.URL = url
	return s.coordinate(ctx, inProcess, p, f, nats.InProcessServer(embedded))
}

// coordinate connects as config says, and runs the sweep's queue.
func (s Server) coordinate(ctx context.Context, config Config, p *sweep.Plan, f *sweep.Folder, how ...nats.Option) error {
	conn, err := config.connect(how...)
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
	version string
	queue   queue
	plan    *sweep.Plan
	folder  *sweep.Folder

	js            jetstream.JetStream
	jobs, results jetstream.Consumer
	backlog       int // results that were waiting after the last round
}

func newCoordinator(s Server, conn *nats.Conn, p *sweep.Plan, f *sweep.Folder) (*coordinator, error) {
	origin, errOrigin := build.Here()
	path, errPath := filepath.Abs(f.Dir)
	js, errJS := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(10*time.Second))
	// The same command finds its queue again, and no other command does.
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %v %s", origin.Version, path, f.Shard, encode(p.Sweep)))
	c := &coordinator{Server: s, version: origin.Version, queue: queue(fmt.Sprintf("%.8x", name)), plan: p, folder: f, js: js}
	return c, errors.Join(errOrigin, errPath, errJS)
}

func (c *coordinator) run(ctx context.Context) error {
	if err := c.discardFiles(ctx); err != nil {
		return fmt.Errorf("%w on %s, which needs JetStream: %w", errNoQueue, c.URL, err)
	}
	if err := c.open(ctx); err != nil {
		return fmt.Errorf("%w on %s, which needs JetStream and room on its disk: %w", errNoQueue, c.URL, err)
	}
	conn := c.js.Conn()
	_, errRest := conn.Subscribe(c.queue.subject(rest), c.answerRest)
	_, errAlive := conn.Subscribe(c.queue.subject(alive), c.answerAlive)
	// In a group, so that the sweeps on one server share the workers that come.
	_, errJoin := conn.QueueSubscribe(joinSubject, "sweeps", c.answerJoin)
	if err := cmp.Or(errRest, errAlive, errJoin); err != nil {
		return err
	}
	c.Logf("%d episodes wait for workers; start each with: reckon worker %s", c.folder.Left(), c.URL)
	for healthy := true; c.folder.Left() > 0; {
		if err := c.await(ctx, func() (err error) {
			if !healthy { // the server may have come back without the queue
				err = c.open(ctx)
			}
			if err == nil {
				err = c.round(ctx)
			}
			healthy = err == nil
			return err
		}); err != nil {
			return err
		}
	}
	// The folder is complete, so no failure here is worth more than a word.
	ctx = context.WithoutCancel(ctx)
	errOver := conn.Publish(c.queue.subject(over), nil)
	errStream := c.js.DeleteStream(ctx, c.queue.name())
	if err := cmp.Or(errOver, errStream, c.discardFiles(ctx)); err != nil {
		c.Logf("cannot remove %s from %s: %v", c.queue.name(), c.URL, err)
	}
	return nil
}

// open makes the queue, or takes up the one that is there.
func (c *coordinator) open(ctx context.Context) error {
	if err := c.upload(ctx); err != nil {
		return err
	}
	stream, err := c.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name:      c.queue.name(),
		Subjects:  []string{c.queue.subject(jobs), c.queue.subject(results)},
		Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return err
	}
	consumer := func(name string, ackWait time.Duration) (jetstream.Consumer, error) {
		return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: c.queue.subject(name), AckWait: ackWait, MaxAckPending: -1, MaxWaiting: 1 << 20,
		})
	}
	c.jobs, err = consumer(jobs, c.AckWait)
	if err != nil {
		return err
	}
	c.results, err = consumer(results, time.Second)
	if err != nil {
		return err
	}

	// Jobs go out in order, so all before the last are in the queue or are done.
	var last sweep.Job
	msg, err := stream.GetLastMsgForSubject(ctx, c.queue.subject(jobs))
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
		if err := c.collect(1); err != nil || c.folder.Left() == 0 {
			return err
		}
	}
}

func idle(info *jetstream.ConsumerInfo) bool { return info.NumPending == 0 && info.NumAckPending == 0 }

// round fills the queue up, and stores results until it is half empty. The
// queue is short, so that it takes no room, and so that a job is cut when its
// cost is known.
func (c *coordinator) round(ctx context.Context) error {
	info, err := c.jobs.Info(ctx)
	if err != nil {
		return err
	}
	threads := max(1, info.NumAckPending+info.NumWaiting)
	depth := min(2*threads+8, maxDepth)
	sent, err := c.send(depth-int(info.NumPending), threads)
	if err != nil {
		return err
	}
	// If nothing is under way, what is still left was lost by the server, or
	// failed in an earlier run. Jobs turn into results, so those are asked about last.
	if sent == 0 && idle(info) {
		info, err = c.results.Info(ctx)
		if err != nil {
			return err
		}
		if idle(info) {
			c.folder.StartAfter(sweep.Job{})
		}
	}
	return c.collect(depth / 2)
}

// maxDepth is below the number of publications that a client lets wait.
const maxDepth = 2000

// send queues up to n jobs.
func (c *coordinator) send(n, threads int) (int, error) {
	var sent []jetstream.PubAckFuture
	for range n {
		job, ok := c.folder.Next(threads)
		if !ok {
			break
		}
		ack, err := c.js.PublishAsync(c.queue.subject(jobs), encode(job))
		if err != nil {
			return 0, err
		}
		sent = append(sent, ack)
	}
	for _, ack := range sent {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			return 0, err
		}
	}
	return len(sent), nil
}

// collect stores the results that were waiting and n more, or those that come soon.
func (c *coordinator) collect(n int) error {
	n += c.backlog
	if most := c.results.CachedInfo().Config.MaxRequestBatch; most > 0 { // the server's max_request_batch
		n = min(n, most)
	}
	batch, err := c.results.Fetch(n, jetstream.FetchMaxWait(pause))
	if err != nil {
		return err
	}
	c.backlog = 0
	for msg := range batch.Messages() {
		var result sweep.Result
		if json.Unmarshal(msg.Data(), &result) == nil { // or else it is not ours, and is dropped
			if err := c.folder.Record(result); err != nil {
				return final{err}
			}
		}
		if c.folder.Left() == 0 {
			return nil
		}
		if meta, err := msg.Metadata(); err == nil {
			c.backlog = int(meta.NumPending)
		}
		_ = msg.Ack() // at worst it comes again
	}
	return batch.Error()
}

// A worker that gets no answer asks again.

func (c *coordinator) answerJoin(msg *nats.Msg) {
	var h hello
	if json.Unmarshal(msg.Data, &h) != nil {
		return
	}
	if h.Version == c.version {
		c.Logf("%.80q joined, with --threads %d", h.Host, h.Threads)
	} else {
		c.Logf("refused %.80q, which has reckon %.80q; this is reckon %s", h.Host, h.Version, c.version)
	}
	c.answerAlive(msg)
}

func (c *coordinator) answerAlive(msg *nats.Msg) {
	_ = msg.Respond(encode(offer{c.version, c.queue, c.AckWait}))
}

func (c *coordinator) answerRest(msg *nats.Msg) {
	var job sweep.Job
	if json.Unmarshal(msg.Data, &job) == nil {
		_ = msg.Respond(encode(c.folder.Rest(job)))
	}
}
