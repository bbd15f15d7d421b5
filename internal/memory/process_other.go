//go:build !linux

package memory

// processLimit returns no limit, since only Linux is asked for a process's own.
func processLimit() limit { return noLimit }
