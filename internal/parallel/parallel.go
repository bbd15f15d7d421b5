// Package parallel shares out the turns of a loop among threads.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads returns n, or GOMAXPROCS if n is 0.
func Threads(n int) int { return cmp.Or(n, runtime.GOMAXPROCS(0)) }

// For calls do for each i below n, handing them out in order. Calls that run at
// the same time have different workers, numbered below Threads(threads).
func For(threads, n int, do func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}
	var wg sync.WaitGroup
	for worker := 1; worker < min(Threads(threads), n); worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
}
