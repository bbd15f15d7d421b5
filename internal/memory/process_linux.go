package memory

import (
	"fmt"
	"math"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// The runtime reserves address space for its heap an arena at a time, and needs some beside it.
const arena, besideHeap = 64 * MB, 16 * MB

// processLimit returns the least of the limits that ulimit sets, and of what
// other programs have left of the machine's memory.
func processLimit() limit {
	mapped, resident, _ := usage()
	least := noLimit
	if available, ok := procBytes("/proc/meminfo", "MemAvailable"); ok {
		least = limit{resident + available, "on this machine"}
	}
	for _, kind := range []struct {
		resource      int
		field, source string
	}{
		{unix.RLIMIT_AS, "VmSize", "under ulimit -v"},
		{unix.RLIMIT_DATA, "VmData", "under ulimit -d"},
	} {
		var rlimit unix.Rlimit
		if unix.Getrlimit(kind.resource, &rlimit) != nil || rlimit.Cur >= math.MaxInt64 {
			continue
		}
		if used, ok := procBytes("/proc/self/status", kind.field); ok {
			arenas := max(0, int64(rlimit.Cur)-used-besideHeap) / arena
			least = lower(least, limit{mapped + max(arenas*arena, besideHeap), kind.source})
		}
	}
	return least
}

// procBytes reads a line such as "VmSize:   1024 kB".
func procBytes(path, field string) (bytes int64, ok bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, false
	}
	_, rest, _ := strings.Cut(string(text), field+":")
	var kilobytes int64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes * 1024, err == nil
}
