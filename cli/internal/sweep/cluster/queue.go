// Package cluster carries a sweep's jobs to workers on other machines, and
// their results back, through NATS JetStream.
//
// A sweep has one work-queue stream for its jobs and results, and an object
// store for its files. [Serve] keeps a few jobs waiting for each thread, and
// moves results into the folder. A worker stores its results before it
// acknowledges the job, and says that it is at work until then. If it falls
// silent, JetStream gives the job to another. So every result comes at least
// once, and the folder keeps the first.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// Config is how to reach a server.
type Config struct {
	// URL is that of an existing server, without a user or a token.
	URL   string
	Token string
	// CA, if set, is the file of the authorities to trust in place of the system's.
	CA string
	// Wait is how long to go on trying while the other side cannot be reached.
	Wait time.Duration
	// Logf reports who comes and goes.
	Logf func(format string, args ...any)
}

const (
	// pause is the time between two tries of anything.
	pause = 250 * time.Millisecond
	// minPayload is room for any message that cannot be split.
	minPayload = 1024
	// A job is reported as failed once so many workers have gone away with it.
	maxDeliveries = 5
	// A worker asks for a sweep here, with a hello, and gets an offer. All
	// versions keep this subject and each Version, so that they can refuse each other.
	joinSubject = "reckon.join"
)

type hello struct {
	Version, Host string
	Threads       int
}

type offer struct {
	Version string
	Queue   queue
	AckWait time.Duration
}

// queue is one sweep's name on a server, which may have several.
type queue string

// The subjects of a queue. The first two are in its stream, and name their consumers.
const (
	jobs    = "jobs"
	results = "results"
	rest    = "rest"  // asks what is left of a job
	alive   = "alive" // asks for the offer again
	over    = "over"  // says that the sweep is finished
)

// sweepObject is the sweep's name in the object store. Files go by their SHA-256.
const sweepObject = "sweep"

func (q queue) subject(name string) string { return "reckon." + string(q) + "." + name }

// name is that of its stream and of its object store.
func (q queue) name() string { return "reckon-" + string(q) }

// connect returns a connection that mends itself for as long as it is open.
func (c Config) connect(options ...nats.Option) (*nats.Conn, error) {
	options = append(options, nats.Name("reckon"), nats.Token(c.Token),
		nats.MaxReconnects(-1), nats.ReconnectWait(pause),
		nats.Timeout(10*time.Second), nats.PingInterval(10*time.Second),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // what matters also fails a call
	if c.CA != "" {
		options = append(options, nats.RootCAs(c.CA))
	}
	conn, err := nats.Connect(c.URL, options...)
	switch {
	case errors.Is(err, nats.ErrAuthorization):
		return nil, fmt.Errorf("%s refused the token; give the one that the server has", c.URL)
	case err != nil:
		return nil, fmt.Errorf("cannot connect to %s: %w", c.URL, err)
	case !conn.AuthRequired():
		conn.Close()
		return nil, fmt.Errorf("%s asks for no token, so anyone could forge jobs and results; give the server one", c.URL)
	case conn.MaxPayload() < minPayload:
		conn.Close()
		return nil, fmt.Errorf("%s has a max_payload of %d bytes, and a sweep needs %d", c.URL, conn.MaxPayload(), minPayload)
	}
	return conn, nil
}

// encode is for the messages above and those of package sweep, which hold
// nothing that JSON cannot.
func encode(message any) []byte {
	data, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// final marks an error that another try will not mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

func isFinal(err error) bool { return errors.As(err, new(final)) }

// await is persist that tells the user what it is waiting for.
func (c Config) await(ctx context.Context, try func() error) error {
	told := false
	return c.persist(ctx, func() error {
		err := try()
		if err != nil && !told && !isFinal(err) && ctx.Err() == nil {
			c.Logf("%v; trying again for %v", err, c.Wait)
			told = true
		}
		return err
	})
}

// persist calls try until it succeeds, fails for good, or has failed for c.Wait.
func (c Config) persist(ctx context.Context, try func() error) error {
	for start := time.Now(); ; {
		err := try()
		if err == nil || isFinal(err) {
			return err
		}
		if time.Since(start) > c.Wait {
			return fmt.Errorf("gave up after %v: %w", c.Wait, err)
		}
		if !sleep(ctx, pause) {
			return context.Cause(ctx)
		}
	}
}
