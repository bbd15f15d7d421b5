package cluster_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/sweep/cluster"
	"github.com/reckon/reckon/internal/testkit"
)

// existing starts a server such as a site may have, with an empty store.
func existing(t *testing.T, port int, token string, limits ...func(*server.Options)) *server.Server {
	options := &server.Options{
		Host: "127.0.0.1", Port: port, Authorization: token, AuthTimeout: 60, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	}
	for _, limit := range limits {
		limit(options)
	}
	s := testkit.Must(server.NewServer(options))
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	t.Cleanup(s.Shutdown)
	return s
}

// fixture is a sweep of 40 episodes on an existing server.
type fixture struct {
	*testing.T
	server *server.Server
	config cluster.Config
	plan   *sweep.Plan
	folder *sweep.Folder
}

func newFixture(t *testing.T, token string, limits ...func(*server.Options)) fixture {
	t.Parallel()
	s := existing(t, server.RANDOM_PORT, token, limits...)
	plan := testkit.Must(sweep.Read(t.Context(), "s.yaml", strings.NewReader("{worlds: tiger, planners: random, episodes: 40}"), files.Disk))
	folder := testkit.Must(sweep.Open(t.TempDir(), plan.Sweep, sweep.Whole))
	t.Cleanup(func() { _ = folder.Close() })
	return fixture{t, s, cluster.Config{URL: s.ClientURL(), Token: "secret", Wait: time.Minute, Logf: t.Logf}, plan, folder}
}

// background starts run, and returns the function that waits for it.
func (f fixture) background(ctx context.Context, run func(context.Context) error) func() {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := run(ctx); err != nil && ctx.Err() == nil {
			f.Error(err)
		}
	}()
	f.Cleanup(func() { <-ended })
	return func() { <-ended }
}

func (f fixture) serve(ctx context.Context) (wait func()) {
	return f.background(ctx, func(ctx context.Context) error {
		return cluster.Server{Config: f.config, AckWait: time.Hour}.Serve(ctx, f.plan, f.folder)
	})
}

func (f fixture) work() *sweep.Counts {
	w := cluster.Worker{Config: f.config, Threads: 2, Counts: new(sweep.Counts)}
	f.background(f.Context(), w.Work)
	return w.Counts
}

func (f fixture) jetStream() jetstream.JetStream {
	conn := testkit.Must(nats.Connect(f.config.URL, nats.Token("secret"), nats.Timeout(time.Minute), nats.NoReconnect()))
	f.Cleanup(conn.Close)
	return testkit.Must(jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute)))
}

// jobs waits for the sweep to queue some, and returns their consumer.
func (f fixture) jobs() jetstream.Consumer {
	for js := f.jetStream(); ; time.Sleep(5 * time.Millisecond) {
		for name := range js.StreamNames(f.Context()).Name() {
			if c, err := js.Consumer(f.Context(), name, "jobs"); err == nil && c.CachedInfo().NumPending > 0 {
				return c
			}
		}
	}
}

func TestAJobThatOutlivesItsWorkersIsReported(t *testing.T) {
	f := newFixture(t, "secret")
	wait, jobs := f.serve(t.Context()), f.jobs()
	var others []jetstream.Msg
	for lost := 0; lost < 5; {
		if msg := testkit.Must(jobs.Next()); testkit.Must(msg.Metadata()).Sequence.Stream > 1 {
			others = append(others, msg)
		} else if lost++; msg.Nak() != nil {
			t.Fatal("cannot give the job back")
		}
	}
	for _, msg := range others {
		_ = msg.Nak()
	}
	f.work()
	wait()
	s := testkit.Must(f.folder.Summarise())
	if got := strings.Join(s.Warnings(), "\n"); s.Missing != 1 || !strings.Contains(got, "tiger, random: 1 of the episodes failed: 5 workers in turn") {
		t.Errorf("%d episodes are missing: %s", s.Missing, got)
	}
	for name := range f.jetStream().StreamNames(t.Context()).Name() {
		t.Errorf("%s is left on the server", name)
	}
}

// The test is a worker that hands in its first job, and dies before it says so.
func TestWhatWasHandedInIsNotPlayedAgain(t *testing.T) {
	f := newFixture(t, "secret")
	wait := f.serve(t.Context())
	msg := testkit.Must(f.jobs().Next())
	if err := errors.Join(sweep.Run(t.Context(), f.plan, 1, new(sweep.Counts), func(ctx context.Context, thread *sweep.Thread) error {
		return thread.Play(ctx, sweep.Job{End: 1}, f.folder.Record)
	}), msg.Nak()); err != nil {
		t.Fatal(err)
	}
	counts := f.work()
	if wait(); counts.Episodes.Load() != 39 {
		t.Errorf("the next worker played %d episodes", counts.Episodes.Load())
	}
}

func TestAQueueOutlivesItsSweep(t *testing.T) {
	f := newFixture(t, "secret")
	ctx, stop := context.WithCancel(t.Context())
	wait := f.serve(ctx)
	f.jobs()
	stop()
	wait()
	wait = f.serve(t.Context())
	counts := f.work()
	if wait(); f.folder.Left() != 0 || counts.Episodes.Load() != 40 {
		t.Errorf("%d episodes were played, and %d are left", counts.Episodes.Load(), f.folder.Left())
	}
}

func TestAServerThatLosesItsStore(t *testing.T) {
	f := newFixture(t, "secret")
	wait, port := f.serve(t.Context()), f.server.Addr().(*net.TCPAddr).Port
	f.jobs()
	f.server.Shutdown()
	existing(t, port, "secret")
	f.work()
	if wait(); testkit.Must(f.folder.Summarise()).Missing != 0 {
		t.Error("episodes are missing")
	}
}

func TestAJobThatVanishesIsQueuedAgain(t *testing.T) {
	f := newFixture(t, "secret")
	wait := f.serve(t.Context())
	if err := testkit.Must(f.jobs().Next()).Ack(); err != nil {
		t.Fatal(err)
	}
	f.work()
	if wait(); testkit.Must(f.folder.Summarise()).Missing != 0 {
		t.Error("episodes are missing")
	}
}

func TestAnOpenServerIsRefused(t *testing.T) {
	f := newFixture(t, "")
	if err := (cluster.Server{Config: f.config}).Serve(t.Context(), f.plan, f.folder); err == nil || !strings.Contains(err.Error(), "asks for no token") {
		t.Error(err)
	}
}

func TestAServersLimitsAreKept(t *testing.T) {
	f := newFixture(t, "secret", func(o *server.Options) {
		o.MaxPayload = 1024
		o.JetStreamLimits.MaxRequestBatch = 2
	})
	// Both the sweep and the results of a job are larger than a message may be.
	label := strings.Repeat("long", 1000)
	f.plan.Planners[0].Label = label
	f.plan.Episodes = 1000
	f.folder = testkit.Must(sweep.Open(t.TempDir(), f.plan.Sweep, sweep.Whole))
	t.Cleanup(func() { _ = f.folder.Close() })
	wait := f.serve(t.Context())
	counts := f.work()
	wait()
	if s := testkit.Must(f.folder.Summarise()); s.Missing != 0 || counts.Episodes.Load() != 1000 {
		t.Errorf("%d episodes were played, and %d are missing", counts.Episodes.Load(), s.Missing)
	}
}

func TestADamagedFileIsSentAgain(t *testing.T) {
	f := newFixture(t, "secret")
	ctx, stop := context.WithCancel(t.Context())
	wait := f.serve(ctx)
	name := f.jobs().CachedInfo().Stream
	stop()
	wait()
	objects := testkit.Must(f.jetStream().Stream(t.Context(), "OBJ_"+name))
	testkit.Must(0, objects.Purge(t.Context(), jetstream.WithPurgeSubject("$O."+name+".C.>"))) // the chunks
	wait = f.serve(t.Context())
	f.work()
	wait()
	if f.folder.Left() != 0 {
		t.Errorf("%d episodes are left", f.folder.Left())
	}
}

func TestADamagedQueueIsMadeAnew(t *testing.T) {
	f := newFixture(t, "secret")
	// untilReady serves the sweep from a server of its own, until it asks for workers.
	untilReady := func() (said string, err error) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		config := cluster.Config{Token: "secret", Logf: func(format string, _ ...any) {
			said += format
			if strings.Contains(format, "wait for workers") {
				stop()
			}
		}}
		err = cluster.Server{Config: config, AckWait: time.Hour}.Serve(ctx, f.plan, f.folder)
		return said, err
	}
	if _, err := untilReady(); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	path := testkit.Must(filepath.Glob(filepath.Join(f.folder.Dir, ".queue/jetstream/*/streams/*/obs/jobs/meta.inf")))[0]
	// One wrong letter in a key makes the server take the whole stream offline.
	damaged := strings.Replace(string(testkit.Must(os.ReadFile(path))), "ack_wait", "ack_wail", 1)
	testkit.Must(0, os.WriteFile(path, []byte(damaged), 0o600))
	if said, err := untilReady(); !errors.Is(err, context.Canceled) || !strings.Contains(said, "damaged") {
		t.Errorf("got %v after %q", err, said)
	}
}
