package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/reckon/reckon/cli/internal/sweep"
)

// A sweep and its files reach the workers through an object store.

const (
	// transferTime is the longest that one file may be on its way.
	transferTime = 10 * time.Minute
	// stallTime is the longest that a worker waits for a file's next chunk. The
	// client library would wait out transferTime for a chunk that is gone.
	stallTime = 15 * time.Second
	// maxChunk is the library's own size of a chunk.
	maxChunk = 128 << 10
)

// discardFiles removes the object store, if it is there. A sweep that resumes
// sends its files anew, since a crash may have damaged those on the server.
func (c *coordinator) discardFiles(ctx context.Context) error {
	err := c.js.DeleteObjectStore(ctx, c.queue.name())
	if errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	return err
}

// upload sends the files that the server lacks, in chunks that fit its max_payload.
func (c *coordinator) upload(ctx context.Context) error {
	store, err := c.js.CreateOrUpdateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: c.queue.name()})
	if err != nil {
		return err
	}
	put := func(name string, data []byte) error {
		if _, err := store.GetInfo(ctx, name); !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, transferTime)
		defer cancel()
		options := &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(maxChunk, c.js.Conn().MaxPayload()))}
		_, err := store.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: options}, bytes.NewReader(data))
		return err
	}
	for name, data := range c.plan.Contents {
		if err := put(name, data); err != nil {
			return err
		}
	}
	return put(sweepObject, encode(c.plan.Sweep))
}

// download fills in a plan, and finds the sweep's jobs.
func (s *session) download(ctx context.Context, p *sweep.Plan) error {
	store, err := s.js.ObjectStore(ctx, s.queue.name())
	if err != nil {
		return err
	}
	data, err := fetch(ctx, store, sweepObject)
	if err != nil {
		return s.unreadable("the sweep", err)
	}
	if err := json.Unmarshal(data, &p.Sweep); err != nil {
		return err
	}
	for path, name := range p.Files {
		p.Contents[name], err = fetch(ctx, store, name)
		if err != nil {
			return s.unreadable(path, err)
		}
	}
	s.jobs, err = s.js.Consumer(ctx, s.queue.name(), jobs)
	return err
}

func (s *session) unreadable(what string, err error) error {
	return fmt.Errorf("cannot get %s from %s: %w; if its copy is damaged, start the sweep again to send it anew",
		what, s.URL, err)
}

// fetch returns an object, whose digest has been checked.
func fetch(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	data := watchedBuffer{stalled: time.NewTimer(stallTime)}
	copied := make(chan error, 1)
	go func() { // since only the deadline ends a Read that waits
		_, err := io.Copy(&data, object)
		copied <- errors.Join(err, object.Close())
	}()
	select {
	case err := <-copied:
		return data.bytes, err
	case <-data.stalled.C:
		return nil, fmt.Errorf("nothing came for %v", stallTime)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// watchedBuffer puts its timer off at each write.
type watchedBuffer struct {
	bytes   []byte
	stalled *time.Timer
}

func (b *watchedBuffer) Write(p []byte) (int, error) {
	b.stalled.Reset(stallTime)
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}
