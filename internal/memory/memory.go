// Package memory says how much more memory the process may take, so that work
// which will not fit is refused before it begins. Go cannot recover from an
// allocation that fails.
package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// MB is the bytes in a megabyte.
const MB = 1 << 20

const (
	// program allows for the resident part of the binary, which the runtime does not count.
	program = 28 * MB
	// usable is the share of a limit that work may plan on. The rest is for garbage,
	// and for what is allocated between two looks.
	usable = 0.9
	// watchInterval lets a solver grow by a megabyte or two between looks.
	watchInterval = 5 * time.Millisecond
	// systemInterval is how long the system's limits are taken to stay as they were.
	systemInterval = time.Second
)

// ErrFull is wrapped by the errors of [Check], and is the cause of a context that [Watch] ends.
var ErrFull = errors.New("not enough memory")

// limit is the most bytes that the runtime may hold.
type limit struct {
	bytes  int64
	source string // completes "only so much is free ..."
}

var noLimit = limit{bytes: math.MaxInt64}

func lower(a, b limit) limit {
	if b.bytes < a.bytes {
		return b
	}
	return a
}

var limits = struct {
	sync.Mutex
	user, system limit
	read         time.Time
}{user: noLimit}

func current() limit {
	limits.Lock()
	defer limits.Unlock()
	if time.Since(limits.read) > systemInterval {
		limits.system = systemLimit()
		limits.read = time.Now()
	}
	return lower(limits.user, limits.system)
}

func systemLimit() limit {
	least := processLimit()
	if bytes, err := memlimit.FromCgroup(); err == nil && bytes < math.MaxInt64 {
		least = lower(least, limit{int64(bytes) - program, "under this container's or job's limit"})
	}
	if bytes, err := memlimit.FromSystem(); err == nil && bytes < math.MaxInt64 {
		least = lower(least, limit{int64(bytes) - program, "on this machine"})
	}
	return least
}

// usage returns the bytes that the runtime has mapped, those of them that are
// resident, and those that it cannot use again.
func usage() (mapped, resident, held int64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	mapped = int64(samples[0].Value.Uint64())
	resident = mapped - int64(samples[1].Value.Uint64())
	return mapped, resident, resident - int64(samples[2].Value.Uint64())
}

// SetLimit limits the whole process to so many bytes, as the named flag asks.
// It also does what [TellCollector] does.
func SetLimit(bytes int64, flag string) {
	limits.Lock()
	limits.user = limit{bytes - program, fmt.Sprintf("under %s %d", flag, bytes/MB)}
	limits.Unlock()
	TellCollector()
}

// TellCollector makes the garbage collector keep within the limits. It is for a
// program to call, not a library.
func TellCollector() {
	const unchanged = -1
	most := int64((1 + usable) / 2 * float64(max(current().bytes, 0)))
	debug.SetMemoryLimit(min(most, debug.SetMemoryLimit(unchanged)))
}

// Free returns how many more bytes the process may take.
func Free() int64 {
	_, _, held := usage()
	return max(0, int64(usable*float64(current().bytes))-held)
}

// Check returns an error unless so many more bytes are free. what is the subject
// of "would take". Under a megabyte is always granted, so that small constant models cannot fail.
func Check(what string, bytes int64) error {
	if bytes < MB || bytes <= Free() {
		return nil
	}
	debug.FreeOSMemory()
	free := Free()
	if bytes <= free {
		return nil
	}
	return fmt.Errorf("%w: %s would take %d MB, and only %d MB are free %s; allow more, or use a smaller model",
		ErrFull, what, (bytes+MB-1)/MB, free/MB, current().source)
}

// Watch returns a context that ends, with the cause [ErrFull], once hardly any memory is free.
func Watch(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for ticks := time.Tick(watchInterval); ctx.Err() == nil; {
			<-ticks
			if err := Check("the solver", MB); err != nil {
				cancel(ErrFull)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
